//! Hashing a value on only the parts that a pattern fixes.
//!
//! If a pattern covers a subject, the two have one hash under the pattern's mask. So the subjects
//! that a pattern may cover are found by look-up, and only those are compared.

use crate::node::{Form, Node, hash};

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Mask<'a> {
    Nothing,
    Whole,
    /// These members of an object, in key order.
    Members(Vec<(&'a str, Mask<'a>)>),
    /// This much of each element of a collection.
    Each(Box<Mask<'a>>),
}

impl<'a> Mask<'a> {
    pub(super) fn of(pattern: &Node<'a>) -> Self {
        match &pattern.form {
            Form::Object(fields) => {
                let fixed = fields.iter().filter(|(_, child)| !child.is_open());
                Self::Members(fixed.map(|(key, child)| (*key, Self::of(child))).collect())
            }
            form if pattern.has_members => Self::Each(Box::new(Self::shared_by(form.children()))),
            _ => Self::Whole,
        }
    }

    /// The parts that all the patterns fix.
    pub(super) fn shared_by<'n>(patterns: impl IntoIterator<Item = &'n Node<'a>>) -> Self
    where
        'a: 'n,
    {
        let masks = patterns
            .into_iter()
            .filter(|pattern| !pattern.is_zero())
            .map(Self::of);
        masks.reduce(Self::intersect).unwrap_or(Self::Whole)
    }

    fn intersect(self, other: Self) -> Self {
        match (self, other) {
            (Self::Whole, Self::Whole) => Self::Whole,
            (Self::Each(a), Self::Each(b)) => Self::Each(Box::new(a.intersect(*b))),
            (Self::Members(a), Self::Members(mut b)) => {
                let shared = a.into_iter().filter_map(|(key, mask)| {
                    let found = b.binary_search_by_key(&key, |member| member.0).ok()?;
                    Some((
                        key,
                        mask.intersect(std::mem::replace(&mut b[found].1, Self::Nothing)),
                    ))
                });
                Self::Members(shared.collect())
            }
            _ => Self::Nothing,
        }
    }

    /// Zero values hash like missing ones, since some rules take them for each other.
    pub(super) fn hash(&self, node: &Node) -> u64 {
        match self {
            _ if node.is_zero() => 0,
            Self::Nothing => 0,
            Self::Whole => node.hash,
            Self::Members(members) => members.iter().fold(1, |sum, (key, mask)| {
                hash((sum, node.field(key).map_or(0, |child| mask.hash(child))))
            }),
            Self::Each(mask) => {
                let children = node.form.children().filter(|child| !child.is_null());
                children.fold(0, |sum, child| sum.wrapping_add(mask.hash(child)))
            }
        }
    }
}
