//! Which element of one array is which element of another.
//!
//! The protocol offers no identity for an element, and plain equality is too strict: a plan fills
//! in defaults that the input lacks, and leaves unknown what the prior state knew. So one side is a
//! *pattern* with gaps, the other a *subject*, and a [`Rule`] says when the first covers the
//! second.
//!
//! - [`covering`] finds a largest pairing of patterns with subjects that they cover.
//! - [`similar`] pairs what is left, such as values that the provider normalised.
//! - [`align()`] finds the elements of a list that stay, in order.
//!
//! Each has a budget of steps in proportion to its input, and never looks at a clock, so that one
//! input always gives one result.

mod align;
mod covering;
mod index;
mod mask;
mod rule;
mod similar;

pub(crate) use align::align;
pub(crate) use index::Index;
pub(crate) use rule::Rule;
pub(crate) use similar::Likeness;

use crate::node::Node;

/// A pairing of patterns with subjects, by their indexes.
#[derive(Clone)]
pub(crate) struct Pairs<'n> {
    pub patterns: &'n [Node<'n>],
    pub subjects: &'n [Node<'n>],
    subject_of: Vec<Option<usize>>,
    pattern_of: Vec<Option<usize>>,
}

impl<'n> Pairs<'n> {
    /// Nothing paired yet.
    pub(crate) fn new(patterns: &'n [Node<'n>], subjects: &'n [Node<'n>]) -> Self {
        Self {
            patterns,
            subjects,
            subject_of: vec![None; patterns.len()],
            pattern_of: vec![None; subjects.len()],
        }
    }

    /// Pairs the elements that a program wrote with those that the provider made of them.
    pub(crate) fn of_inputs(inputs: &'n [Node<'n>], values: &'n [Node<'n>]) -> Self {
        let mut pairs = Self::new(inputs, values);
        pairs.link_covering(Rule::INPUT);
        if pairs.reclaim_similar() {
            pairs.link_covering(Rule::INPUT);
        }
        pairs.link_similar(Likeness::Any);
        pairs
    }

    pub(crate) fn subject_of(&self, pattern: usize) -> Option<usize> {
        self.subject_of[pattern]
    }

    pub(crate) fn pattern_of(&self, subject: usize) -> Option<usize> {
        self.pattern_of[subject]
    }

    pub(crate) fn pattern_for(&self, subject: usize) -> Option<&'n Node<'n>> {
        self.pattern_of[subject].map(|pattern| &self.patterns[pattern])
    }

    pub(crate) fn free_patterns(&self) -> impl Iterator<Item = usize> {
        (0..self.patterns.len()).filter(|&pattern| self.subject_of[pattern].is_none())
    }

    pub(crate) fn free_subjects(&self) -> impl Iterator<Item = usize> {
        (0..self.subjects.len()).filter(|&subject| self.pattern_of[subject].is_none())
    }

    /// Pairs the two if both are free, and says whether it did.
    pub(crate) fn link(&mut self, pattern: usize, subject: usize) -> bool {
        let free = self.subject_of[pattern].is_none() && self.pattern_of[subject].is_none();
        if free {
            self.relink(pattern, subject);
        }
        free
    }

    /// Pairs each pattern with the subject at its own index, if it covers that.
    pub(crate) fn link_in_place(&mut self, rule: Rule) {
        for (index, (pattern, subject)) in self.patterns.iter().zip(self.subjects).enumerate() {
            if rule.covers(pattern, subject) {
                self.link(index, index);
            }
        }
    }

    pub(crate) fn unlink_subject(&mut self, subject: usize) {
        if let Some(pattern) = self.pattern_of[subject].take() {
            self.subject_of[pattern] = None;
        }
    }

    /// The last resort: pairs the wanted free patterns with the wanted free subjects in order.
    pub(crate) fn link_in_order(
        &mut self,
        pattern: impl Fn(usize) -> bool,
        subject: impl Fn(usize) -> bool,
    ) {
        let mut patterns: Vec<_> = self
            .free_patterns()
            .filter(|&index| pattern(index))
            .collect();
        patterns.sort_unstable_by_key(|&index| self.patterns[index].position);
        let mut subjects: Vec<_> = self
            .free_subjects()
            .filter(|&index| subject(index))
            .collect();
        subjects.sort_by_cached_key(|&index| self.subjects[index].rank());
        for (pattern, subject) in patterns.into_iter().zip(subjects) {
            self.link(pattern, subject);
        }
    }

    /// Pairs the last free pattern with the last free subject, if that is all that is left.
    pub(crate) fn link_last(&mut self) {
        if self.free_patterns().count() == 1 && self.free_subjects().count() == 1 {
            self.link_in_order(|_| true, |_| true);
        }
    }

    /// Pairs the two regardless, and returns the subject that the pattern had.
    fn relink(&mut self, pattern: usize, subject: usize) -> Option<usize> {
        self.pattern_of[subject] = Some(pattern);
        self.subject_of[pattern].replace(subject)
    }

    /// Whether one side has nothing left to pair.
    fn is_complete(&self) -> bool {
        self.free_patterns().next().is_none() || self.free_subjects().next().is_none()
    }
}

/// A number of steps that may still be taken.
struct Budget(usize);

impl Budget {
    fn new(fixed: usize, each: usize, elements: usize) -> Self {
        Self(fixed.saturating_add(each.saturating_mul(elements)))
    }

    /// Takes `steps`, or gives `None` from now on if there are not that many.
    fn spend(&mut self, steps: usize) -> Option<()> {
        let left = self.0.checked_sub(steps);
        self.0 = left.unwrap_or(0);
        left.map(drop)
    }
}
