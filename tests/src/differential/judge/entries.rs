//! Holds a plugin's diff entries against OpenTofu's prior and planned values.

use ferrospan_property::{Path, Segment};
use serde_json::Value;

use super::values::Rules;
use crate::UNKNOWN;
use crate::differential::outcome::{Change, Entry};
use crate::differential::schema::{Field, Kind, contains_unknown, elements, keys};

/// One place in a resource, in OpenTofu's two values and in the two that the engine displays.
#[derive(Clone, Copy)]
pub(super) struct Sides<'a> {
    pub(super) field: &'a Field,
    pub(super) prior: &'a Value,
    pub(super) planned: &'a Value,
    pub(super) old: &'a Value,
    pub(super) new: &'a Value,
}

impl<'a> Sides<'a> {
    /// Whether an entry names something that the plan changes.
    pub(super) fn justify(self, entry: &Entry, rules: Rules) -> bool {
        // When noise is all that there is to show, showing it is right.
        let only_noise = rules.is_untouched(self.field, self.prior, self.planned);
        Walk {
            change: entry.change,
            rules,
            only_noise,
        }
        .finds_change(self, entry.path.segments())
    }

    /// Lists the places that a plan changes, down to the first list or set.
    ///
    /// A replacement's plan is that of a new object, which drops what the provider would have kept.
    /// There, only the program's own changes count, and none that the provider overlooks.
    pub(super) fn collect_changes(
        self,
        path: Path,
        replaced: bool,
        rules: Rules,
        changes: &mut Vec<Path>,
    ) {
        if rules.is_untouched(self.field, self.prior, self.planned) {
            return;
        }
        if self.prior.is_object() && self.planned.is_object() {
            for key in keys(self.prior, self.planned) {
                if let Some(member) = self.member(key) {
                    member.collect_changes(path.join(key), replaced, rules, changes);
                }
            }
        } else if !replaced
            || !overlooks_changes(self.field) && !rules.is_untouched(self.field, self.old, self.new)
        {
            changes.push(path);
        }
    }

    fn member(self, key: &str) -> Option<Self> {
        Some(self.descend(self.field.child(key)?, |value| &value[key]))
    }

    fn descend(self, field: &'a Field, step: impl Fn(&'a Value) -> &'a Value) -> Self {
        let [prior, planned, old, new] = [self.prior, self.planned, self.old, self.new].map(step);
        Self {
            field,
            prior,
            planned,
            old,
            new,
        }
    }
}

fn overlooks_changes(field: &Field) -> bool {
    let mut inner = field.of.as_deref().into_iter().chain(field.fields.values());
    field.ignore_case || field.hash_by.is_some() || inner.any(overlooks_changes)
}

/// Follows one entry's path.
struct Walk {
    change: Change,
    rules: Rules,
    only_noise: bool,
}

impl Walk {
    fn finds_change(&self, at: Sides<'_>, path: &[Segment]) -> bool {
        if at.planned == UNKNOWN || at.new == UNKNOWN {
            return true;
        }
        // The engine shows any path into a secret as that secret.
        match if at.field.sensitive { &[] } else { path } {
            [] => at.prior != at.planned || contains_unknown(at.new),
            [Segment::Key(key), rest @ ..] => at
                .member(key)
                .is_some_and(|member| self.finds_change(member, rest)),
            [Segment::Index(index), rest @ ..] if at.field.kind == Kind::Set => {
                self.in_set(at, *index, rest)
            }
            [Segment::Index(index), rest @ ..] => {
                let element = at.descend(at.field.element(), |value| &value[index]);
                self.finds_change(element, rest)
                    || rest.is_empty() && self.changes_count(at, element)
            }
            [Segment::Wildcard, ..] => false,
        }
    }

    /// An element may come or go while an equal one holds its position.
    fn changes_count(&self, list: Sides<'_>, element: Sides<'_>) -> bool {
        let count = |list| {
            elements(list)
                .iter()
                .filter(|item| *item == element.prior)
                .count()
        };
        match self.change {
            Change::Add => count(list.planned) > count(list.prior),
            Change::Delete => count(list.planned) < count(list.prior),
            Change::Update => false,
        }
    }

    /// An index into a set names the elements that the engine displays there. The old one must be
    /// one that the plan removes, and the new one must be one that it adds.
    fn in_set(&self, set: Sides<'_>, index: usize, rest: &[Segment]) -> bool {
        let shown = set.descend(set.field.element(), |value| &value[index]);
        let strict = self.only_noise || contains_unknown(set.new);
        let kept = |prior: &Value, planned: &Value| match strict {
            true => prior == planned,
            false => self.rules.is_untouched(shown.field, prior, planned),
        };
        // Past the end of the inputs, an index stands for any element of the provider's own.
        let is_shown = |input: &Value, value: &Value| {
            input.is_null() || self.rules.derives_from(shown.field, input, value)
        };
        let (priors, plans) = (elements(set.prior), elements(set.planned));
        let mut removed = priors.iter().filter(|prior| {
            is_shown(shown.old, prior) && !plans.iter().any(|planned| kept(prior, planned))
        });
        let added: Vec<_> = plans
            .iter()
            .filter(|planned| {
                is_shown(shown.new, planned) && !priors.iter().any(|prior| kept(prior, planned))
            })
            .collect();
        match (self.change, rest) {
            _ if contains_unknown(shown.new) && rest.is_empty() => true,
            (Change::Add, []) => !added.is_empty(),
            (Change::Delete, []) => removed.next().is_some(),
            _ => removed.any(|prior| {
                added.iter().any(|planned| {
                    self.finds_change(
                        Sides {
                            prior,
                            planned,
                            ..shown
                        },
                        rest,
                    )
                })
            }),
        }
    }
}
