//! Outputs that were stored under another mapping's names.

use ferrospan_property::{Map, Value};
use ferrospan_terraform as tf;

use crate::mapping::RESERVED_KEYS;
use crate::shape::{Fields, Shape};

/// Whether `outputs`, which record `state`, hold one of its attributes under a name that it has no
/// longer. A program would read null there.
pub(crate) fn has_former_names(fields: &Fields, state: &tf::Value, outputs: &Map) -> bool {
    let is_former =
        |name: &String| fields.by_name(name).is_none() && !RESERVED_KEYS.contains(&&**name);
    fields.iter().any(|field| {
        let attribute = state.member(&field.terraform_name);
        match outputs.get(&field.name) {
            Some(output) => within(&field.shape, attribute, output),
            // Early Go plugins stored `id` under no other name.
            None => {
                !attribute.is_null()
                    && field.terraform_name != "id"
                    && outputs.keys().any(is_former)
            }
        }
    })
}

fn within(shape: &Shape, attribute: &tf::Value, output: &Value) -> bool {
    let elements = || attribute.elements().into_iter().flatten();
    match (shape, output.exposed()) {
        (Shape::Object(fields), Value::Object(outputs)) => {
            has_former_names(fields, attribute, outputs)
        }
        (Shape::Flattened(_, block), _) => elements().any(|it| within(block, it, output)),
        (Shape::Array(_, element), Value::Array(outputs)) => elements()
            .zip(outputs)
            .any(|(it, output)| within(element, it, output)),
        (Shape::Map(element), Value::Object(outputs)) => outputs
            .iter()
            .any(|(key, output)| within(element, attribute.member(key), output)),
        _ => false,
    }
}
