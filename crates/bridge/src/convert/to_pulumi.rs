use ferrospan_property::{Map, Value};
use ferrospan_terraform as tf;

use crate::shape::{Fields, Shape};

/// What becomes of a number that Pulumi's floats cannot hold.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Numbers {
    /// The nearest float, which is what programs see.
    Rounded,
    /// Its decimal text, which is how the diff takes exact numbers.
    Exact,
}

/// An object's attributes as properties, with no secrets marked. Null attributes are left out.
pub(crate) fn to_pulumi_map(fields: &Fields, object: &tf::Value, numbers: Numbers) -> Map {
    let properties = fields.iter().filter_map(|field| {
        let value = to_pulumi(&field.shape, object.member(&field.terraform_name), numbers);
        (!value.is_null()).then(|| (field.name.clone(), value))
    });
    properties.collect()
}

pub(crate) fn to_pulumi(shape: &Shape, value: &tf::Value, numbers: Numbers) -> Value {
    let convert = |shape, value| to_pulumi(shape, value, numbers);
    match (shape, value.elements(), value.entries()) {
        (Shape::Object(fields), _, Some(_)) => to_pulumi_map(fields, value, numbers).into(),
        (Shape::Map(shape), _, Some(entries)) => Value::Object(
            entries
                .iter()
                .map(|(key, entry)| (key.clone(), convert(shape, entry)))
                .collect(),
        ),
        (Shape::Flattened(..), Some([]), _) => Value::Null,
        (Shape::Flattened(_, block), Some([only]), _) => convert(block, only),
        // More blocks than the schema allows are shown as they are, since an error would lose them.
        (Shape::Array(_, shape) | Shape::Flattened(_, shape), Some(elements), _) => elements
            .iter()
            .map(|element| convert(shape, element))
            .collect(),
        (Shape::Tuple(shapes), Some(elements), _) => shapes
            .iter()
            .zip(elements)
            .map(|(shape, element)| convert(shape, element))
            .collect(),
        _ => untyped_to_pulumi(value, numbers),
    }
}

/// A value under its own keys, nulls included.
pub(crate) fn untyped_to_pulumi(value: &tf::Value, numbers: Numbers) -> Value {
    let convert = |value| untyped_to_pulumi(value, numbers);
    if let Some(elements) = value.elements() {
        return elements.iter().map(convert).collect();
    }
    if let Some(entries) = value.entries() {
        return Value::Object(
            entries
                .iter()
                .map(|(key, entry)| (key.clone(), convert(entry)))
                .collect(),
        );
    }
    match value {
        tf::Value::Unknown => Value::Unknown,
        tf::Value::Bool(flag) => Value::Bool(*flag),
        tf::Value::String(text) => Value::String(text.clone()),
        tf::Value::Number(number) if numbers == Numbers::Exact && !number.fits_f64() => {
            Value::String(number.to_string())
        }
        // Pulumi cannot store an infinity.
        tf::Value::Number(number) => Value::Number(number.to_f64().clamp(f64::MIN, f64::MAX)),
        tf::Value::Dynamic(_, value) => convert(value),
        _ => Value::Null,
    }
}

/// Makes each known value of a sensitive or write-only field a secret, at any depth.
pub(crate) fn mark_sensitive(fields: &Fields, properties: &mut Map) {
    edit_sensitive(fields, properties, Value::secret);
}

/// Leaves only those secrets that [`mark_sensitive`] would not make.
pub(crate) fn expose_sensitive(fields: &Fields, properties: &mut Map) {
    edit_sensitive(fields, properties, Value::strip_secrets);
}

fn edit_sensitive(fields: &Fields, properties: &mut Map, edit: fn(Value) -> Value) {
    for field in fields.iter() {
        match properties.get_mut(&field.name) {
            None | Some(Value::Null | Value::Unknown) => {}
            Some(value) if field.secret => *value = edit(std::mem::take(value)),
            Some(value) => edit_inside(&field.shape, value, edit),
        }
    }
}

fn edit_inside(shape: &Shape, value: &mut Value, edit: fn(Value) -> Value) {
    match (shape, value) {
        (Shape::Object(fields), Value::Object(properties)) => {
            edit_sensitive(fields, properties, edit)
        }
        (Shape::Map(shape), Value::Object(entries)) => {
            entries
                .values_mut()
                .for_each(|entry| edit_inside(shape, entry, edit));
        }
        (Shape::Array(_, shape) | Shape::Flattened(_, shape), Value::Array(elements)) => {
            elements
                .iter_mut()
                .for_each(|element| edit_inside(shape, element, edit));
        }
        (Shape::Flattened(_, block), value) => edit_inside(block, value, edit),
        _ => {}
    }
}
