//! Leaving out what says nothing: an empty value, or one that a new object would get anyway.

use std::collections::BTreeSet;

use ferrospan_property::Map;
use ferrospan_terraform as tf;

use super::candidate::Candidate;
use super::dynamic::strip_nulls;
use super::setting::{Content, Difference, Tally, holds_objects};
use super::trial::{Change, Trials};
use crate::resource::Outcome;

/// The groups that are tried in turn. A computed value can follow from a plain one, as all of an
/// object's tags do from its own, and a block that goes takes its members along. So each kind is
/// tried while the others stand.
const ROUNDS: [fn(&Candidate) -> bool; 4] = [
    |it| it.is_blank(),
    |it| !it.is_blank() && !holds_objects(it.field) && !it.is_computed(),
    |it| !it.is_blank() && !holds_objects(it.field) && it.is_computed(),
    |it| holds_objects(it.field) && (it.is_computed() || it.is_blank()),
];

/// The inputs that are left, and what they would do to the object, if the provider can plan them.
/// Only an input that `is_in_doubt` may go.
pub(super) async fn prune(
    trials: &mut Trials<'_>,
    inputs: Map,
    is_in_doubt: impl Fn(&Candidate) -> bool,
) -> Outcome<(Map, Option<Change>)> {
    let mut best = Draft {
        errors: trials.validate(&inputs).await?.len(),
        created: trials.create(&inputs).await?.ok(),
        change: trials.change(&inputs).await?.ok(),
        inputs,
    };
    let mut stripped = best.inputs.clone();
    strip_nulls(trials.fields, &mut stripped);
    best.try_instead(trials, stripped).await?;

    for is_due in ROUNDS {
        let mut group = Candidate::all(trials.fields, &best.inputs);
        group.retain(|it| is_due(it) && is_in_doubt(it) && best.can_judge(it));
        best.leave_out(trials, group).await?;
    }
    Ok((best.inputs, best.change))
}

/// Inputs, with what the provider says of them.
struct Draft {
    inputs: Map,
    errors: usize,
    created: Option<Tally>,
    change: Option<Change>,
}

enum Verdict {
    Adopted,
    /// With the settings that came out differently, if the provider got as far as a plan.
    Rejected(BTreeSet<Difference>),
}

impl Draft {
    /// With no plan for a new object, nothing shows that it would get a value anyway.
    fn can_judge(&self, candidate: &Candidate) -> bool {
        let is_plain_zero = candidate.content == Content::Zero && !candidate.is_computed();
        self.created.is_some()
            || (self.change.is_some() && (is_plain_zero || candidate.content == Content::Empty))
    }

    /// Tries all of `group` at once. A plan that differs usually shows which members must stay, and
    /// the rest are tried again. Otherwise each half is.
    async fn leave_out(
        &mut self,
        trials: &mut Trials<'_>,
        group: Vec<Candidate<'_>>,
    ) -> Outcome<()> {
        let mut groups = vec![group];
        while let Some(mut group) = groups.pop().filter(|_| !trials.are_spent()) {
            let mut fewer = self.inputs.clone();
            group.iter().for_each(|it| it.thin_out(&mut fewer));
            let Verdict::Rejected(differences) = self.try_instead(trials, fewer).await? else {
                continue;
            };
            let size = group.len();
            group.retain(|it| !differences.iter().any(|difference| it.explains(difference)));
            if group.len() < size {
                groups.push(group);
            } else if size > 1 {
                groups.extend([group.split_off(size / 2), group]);
            }
        }
        Ok(())
    }

    /// Takes `inputs` if they are as valid, make the same new object, and change no more of this one.
    async fn try_instead(&mut self, trials: &mut Trials<'_>, inputs: Map) -> Outcome<Verdict> {
        let refused = || Ok(Verdict::Rejected(BTreeSet::new()));
        if inputs == self.inputs {
            return Ok(Verdict::Adopted);
        }
        let errors = trials.validate(&inputs).await?.len();
        if errors > self.errors {
            return refused();
        }

        let created = trials.create(&inputs).await?.ok();
        match (&self.created, &created) {
            (Some(_), None) => return refused(),
            (Some(before), Some(after)) if before != after => {
                return Ok(Verdict::Rejected(before.differences(after)));
            }
            _ => {}
        }

        let change = trials.change(&inputs).await?.ok();
        match (&self.change, &change) {
            (Some(_), None) => return refused(),
            (Some(before), Some(after)) => {
                let added = &after.differences - &before.differences;
                if !added.is_empty() || severity(after.action) > severity(before.action) {
                    return Ok(Verdict::Rejected(added));
                }
            }
            _ => {}
        }
        *self = Self {
            inputs,
            errors,
            created,
            change,
        };
        Ok(Verdict::Adopted)
    }
}

fn severity(action: tf::Action) -> u8 {
    match action {
        tf::Action::NoOp => 0,
        tf::Action::Update => 1,
        _ => 2,
    }
}
