//! What the engine prints for an entry.

use ferrospan_property::{Map, Path, Segment, Value};

use crate::{Change, Entry, Kind};

impl Change<'_> {
    /// Whether the entry prints as an addition, a removal or an update, if it prints more
    /// than brackets.
    pub(crate) fn printed(&self, path: &Path, entry: Entry) -> Option<Kind> {
        let (first, rest) = match path.segments().split_first()? {
            (Segment::Key(first), rest) => (first, rest),
            _ => return None,
        };
        let mut values = self.looked_up_in(entry).map(|map| map.get(first));
        for step in rest {
            // The engine prints all of a value that it finds on one side only.
            if let Some(kind @ (Kind::Add | Kind::Delete)) = by_presence(values, Value::is_null) {
                return by_presence(values, is_blank).and(Some(kind));
            }
            values = values.map(|value| child(value?, step));
        }
        match entry.kind.in_place() {
            Kind::Update => by_presence(values, is_blank),
            kind => Some(kind),
        }
    }

    /// The old and the new properties in which the engine looks an entry up.
    pub(crate) fn looked_up_in(&self, entry: Entry) -> [&Map; 2] {
        match entry.input_diff {
            true => [self.old_inputs, self.new_inputs],
            false if self.is_drift => [self.old_outputs, self.planned],
            false => [self.old_outputs, self.new_inputs],
        }
    }
}

fn child<'v>(value: &'v Value, step: &Segment) -> Option<&'v Value> {
    match (value.exposed(), step) {
        (Value::Object(map), Segment::Key(key)) => map.get(key),
        (Value::Array(elements), Segment::Index(index)) => elements.get(*index),
        (Value::Unknown, _) => Some(value),
        _ => None,
    }
}

fn by_presence(values: [Option<&Value>; 2], is_nothing: fn(&Value) -> bool) -> Option<Kind> {
    match values.map(|value| value.is_some_and(|value| !is_nothing(value.exposed()))) {
        [false, false] => None,
        [false, true] => Some(Kind::Add),
        [true, false] => Some(Kind::Delete),
        [true, true] => Some(Kind::Update),
    }
}

fn is_blank(value: &Value) -> bool {
    match value {
        Value::String(text) => text.is_empty(),
        Value::Array(elements) => elements.is_empty(),
        Value::Object(map) => map.is_empty(),
        other => other.is_null(),
    }
}
