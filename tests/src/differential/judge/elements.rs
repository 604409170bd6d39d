//! Holds the claims about a list's or a set's elements against the plan.
//!
//! An index does not say which of OpenTofu's elements it means. So the judge tries each reading
//! that the engine's values allow, and keeps the one with the fewest faults.

use std::collections::BTreeMap;

use ferrospan_property::Segment;
use serde_json::Value;

use super::claim::Claim;
use super::place::{Pair, Place};
use super::values::{Rules, is_all_zero};
use super::{Check, Coarse, Verdict};
use crate::differential::schema::{Kind, contains_unknown, elements};

/// The position of an element in the prior value, and in the planned one.
type Positions = [Option<usize>; 2];

/// The elements that some claims may be about, and the verdict on those claims if so.
#[derive(Clone)]
struct Reading {
    positions: Positions,
    verdict: Verdict,
}

impl<'a> Place<'a> {
    pub(super) fn elements(&self, claims: &[Claim<'_>]) -> Verdict {
        let depth = self.path.segments().len();
        let mut by_index = BTreeMap::<usize, Vec<_>>::new();
        let mut verdict = Verdict::default();
        for &claim in claims {
            match claim.path().segments()[depth] {
                Segment::Index(index) => by_index.entry(index).or_default().push(claim),
                _ => verdict = verdict + claim.refuted(Check::Sound),
            }
        }
        for (index, input) in elements(self.inputs[1]).iter().enumerate() {
            let is_shown = !contains_unknown(input) || by_index.contains_key(&index);
            verdict = verdict + Verdict::unless(is_shown, Check::Complete, self.path.join(index));
        }
        let choices = by_index
            .iter()
            .map(|(&index, own)| self.choices(index, own));
        verdict
            + self
                .best(&Vec::from_iter(choices), &mut Vec::new())
                .unwrap()
    }

    /// The ways to read the claims at one index. A note may be about an element that has moved
    /// there, while an entry is about the one that has left.
    fn choices(&self, index: usize, claims: &[Claim<'_>]) -> Vec<Vec<Reading>> {
        let mut choices =
            Vec::from_iter(self.readings(index, claims).into_iter().map(|it| vec![it]));
        let is_own = |claim: &&Claim<'_>| {
            let is_its_entry = |other: &Claim<'_>| !other.is_line() && other.path() == claim.path();
            claim.path().segments().len() == self.path.segments().len() + 1
                || claims.iter().any(is_its_entry)
        };
        let (own, apart): (Vec<_>, Vec<_>) = claims.iter().partition(is_own);
        if !own.is_empty() && !apart.is_empty() {
            let others = self.readings(index, &apart);
            for first in self.readings(index, &own) {
                choices.extend(
                    others
                        .iter()
                        .map(|second| vec![first.clone(), second.clone()]),
                );
            }
        }
        choices.sort_by_key(|choice| {
            choice
                .iter()
                .map(|it| it.verdict.faults.len())
                .sum::<usize>()
        });
        choices
    }

    fn readings(&self, index: usize, claims: &[Claim<'_>]) -> Vec<Reading> {
        let is_printed = claims.iter().any(|claim| claim.printed().is_some());
        let [priors, plans] = [0, 1].map(|side| self.candidates(side, index, claims));
        let mut all: Vec<Positions> = vec![[None, None]];
        all.extend(priors.iter().map(|&prior| [Some(prior), None]));
        for planned in plans {
            // What prints nothing is addressed by the new index alone.
            let origins = match is_printed {
                true => priors.clone(),
                false => (0..elements(self.values[0]).len()).collect(),
            };
            all.push([None, Some(planned)]);
            all.extend(
                origins
                    .into_iter()
                    .map(|prior| [Some(prior), Some(planned)]),
            );
        }
        let read = |positions| Reading {
            positions,
            verdict: self.element(index, positions).judge(claims),
        };
        all.into_iter().map(read).collect()
    }

    /// The positions, on one side of the plan, of the elements that `index` may stand for.
    fn candidates(&self, side: usize, index: usize, claims: &[Claim<'_>]) -> Vec<usize> {
        let all = 0..elements(self.values[side]).len();
        if !self.is_set() {
            return all.filter(|&position| position == index).collect();
        }
        let [in_inputs, in_outputs] =
            [self.inputs, self.outputs].map(|view| self.made_of(side, view[side], index));
        let fits = |position: &usize| {
            claims.iter().all(|claim| match claim {
                Claim::Entry(entry, _) if entry.in_inputs => in_inputs.contains(position),
                Claim::Entry(..) => in_outputs.contains(position),
                Claim::Line(_) => in_inputs.contains(position) || in_outputs.contains(position),
            })
        };
        all.filter(fits).collect()
    }

    fn made_of(&self, side: usize, shown: &Value, index: usize) -> Vec<usize> {
        self.rules
            .made_of(self.field, &shown[index], shown, self.values[side])
    }

    fn element(&self, index: usize, positions: Positions) -> Place<'a> {
        let at = |array: &'a Value, position: Option<usize>| {
            position.map_or(&Value::Null, |it| &array[it])
        };
        let by_position = |pair: Pair<'a>| [0, 1].map(|side| at(pair[side], positions[side]));
        let shown = |view: Pair<'a>| {
            let made = |side: usize| {
                let indexes = [index].into_iter().chain(0..elements(view[side]).len());
                let position = positions[side]?;
                let mut indexes = indexes.filter(|&it| !view[side][it].is_null());
                indexes.find(|&it| self.made_of(side, view[side], it).contains(&position))
            };
            match self.is_set() {
                true => [0, 1].map(|side| at(view[side], made(side))),
                false => by_position(view),
            }
        };
        let mut inputs = shown(self.inputs);
        // The SDK may plan nothing at all for an element that holds an unknown.
        if positions[1].is_none() && self.rules.legacy && contains_unknown(&self.inputs[1][index]) {
            inputs[1] = &self.inputs[1][index];
        }
        let has_moved = matches!(positions, [Some(prior), Some(planned)] if prior != planned);
        Place {
            rules: match has_moved && !self.is_set() {
                true => self.rules.for_moved_elements(),
                false => self.rules,
            },
            path: self.path.join(index),
            field: self.field.element(),
            values: by_position(self.values),
            exists: positions.map(|position| position.is_some()),
            inputs,
            outputs: shown(self.outputs),
            source: self.source.map(by_position),
            in_set: self.in_set || self.is_set(),
            plan: self.plan,
        }
    }

