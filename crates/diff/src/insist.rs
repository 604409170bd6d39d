//! Naming a path when the caller knows of a change that the values do not show.

use ferrospan_property::{Map, Path, Value};

use crate::node::Node;
use crate::{Entry, Kind, Shape};

/// The places where the program's inputs differ in a way that the plan cannot reflect, such as a
/// write-only value, an empty block where there was none, or a value that has become secret.
pub(crate) fn edited_inputs(shape: &Shape, old: &Map, new: &Map) -> Vec<(Path, Entry)> {
    let mut found = Vec::new();
    compare(shape, &Path::root(), old, new, &mut found);
    found
}

/// Only members are descended into: their names are no secret, and their order is no change.
fn compare(shape: &Shape, path: &Path, old: &Map, new: &Map, found: &mut Vec<(Path, Entry)>) {
    for key in old
        .keys()
        .chain(new.keys().filter(|key| !old.contains_key(*key)))
    {
        let (child, traits) = shape.child(key);
        let given = |map: &'_ Map| map.get(key).is_some_and(|value| !value.is_null());
        let path = path.join(key.as_str());
        if key.starts_with("__") || !path.is_printable() {
            continue;
        }
        let kind = match (old.get(key), new.get(key)) {
            (Some(Value::Object(old)), Some(Value::Object(new)))
                if child.is_object() && !traits.secret =>
            {
                compare(child, &path, old, new, found);
                continue;
            }
            (before, after) => match (given(old), given(new)) {
                (false, true) => Kind::Add,
                (true, false) => Kind::Delete,
                (true, true) if before.zip(after).is_some_and(|(a, b)| differ(child, a, b)) => {
                    Kind::Update
                }
                _ => continue,
            },
        };
        found.push((path, Entry::in_inputs(kind)));
    }
}

fn differ(shape: &Shape, old: &Value, new: &Value) -> bool {
    match (old, new) {
        (Value::Array(before), Value::Array(after)) if shape.is_set() => {
            let secrets =
                |items: &[Value]| items.iter().filter(|item| item.contains_secret()).count();
            secrets(before) != secrets(after)
                || !Node::read(shape, old).same(&Node::read(shape, new))
        }
        _ => old != new || new.contains_unknown(),
    }
}
