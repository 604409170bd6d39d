//! Finding elements by a hash.

use std::ops::Range;

use crate::node::Node;

/// Elements in order of a key, the plainest first among equals.
pub(crate) struct Index {
    /// Each key with the index of its element.
    pub(super) slots: Vec<(u64, usize)>,
    /// At the start of each run of one key, how many of its slots are known to be taken.
    pub(super) taken: Vec<usize>,
    /// The first slot of each bucket. Keys are hashes, so a bucket holds about one.
    buckets: Vec<usize>,
}

impl Index {
    pub(super) fn new(elements: &[Node], key: impl Fn(&Node) -> u64) -> Self {
        Self::of_slots(elements, elements.iter().map(key).zip(0..).collect())
    }

    /// The elements at `indexes`, under their whole hashes.
    pub(crate) fn exact(elements: &[Node], indexes: impl Iterator<Item = usize>) -> Self {
        let slots = indexes.map(|index| (elements[index].hash, index));
        Self::of_slots(elements, slots.collect())
    }

    fn of_slots(elements: &[Node], mut slots: Vec<(u64, usize)>) -> Self {
        slots.sort_unstable_by_key(|slot| slot.0);
        for run in slots.chunk_by_mut(|a, b| a.0 == b.0) {
            run.sort_unstable_by_key(|&(_, index)| {
                (elements[index].weight, elements[index].rank(), index)
            });
        }
        let mut buckets = Vec::with_capacity(slots.len() + 2);
        for (slot, &(key, _)) in slots.iter().enumerate() {
            buckets.resize(bucket(key, slots.len()) + 1, slot);
        }
        buckets.resize(slots.len() + 2, slots.len());
        Self {
            taken: vec![0; slots.len()],
            slots,
            buckets,
        }
    }

    /// The slots that hold `key`.
    pub(super) fn run(&self, key: u64) -> Range<usize> {
        let bucket = bucket(key, self.slots.len());
        let start = self.buckets[bucket];
        let near = &self.slots[start..self.buckets[bucket + 1]];
        start + near.partition_point(|slot| slot.0 < key)
            ..start + near.partition_point(|slot| slot.0 <= key)
    }

    /// Where `wanted` is among the `elements` of which this is the [`exact`](Self::exact) index.
    pub(crate) fn find(&self, elements: &[Node], wanted: &Node) -> Option<usize> {
        let mut candidates = self.slots[self.run(wanted.hash)].iter().map(|slot| slot.1);
        candidates.find(|&index| elements[index].same(wanted))
    }
}

/// Divides the keys evenly and in order between `count` buckets.
fn bucket(key: u64, count: usize) -> usize {
    ((u128::from(key) * count as u128) >> u64::BITS) as usize
}
