//! One definition for the equal object types of a resource that has very many.
//!
//! Terraform has no recursive types, so a provider writes one out level by level, into tens of
//! thousands of copies. Pulumi's time goes with the number of definitions.

use std::collections::HashMap;
use std::fmt::Write;

use super::types::nested_name;
use crate::shape::{Fields, Shape};

/// A resource or data source with more object types than this shares the equal ones. SDKs name
/// their classes after those types, so a change to it is a breaking one.
const MOST_UNSHARED: usize = 500;

/// Which of one owner's object types are equal. It is of use only while their fields are in place.
#[derive(Default)]
pub(super) struct SharedTypes {
    /// By the address of a type's fields.
    classes: HashMap<usize, usize>,
    by_signature: HashMap<String, usize>,
    /// For each class, the shortest of its members' usual names.
    names: Vec<String>,
}

impl SharedTypes {
    pub(super) fn are_needed(fields: &Fields) -> bool {
        fn count(fields: &Fields) -> usize {
            let nested = fields.iter().filter_map(|field| field.shape.fields());
            nested.map(|fields| 1 + count(fields)).sum()
        }
        count(fields) > MOST_UNSHARED
    }

    pub(super) fn of(owner: &str, fields: &Fields) -> Self {
        let mut shared = Self::default();
        shared.classify(owner.to_owned(), fields);
        shared
    }

    /// The class of equal types that `fields` is in, and the name of them all.
    pub(super) fn get(&self, fields: &Fields) -> Option<(usize, &str)> {
        let class = *self.classes.get(&std::ptr::from_ref(fields).addr())?;
        Some((class, &self.names[class]))
    }

    fn classify(&mut self, name: String, fields: &Fields) -> usize {
        // All that a definition is made from.
        let mut signature = String::new();
        for field in fields.iter() {
            let nested = field.shape.fields();
            let class = nested.map(|it| self.classify(nested_name(&name, field, false), it));
            let traits = (field.mode, field.secret, field.write_only, &field.docs);
            let _ = write!(signature, "{:?}{traits:?}{class:?}", field.name);
            outline(&field.shape, &mut signature);
        }
        let class = *self
            .by_signature
            .entry(signature)
            .or_insert(self.names.len());
        match self.names.get_mut(class) {
            Some(held) if (held.len(), &*held) <= (name.len(), &name) => {}
            Some(held) => *held = name,
            None => self.names.push(name),
        }
        self.classes
            .insert(std::ptr::from_ref(fields).addr(), class);
        class
    }
}

/// Writes a shape as far as the schema tells shapes apart, down to its object type.
fn outline(shape: &Shape, text: &mut String) {
    let (letter, inner) = match shape {
        Shape::Flattened(_, block) => return outline(block, text),
        Shape::Array(_, element) => ('a', Some(element)),
        Shape::Map(element) => ('m', Some(element)),
        Shape::Bool => ('b', None),
        Shape::Number => ('n', None),
        Shape::String => ('s', None),
        Shape::Dynamic => ('d', None),
        Shape::Tuple(_) => ('t', None),
        Shape::Object(_) => ('o', None),
    };
    text.push(letter);
    if let Some(inner) = inner {
        outline(inner, text);
    }
}
