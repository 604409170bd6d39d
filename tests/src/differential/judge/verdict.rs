//! What the judge finds: the checks that an answer fails, and where it could be no more exact.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::iter::Sum;
use std::ops::Add;

/// A respect in which a plugin must agree with OpenTofu.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Check {
    Action,
    ReplacePaths,
    Planned,
    State,
    Next,
    Sound,
    Complete,
    Depth,
    Kind,
    Fewest,
    TrueNotes,
    Concise,
    Drift,
}

impl Check {
    pub(crate) const ALL: [(Self, &str); 13] = [
        (Self::Action, "Action"),
        (Self::ReplacePaths, "Paths that force replacement"),
        (Self::Planned, "Planned values"),
        (Self::State, "Resulting state"),
        (Self::Next, "Next action, after a refresh"),
        (Self::Sound, "Shows nothing that did not change"),
        (Self::Complete, "Shows every change"),
        (Self::Depth, "At the changed member or element"),
        (Self::Kind, "With the right kind"),
        (Self::Fewest, "With the fewest elements"),
        (Self::TrueNotes, "Every line of a note is true"),
        (Self::Concise, "Nothing twice, and nothing empty"),
        (Self::Drift, "A refresh names all drift"),
    ];

    /// Those that are about what a preview shows.
    pub(super) const OF_A_PREVIEW: [Self; 9] = [
        Self::Action,
        Self::ReplacePaths,
        Self::Sound,
        Self::Complete,
        Self::Depth,
        Self::Kind,
        Self::Fewest,
        Self::TrueNotes,
        Self::Concise,
    ];
}

/// A way in which Pulumi's protocol forces a diff to be coarser than OpenTofu's plan.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Coarse {
    /// A path into a secret would print its keys.
    Secret,
    /// The engine has no true value to print, so only the note has the leaf.
    Unprintable,
    /// The engine finds the value on one side only, and prints all of it whatever the path.
    OneSided,
    /// The shortest script would put equal elements at one index, which prints as `"x" => "x"`.
    Collision,
    /// A replacement takes the program's value at an ignored path, which the engine keeps from `Diff`.
    Ignored,
}

impl Coarse {
    pub(crate) const ALL: [(Self, &str); 5] = [
        (Self::Secret, "A secret, whole"),
        (Self::Unprintable, "Only in the note"),
        (Self::OneSided, "A value on one side only, whole"),
        (Self::Collision, "A longer script, for a collision"),
        (Self::Ignored, "An ignored path, in a replacement"),
    ];
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Verdict {
    /// Each with what it is about.
    pub(crate) faults: Vec<(Check, String)>,
    pub(crate) coarse: BTreeSet<Coarse>,
}

impl Verdict {
    pub(super) fn fault(check: Check, subject: impl Display) -> Self {
        Self {
            faults: vec![(check, subject.to_string())],
            ..Self::default()
        }
    }

    pub(super) fn unless(holds: bool, check: Check, subject: impl Display) -> Self {
        match holds {
            true => Self::default(),
            false => Self::fault(check, subject),
        }
    }

    pub(super) fn coarse(class: Coarse) -> Self {
        Self {
            coarse: [class].into(),
            ..Self::default()
        }
    }

    pub(crate) fn fails(&self, check: Check) -> bool {
        self.faults.iter().any(|fault| fault.0 == check)
    }

    /// Of two readings of one diff, the judge takes the less severe. A missed change counts
    /// double, so that a fault is put down to the claim that is wrong.
    pub(super) fn severity(&self) -> (usize, usize) {
        let missed = self.faults.iter().filter(|it| it.0 == Check::Complete);
        (self.faults.len() + missed.count(), self.coarse.len())
    }
}

impl Add for Verdict {
    type Output = Self;

    fn add(mut self, other: Self) -> Self {
        self.faults.extend(other.faults);
        self.coarse.extend(other.coarse);
        self
    }
}

impl Sum for Verdict {
    fn sum<I: Iterator<Item = Self>>(verdicts: I) -> Self {
        verdicts.fold(Self::default(), Add::add)
    }
}
