//! Changes that merely follow others.
//!
//! Providers keep copies of what a program gives, such as `tagsAll` of `tags`, or a manifest's
//! `object`. No schema says which those are. So a change in a collection that only the provider
//! gives is taken to follow if a sibling has the same change at the same place.

use super::{Site, Slot, Step};
use crate::Kind;
use crate::node::{Form, Node, join, present, same};

/// The siblings that a member may be a copy of.
pub(super) struct Sources<'n> {
    /// The length of the member's path.
    depth: usize,
    /// Each before and after.
    siblings: Vec<[Slot<'n>; 2]>,
}

impl<'n> Sources<'n> {
    /// Those of `member`, which is `depth` steps down, if it is the provider's to fill.
    pub(super) fn of(member: &Site<'n>, parent: &Site<'n>, depth: usize) -> Option<Self> {
        let is_the_providers = |values: [Slot; 2], input: Slot| {
            values.into_iter().flatten().any(|node| node.computed) && present(input).is_none()
        };
        let is_container = |values: [Slot; 2]| values.into_iter().flatten().any(Node::is_container);
        let values = [member.prior, member.planned];
        if !is_container(values) || !is_the_providers(values, member.new_input) {
            return None;
        }
        let siblings = join(parent.prior?, parent.planned?).filter_map(|(key, before, after)| {
            let input = parent.new_input.and_then(|inputs| inputs.field(key));
            let values = [before, after];
            (is_container(values) && !same(before, after) && !is_the_providers(values, input))
                .then_some(values)
        });
        Some(Self {
            depth,
            siblings: siblings.collect(),
        })
    }

    /// Whether a sibling has the change that `site` has, at the end of `steps`.
    pub(super) fn account_for(&self, site: &Site<'n>, steps: &[Step<'n>]) -> bool {
        let steps = steps.get(self.depth..).unwrap_or_default();
        let is_element = matches!(steps.last(), Some(Step::Index(_)));
        let (prior, planned) = (present(site.prior), present(site.planned));
        self.siblings.iter().any(|sibling| {
            let [before, after] = sibling.map(|root| {
                present(steps.iter().try_fold(root?, |node, step| match *step {
                    Step::Key(key) => node.field(key),
                    Step::Index(index) => node.elements().get(index),
                }))
            });
            let is_set_anew =
                planned.is_some_and(|new| prior.is_none_or(|old| !old.nests_like(new)));
            !same(before, after)
                && match site.kind() {
                    Kind::Add if is_element => {
                        after.is_some_and(|it| mirrors(after, planned, !it.is_blank()))
                    }
                    Kind::Delete if is_element => {
                        before.is_some_and(|it| mirrors(before, prior, !it.is_blank()))
                    }
                    _ => {
                        mirrors(after, planned, false)
                            && (is_set_anew || mirrors(before, prior, false))
                    }
                }
        })
    }
}

/// Whether `value` is `source` as a provider would copy it. It may complete an element, as it may
/// one of the program's own, whose defaults no preview shows either.
fn mirrors(source: Slot, value: Slot, in_element: bool) -> bool {
    let Some(source) = source.filter(|source| !source.is_blank()) else {
        return in_element
            || value
                .is_none_or(|value| value.is_blank() || value.is_pending() || value.is_unknown());
    };
    let Some(value) = value else { return false };
    match (&source.form, &value.form) {
        (Form::Object(_) | Form::Map(_), Form::Object(_) | Form::Map(_)) => {
            join(source, value).all(|(_, source, value)| mirrors(source, value, in_element))
        }
        (Form::List(sources), Form::List(values)) => {
            let mut pairs = sources.iter().zip(values);
            sources.len() == values.len() && pairs.all(|(a, b)| mirrors(Some(a), Some(b), true))
        }
        (Form::Number(number), Form::Text(text)) => text.parse() == Ok(*number),
        _ => source.same(value),
    }
}
