//! Addressing the elements of a set.
//!
//! Outputs keep the provider's order, which means nothing to the user. So entries in a set use the
//! program's own terms: a deletion names a position in the old inputs, an addition one in the new,
//! and an edited element lands on its own index and is descended into. That takes three pairings:
//! prior with planned to find what stays, and each of those with its inputs to find the indexes.
//!
//! A deleted element that the program never wrote is addressed in the old outputs. One that the
//! engine holds nowhere gets an index past the end, which prints as unknown; the note has its value.

use std::collections::BTreeMap;

use super::{Site, Slot, Status, Step, View, Walk};
use crate::matching::{Index, Pairs, Rule};
use crate::node::{Form, Node, present};

/// The edited elements by index.
type Edits<'n> = BTreeMap<usize, Site<'n>>;

impl<'n> Walk<'_, '_, 'n> {
    pub(super) fn set(&mut self, site: &Site<'n>, prior: &'n [Node<'n>], planned: &'n [Node<'n>]) {
        // Drift that the inputs cannot show is looked up in the states, on both sides.
        let may_use_states = self.is_drift && site.view == View::Either;
        let inputs = [site.old_input, site.new_input].map(present);
        if may_use_states && inputs.iter().any(Option::is_none) {
            return self.set(&site.in_states(), prior, planned);
        }
        let old_inputs = elements(site.old_input.filter(|_| site.view != View::Outputs));
        let mut old = Pairs::of_inputs(old_inputs, prior);
        let mut new = Pairs::of_inputs(elements(site.new_input), planned);
        let origins = origins(old.patterns, new.patterns);
        let mut kept = kept(Rule::kept(self.legacy_type_system), &old, &new, &origins);
        if self.legacy_type_system {
            kept.link_in_order(
                |after| planned[after].is_blank(),
                |before| prior[before].is_blank(),
            );
        }
        pair_edited_inputs(&mut old, &mut new, &kept, &origins);
        if may_use_states && !inputs_show_every_edit(&old, &new, &kept) {
            return self.set(&site.in_states(), prior, planned);
        }

        let view = if site.view == View::Either {
            View::Inputs
        } else {
            site.view
        };
        let held = [
            site.old_input,
            site.new_input,
            site.old_output.filter(|_| !site.input_diff()),
        ];
        let mut past_the_end = held
            .into_iter()
            .flatten()
            .map(Node::array_len)
            .max()
            .unwrap_or(0)..;
        let mut index_of = |shown: Slot| {
            shown
                .map(|node| node.position)
                .or_else(|| past_the_end.next())
                .unwrap_or(0)
        };

        let mut edits = Edits::new();
        for deleted in deletions(site, view, &old, &kept) {
            edits.insert(index_of(deleted.old_input.or(deleted.old_output)), deleted);
        }
        for index in ranked(&new, kept.free_patterns()) {
            let (planned, new_input) = (&planned[index], new.pattern_for(index));
            let at = index_of(new_input);
            let never_stored = match new.pattern_of(index) {
                Some(input) => origins[input].is_some() && planned.is_blank(),
                None => planned.is_blank() || is_empty_block(planned),
            };
            if never_stored && self.legacy_type_system {
                self.steps.push(Step::Index(at));
                self.record(
                    Site {
                        planned: Some(planned),
                        ..Site::element(view)
                    },
                    Status::Flip,
                );
                self.steps.pop();
            } else {
                let edit = edits.entry(at).or_insert(Site::element(view));
                (edit.planned, edit.new_input) = (Some(planned), new_input);
            }
        }
        for after in ranked(&new, 0..planned.len()) {
            let element = &planned[after];
            let Some(before) = kept.subject_of(after) else {
                continue;
            };
            if super::unchanged(Some(&prior[before]), Some(element)) {
                continue;
            }
            // A custom hash can make one element of several inputs. Any of them stands for it.
            let origin = new.pattern_of(after).and_then(|input| origins[input]);
            let merged = origin
                .filter(|&input| old.subject_of(input).is_none())
                .map(|input| &old.patterns[input])
                .filter(|input| Rule::INPUT.covers(input, &prior[before]));
            let (old_input, new_input) =
                (merged.or(old.pattern_for(before)), new.pattern_for(after));
            let at = index_of(new_input);
            let in_place =
                old_input.is_some_and(|input| input.position == at) && !edits.contains_key(&at);
            let view = if in_place { view } else { View::Neither };
            let stays = Site {
                prior: Some(&prior[before]),
                planned: Some(element),
                old_input,
                new_input,
                ..Site::element(view)
            };
            self.visit(Step::Index(at), stays);
        }
        for (index, edit) in edits {
            self.visit(Step::Index(index), edit);
        }
    }
}

fn elements<'n>(set: Slot<'n>) -> &'n [Node<'n>] {
    set.map_or(&[], Node::elements)
}

