//! What makes an array a set.

use foldhash::{HashMap, HashMapExt};

use super::Node;

/// Keeps the first of equal elements. Two unknowns may yet turn out to differ, so both stay.
pub(super) fn normalise(elements: &mut Vec<Node>) {
    let mut first_with_hash = HashMap::with_capacity(elements.len());
    let mut distinct = 0;
    for index in 0..elements.len() {
        let element = &elements[index];
        let first = *first_with_hash.entry(element.hash).or_insert(distinct);
        if first == distinct || element.unsettled || !elements[first].same(element) {
            elements[index].in_set = true;
            elements.swap(distinct, index);
            distinct += 1;
        }
    }
    elements.truncate(distinct);
}

pub(super) fn hash(elements: &[Node]) -> u64 {
    let hashes = elements.iter().map(|element| super::hash(element.hash));
    super::hash((10, hashes.fold(0, u64::wrapping_add)))
}

pub(super) fn same(a: &[Node], b: &[Node]) -> bool {
    if a.len() != b.len() {
        false
    } else if a.iter().zip(b).all(|(a, b)| a.hash == b.hash) {
        a.iter().zip(b).all(|(a, b)| a.same(b))
    } else {
        by_hash(a).zip(by_hash(b)).all(|(a, b)| a.same(b))
    }
}

fn by_hash<'n, 'a>(elements: &'n [Node<'a>]) -> impl Iterator<Item = &'n Node<'a>> {
    let mut order: Vec<_> = elements.iter().map(|it| it.hash).zip(0..).collect();
    order.sort_unstable();
    order.into_iter().map(|(_, index)| &elements[index])
}
