//! Carrying secrecy from inputs to outputs.

use std::collections::BTreeMap;

use ferrospan_property::{Map, Value};

use super::{Distinct, hide_if};
use crate::Shape;
use crate::matching::{Pairs, Rule};
use crate::node::Node;

/// Makes each output secret whose input is, element by element.
///
/// Elements are matched by content, so a provider may reorder them and fill in defaults. Where a
/// secret input has no certain counterpart, every output that it could have become is made secret:
/// the same member, in each element that may be its own.
/// A value that the provider copies to another property is not followed.
///
/// ```
/// use ferrospan_diff::{Shape, carry_secrets};
/// use ferrospan_property::{Map, Value};
///
/// let shape = Shape::object([("keys", Shape::set(Shape::String))]);
/// let keys = |keys: [Value; 2]| Map::from([("keys".to_owned(), Value::from_iter(keys))]);
///
/// let mut outputs = keys(["a".into(), "z".into()]);
/// carry_secrets(&shape, &keys([Value::secret("z"), "a".into()]), &mut outputs);
/// assert_eq!(outputs, keys(["a".into(), Value::secret("z")]));
/// ```
pub fn carry_secrets(shape: &Shape, inputs: &Map, outputs: &mut Map) {
    let mut strayed = false;
    for (key, input) in inputs.iter().filter(|(_, input)| input.contains_secret()) {
        match outputs.get_mut(key) {
            Some(output) => carry(shape.child(key).0, input, output),
            None => strayed = true,
        }
    }
    // A provider may respell the keys of a map, but not the names of members.
    if strayed && matches!(shape, Shape::Map(_)) {
        outputs
            .iter_mut()
            .filter(|(key, _)| !inputs.contains_key(*key))
            .for_each(|(_, output)| hide(output));
    }
}

/// `input` is or holds a secret.
pub(super) fn carry(shape: &Shape, input: &Value, output: &mut Value) {
    if input.is_secret() || output.is_secret() {
        return hide(output);
    }
    match (input.exposed(), output.exposed_mut()) {
        (Value::Object(inputs), Value::Object(outputs)) => carry_secrets(shape, inputs, outputs),
        (Value::Array(inputs), Value::Array(outputs)) => carry_elements(shape, inputs, outputs),
        _ => hide(output),
    }
}

fn carry_elements(shape: &Shape, inputs: &[Value], outputs: &mut [Value]) {
    let (targets, unclaimed) = targets(shape, inputs, outputs);
    let mut strayed = SecretMembers::default();
    for (input, target) in inputs
        .iter()
        .zip(targets)
        .filter(|(input, _)| input.contains_secret())
    {
        match target {
            Some(target) => carry(shape.element(), input, &mut outputs[target]),
            None => strayed.add(shape.element(), input),
        }
    }
    match unclaimed.is_empty() {
        false => (unclaimed.into_iter()).for_each(|index| strayed.hide_in(&mut outputs[index])),
        // The provider merged it into an element that another input accounts for.
        true => outputs.iter_mut().for_each(|it| strayed.hide_in(it)),
    }
}

/// Where any of some values has a secret, whatever the indexes and map keys on the way.
#[derive(Default)]
pub(super) struct SecretMembers<'v> {
    is_secret: bool,
    members: BTreeMap<&'v str, Self>,
    elements: Option<Box<Self>>,
}

impl<'v> SecretMembers<'v> {
    pub(super) fn add(&mut self, shape: &Shape, value: &'v Value) {
        if !value.contains_secret() {
            return;
        }
        match value {
            Value::Object(map) => {
                for (key, member) in map.iter().filter(|(_, it)| it.contains_secret()) {
                    let place = match shape.is_object() {
                        true => self.members.entry(key).or_default(),
                        false => self.elements.get_or_insert_default(),
                    };
                    place.add(shape.child(key).0, member);
                }
            }
            Value::Array(elements) => {
                let place = self.elements.get_or_insert_default();
                elements
                    .iter()
                    .for_each(|it| place.add(shape.element(), it));
            }
            _ => self.is_secret = true,
        }
    }

    pub(super) fn hide_in(&self, value: &mut Value) {
        if !self.is_secret && self.members.is_empty() && self.elements.is_none() {
            return;
        }
        match (&mut *value, &self.elements) {
            (Value::Object(map), _) if !self.is_secret => {
                for (key, member) in map {
                    let place = self.members.get(key.as_str()).or(self.elements.as_deref());
                    place.into_iter().for_each(|place| place.hide_in(member));
                }
            }
            (Value::Array(elements), Some(place)) if !self.is_secret => {
                elements.iter_mut().for_each(|it| place.hide_in(it));
            }
            _ => hide(value),
        }
    }
}

/// The output of each input where that is certain, and the outputs that no input covers.
fn targets(shape: &Shape, inputs: &[Value], outputs: &[Value]) -> (Vec<Option<usize>>, Vec<usize>) {
    let distinct = Distinct::new(shape, inputs);
    let outputs = Node::read_each(shape.element(), outputs);
    let mut pairs = Pairs::new(&distinct.nodes, &outputs);
    if !shape.is_set() {
        pairs.link_in_place(Rule::SHOWN);
    }
    pairs.link_covering(Rule::INPUT);
    pairs.link_covering(Rule::SHOWN);
    pairs.link_last();
    let targets = distinct.node_of.iter().map(|&node| pairs.subject_of(node));
    (targets.collect(), pairs.free_subjects().collect())
}

fn hide(output: &mut Value) {
    *output = hide_if(true, std::mem::take(output));
}
