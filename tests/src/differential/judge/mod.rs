//! Compares a plugin's answer with OpenTofu's.

mod entries;
#[cfg(test)]
mod tests;
mod values;

use ferrospan_property::{Path, Segment};
use serde_json::Value;

use self::entries::Sides;
use self::values::Rules;
use super::case::{Case, Provider};
use super::outcome::{Action, Actual, Diff, Expected};
use super::schema::elements;

/// A respect in which a plugin must agree with OpenTofu.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Check {
    Action,
    ReplacePaths,
    Planned,
    State,
    Next,
    Sound,
    Complete,
}

impl Check {
    pub(super) const ALL: [Self; 7] = [
        Self::Action,
        Self::ReplacePaths,
        Self::Planned,
        Self::State,
        Self::Next,
        Self::Sound,
        Self::Complete,
    ];

    pub(super) fn title(self) -> &'static str {
        match self {
            Self::Action => "Action",
            Self::ReplacePaths => "Paths that force replacement",
            Self::Planned => "Planned values",
            Self::State => "Resulting state",
            Self::Next => "Next action, after a refresh",
            Self::Sound => "Shows nothing that did not change",
            Self::Complete => "Shows every change",
        }
    }

    /// Whether the plugin agrees. One that failed before it could answer does not.
    pub(super) fn holds(self, case: &Case, expected: &Expected, actual: &Actual) -> bool {
        let schema = &case.schema;
        let equal = |actual: &Option<Value>, expected: &Value| {
            actual
                .as_ref()
                .is_some_and(|actual| schema.canonical(actual) == *expected)
        };
        let rules = Rules {
            legacy: case.provider != Provider::Framework,
        };
        let inputs = [&case.before, &case.after].map(|inputs| schema.tidy(inputs));
        let sides = Sides {
            field: schema,
            prior: &expected.created,
            planned: &expected.planned,
            old: &inputs[0],
            new: &inputs[1],
        };
        match (self, &actual.diff, &actual.created) {
            (Self::Planned, ..) => equal(&actual.planned, &expected.planned),
            (Self::State, ..) => {
                equal(&actual.created, &expected.created)
                    && equal(&actual.applied, &expected.applied)
            }
            (Self::Next, ..) => actual.next == Some(expected.next),
            (Self::Action, Some(diff), _) => diff.action == expected.action,
            (Self::ReplacePaths, Some(diff), _) => {
                same_causes(&sides, &expected.replace_paths, &diff.replace_paths)
            }
            (Self::Sound, Some(diff), Some(outputs)) => diff.entries.iter().all(|entry| {
                let old = if entry.in_inputs { sides.old } else { outputs };
                Sides { old, ..sides }.justify(entry, &expected.replace_paths, rules)
            }),
            (Self::Complete, Some(diff), _) => {
                is_complete(&sides, expected.action, (diff, &actual.noted), rules)
            }
            _ => false,
        }
    }
}

fn is_complete(
    sides: &Sides<'_>,
    action: Action,
    (diff, noted): (&Diff, &[Path]),
    rules: Rules,
) -> bool {
    let mut changes = Vec::new();
    sides.collect_changes(Path::root(), action == Action::Replace, rules, &mut changes);
    let shown = |change: &Path| {
        let entries = diff.entries.iter().map(|entry| &entry.path);
        entries.chain(noted).any(|path| overlap(path, change))
    };
    (action == Action::Same || !diff.entries.is_empty()) && changes.iter().all(shown)
}

/// Whether each path of either list is at, above or below one of the other.
///
/// OpenTofu takes its causes from a first plan and displays a second. A cause that the second
/// leaves unchanged has nothing to show, so it may go unmarked as long as another is marked.
fn same_causes(sides: &Sides<'_>, expected: &[Path], actual: &[Path]) -> bool {
    let meet = |a: &Path, b: &Path| {
        let [a, b] = [a, b].map(|path| {
            let in_inputs = without_shifted_indexes(sides.old, sides.new, path);
            without_shifted_indexes(sides.prior, sides.planned, &in_inputs)
        });
        overlap(&a, &b)
    };
    let is_among = |path: &Path, others: &[Path]| others.iter().any(|other| meet(path, other));
    let is_hidden = |cause: &Path| {
        !actual.is_empty() && sides.at(cause).is_some_and(|at| at.prior == at.planned)
    };
    expected
        .iter()
        .all(|cause| is_among(cause, actual) || is_hidden(cause))
        && actual.iter().all(|path| is_among(path, expected))
}

/// Ends a path at a list whose elements moved. OpenTofu then blames every position whose occupant
/// differs, and an exact diff only the element that came or went.
fn without_shifted_indexes<'a>(mut old: &'a Value, mut new: &'a Value, path: &Path) -> Path {
    let mut kept = Path::root();
    for segment in path.segments() {
        match segment {
            Segment::Key(key) => (old, new) = (&old[key], &new[key]),
            Segment::Index(i) if !has_shifted(elements(old), elements(new)) => {
                (old, new) = (&old[i], &new[i]);
            }
            _ => break,
        }
        kept.push(segment.clone());
    }
    kept
}

fn has_shifted(old: &[Value], new: &[Value]) -> bool {
    old.iter()
        .zip(new)
        .any(|(before, after)| before != after && (new.contains(before) || old.contains(after)))
}

fn overlap(a: &Path, b: &Path) -> bool {
    a.contains(b) || b.contains(a)
}
