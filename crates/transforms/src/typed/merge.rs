//! Carries a struct's edits over to the bag that it was read from.

use ferrospan_property::{Map, Value};

/// Changes `original` as its typed view changed from `before` to `after`.
pub(super) fn edits(original: Value, before: &Value, after: Value) -> Value {
    let mut secrets = Secrets::default();
    secrets.gather(&original, false);
    secrets.merge(original, before, after)
}

/// The texts that were secret in the original.
#[derive(Default)]
struct Secrets(Vec<String>);

impl Secrets {
    fn gather(&mut self, value: &Value, enclosed: bool) {
        let secret = enclosed || value.is_secret();
        match value.exposed() {
            Value::String(text) if secret && !text.is_empty() => self.0.push(text.clone()),
            Value::Array(items) => items.iter().for_each(|item| self.gather(item, secret)),
            Value::Object(map) => map.values().for_each(|member| self.gather(member, secret)),
            _ => {}
        }
    }

    fn merge(&self, mut original: Value, before: &Value, after: Value) -> Value {
        if *before == after {
            return original;
        }
        // Only a `Value` field shows these, so the transform knew what it replaced.
        if matches!(before, Value::Secret(_) | Value::Output(_) | Value::Unknown) {
            return self.fresh(after);
        }
        let nothing_to_add = Self::default();
        let secrets = if original.is_secret() {
            &nothing_to_add
        } else {
            self
        };
        let inside = original.exposed_mut();
        *inside = match (std::mem::take(inside), before, after) {
            (Value::Unknown, ..) => Value::Unknown,
            (Value::Object(map), Value::Object(before), Value::Object(after)) => {
                secrets.merge_object(map, before, after).into()
            }
            (Value::Array(items), Value::Array(before), Value::Array(after))
                if items.len() == before.len() =>
            {
                secrets.merge_array(items, before, after).into()
            }
            (replaced, _, after) => inherit(secrets.fresh(after), &[replaced]),
        };
        original
    }

    fn merge_object(&self, mut map: Map, before: &Map, mut after: Map) -> Map {
        for (key, was) in before {
            let is = after.remove(key).unwrap_or_default();
            if is == *was {
                continue;
            }
            let merged = match map.remove(key) {
                Some(original) if !is.is_null() || is_blank(&original, was) => {
                    self.merge(original, was, is)
                }
                _ => self.fresh(is),
            };
            if !merged.is_null() {
                map.insert(key.clone(), merged);
            }
        }
        let added = after.into_iter().filter(|(_, value)| !value.is_null());
        map.extend(added.map(|(key, value)| (key, self.fresh(value))));
        map
    }

    /// An element keeps its wrappers and unnamed parts wherever it moves. The rest are paired in
    /// order, and if some came or went, that pairing is a guess, so each inherits from them all.
    fn merge_array(&self, items: Vec<Value>, before: &[Value], after: Vec<Value>) -> Vec<Value> {
        let mut unclaimed: Vec<_> = items.into_iter().zip(before).collect();
        let mut claim = |is: Value| match unclaimed.iter().position(|(_, was)| **was == is) {
            Some(index) => Ok(unclaimed.remove(index).0),
            None => Err(is),
        };
        let slots: Vec<_> = after.into_iter().map(&mut claim).collect();
        let mut suspects = Vec::new();
        if slots.iter().filter(|slot| slot.is_err()).count() != unclaimed.len() {
            suspects.extend(unclaimed.iter().map(|(original, _)| original.clone()));
        }
        let mut unclaimed = unclaimed.into_iter();
        let mut edited = |is| match unclaimed.next() {
            Some((original, was)) => inherit(self.merge(original, was, is), &suspects),
            None => inherit(self.fresh(is), &suspects),
        };
        slots
            .into_iter()
            .map(|slot| slot.unwrap_or_else(&mut edited))
            .collect()
    }

    /// A value that the transform made, without its unset fields.
    fn fresh(&self, value: Value) -> Value {
        match value {
            Value::String(text) => {
                let secret = self.0.iter().any(|secret| text.contains(secret));
                Value::String(text).secret_if(secret)
            }
            Value::Array(items) => items.into_iter().map(|item| self.fresh(item)).collect(),
            Value::Object(map) => self.merge_object(Map::new(), &Map::new(), map).into(),
            value => value,
        }
    }
}

/// Whether the struct held a stand-in for this value.
fn is_blank(original: &Value, seen: &Value) -> bool {
    original.is_unknown() && !seen.is_unknown()
}

/// Gives `value` the secrecy and dependencies of everything in `sources`.
fn inherit(value: Value, sources: &[Value]) -> Value {
    let secret = !value.is_secret() && sources.iter().any(Value::contains_secret);
    let dependencies = sources.iter().flat_map(Value::dependencies);
    value.secret_if(secret).depending_on(dependencies)
}