    /// The mildest verdict of any choice for each index, with no element in two readings.
    fn best<'r>(
        &self,
        open: &'r [Vec<Vec<Reading>>],
        chosen: &mut Vec<&'r Reading>,
    ) -> Option<Verdict> {
        let Some((choices, open)) = open.split_first() else {
            let claimed: Verdict = chosen.iter().map(|it| it.verdict.clone()).sum();
            return Some(
                claimed + self.remainder(&Vec::from_iter(chosen.iter().map(|it| it.positions))),
            );
        };
        let (length, mut best) = (chosen.len(), None::<Verdict>);
        for choice in choices {
            chosen.truncate(length);
            chosen.extend(choice);
            let faults: usize = chosen.iter().map(|it| it.verdict.faults.len()).sum();
            let is_hopeless = best
                .as_ref()
                .is_some_and(|best| best.severity() <= (faults, 0));
            if !is_hopeless && is_distinct(chosen) {
                best = best
                    .into_iter()
                    .chain(self.best(open, chosen))
                    .min_by_key(Verdict::severity);
            }
        }
        chosen.truncate(length);
        best
    }

    /// Judges the elements that no claim is about, which must all stay, and counts those that do.
    fn remainder(&self, claimed: &[Positions]) -> Verdict {
        let pairs = claimed
            .iter()
            .filter_map(|&[prior, planned]| prior.zip(planned));
        let mut pairs: Vec<_> = pairs.collect();
        let verdict = match self.is_set() {
            true => self.remainder_of_a_set(claimed, &mut pairs),
            false => self.remainder_of_a_list(claimed, &mut pairs),
        };
        let kept = pairs.into_iter().filter(|&pair| self.is_kept(pair)).count();
        let [priors, plans] = self
            .values
            .map(|side| Vec::from_iter(0..elements(side).len()));
        if self.is_set() {
            let most = matching(&priors, &plans, &|pair| self.is_kept(pair)).len();
            verdict + Verdict::unless(kept >= most, Check::Fewest, &self.path)
        } else if self.field.kind == Kind::Tuple || !self.can_keep(kept + 1, &mut Vec::new(), false)
        {
            verdict
        } else if self.can_keep(kept + 1, &mut Vec::new(), true) {
            verdict + Verdict::fault(Check::Fewest, &self.path)
        } else {
            verdict + Verdict::coarse(Coarse::Collision)
        }
    }

    fn remainder_of_a_set(
        &self,
        claimed: &[Positions],
        pairs: &mut Vec<(usize, usize)>,
    ) -> Verdict {
        let [priors, plans] = self.left_out(claimed);
        let stays = |(prior, planned): (usize, usize)| {
            let [prior, planned] = [&self.values[0][prior], &self.values[1][planned]];
            self.rules
                .is_untouched(self.field.element(), prior, planned)
        };
        let staying = matching(&priors, &plans, &stays);
        let mut added = plans
            .iter()
            .filter(|&&it| staying.iter().all(|pair| pair.1 != it));
        let is_complete = staying.len() == priors.len() && added.all(|&it| self.is_phantom(it));
        pairs.extend(staying);
        Verdict::unless(is_complete, Check::Complete, &self.path)
    }

    fn remainder_of_a_list(
        &self,
        claimed: &[Positions],
        pairs: &mut Vec<(usize, usize)>,
    ) -> Verdict {
        let edits = claimed
            .iter()
            .filter(|[prior, planned]| prior.zip(*planned).is_none_or(|(a, b)| a == b));
        let [priors, plans] = self.left_out(&Vec::from_iter(edits.copied()));
        let staying = Vec::from_iter(priors.iter().copied().zip(plans.iter().copied()));
        let is_in_order = pairs
            .iter()
            .all(|pair| pair.0 == pair.1 || staying.contains(pair));
        let mut verdict = Verdict::unless(
            priors.len() == plans.len() && is_in_order,
            Check::Complete,
            &self.path,
        );
        for (prior, planned) in staying {
            if !pairs.contains(&(prior, planned)) {
                verdict = verdict
                    + self
                        .element(planned, [Some(prior), Some(planned)])
                        .judge(&[]);
                pairs.push((prior, planned));
            }
        }
        verdict
    }

    /// The SDK plans set elements of nothing but zero values, which it never stores.
    fn is_phantom(&self, planned: usize) -> bool {
        self.rules.legacy && self.is_set() && is_all_zero(&self.values[1][planned])
    }

    fn left_out(&self, claimed: &[Positions]) -> [Vec<usize>; 2] {
        [0, 1].map(|side| {
            let all = 0..elements(self.values[side]).len();
            all.filter(|&position| claimed.iter().all(|it| it[side] != Some(position)))
                .collect()
        })
    }

    /// Whether a diff could leave these two out, as one element that stays.
    fn is_kept(&self, (prior, planned): (usize, usize)) -> bool {
        let inputs = elements(self.inputs[1]).iter().enumerate();
        let mut unknown = inputs.filter(|(_, input)| contains_unknown(input));
        let is_unknown = unknown.any(|(index, _)| match self.is_set() {
            true => self.made_of(1, self.inputs[1], index).contains(&planned),
            false => index == planned,
        });
        let rules: Rules = self.rules.for_moved_elements();
        !is_unknown
            && !self.is_phantom(planned)
            && rules.is_untouched(
                self.field.element(),
                &self.values[0][prior],
                &self.values[1][planned],
            )
    }

    /// Whether some script that begins by keeping `kept` keeps `count` elements of a list. One that is
    /// `printable` neither removes and adds equal elements at one index.
    fn can_keep(&self, count: usize, kept: &mut Vec<(usize, usize)>, printable: bool) -> bool {
        let [priors, plans] = self.values.map(|side| elements(side).len());
        let collides = |index: usize| {
            kept.iter().all(|pair| pair.0 != index && pair.1 != index)
                && self.is_kept((index, index))
        };
        if kept.len() >= count && !(printable && (0..priors.min(plans)).any(collides)) {
            return true;
        }
        let start = kept.last().map_or((0, 0), |last| (last.0 + 1, last.1 + 1));
        if kept.len() + (priors - start.0).min(plans - start.1) < count {
            return false;
        }
        let next = (start.0..priors)
            .flat_map(|prior| (start.1..plans).map(move |planned| (prior, planned)));
        next.filter(|&pair| self.is_kept(pair)).any(|pair| {
            kept.push(pair);
            let found = self.can_keep(count, kept, printable);
            kept.pop();
            found
        })
    }
}

fn is_distinct(readings: &[&Reading]) -> bool {
    let clash = |a: &Reading, b: &Reading| {
        (0..2).any(|side| a.positions[side].is_some() && a.positions[side] == b.positions[side])
    };
    (0..readings.len()).all(|last| readings[..last].iter().all(|it| !clash(it, readings[last])))
}

/// As many pairs that `fit` as there can be, with nothing in two of them.
fn matching(
    left: &[usize],
    right: &[usize],
    fit: &dyn Fn((usize, usize)) -> bool,
) -> Vec<(usize, usize)> {
    let Some((&first, left)) = left.split_first() else {
        return Vec::new();
    };
    let with = |&partner: &usize| {
        let others = Vec::from_iter(right.iter().copied().filter(|&it| it != partner));
        [vec![(first, partner)], matching(left, &others, fit)].concat()
    };
    // Some largest matching pairs the first, if anything fits it.
    let partners = right.iter().filter(|&&partner| fit((first, partner)));
    let best = partners.map(with).max_by_key(Vec::len);
    best.unwrap_or_else(|| matching(left, right, fit))
}
