//! Equality that overlooks how a dynamic value is typed.
//!
//! Pulumi has only arrays and objects, so it cannot say whether a list, a set or a tuple is meant.
//! And a provider retypes such values freely, as `kubernetes` does by the cluster's schema.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};

use super::Value;

impl Value {
    /// Like `==`, but inside a dynamic value lists, sets and tuples are alike, as are maps and
    /// objects, and a further dynamic wrapper is no difference. Order counts unless either is a set.
    pub fn is_like(&self, other: &Self) -> bool {
        let (this, other) = (self.content(), other.content());
        if let (Some(these), Some(others)) = (this.elements(), other.elements()) {
            let is_set = |value| matches!(value, &Self::Set(_));
            let is_unordered = these.len() > 1 && (is_set(this) || is_set(other));
            return these.len() == others.len()
                && (these.iter().zip(others).all(|(a, b)| a.is_like(b))
                    || is_unordered && are_alike_in_any_order(these, others));
        }
        if let (Some(these), Some(others)) = (this.entries(), other.entries()) {
            let mut pairs = these.values().zip(others.values());
            return these.keys().eq(others.keys()) && pairs.all(|(a, b)| a.is_like(b));
        }
        this == other
    }

    /// A hash that values share if they are alike.
    pub(crate) fn likeness(&self) -> u64 {
        if let Some(elements) = self.elements() {
            let hashes = elements.iter().map(Self::likeness);
            return hash_of(hashes.fold(0, u64::wrapping_add));
        }
        match self.entries() {
            Some(entries) => {
                let entries = entries.iter().map(|(key, entry)| (key, entry.likeness()));
                hash_of(Vec::from_iter(entries))
            }
            None => hash_of(self.content()),
        }
    }

    /// The value itself, or what it holds if it is dynamic.
    pub(crate) fn content(&self) -> &Self {
        match self {
            Self::Dynamic(_, value) => value.content(),
            value => value,
        }
    }
}

/// Both have the same length.
fn are_alike_in_any_order(these: &[Value], others: &[Value]) -> bool {
    let mut unpaired: HashMap<u64, Vec<&Value>> = HashMap::with_capacity(others.len());
    for other in others {
        unpaired.entry(other.likeness()).or_default().push(other);
    }
    these.iter().all(|this| {
        let candidates = unpaired.entry(this.likeness()).or_default();
        let position = candidates.iter().position(|other| this.is_like(other));
        position
            .map(|found| candidates.swap_remove(found))
            .is_some()
    })
}

pub(crate) fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
