//! Finding counterparts in a set without comparing each element with every other.
//!
//! An element is summed up as a [`Sketch`], which is silent about whatever may yet differ. Two
//! elements can be counterparts only if their sketches agree wherever both speak. The schema bounds
//! the number of ways to be silent, so the work follows the size of the sets.

use std::collections::{BTreeMap, HashMap, VecDeque};
use std::hash::Hash;

use crate::value::hash_of;

/// A place in an element, as a hash of the way to it.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Place(u64);

impl Place {
    pub(super) fn join(self, step: impl Hash) -> Self {
        Self(hash_of((self, step)))
    }
}

/// The hash of what an element holds, at some of its places.
pub(super) type Sketch = BTreeMap<Place, u64>;

/// The elements of one set, by their position in it.
pub(super) struct Candidates {
    sketches: Vec<Sketch>,
    taken: Vec<bool>,
    groups: Vec<Group>,
}

/// The candidates that speak of the same places.
struct Group {
    places: Vec<Place>,
    members: Vec<usize>,
    /// For each choice of those places that was asked about, the members by what they hold there.
    indexes: HashMap<Vec<Place>, HashMap<u64, VecDeque<usize>>>,
}

impl Candidates {
    pub(super) fn new(sketches: Vec<Sketch>) -> Self {
        let mut groups: HashMap<Vec<Place>, Vec<usize>> = HashMap::new();
        for (position, sketch) in sketches.iter().enumerate() {
            let places = sketch.keys().copied().collect();
            groups.entry(places).or_default().push(position);
        }
        let group = |(places, members)| Group {
            places,
            members,
            indexes: HashMap::new(),
        };
        Self {
            taken: vec![false; sketches.len()],
            groups: groups.into_iter().map(group).collect(),
            sketches,
        }
    }

    /// The first candidate that agrees with `wanted`, is not taken, and `fits`.
    pub(super) fn find(&mut self, wanted: &Sketch, fits: impl Fn(usize) -> bool) -> Option<usize> {
        let Self {
            sketches,
            taken,
            groups,
        } = self;
        let first_in = |group: &mut Group| {
            let agreeing = group.agreeing(wanted, sketches)?;
            while agreeing.front().is_some_and(|first| taken[*first]) {
                agreeing.pop_front();
            }
            let mut positions = agreeing.iter().copied();
            positions.find(|position| !taken[*position] && fits(*position))
        };
        groups.iter_mut().filter_map(first_in).min()
    }

    /// Like [`Candidates::find`], but each candidate is found only once.
    pub(super) fn take(&mut self, wanted: &Sketch, fits: impl Fn(usize) -> bool) -> Option<usize> {
        let found = self.find(wanted, fits)?;
        self.taken[found] = true;
        Some(found)
    }
}

impl Group {
    fn agreeing(&mut self, wanted: &Sketch, sketches: &[Sketch]) -> Option<&mut VecDeque<usize>> {
        let key = |sketch: &Sketch, places: &[Place]| {
            hash_of(Vec::from_iter(places.iter().map(|place| sketch.get(place))))
        };
        let mut shared = self.places.clone();
        shared.retain(|place| wanted.contains_key(place));
        let wanted = key(wanted, &shared);
        let index = self.indexes.entry(shared).or_insert_with_key(|shared| {
            let mut index: HashMap<_, VecDeque<_>> = HashMap::new();
            for member in &self.members {
                let key = key(&sketches[*member], shared);
                index.entry(key).or_default().push_back(*member);
            }
            index
        });
        index.get_mut(&wanted)
    }
}
