//! What a diff claims, by an entry or by a line of its note, and what the engine prints for it.

use std::fmt;

use ferrospan_property::{Path, Segment};
use serde_json::Value;

use super::values::is_blank;
use super::{Check, Verdict};
use crate::UNKNOWN;
use crate::differential::outcome::{Change, Diff, Entry, Line};
use crate::differential::schema::child;

#[derive(Clone, Copy)]
pub(super) enum Claim<'a> {
    Entry(&'a Entry, Option<Printed<'a>>),
    Line(&'a Line),
}

/// What the engine prints for an entry.
#[derive(Clone, Copy)]
pub(super) struct Printed<'a> {
    /// How much of the entry's path it prints. It stops where one side has nothing.
    pub(super) depth: usize,
    pub(super) change: Change,
    pub(super) values: [&'a Value; 2],
}

impl<'a> Claim<'a> {
    pub(super) fn all(diff: &'a Diff) -> Vec<Self> {
        let entry = |entry: &'a Entry| {
            let sides = match entry.in_inputs {
                true => &diff.inputs,
                false => &diff.outputs,
            };
            Self::Entry(entry, print(entry, sides.each_ref()))
        };
        let lines = diff.note.lines.iter().map(Self::Line);
        diff.entries.iter().map(entry).chain(lines).collect()
    }

    pub(super) fn path(self) -> &'a Path {
        match self {
            Self::Entry(entry, _) => &entry.path,
            Self::Line(line) => &line.path,
        }
    }

    pub(super) fn change(self) -> Change {
        match self {
            Self::Entry(entry, _) => entry.change,
            Self::Line(line) => line.change,
        }
    }

    pub(super) fn printed(self) -> Option<Printed<'a>> {
        match self {
            Self::Entry(_, printed) => printed,
            Self::Line(_) => None,
        }
    }

    pub(super) fn is_line(self) -> bool {
        matches!(self, Self::Line(_))
    }

    /// That this claim is untrue. For an entry, `check` says in what respect.
    pub(super) fn refuted(self, check: Check) -> Verdict {
        Verdict::fault(
            if self.is_line() {
                Check::TrueNotes
            } else {
                check
            },
            self,
        )
    }
}

impl fmt::Display for Claim<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Entry(entry, _) => write!(f, "{entry:?}"),
            Self::Line(line) => write!(f, "{line:?}"),
        }
    }
}

fn print<'a>(entry: &Entry, mut values: [&'a Value; 2]) -> Option<Printed<'a>> {
    let length = entry.path.segments().len();
    for (segment, depth) in entry.path.segments().iter().zip(1..) {
        values = values.map(|value| match value == UNKNOWN {
            true => value,
            false => child(value, segment),
        });
        let lacking = match depth == length {
            true => values.map(is_blank),
            false => values.map(Value::is_null),
        };
        let change = match lacking {
            _ if depth == length && entry.change != Change::Update => entry.change,
            [true, false] => Change::Add,
            [false, true] => Change::Delete,
            [false, false] if depth == length => Change::Update,
            _ => continue,
        };
        return Some(Printed {
            depth,
            change,
            values,
        });
    }
    None
}

/// The entries that print only the brackets around them.
pub(super) fn empty_brackets(claims: &[Claim<'_>]) -> Verdict {
    let is_filled = |parent: &[Segment]| {
        let mut printing = claims.iter().filter(|claim| claim.printed().is_some());
        parent.is_empty() || printing.any(|claim| claim.path().segments().starts_with(parent))
    };
    let judge = |claim: &Claim<'_>| match (claim, claim.path().segments()) {
        (Claim::Entry(_, None), [parent @ .., _]) => {
            Verdict::unless(is_filled(parent), Check::Concise, claim)
        }
        _ => Verdict::default(),
    };
    claims.iter().map(judge).sum()
}
