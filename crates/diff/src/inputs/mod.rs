//! Rewriting inputs and outputs element by element, with the matching that the diff uses.

mod carry;
mod ignore;
mod partners;
mod refresh;

use ferrospan_property::{Map, Value};

pub use carry::carry_secrets;
pub use ignore::{Ignored, ignore_changes};
pub use refresh::refresh_inputs;

use crate::Shape;
use crate::node::{Node, Repeats};

/// The value under `key`, unless it is null.
fn given<'v>(map: Option<&'v Map>, key: &str) -> Option<&'v Value> {
    map?.get(key).filter(|value| !value.exposed().is_null())
}

/// A value from the state as a program could have written it: without the members that only the
/// provider sets, and with those that the shape calls secret wrapped.
fn as_input(shape: &Shape, value: &Value) -> Value {
    copy(shape, value, false)
}

fn copy(shape: &Shape, value: &Value, with_computed: bool) -> Value {
    let plain = match value.exposed() {
        Value::Array(items) => items
            .iter()
            .map(|item| copy(shape.element(), item, with_computed))
            .collect(),
        Value::Object(map) => Value::Object(
            map.iter()
                .filter_map(|(key, value)| {
                    let (child, traits) = shape.child(key);
                    let is_wanted = (with_computed || !traits.computed_only) && !traits.unstored;
                    let member = || hide_if(traits.secret, copy(child, value, with_computed));
                    is_wanted.then(|| (key.clone(), member()))
                })
                .collect(),
        ),
        other => other.clone(),
    };
    hide_if(value.is_secret(), plain)
}

/// Null hides nothing, and stays plain.
fn hide_if(secret: bool, value: Value) -> Value {
    let secret = secret && !value.is_null();
    value.secret_if(secret)
}

/// The elements of an input array, with a set's duplicates folded onto the first of them.
struct Distinct<'a> {
    nodes: Vec<Node<'a>>,
    /// For each item of the array, its index in `nodes`.
    node_of: Vec<usize>,
}

impl<'a> Distinct<'a> {
    fn new(array: &'a Shape, items: &'a [Value]) -> Self {
        let mut distinct = Self {
            nodes: Vec::new(),
            node_of: Vec::new(),
        };
        let mut repeats = Repeats::with_capacity(items.len());
        for node in Node::read_each(array.element(), items) {
            let may_repeat = array.is_set() && !node.unknown;
            let first = may_repeat
                .then(|| repeats.find(&distinct.nodes, &node))
                .flatten();
            distinct.node_of.push(first.unwrap_or(distinct.nodes.len()));
            if first.is_none() {
                distinct.nodes.push(node);
            }
        }
        distinct
    }
}
