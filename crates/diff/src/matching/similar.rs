//! Pairing leftovers by how many of their scalars agree.

use std::cmp::Reverse;

use unicode_normalization::UnicodeNormalization;

use super::{Pairs, Rule};
use crate::node::{Form, Node, hash};

/// A scalar that more subjects than this hold, such as `protocol: "tcp"` in a large set, tells them
/// apart too poorly to be worth counting. Skipping it keeps the work linear.
const COMMON: usize = 16;

/// How alike two elements must be to count as one.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Likeness {
    /// One scalar will do, because each pattern is known to have a subject.
    Any,
    /// Half of the pattern's scalars, because it may be a new element altogether.
    Half,
}

/// A possible pair. The better one sorts first.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Offer {
    shared: Reverse<usize>,
    position: usize,
    rank: u64,
    subject: usize,
    pattern: usize,
}

impl Pairs<'_> {
    /// Pairs the free patterns with the free subjects most like them, the best matches first.
    pub(crate) fn link_similar(&mut self, likeness: Likeness) {
        if self.is_complete() {
            return;
        }
        for offer in self.offers(self.free_subjects(), likeness) {
            self.link(offer.pattern, offer.subject);
        }
    }

    /// Gives a free pattern the subject most like it, if that went to a pattern that is vaguer or
    /// covers a free subject too. This happens when the provider has rewritten a value, so that its
    /// own input does not cover it.
    /// Returns whether any pattern lost its subject.
    pub(super) fn reclaim_similar(&mut self) -> bool {
        if self.free_patterns().next().is_none() {
            return false;
        }
        let mut reclaimed = false;
        let spare = Vec::from_iter(self.free_subjects().take(COMMON));
        let mut served = vec![false; self.patterns.len()];
        let mut offers = self.offers(0..self.subjects.len(), Likeness::Any);
        offers.sort_by_key(|offer| (offer.shared, self.pattern_of(offer.subject).is_some()));
        for Offer {
            shared: Reverse(shared),
            subject,
            pattern,
            ..
        } in offers
        {
            let holder = self.pattern_of(subject);
            let is_vaguer = |holder: usize| features(&self.patterns[holder]).len() < shared;
            let can_move = |holder: usize| {
                let fits =
                    |&it: &usize| Rule::INPUT.covers(&self.patterns[holder], &self.subjects[it]);
                spare.iter().any(fits)
            };
            if !served[pattern] && holder.is_none_or(|it| is_vaguer(it) || can_move(it)) {
                served[pattern] = true;
                if holder.is_some() {
                    self.unlink_subject(subject);
                    self.link(pattern, subject);
                    reclaimed = true;
                }
            }
        }
        reclaimed
    }

    /// What the free patterns could have of these subjects, the best first.
    fn offers(&self, subjects: impl Iterator<Item = usize>, likeness: Likeness) -> Vec<Offer> {
        let mut holders = Vec::new();
        for subject in subjects {
            holders.extend(
                features(&self.subjects[subject])
                    .into_iter()
                    .map(|feature| (feature, subject)),
            );
        }
        holders.sort_unstable();

        let mut offers = Vec::new();
        for pattern in self.free_patterns() {
            let (mut votes, counted) = votes(&self.patterns[pattern], &holders);
            votes.sort_unstable();
            let position = self.patterns[pattern].position;
            let tallies = votes.chunk_by(|a, b| a == b);
            let enough =
                tallies.filter(|votes| likeness == Likeness::Any || votes.len() * 2 >= counted);
            offers.extend(enough.map(|votes| Offer {
                shared: Reverse(votes.len()),
                position,
                rank: self.subjects[votes[0]].rank(),
                subject: votes[0],
                pattern,
            }));
        }
        offers.sort_unstable();
        offers
    }
}

/// Each subject once for every feature that it shares with `pattern`, and how many were counted.
fn votes(pattern: &Node, holders: &[(u64, usize)]) -> (Vec<usize>, usize) {
    let mut votes = Vec::new();
    let mut counted = 0;
    for feature in features(pattern) {
        let from = &holders[holders.partition_point(|holder| holder.0 < feature)..];
        if from.get(COMMON).is_none_or(|holder| holder.0 != feature) {
            counted += 1;
            votes.extend(
                from.iter()
                    .take_while(|holder| holder.0 == feature)
                    .map(|holder| holder.1),
            );
        }
    }
    (votes, counted)
}

/// The distinct scalars of an element, each hashed with the keys that lead to it.
fn features(element: &Node) -> Vec<u64> {
    let mut found = Vec::new();
    collect(element, 0, &mut found);
    found.sort_unstable();
    found.dedup();
    found
}

fn collect(node: &Node, place: u64, found: &mut Vec<u64>) {
    match &node.form {
        _ if node.is_open() || node.is_zero() => {}
        Form::Object(fields) | Form::Map(fields) => {
            for (key, child) in fields {
                collect(child, hash((place, key)), found);
            }
        }
        Form::List(elements) | Form::Set(elements, _) => {
            for element in elements {
                collect(element, place, found);
            }
        }
        Form::Text(text) => found.push(hash((place, normalised(text)))),
        _ => found.push(hash((place, node.hash))),
    }
}

/// Terraform composes accents. Case and outer white space are what providers normalise most.
fn normalised(text: &str) -> String {
    let text = text.trim().to_lowercase();
    if text.is_ascii() {
        text
    } else {
        text.nfc().collect()
    }
}
