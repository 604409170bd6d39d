//! The elements of a list that stay.
//!
//! The engine has no notion of a move, so the only question is which elements are kept; the rest
//! are deleted or added. The answer is a longest common subsequence, by Myers's algorithm, with
//! three amendments:
//!
//! - Pairing by position wins a tie, since an edit in place reads better than a shift.
//! - An index that is both deleted and added prints as an update. If the two elements there are
//!   equal, that would read `"s" => "s"`, so they are pinned as kept and each side is aligned anew.
//! - Myers's search takes time and memory quadratic in the number of edits. Past a budget, equal
//!   elements are paired by hash and the longest increasing run of those pairs is kept.

use std::ops::Range;

use super::mask::Mask;
use super::{Budget, Pairs, Rule};
use crate::node::Node;

/// An index in the old list and one in the new.
type Kept = (usize, usize);

/// The price in steps of comparing two elements, where comparing their hashes is one.
const COMPARISON: usize = 8;

/// The kept elements, in increasing order on both sides.
pub(crate) fn align(rule: Rule, old: &[Node], new: &[Node]) -> Vec<Kept> {
    let mask = Mask::shared_by(new);
    let keys = |list: &[Node]| list.iter().map(|element| mask.hash(element)).collect();
    let lists = Lists {
        rule,
        old,
        new,
        old_keys: keys(old),
        new_keys: keys(new),
    };
    let mut budget = Budget::new(500_000, 32, old.len() + new.len());
    let mut pinning = Budget::new(10_000, 4, old.len() + new.len());

    let mut kept = Vec::new();
    let mut windows = vec![Window {
        old: 0..old.len(),
        new: 0..new.len(),
    }];
    while let Some(window) = windows.pop() {
        let in_place: Vec<_> = window
            .diagonal()
            .filter(|&pair| lists.equal(pair))
            .collect();
        let affordable = pinning.spend(window.old.len() + window.new.len()).is_some();
        if !affordable || in_place.len() == window.old.len().min(window.new.len()) {
            kept.extend(in_place);
            continue;
        }
        let common = lists.common(window.clone(), &mut budget);
        if common.len() <= in_place.len() {
            kept.extend(in_place);
            continue;
        }
        let pins = pins(&in_place, &common);
        if pins.is_empty() {
            kept.extend(common);
        } else {
            windows.extend(window.between(&pins));
            kept.extend(pins);
        }
    }
    kept.sort_unstable();
    kept
}

/// The pairs in place of which `common` keeps neither half.
fn pins(in_place: &[Kept], common: &[Kept]) -> Vec<Kept> {
    let dropped = |&(index, _): &Kept| {
        common.binary_search_by_key(&index, |pair| pair.0).is_err()
            && common.binary_search_by_key(&index, |pair| pair.1).is_err()
    };
    in_place.iter().copied().filter(dropped).collect()
}

#[derive(Clone)]
struct Window {
    old: Range<usize>,
    new: Range<usize>,
}

impl Window {
    fn diagonal(&self) -> impl Iterator<Item = Kept> + use<> {
        self.old.clone().zip(self.new.clone())
    }

    /// The windows before, between and after the pairs, where there is something to align.
    fn between(&self, pairs: &[Kept]) -> Vec<Self> {
        let starts = [(self.old.start, self.new.start)]
            .into_iter()
            .chain(pairs.iter().map(|&(a, b)| (a + 1, b + 1)));
        let ends = pairs.iter().copied().chain([(self.old.end, self.new.end)]);
        let windows = starts.zip(ends).map(|(start, end)| Self {
            old: start.0..end.0,
            new: start.1..end.1,
        });
        windows
            .filter(|window| !window.old.is_empty() && !window.new.is_empty())
            .collect()
    }
}

struct Lists<'n> {
    rule: Rule,
    old: &'n [Node<'n>],
    new: &'n [Node<'n>],
    old_keys: Vec<u64>,
    new_keys: Vec<u64>,
}

