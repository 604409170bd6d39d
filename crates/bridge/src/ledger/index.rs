//! Finding the objects that share a rare value with another, at a cost that the stack's size does
//! not decide.

use std::collections::{BTreeMap, BTreeSet};

use super::keys::{Key, Keys};

/// A value, or a combination of values, is rare if at most this many objects have it.
const FEW: usize = 8;
/// A value that more objects have locates none of them, even in a combination.
const CROWD: usize = 256;
/// How many objects one search compares.
const MAX_COMPARED: usize = 1024;
/// How many it returns. Each costs the provider three calls.
const MAX_RELATED: usize = 12;

/// Objects are known by number.
#[derive(Default)]
pub(super) struct Index {
    keys: Vec<Keys>,
    holders: BTreeSet<(Key, usize)>,
}

impl Index {
    pub(super) fn set(&mut self, object: usize, keys: Keys) {
        if self.keys.len() <= object {
            self.keys.resize_with(object + 1, Keys::default);
        }
        for key in self.keys[object].iter() {
            self.holders.remove(&(key, object));
        }
        self.holders.extend(keys.iter().map(|key| (key, object)));
        self.keys[object] = keys;
    }

    /// The objects that have in common with `keys` what few others have, the closest first.
    pub(super) fn related(&self, keys: &Keys) -> Vec<usize> {
        let count = |key| (self.holders_of(key).take(CROWD + 1).count(), key);
        let mut counted: Vec<_> = keys.iter().map(count).collect();
        counted.retain(|(holders, _)| *holders > 0);
        counted.sort_unstable();

        let mut compared = BTreeSet::new();
        for (_, key) in counted.iter().take_while(|(holders, _)| *holders <= CROWD) {
            if compared.len() < MAX_COMPARED {
                compared.extend(self.holders_of(*key));
            }
        }
        let mut by_shared_keys: BTreeMap<Vec<(usize, Key)>, Vec<usize>> = BTreeMap::new();
        for object in compared {
            let shared = counted.iter().copied();
            let shared = shared.filter(|(_, key)| self.keys[object].contains(*key));
            let peers = by_shared_keys.entry(shared.collect()).or_default();
            peers.push(object);
        }

        let closeness = |shared: &[(usize, Key)]| -> f64 {
            let rarities = shared.iter().map(|(holders, _)| 1.0 / *holders as f64);
            rarities.sum()
        };
        let mut rare: Vec<_> = by_shared_keys.into_iter().collect();
        rare.retain(|(_, objects)| objects.len() <= FEW);
        rare.sort_by(|(a, _), (b, _)| closeness(b).total_cmp(&closeness(a)));
        let related = rare.into_iter().flat_map(|(_, objects)| objects);
        related.take(MAX_RELATED).collect()
    }

    fn holders_of(&self, key: Key) -> impl Iterator<Item = usize> {
        let holders = self.holders.range((key, 0)..=(key, usize::MAX));
        holders.map(|(_, object)| *object)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::properties;

    fn keys(type_name: &str, inputs: &str) -> Keys {
        let object = ferrospan_terraform::Object::new(Default::default());
        Keys::of_object(type_name, &object, &properties(inputs))
    }

    fn index(objects: impl Iterator<Item = Keys>) -> Index {
        let mut index = Index::default();
        for (object, keys) in objects.enumerate() {
            index.set(object, keys);
        }
        index
    }

    #[test]
    fn a_rare_value_finds_its_holder_in_any_spelling_and_a_common_one_finds_none() {
        let file = |path: &str| keys("file", &format!(r#"{{"path": "{path}", "mode": "0644"}}"#));
        let mut files = index((0..5000).map(|number| file(&format!("out/{number}.txt"))));
        for path in ["out/77.txt", "./out/77.txt", "/srv/OUT/77.TXT"] {
            assert_eq!(files.related(&file(path)), [77], "{path}");
        }
        assert_eq!(files.related(&file("another")), [0; 0]);
        files.set(77, Keys::default());
        assert_eq!(files.related(&file("out/77.txt")), [0; 0]);
    }

    #[test]
    fn a_rare_combination_of_common_values_finds_its_holder() {
        let grant = |role: usize, table: usize| {
            let inputs = format!(r#"{{"role": "role {role}", "table": "table {table}"}}"#);
            keys("grant", &inputs)
        };
        let grants = index((0..2500).map(|number| grant(number / 50, number % 50)));
        assert_eq!(grants.related(&grant(3, 4)), [154]);
    }

    #[test]
    fn a_value_that_is_rare_within_a_type_finds_its_holder_among_many_of_other_types() {
        let object = |number| {
            keys(
                "object",
                &format!(r#"{{"bucket": "b", "key": "{number}"}}"#),
            )
        };
        let policy =
            |text: &str| keys("policy", &format!(r#"{{"bucket": "b", "text": "{text}"}}"#));
        let bucket = index((0..1000).map(object).chain([policy("new")]));
        assert_eq!(bucket.related(&policy("old")), [1000]);
    }
}
