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
    /// Whether an entry names something that the plan changes. `causes` force its replacement.
    pub(super) fn justify(self, entry: &Entry, causes: &[Path], rules: Rules) -> bool {
        // OpenTofu finds its causes in a first plan, and the one that it displays may hide them.
        if causes.contains(&entry.path) {
            return true;
        }
        // When noise is all that there is to show, of the plan or of a cause, showing it is right.
        let is_noise = |at: Self| rules.is_untouched(at.field, at.prior, at.planned);
        let above = causes.iter().filter(|cause| cause.contains(&entry.path));
        let only_noise = is_noise(self) || above.filter_map(|cause| self.at(cause)).any(is_noise);
        Walk {
            entry,
            rules,
            only_noise,
        }
        .finds_change(self, entry.path.segments())
    }

    /// The place at a path that enters no set.
    pub(super) fn at(self, path: &Path) -> Option<Self> {
        path.segments()
            .iter()
            .try_fold(self, |at, segment| match segment {
                Segment::Key(key) => at.member(key),
                Segment::Index(index) => {
                    Some(at.descend(at.field.element(), |value| &value[index]))
                }
                Segment::Wildcard => None,
            })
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

fn below<'a>(value: &'a Value, path: &[Segment]) -> &'a Value {
    path.iter().fold(value, |value, segment| match segment {
        Segment::Key(key) => &value[key],
        Segment::Index(index) => &value[index],
        Segment::Wildcard => &Value::Null,
    })
}

/// Follows one entry's path.
struct Walk<'a> {
    entry: &'a Entry,
    rules: Rules,
    only_noise: bool,
}

impl Walk<'_> {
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
        match self.entry.change {
            Change::Add => count(list.planned) > count(list.prior),
            Change::Delete => count(list.planned) < count(list.prior),
            Change::Update => false,
        }
    }

    /// An index into a set names the elements that the engine displays there.
    fn in_set(&self, set: Sides<'_>, index: usize, rest: &[Segment]) -> bool {
        let shown = set.descend(set.field.element(), |value| &value[index]);
        let [old_below, new_below] = [shown.old, shown.new].map(|element| below(element, rest));
        // With no value to display on either side, the index may name the element that moved there.
        let may_have_moved =
            old_below.is_null() && new_below.is_null() && elements(set.old).contains(shown.new);
        let moved = Sides {
            old: shown.new,
            ..shown
        };
        contains_unknown(new_below)
            || self.in_element(set, shown, rest)
            || may_have_moved && self.in_element(set, moved, rest)
    }

    /// The old element that is `shown` must be one that the plan removes, and the new one must be
    /// one that it adds.
    fn in_element(&self, set: Sides<'_>, shown: Sides<'_>, rest: &[Segment]) -> bool {
        // Noise does not count as a change of an element that the program left as it was.
        let is_edited = |input: &Value, others: &Value| {
            let canonical = |element| shown.field.canonical(element);
            self.entry.in_inputs
                && !input.is_null()
                && elements(others)
                    .iter()
                    .all(|other| canonical(other) != canonical(input))
        };
        let kept = |edited: bool, prior: &Value, planned: &Value| match edited || self.only_noise {
            true => prior == planned,
            false => self.rules.is_untouched(shown.field, prior, planned),
        };
        let (old_edited, new_edited) =
            (is_edited(shown.old, set.new), is_edited(shown.new, set.old));

        let mut removed = self.rules.made_of(set.field, shown.old, set.old, set.prior);
        removed.retain(|prior| {
            !elements(set.planned)
                .iter()
                .any(|planned| kept(old_edited, prior, planned))
        });
        let mut added = self
            .rules
            .made_of(set.field, shown.new, set.new, set.planned);
        // Unknowns let a plan hold an element twice, and each prior one accounts for only one.
        added.retain(|planned| {
            let copies = elements(set.planned).iter().filter(|it| it == planned);
            let priors = elements(set.prior).iter();
            priors.filter(|it| kept(new_edited, it, planned)).count() < copies.count()
        });

        let differs = |prior, planned| {
            self.finds_change(
                Sides {
                    prior,
                    planned,
                    ..shown
                },
                rest,
            )
        };
        match (self.entry.change, rest) {
            (Change::Add, []) => !added.is_empty(),
            (Change::Delete, []) => !removed.is_empty(),
            _ => removed
                .iter()
                .any(|prior| added.iter().any(|planned| differs(prior, planned))),
        }
    }
}