impl Lists<'_> {
    fn equal(&self, (old, new): Kept) -> bool {
        self.old_keys[old] == self.new_keys[new]
            && self
                .rule
                .covers_list_element(&self.new[new], &self.old[old])
    }

    fn common(&self, mut window: Window, budget: &mut Budget) -> Vec<Kept> {
        let mut kept: Vec<_> = window
            .diagonal()
            .take_while(|&pair| self.equal(pair))
            .collect();
        window.old.start += kept.len();
        window.new.start += kept.len();
        let backwards = window.old.clone().rev().zip(window.new.clone().rev());
        let suffix: Vec<_> = backwards.take_while(|&pair| self.equal(pair)).collect();
        window.old.end -= suffix.len();
        window.new.end -= suffix.len();
        if !window.old.is_empty() && !window.new.is_empty() {
            kept.extend(
                self.shortest(&window, budget)
                    .unwrap_or_else(|| self.anchored(&window)),
            );
        }
        kept.extend(suffix.into_iter().rev());
        kept
    }

    /// Myers's greedy search. `rows[edits][added]` is how many old elements the furthest path has
    /// passed after that many edits, of which that many were additions.
    fn shortest(&self, window: &Window, budget: &mut Budget) -> Option<Vec<Kept>> {
        let (old_len, new_len) = (window.old.len(), window.new.len());
        let at = |x, y| (window.old.start + x, window.new.start + y);
        let mut rows: Vec<Vec<usize>> = Vec::new();
        loop {
            let edits = rows.len();
            budget.spend(edits + 1)?;
            let mut row = Vec::with_capacity(edits + 1);
            for added in 0..=edits {
                let mut x = rows.last().map_or(0, |last| step(last, added).0);
                let mut y = x + 2 * added - edits;
                while x < old_len && y < new_len {
                    let (old, new) = at(x, y);
                    if self.old_keys[old] != self.new_keys[new] {
                        break;
                    }
                    budget.spend(COMPARISON)?;
                    if !self.equal((old, new)) {
                        break;
                    }
                    (x, y) = (x + 1, y + 1);
                }
                row.push(x);
                if x >= old_len && y >= new_len {
                    rows.push(row);
                    return Some(retrace(&rows, added).map(|(x, y)| at(x, y)).collect());
                }
            }
            rows.push(row);
        }
    }

    fn anchored(&self, window: &Window) -> Vec<Kept> {
        let mut pairs = Pairs::new(&self.new[window.new.clone()], &self.old[window.old.clone()]);
        pairs.link_covering(self.rule);
        let paired = (0..window.old.len()).filter_map(|old| {
            Some((
                window.old.start + old,
                window.new.start + pairs.pattern_of(old)?,
            ))
        });
        let mut kept = longest_increasing(&paired.collect::<Vec<_>>());
        for gap in window.between(&kept) {
            kept.extend(gap.diagonal().filter(|&pair| self.equal(pair)));
        }
        kept.sort_unstable();
        kept
    }
}

/// Where one more edit leads from the row before, and from which of its entries.
fn step(last: &[usize], added: usize) -> (usize, usize) {
    let deleting = last.get(added).map(|x| (x + 1, added));
    let adding = added.checked_sub(1).map(|fewer| (last[fewer], fewer));
    deleting.max(adding).unwrap_or_default()
}

/// The kept pairs on the path that ends in the last row at `added`.
fn retrace(rows: &[Vec<usize>], mut added: usize) -> impl Iterator<Item = Kept> {
    let mut kept = Vec::new();
    for edits in (0..rows.len()).rev() {
        let (start, before) = rows[..edits]
            .last()
            .map_or((0, 0), |last| step(last, added));
        kept.extend(
            (start..rows[edits][added])
                .rev()
                .map(|x| (x, x + 2 * added - edits)),
        );
        added = before;
    }
    kept.into_iter().rev()
}

/// The longest subsequence of `pairs` in which the new index increases too, by patience sorting.
fn longest_increasing(pairs: &[Kept]) -> Vec<Kept> {
    let mut tops: Vec<usize> = Vec::new();
    let mut previous = Vec::with_capacity(pairs.len());
    for (index, pair) in pairs.iter().enumerate() {
        let pile = tops.partition_point(|&top| pairs[top].1 < pair.1);
        previous.push(tops[..pile].last().copied());
        match tops.get_mut(pile) {
            Some(top) => *top = index,
            None => tops.push(index),
        }
    }
    let chain = std::iter::successors(tops.last().copied(), |&index| previous[index]);
    let mut longest: Vec<_> = chain.map(|index| pairs[index]).collect();
    longest.reverse();
    longest
}
