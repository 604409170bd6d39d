//! Blocks that the program leaves out.
//!
//! We send such a collection of blocks to the provider empty, as Terraform does, and get it back
//! empty. The Go plugin sends null, and would plan a change from the empty one. So the outputs leave
//! out such a map too, and loading the state makes it empty again.

use std::collections::BTreeMap;

use ferrospan_property::{Map, Value};

use crate::shape::{Collection, Fields, Shape};

/// The places at which the program gives a collection of blocks, but an empty one.
///
/// The elements of a set cannot be paired with their outputs, so they share one place.
#[derive(Default)]
pub(crate) struct GivenEmpty {
    here: bool,
    inside: BTreeMap<String, Self>,
}

impl GivenEmpty {
    pub(crate) fn of(fields: &Fields, inputs: &Map) -> Self {
        let mut given = Self::default();
        given.add_object(fields, inputs);
        given
    }

    pub(crate) fn is_here(&self) -> bool {
        self.here
    }

    /// The places inside a property or an entry.
    pub(crate) fn member(&self, key: &str) -> &Self {
        static NOWHERE: GivenEmpty = GivenEmpty {
            here: false,
            inside: BTreeMap::new(),
        };
        self.inside.get(key).unwrap_or(&NOWHERE)
    }

    pub(crate) fn element(&self, collection: Collection, index: usize) -> &Self {
        self.member(&element_key(collection, index))
    }

    fn add_object(&mut self, fields: &Fields, inputs: &Map) {
        for field in fields.iter().filter(|field| field.block.is_some()) {
            if let Some(input) = inputs.get(&field.name) {
                self.add_inside(field.name.clone(), &field.shape, input);
            }
        }
    }

    fn add_inside(&mut self, key: String, shape: &Shape, input: &Value) {
        if let Shape::Flattened(_, block) = shape {
            return self.add_inside(key, block, input);
        }
        let place = self.inside.entry(key).or_default();
        match (shape, input.exposed()) {
            (Shape::Object(fields), Value::Object(inputs)) => place.add_object(fields, inputs),
            (Shape::Map(block), Value::Object(entries)) => {
                place.here |= entries.is_empty();
                for (key, entry) in entries {
                    place.add_inside(key.clone(), block, entry);
                }
            }
            (Shape::Array(collection, block), Value::Array(elements)) => {
                place.here |= elements.is_empty();
                for (index, element) in elements.iter().enumerate() {
                    place.add_inside(element_key(*collection, index), block, element);
                }
            }
            _ => {}
        }
    }
}

fn element_key(collection: Collection, index: usize) -> String {
    match collection {
        Collection::List => index.to_string(),
        Collection::Set => String::new(),
    }
}

/// Removes from `outputs` each empty map of blocks that `inputs` do not have.
pub(crate) fn omit_absent_blocks(fields: &Fields, inputs: &Map, outputs: &mut Map) {
    omit_in_object(fields, &GivenEmpty::of(fields, inputs), outputs);
}

fn omit_in_object(fields: &Fields, given: &GivenEmpty, outputs: &mut Map) {
    for field in fields.iter().filter(|field| field.block.is_some()) {
        let Some(output) = outputs.get_mut(&field.name) else {
            continue;
        };
        let given = given.member(&field.name);
        let is_omitted = matches!(field.shape, Shape::Map(_))
            && output.as_object().is_some_and(Map::is_empty)
            && !given.is_here();
        if is_omitted {
            outputs.remove(&field.name);
        } else {
            omit_inside(&field.shape, given, output);
        }
    }
}

fn omit_inside(shape: &Shape, given: &GivenEmpty, output: &mut Value) {
    match (shape, output) {
        (Shape::Object(fields), Value::Object(outputs)) => omit_in_object(fields, given, outputs),
        (Shape::Flattened(_, block), output) => omit_inside(block, given, output),
        (Shape::Map(block), Value::Object(entries)) => {
            for (key, entry) in entries {
                omit_inside(block, given.member(key), entry);
            }
        }
        (Shape::Array(collection, block), Value::Array(elements)) => {
            for (index, element) in elements.iter_mut().enumerate() {
                omit_inside(block, given.element(*collection, index), element);
            }
        }
        _ => {}
    }
}
