//! A largest pairing of patterns with the subjects that they cover.
//!
//! Equal elements pair first. The other patterns then choose, the most specific first. That alone
//! can strand a pattern whose only subject was taken by one that had a choice, so each that is
//! left looks for an augmenting path: a chain of exchanges that ends at a free subject.

use std::cmp::Reverse;
use std::collections::VecDeque;
use std::ops::Range;

use foldhash::HashMap;

use super::mask::Mask;
use super::{Budget, Index, Pairs, Rule};
use crate::node::Node;

impl<'n> Pairs<'n> {
    /// Pairs as many more as `rule` allows. What is paired stays so, perhaps with another partner.
    pub(crate) fn link_covering(&mut self, rule: Rule) {
        if self.is_complete() {
            return;
        }
        let mut search = Search::new(self, rule);
        search.link_equal();
        if !search.pairs.is_complete() {
            search.link_partial();
        }
    }

    /// For each pattern, whether its pairing was a choice: whether it covers another subject, or
    /// another pattern covers its own. A doubt that is too costly to settle counts as a choice.
    pub(crate) fn contested(&mut self, rule: Rule) -> Vec<bool> {
        let mut contested = vec![false; self.patterns.len()];
        let mut search = Search::new(self, rule);
        for pattern in 0..contested.len() {
            if search.mark_rivals(pattern, &mut contested).is_none() {
                contested[pattern] = true;
            }
        }
        contested
    }
}

/// The slots of one index that hold a pattern's candidates.
struct Candidates {
    index: usize,
    run: Range<usize>,
}

struct Search<'p, 'n> {
    pairs: &'p mut Pairs<'n>,
    rule: Rule,
    indexes: Vec<Index>,
    index_of: HashMap<Mask<'n>, usize>,
    budget: Budget,
}

impl<'p, 'n> Search<'p, 'n> {
    fn new(pairs: &'p mut Pairs<'n>, rule: Rule) -> Self {
        let budget = Budget::new(100_000, 16, pairs.patterns.len() + pairs.subjects.len());
        Self {
            pairs,
            rule,
            indexes: Vec::new(),
            index_of: HashMap::default(),
            budget,
        }
    }

    /// This never costs another pattern its match: whatever covers the subject covers all that
    /// the equal pattern could have had instead.
    fn link_equal(&mut self) {
        let (patterns, subjects) = (self.pairs.patterns, self.pairs.subjects);
        // Two versions of a set are often in one order. A list's duplicates must pair in turn instead.
        for (index, (pattern, subject)) in patterns.iter().zip(subjects).enumerate() {
            if pattern.in_set && self.rule.equates(pattern, subject) {
                self.pairs.link(index, index);
            }
        }
        let index = self.indexes.len();
        self.indexes
            .push(Index::exact(subjects, self.pairs.free_subjects()));
        for (pattern, node) in patterns.iter().enumerate() {
            if self.pairs.subject_of(pattern).is_none() {
                let run = self.indexes[index].run(node.hash);
                self.take_free(pattern, Candidates { index, run }, Rule::equates);
            }
        }
    }

    fn link_partial(&mut self) {
        let patterns = self.pairs.patterns;
        let mut waiting: Vec<_> = self
            .pairs
            .free_patterns()
            .filter(|&index| patterns[index].is_container())
            .collect();
        // The order of inputs is the program's own, so it may decide.
        let rank = |index: usize| (!self.rule.input).then(|| patterns[index].rank());
        waiting.sort_by_key(|&index| (Reverse(patterns[index].weight), rank(index)));
        waiting.retain(|&pattern| {
            // A pattern with no candidate at all cannot start a chain.
            self.candidates(pattern).is_some_and(|found| {
                !found.run.is_empty() && self.take_free(pattern, found, Rule::covers).is_none()
            })
        });
        if !self.pairs.is_complete() {
            for pattern in waiting {
                self.augment(pattern);
            }
        }
    }

    fn candidates(&mut self, pattern: usize) -> Option<Candidates> {
        let node = &self.pairs.patterns[pattern];
        let mask = Mask::of(node);
        let key = mask.hash(node);
        let index = match self.index_of.get(&mask) {
            Some(&index) => index,
            None => {
                self.budget.spend(self.pairs.subjects.len())?;
                self.indexes
                    .push(Index::new(self.pairs.subjects, |subject| {
                        mask.hash(subject)
                    }));
                self.index_of.insert(mask, self.indexes.len() - 1);
                self.indexes.len() - 1
            }
        };
        Some(Candidates {
            index,
            run: self.indexes[index].run(key),
        })
    }

    fn covers(&self, pattern: usize, subject: usize) -> bool {
        self.rule
            .covers(&self.pairs.patterns[pattern], &self.pairs.subjects[subject])
    }

    /// Pairs `pattern` with the first free candidate that it `fits`.
    fn take_free(
        &mut self,
        pattern: usize,
        Candidates { index, run }: Candidates,
        fits: fn(Rule, &Node, &Node) -> bool,
    ) -> Option<()> {
        let Index { slots, taken, .. } = &mut self.indexes[index];
        let taken = taken[run.clone()].first_mut()?;
        let slots = &slots[run.start + *taken..run.end];
        let skipped = slots
            .iter()
            .take_while(|slot| self.pairs.pattern_of(slot.1).is_some())
            .count();
        *taken += skipped;
        let node = &self.pairs.patterns[pattern];
        for &(_, subject) in &slots[skipped..] {
            if self.pairs.pattern_of(subject).is_none()
                && fits(self.rule, node, &self.pairs.subjects[subject])
            {
                self.pairs.link(pattern, subject);
                return Some(());
            }
            self.budget.spend(1)?;
        }
        None
    }

    /// A breadth-first search, so that a long chain cannot exhaust the stack.
    fn augment(&mut self, start: usize) -> Option<()> {
        let mut claimed_by = HashMap::default();
        let mut queue = VecDeque::from([start]);
        while let Some(pattern) = queue.pop_front() {
            let Candidates { index, run } = self.candidates(pattern)?;
            for slot in run {
                self.budget.spend(1)?;
                let subject = self.indexes[index].slots[slot].1;
                if claimed_by.contains_key(&subject) || !self.covers(pattern, subject) {
                    continue;
                }
                claimed_by.insert(subject, pattern);
                let Some(holder) = self.pairs.pattern_of(subject) else {
                    let mut released = Some(subject);
                    while let Some(subject) = released {
                        released = self.pairs.relink(claimed_by[&subject], subject);
                    }
                    return Some(());
                };
                queue.push_back(holder);
            }
        }
        None
    }

    fn mark_rivals(&mut self, pattern: usize, contested: &mut [bool]) -> Option<()> {
        let Candidates { index, run } = self.candidates(pattern)?;
        for slot in run {
            self.budget.spend(1)?;
            let subject = self.indexes[index].slots[slot].1;
            if self.pairs.subject_of(pattern) != Some(subject) && self.covers(pattern, subject) {
                contested[pattern] = true;
                if let Some(holder) = self.pairs.pattern_of(subject) {
                    contested[holder] = true;
                }
            }
        }
        Some(())
    }
}
