//! Reading a property value through its shape.

use ferrospan_property::{Map, Value};

use super::{Form, Node, scalar};
use crate::Shape;

impl<'a> Node<'a> {
    pub(crate) fn read(shape: &'a Shape, value: &'a Value) -> Self {
        let form = match value.exposed() {
            Value::Object(map) => keyed(shape, map),
            Value::Array(items) => {
                let elements = Self::read_each(shape.element(), items);
                if shape.is_set() {
                    Form::Set(elements, items.len())
                } else {
                    Form::List(elements)
                }
            }
            other => scalar::read(shape, other),
        };
        Self {
            secret: value.is_secret(),
            ..Self::new(form)
        }
    }

    /// The properties of a resource.
    pub(crate) fn read_map(shape: &'a Shape, map: &'a Map) -> Self {
        Self::new(keyed(shape, map))
    }

    /// One node for each item, in order and with duplicates kept.
    pub(crate) fn read_each(element: &'a Shape, items: &'a [Value]) -> Vec<Self> {
        let read = |(position, item)| Self {
            position,
            ..Self::read(element, item)
        };
        items.iter().enumerate().map(read).collect()
    }

    /// Reads an input as the legacy SDK does, which takes a blank member for an unset one. Its
    /// schemas do not always say which members it then fills in.
    pub(crate) fn defer_blanks(&mut self) {
        let is_object = matches!(self.form, Form::Object(_));
        match &mut self.form {
            _ if !self.has_members => {}
            Form::Object(fields) | Form::Map(fields) => {
                for (_, child) in fields {
                    child.defers = is_object && child.is_blank();
                    child.defer_blanks();
                }
            }
            Form::List(elements) | Form::Set(elements, _) => {
                elements.iter_mut().for_each(Self::defer_blanks);
            }
            _ => {}
        }
    }
}

fn keyed<'a>(shape: &'a Shape, map: &'a Map) -> Form<'a> {
    let mut fields = Vec::with_capacity(map.len());
    for (key, value) in map {
        let (key, child_shape, traits) = shape.named_child(key);
        if traits.unstored {
            continue;
        }
        let mut child = Node::read(child_shape, value);
        child.secret |= traits.secret;
        (child.computed, child.computed_only) = (traits.computed, traits.computed_only);
        if !(shape.is_object() && child.is_null()) {
            fields.push((key, child));
        }
    }
    if shape.is_object() {
        Form::Object(fields)
    } else {
        Form::Map(fields)
    }
}
