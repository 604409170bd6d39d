//! Changes to a bag of properties, by path. Each keeps the secrecy and the dependencies of what it
//! touches, leaves an unknown container alone, and says whether it changed anything.

use std::str::FromStr;

use ferrospan_property::{MAX_DEPTH, Map, Path, Segment, Value};
use ferrospan_transforms::{Error, Result};

use crate::index::{Bare, Index};
use crate::marks::Marks;

/// A path that leads into a bag.
#[derive(Clone, Debug)]
pub(crate) struct Place(pub(crate) Path);

impl FromStr for Place {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let path = text.parse::<Path>().map_err(|error| error.to_string())?;
        match path.segments() {
            [] | [Segment::Index(_), ..] => Err("a path starts with the name of a property".into()),
            long if long.len() > MAX_DEPTH => Err(format!("a path has {MAX_DEPTH} steps at most")),
            _ => Ok(Self(path)),
        }
    }
}

/// What to do with the value at the end of a path, which is null if there is none.
type Edit<'a> = &'a dyn Fn(&mut Value, &mut Index) -> Result<bool>;

impl Place {
    /// Runs `edit` on every value that the path stands for, making the maps that lead there.
    pub(crate) fn edit(&self, bag: &mut Map, index: &mut Index, edit: Edit) -> Result<bool> {
        self.walk(self.0.segments(), bag, index, edit)
    }

    pub(crate) fn remove(&self, bag: &mut Map, index: &mut Index) -> Result<bool> {
        let Some((last, parents)) = self.0.segments().split_last() else {
            return Ok(false);
        };
        self.walk(parents, bag, index, &|parent, index| {
            Ok(match (parent.exposed_mut(), last) {
                (Value::Object(map), Segment::Key(key)) => index
                    .part(last.clone())
                    .forget_if(map.remove(key).is_some()),
                (Value::Object(map), Segment::Wildcard) => {
                    index.forget_if(!std::mem::take(map).is_empty())
                }
                (Value::Array(items), Segment::Wildcard) => {
                    index.forget_if(!std::mem::take(items).is_empty())
                }
                _ => false,
            })
        })
    }

    fn walk(
        &self,
        segments: &[Segment],
        bag: &mut Map,
        index: &mut Index,
        edit: Edit,
    ) -> Result<bool> {
        let mut root = Value::Object(std::mem::take(bag));
        let changed = descend(&mut root, index, segments, edit);
        *bag = root.into_object().unwrap_or_default();
        changed.map_err(|problem| Error::new(format_args!("cannot change `{}`: {problem}", self.0)))
    }
}

fn descend(value: &mut Value, index: &mut Index, segments: &[Segment], edit: Edit) -> Result<bool> {
    let Some((segment, rest)) = segments.split_first() else {
        return edit(value, index);
    };
    let mut in_part =
        |part: Segment, value: &mut Value| descend(value, index.part(part), rest, edit);
    match (value.exposed_mut(), segment) {
        (Value::Unknown, _) | (Value::Null, Segment::Wildcard) => Ok(false),
        (Value::Object(map), Segment::Wildcard) => {
            map.iter_mut().try_fold(false, |changed, (key, member)| {
                Ok(in_part(key.as_str().into(), member)? | changed)
            })
        }
        (Value::Array(items), Segment::Wildcard) => items
            .iter_mut()
            .enumerate()
            .try_fold(false, |changed, (at, item)| {
                Ok(in_part(at.into(), item)? | changed)
            }),
        (Value::Object(map), Segment::Key(key)) => {
            in_member(map, key, |it| in_part(segment.clone(), it))
        }
        (absent @ Value::Null, Segment::Key(key)) => {
            let mut map = Map::new();
            let changed = in_member(&mut map, key, |it| in_part(segment.clone(), it))?;
            if changed {
                *absent = map.into();
            }
            Ok(changed)
        }
        (Value::Array(items), Segment::Index(at)) if *at < items.len() => {
            in_part(segment.clone(), &mut items[*at])
        }
        // An item that is not there is a fault only if the edit would put something in it.
        (Value::Array(_) | Value::Null, Segment::Index(at)) => {
            if descend(&mut Value::Null, &mut Index::default(), rest, edit)? {
                return Err(Error::new(format_args!("the list has no item {at}")));
            }
            Ok(false)
        }
        (other, _) => {
            let step = Path::root().join(segment.clone());
            Err(Error::new(format_args!("{} has no `{step}`", other.kind())))
        }
    }
}

/// Runs `edit` on a member, which comes into being only if the edit changes it.
pub(crate) fn in_member<E>(
    map: &mut Map,
    key: &str,
    edit: impl FnOnce(&mut Value) -> Result<bool, E>,
) -> Result<bool, E> {
    if let Some(member) = map.get_mut(key) {
        return edit(member);
    }
    let mut member = Value::Null;
    let changed = edit(&mut member)?;
    if changed {
        map.insert(key.to_owned(), member);
    }
    Ok(changed)
}

pub(crate) fn set(slot: &mut Value, index: &mut Index, value: &Value) -> bool {
    let differs = slot.exposed() != value.exposed();
    if index.forget_if(differs) {
        slot.exposed_mut().clone_from(value.exposed());
    }
    Marks::of(value).add_to(slot) | differs
}

pub(crate) fn set_if_absent(slot: &mut Value, index: &mut Index, value: &Value) -> bool {
    slot.exposed().is_null() && set(slot, index, value)
}

pub(crate) fn merge(slot: &mut Value, index: &mut Index, value: &Value) -> bool {
    let mut changed = false;
    match (slot.exposed_mut(), value.exposed()) {
        (Value::Object(own), Value::Object(added)) => {
            for (key, value) in added {
                changed |= merge(
                    own.entry(key.clone()).or_default(),
                    index.part(key.as_str()),
                    value,
                );
            }
        }
        (Value::Array(own), Value::Array(added)) => {
            changed = index.items.add_missing(own, added, Bare::of);
        }
        (Value::Unknown, Value::Object(_) | Value::Array(_)) => {}
        _ => return set(slot, index, value),
    }
    Marks::of(value).add_to(slot) | changed
}