/// The subjects at `indexes`. Those with no input come last and by rank, since they are numbered
/// in turn.
fn ranked(pairs: &Pairs, indexes: impl Iterator<Item = usize>) -> Vec<usize> {
    let rank = |&index: &usize| {
        pairs
            .pattern_of(index)
            .is_none()
            .then(|| pairs.subjects[index].rank())
    };
    let mut indexes: Vec<_> = indexes.collect();
    indexes.sort_by_key(rank);
    indexes
}

/// For each new input, the old one that is the same.
fn origins(old_inputs: &[Node], new_inputs: &[Node]) -> Vec<Option<usize>> {
    let index = Index::exact(old_inputs, 0..old_inputs.len());
    let origin = |input| index.find(old_inputs, input);
    new_inputs.iter().map(origin).collect()
}

/// Pairs planned elements with the prior ones that they keep. Where the plan leaves a choice, an
/// input that the program has not touched holds on to its element.
fn kept<'n>(rule: Rule, old: &Pairs<'n>, new: &Pairs<'n>, origins: &[Option<usize>]) -> Pairs<'n> {
    let mut kept = Pairs::new(new.subjects, old.subjects);
    for (after, planned) in new.subjects.iter().enumerate() {
        let untouched = new.pattern_of(after).and_then(|input| origins[input]);
        if let Some(before) = untouched.and_then(|input| old.subject_of(input))
            && rule.covers(planned, &old.subjects[before])
        {
            kept.link(after, before);
        }
    }
    kept.link_covering(rule);
    kept
}

/// Corrects the guesses about inputs by what the program did to them.
///
/// An input that is still there is not what was deleted: its element has drifted, and the old
/// outputs show how. An input that came or went accounts for an element that came or went, however
/// little the provider's version resembles it.
fn pair_edited_inputs(old: &mut Pairs, new: &mut Pairs, kept: &Pairs, origins: &[Option<usize>]) {
    let mut went = vec![true; old.patterns.len()];
    origins
        .iter()
        .flatten()
        .for_each(|&input| went[input] = false);
    for before in kept.free_subjects() {
        let drifted = |input: usize| {
            !went[input] && !Rule::SHOWN.covers(&old.patterns[input], &kept.subjects[before])
        };
        if old.pattern_of(before).is_some_and(drifted) {
            old.unlink_subject(before);
        }
    }
    old.link_in_order(
        |input| went[input],
        |before| kept.pattern_of(before).is_none(),
    );
    new.link_in_order(
        |input| origins[input].is_none(),
        |after| kept.subject_of(after).is_none(),
    );
    new.link_last();
}

/// Whether each element that came or went has an input.
fn inputs_show_every_edit(old: &Pairs, new: &Pairs, kept: &Pairs) -> bool {
    let (mut went, mut came) = (kept.free_subjects(), kept.free_patterns());
    went.all(|before| old.pattern_of(before).is_some())
        && came.all(|after| new.pattern_of(after).is_some())
}

/// The deleted elements, each with the old input or old output that shows it.
fn deletions<'n>(set: &Site<'n>, view: View, old: &Pairs<'n>, kept: &Pairs<'n>) -> Vec<Site<'n>> {
    let by_input = |before| Site {
        prior: Some(&old.subjects[before]),
        old_input: old.pattern_for(before),
        ..Site::element(view)
    };
    let gone = ranked(old, kept.free_subjects());
    let mut deleted: Vec<_> = gone.iter().copied().map(by_input).collect();
    if set.input_diff() || deleted.iter().all(|site| site.old_input.is_some()) {
        return deleted;
    }
    let outputs = Pairs::of_inputs(elements(set.old_output), old.subjects);
    let shown: Vec<_> = gone
        .iter()
        .map(|&before| outputs.pattern_for(before))
        .collect();

    // Positions in two arrays can clash. If any do, all are taken from the outputs.
    let position =
        |(site, output): (&Site, &Slot)| site.old_input.or(*output).map(|node| node.position);
    let mut positions: Vec<_> = deleted.iter().zip(&shown).filter_map(position).collect();
    positions.sort_unstable();
    let clash = positions.windows(2).any(|pair| pair[0] == pair[1]);
    for (site, old_output) in deleted.iter_mut().zip(shown) {
        if clash || (site.old_input.is_none() && old_output.is_some()) {
            *site = Site {
                prior: site.prior,
                old_output,
                ..Site::element(View::Outputs)
            };
        }
    }
    deleted
}

/// The legacy SDK can plan an extra block of nothing but zero values, which it never creates.
fn is_empty_block(element: &Node) -> bool {
    matches!(element.form, Form::Object(_)) && element.form.children().all(Node::is_zero)
}
