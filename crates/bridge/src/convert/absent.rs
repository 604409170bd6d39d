//! Blocks that the program leaves out.
//!
//! We send such a map of blocks to the provider empty, as Terraform does, and get it back empty. The
//! Go plugin sends null, and would plan a change from the empty map. So the outputs leave it out
//! too, and loading the state makes it empty again.

use ferrospan_property::{Map, Value};

use crate::shape::{Collection, Fields, Shape};

/// Removes from `outputs` each empty map of blocks that `inputs` do not have.
pub(crate) fn omit_absent_blocks(fields: &Fields, inputs: &Map, outputs: &mut Map) {
    omit_in_object(fields, &[inputs], outputs);
}

/// `sources` are the inputs from which the object may have come: several, if it lies in a set.
fn omit_in_object(fields: &Fields, sources: &[&Map], outputs: &mut Map) {
    for field in fields.iter().filter(|field| field.block.is_some()) {
        let Some(output) = outputs.get_mut(&field.name) else {
            continue;
        };
        let given = sources.iter().filter_map(|source| source.get(&field.name));
        let given: Vec<_> = given.map(Value::exposed).collect();
        let is_empty = |value: &Value| value.as_object().is_some_and(Map::is_empty);
        let is_omitted = matches!(field.shape, Shape::Map(_))
            && is_empty(output)
            && !given.iter().copied().any(is_empty);
        if is_omitted {
            outputs.remove(&field.name);
        } else {
            omit_inside(&field.shape, &given, output);
        }
    }
}

fn omit_inside(shape: &Shape, sources: &[&Value], output: &mut Value) {
    let objects = || sources.iter().filter_map(|it| it.exposed().as_object());
    let arrays = || sources.iter().filter_map(|it| it.exposed().as_array());
    match (shape, output) {
        (Shape::Object(fields), Value::Object(outputs)) => {
            omit_in_object(fields, &Vec::from_iter(objects()), outputs);
        }
        (Shape::Flattened(_, block), output) => omit_inside(block, sources, output),
        (Shape::Map(block), Value::Object(entries)) => {
            for (key, entry) in entries {
                let sources = Vec::from_iter(objects().filter_map(|source| source.get(key)));
                omit_inside(block, &sources, entry);
            }
        }
        (Shape::Array(Collection::List, block), Value::Array(elements)) => {
            for (index, element) in elements.iter_mut().enumerate() {
                let sources = Vec::from_iter(arrays().filter_map(|source| source.get(index)));
                omit_inside(block, &sources, element);
            }
        }
        (Shape::Array(Collection::Set, block), Value::Array(elements)) => {
            let sources = Vec::from_iter(arrays().flatten());
            for element in elements {
                omit_inside(block, &sources, element);
            }
        }
        _ => {}
    }
}
