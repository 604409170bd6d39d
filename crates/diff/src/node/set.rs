//! What makes an array a set.

use std::ptr;

use foldhash::{HashMap, HashMapExt};

use super::Node;

/// Finds the repeats among elements that arrive one by one.
pub(crate) struct Repeats(HashMap<u64, usize>);

impl Repeats {
    pub(crate) fn with_capacity(capacity: usize) -> Self {
        Self(HashMap::with_capacity(capacity))
    }

    /// Which of the `distinct` elements so far this one repeats. If none, it must join their end.
    pub(crate) fn find(&mut self, distinct: &[Node], element: &Node) -> Option<usize> {
        let mut key = element.hash;
        loop {
            let index = *self.0.entry(key).or_insert(distinct.len());
            if distinct.get(index)?.same(element) {
                return Some(index);
            }
            key = super::hash((key, index));
        }
    }
}

/// Keeps the first of equal elements. Two unknowns may yet turn out to differ, so both stay.
pub(super) fn normalise(elements: &mut Vec<Node>) {
    let mut repeats = Repeats::with_capacity(elements.len());
    let mut distinct = 0;
    for index in 0..elements.len() {
        let element = &elements[index];
        if element.unsettled || repeats.find(&elements[..distinct], element).is_none() {
            elements[index].in_set = true;
            elements.swap(distinct, index);
            distinct += 1;
        }
    }
    elements.truncate(distinct);
}

pub(super) fn hash(elements: &[Node]) -> u64 {
    let hashes = elements
        .iter()
        .filter(|element| !element.is_blank())
        .map(|element| super::hash(element.hash));
    super::hash((10, hashes.fold(0, u64::wrapping_add)))
}

pub(super) fn same(a: &[Node], b: &[Node]) -> bool {
    if a.len() != b.len() {
        return false;
    }
    let in_order = a.iter().zip(b).take_while(|(a, b)| a.same(b)).count();
    let (a, b) = (&a[in_order..], &b[in_order..]);
    // The first two differ. To compare them again would double the work at each level of nesting.
    let differ = |x, y| ptr::eq(x, &a[0]) && ptr::eq(y, &b[0]);
    let (a, mut b) = (by_hash(a), by_hash(b));
    a.iter().enumerate().all(|(index, a)| {
        let mut near = b[index..].iter().take_while(|b| b.hash == a.hash);
        let found = near.position(|b| !differ(*a, *b) && a.same(b));
        found
            .inspect(|ahead| b.swap(index, index + ahead))
            .is_some()
    })
}

fn by_hash<'n, 'a>(elements: &'n [Node<'a>]) -> Vec<&'n Node<'a>> {
    let mut order: Vec<_> = elements.iter().map(|it| (it.hash, it)).collect();
    order.sort_unstable_by_key(|(hash, _)| *hash);
    order.into_iter().map(|(_, element)| element).collect()
}
