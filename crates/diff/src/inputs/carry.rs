//! Carrying secrecy from inputs to outputs.

use ferrospan_property::{Map, Value};

use super::{Distinct, hide_if};
use crate::Shape;
use crate::matching::{Pairs, Rule};
use crate::node::Node;

/// Makes each output secret whose input is, element by element.
///
/// Elements are matched by content, so a provider may reorder them and fill in defaults. Where a
/// secret input has no certain counterpart, every output that it could have become is made secret.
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
    let mut strayed = false;
    for (input, target) in inputs
        .iter()
        .zip(targets)
        .filter(|(input, _)| input.contains_secret())
    {
        match target {
            Some(target) => carry(shape.element(), input, &mut outputs[target]),
            None => strayed = true,
        }
    }
    match (strayed, unclaimed.is_empty()) {
        (false, _) => {}
        (true, false) => unclaimed
            .into_iter()
            .for_each(|index| hide(&mut outputs[index])),
        // The provider merged it into an element that another input accounts for.
        (true, true) => outputs.iter_mut().for_each(hide),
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
