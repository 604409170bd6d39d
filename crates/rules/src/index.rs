//! What one resource's lists hold, remembered from rule to rule, so that adding an item to a list
//! costs the same however many rules have added to it.

use std::collections::{HashMap, HashSet};
use std::hash::{Hash, Hasher};

use ferrospan_property::{Segment, Value};

/// The items of one list, gathered when they are first needed. It is right only for as long as
/// nothing else changes the list.
pub(crate) struct Items<K>(Option<HashSet<K>>);

impl<K> Default for Items<K> {
    fn default() -> Self {
        Self(None)
    }
}

impl<K: Eq + Hash> Items<K> {
    /// Appends each of `added` whose `key` no item of `list` has, and says whether there was one.
    pub(crate) fn add_missing<T: Clone>(
        &mut self,
        list: &mut Vec<T>,
        added: &[T],
        key: impl Fn(&T) -> K,
    ) -> bool {
        let length = list.len();
        for item in added {
            let keys = self
                .0
                .get_or_insert_with(|| list.iter().map(&key).collect());
            if keys.insert(key(item)) {
                list.push(item.clone());
            }
        }
        list.len() > length
    }
}

/// The [`Items`] of a value and of those inside it, in the value's own shape.
#[derive(Default)]
pub(crate) struct Index {
    pub(crate) items: Items<Bare>,
    parts: HashMap<Segment, Index>,
}

impl Index {
    /// The index of a member or an item, which is about to be edited.
    pub(crate) fn part(&mut self, segment: impl Into<Segment>) -> &mut Self {
        self.items = Items::default();
        self.parts.entry(segment.into()).or_default()
    }

    /// Forgets the value if it was `replaced`, and passes that on.
    pub(crate) fn forget_if(&mut self, replaced: bool) -> bool {
        if replaced {
            *self = Self::default();
        }
        replaced
    }
}

/// A value apart from its secrecy and dependencies.
#[derive(PartialEq)]
pub(crate) struct Bare(Value);

impl Bare {
    pub(crate) fn of(value: &Value) -> Self {
        Self(value.clone().strip_secrets())
    }
}

/// Only NaN differs from itself, and no property can hold one.
impl Eq for Bare {}

impl Hash for Bare {
    fn hash<H: Hasher>(&self, state: &mut H) {
        hash(&self.0, state);
    }
}

fn hash(value: &Value, state: &mut impl Hasher) {
    std::mem::discriminant(value).hash(state);
    match value {
        Value::Bool(flag) => flag.hash(state),
        // The sum makes -0 the same as 0, which it equals.
        Value::Number(number) => (number + 0.0).to_bits().hash(state),
        Value::String(text) => text.hash(state),
        Value::Bytes(bytes) => bytes.hash(state),
        Value::Resource(reference) => reference.urn.hash(state),
        Value::Array(items) => items.iter().for_each(|item| hash(item, state)),
        Value::Object(map) => map.iter().for_each(|(key, member)| {
            key.hash(state);
            hash(member, state);
        }),
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use std::cell::Cell;

    use super::*;

    #[test]
    fn each_item_is_looked_at_once() {
        let (mut items, mut list, looks) = (Items::default(), vec![0, 1], Cell::new(0));
        let key = |item: &u32| {
            looks.set(looks.get() + 1);
            *item
        };
        for item in 0..2000 {
            assert_eq!(items.add_missing(&mut list, &[item], key), item > 1);
        }
        assert_eq!((list, looks.get()), (Vec::from_iter(0..2000), 2002));
    }
}
