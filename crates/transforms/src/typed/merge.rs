//! Carries a struct's edits over to the bag that it was read from.

use ferrospan_property::{Map, Secrets, Value};

use crate::{Error, Result};

/// Changes `original` as its typed view changed from `before` to `after`.
pub(super) fn edits(original: Value, before: &Value, after: Value) -> Result<Value> {
    let merger = Merger(Secrets::of([&original]));
    merger.merge(original, before, after).map_err(|Ambiguous(property)| {
        Error::new(format_args!(
            "it edited elements of a list in `{property}` and also added, removed or moved some, so \
             there is no telling which gets the properties that its struct does not name. Do the two \
             in separate transforms of a chain"
        ))
    })
}

/// A list whose elements cannot be traced, and the top-level property that holds it.
#[derive(Default)]
struct Ambiguous(String);

type Merged<T> = Result<T, Ambiguous>;

/// Knows the secrets of the original.
#[derive(Default)]
struct Merger(Secrets);

impl Merger {
    fn merge(&self, mut original: Value, before: &Value, after: Value) -> Merged<Value> {
        if *before == after {
            return Ok(original);
        }
        // Only a `Value` field shows these, so the transform knew what it replaced.
        if matches!(before, Value::Secret(_) | Value::Output(_) | Value::Unknown) {
            return Ok(self.fresh(after));
        }
        // What is inside a secret needs no marks of its own.
        let none = Self::default();
        let merger = if original.is_secret() { &none } else { self };
        let inside = original.exposed_mut();
        *inside = match (std::mem::take(inside), before, after) {
            (Value::Unknown, ..) => Value::Unknown,
            (Value::Object(map), Value::Object(before), Value::Object(after)) => {
                merger.merge_object(map, before, after)?.into()
            }
            (Value::Array(items), Value::Array(before), Value::Array(after))
                if items.len() == before.len() =>
            {
                merger.merge_array(items, before, after)?.into()
            }
            (replaced, _, after) => merger.fresh(after).derived_from(&[replaced]),
        };
        Ok(original)
    }

    fn merge_object(&self, mut map: Map, before: &Map, mut after: Map) -> Merged<Map> {
        for key in before.keys() {
            after.entry(key.clone()).or_default();
        }
        for (key, is) in after {
            let was = before.get(&key).unwrap_or(&Value::Null);
            if is == *was {
                continue;
            }
            let merged = match map.remove(&key) {
                Some(original) if !is.is_null() || is_stand_in(was, &original) => self
                    .merge(original, was, is)
                    .map_err(|_| Ambiguous(key.clone()))?,
                _ => self.fresh(is),
            };
            if !merged.is_null() {
                map.insert(key, merged);
            }
        }
        Ok(map)
    }

    fn merge_array(
        &self,
        items: Vec<Value>,
        before: &[Value],
        after: Vec<Value>,
    ) -> Merged<Vec<Value>> {
        let origins = trace(before, &after);
        let mut items: Vec<_> = items.into_iter().map(Some).collect();
        let take = |origin: &Option<usize>| items[(*origin)?].take();
        let kept: Vec<_> = origins.iter().map(take).collect();
        // Each new element sits where an old one went missing, so it is an edit of that one.
        let mut places = kept.iter().zip(&items);
        if kept.len() == items.len() && places.all(|(kept, lost)| kept.is_some() != lost.is_some())
        {
            let originals = kept
                .into_iter()
                .zip(items)
                .filter_map(|(kept, lost)| kept.or(lost));
            let edits = originals.zip(before.iter().zip(after)).zip(origins);
            let merge = |((original, (was, is)), origin)| match origin {
                Some(_) => Ok(original),
                None => self.merge(original, was, is),
            };
            return edits.map(merge).collect();
        }
        let lost = items
            .into_iter()
            .zip(before)
            .filter_map(|(item, seen)| Some((item?, seen)));
        let (lost, seen): (Vec<_>, Vec<_>) = lost.unzip();
        let added = |is| self.successor(is, &lost, &seen);
        let slots = kept.into_iter().zip(after);
        slots
            .map(|(kept, is)| kept.map_or_else(|| added(is), Ok))
            .collect()
    }

    /// A new element, which may be an edit of any of those that are `lost`.
    fn successor(&self, element: Value, lost: &[Value], seen: &[&Value]) -> Merged<Value> {
        let pairs = || lost.iter().zip(seen);
        if pairs().any(|(original, seen)| has_unnamed_parts(original, seen)) {
            return Err(Ambiguous::default());
        }
        let guessed =
            pairs().any(|(original, seen)| original.contains_unknown() && !seen.contains_unknown());
        let element = if guessed {
            Value::Unknown
        } else {
            self.fresh(element)
        };
        Ok(element.derived_from(lost))
    }

    /// A value that the transform made, without its unset fields.
    fn fresh(&self, value: Value) -> Value {
        match value {
            Value::String(text) => {
                let secret = self.0.is_quoted_in(&text);
                Value::String(text).secret_if(secret)
            }
            Value::Array(items) => items.into_iter().map(|item| self.fresh(item)).collect(),
            Value::Object(map) => {
                let set = map.into_iter().filter(|(_, value)| !value.is_null());
                Value::Object(set.map(|(key, value)| (key, self.fresh(value))).collect())
            }
            value => value,
        }
    }
}

/// For each element of `after`, the index of its equal in `before`: its own if that will do.
fn trace(before: &[Value], after: &[Value]) -> Vec<Option<usize>> {
    let stayed = |index: &usize| before.get(*index) == after.get(*index);
    let mut free: Vec<_> = (0..before.len()).filter(|index| !stayed(index)).collect();
    let origin = |(index, is): (usize, &Value)| {
        Some(index).filter(stayed).or_else(|| {
            let found = free.iter().position(|old| before[*old] == *is)?;
            Some(free.remove(found))
        })
    };
    after.iter().enumerate().map(origin).collect()
}

/// Whether the struct held `seen` only because `original` is unknown.
fn is_stand_in(seen: &Value, original: &Value) -> bool {
    original.is_unknown() && !seen.is_unknown()
}

fn has_unnamed_parts(original: &Value, seen: &Value) -> bool {
    match (original.exposed(), seen) {
        (Value::Object(map), Value::Object(seen)) => map.iter().any(|(key, member)| {
            seen.get(key)
                .is_none_or(|seen| has_unnamed_parts(member, seen))
        }),
        (Value::Array(items), Value::Array(seen)) => items
            .iter()
            .zip(seen)
            .any(|(item, seen)| has_unnamed_parts(item, seen)),
        _ => false,
    }
}
