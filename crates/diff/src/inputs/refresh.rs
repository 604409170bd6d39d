//! The inputs that a refresh returns.
//!
//! After a refresh the engine diffs the refreshed resource against its previous inputs, and prints
//! that backwards. Entries in a set are addressed in the inputs, so drift shows at the right
//! element only if the refreshed inputs hold it there. The work is therefore a three-way merge:
//! what changed from the old outputs to the new is done to the inputs, and nothing else is.

use ferrospan_property::{Map, Value};

use super::carry::SecretMembers;
use super::{Distinct, as_input, given, hide_if};
use crate::Shape;
use crate::matching::{Likeness, Pairs, Rule, align};
use crate::node::{Node, same};

/// The inputs to store once a read has turned `old_outputs` into `new_outputs`.
///
/// - An input whose output is unchanged stays exactly as the program wrote it.
/// - Keys and elements that appeared are added, and those that vanished are dropped. A set keeps
///   its surviving order, with new elements at the end.
/// - A member that the program leaves unset stays unset, unless it drifts in an element of a set
///   and is not computed. The engine can show that only from the inputs.
/// - Write-only inputs stay. Secret ones stay secret, and keep their value if the provider does not
///   read it back.
pub fn refresh_inputs(
    shape: &Shape,
    old_inputs: &Map,
    old_outputs: &Map,
    new_outputs: &Map,
) -> Map {
    let mut inputs = Map::new();
    for (key, input) in old_inputs {
        let (child, traits) = shape.child(key);
        let (old, new) = (given(Some(old_outputs), key), given(Some(new_outputs), key));
        let blank = || {
            new.is_none_or(|new| {
                Node::read(child, new).is_zero() && new.exposed().as_str().is_some()
            })
        };
        let unread = shape.is_object() && (traits.secret || input.is_secret()) && blank();
        let unset = shape.is_object() && input.is_null();
        let refreshed = match new {
            _ if traits.unstored || unread || unset => Some(input.clone()),
            Some(new) => Some(refresh(child, input, old, new)),
            None => old.is_none().then(|| input.clone()),
        };
        inputs.extend(refreshed.map(|value| (key.clone(), value)));
    }
    if matches!(shape, Shape::Map(_)) {
        add_new_keys(shape, &mut inputs, old_outputs, new_outputs);
    }
    inputs
}

fn add_new_keys(shape: &Shape, inputs: &mut Map, old: &Map, new: &Map) {
    for (key, value) in new.iter().filter(|(key, _)| !old.contains_key(*key)) {
        inputs
            .entry(key.clone())
            .or_insert_with(|| as_input(shape.child(key).0, value));
    }
}

fn refresh(shape: &Shape, input: &Value, old: Option<&Value>, new: &Value) -> Value {
    let (before, after) = (
        old.map(|old| Node::read(shape, old)),
        Node::read(shape, new),
    );
    if same(before.as_ref(), Some(&after)) || (before.is_none() && after.is_zero()) {
        return input.clone();
    }
    // With no old output to compare, the input itself is the last that was known.
    let old = old.unwrap_or(input);
    let refreshed = match (input.exposed(), old.exposed(), new.exposed()) {
        (Value::Object(inputs), Value::Object(old), Value::Object(new)) => {
            let mut inputs = refresh_inputs(shape, inputs, old, new);
            if matches!(shape, Shape::Dynamic) {
                add_new_keys(shape, &mut inputs, old, new);
            }
            Value::Object(inputs)
        }
        (Value::Array(inputs), Value::Array(old), Value::Array(new)) => {
            let elements = Elements {
                shape,
                inputs,
                old,
                new,
            };
            Value::Array(if shape.is_set() {
                elements.set()
            } else {
                elements.list()
            })
        }
        _ => hide_if(input.contains_secret(), as_input(shape, new)),
    };
    hide_if(input.is_secret() || new.is_secret(), refreshed)
}

/// Gives `input` the unset members that have drifted, at any depth of blocks.
fn adopt_unset(shape: &Shape, input: &mut Value, old: &Value, new: &Value) {
    let secret = new.is_secret();
    match (input.exposed_mut(), old.exposed(), new.exposed()) {
        (Value::Object(inputs), Value::Object(old), Value::Object(new)) if shape.is_object() => {
            for (key, new) in new {
                let (child, traits) = shape.child(key);
                let old = old.get(key).unwrap_or(&Value::Null);
                if let Some(input) = inputs.get_mut(key).filter(|input| !input.is_null()) {
                    adopt_unset(child, input, old, new);
                } else if !traits.computed && !traits.unstored && has_drifted(child, old, new) {
                    let secret = secret || traits.secret;
                    inputs.insert(key.clone(), hide_if(secret, as_input(child, new)));
                }
            }
        }
        (Value::Array(inputs), Value::Array(old), Value::Array(new))
            if !shape.is_set() && inputs.len() == new.len() && old.len() == new.len() =>
        {
            for ((input, old), new) in inputs.iter_mut().zip(old).zip(new) {
                adopt_unset(shape.element(), input, old, new);
            }
        }
        _ => {}
    }
}

fn has_drifted(shape: &Shape, old: &Value, new: &Value) -> bool {
    let (old, new) = (Node::read(shape, old), Node::read(shape, new));
    !(new.is_null() || old.same(&new) || (old.is_zero() && new.is_zero()))
}

struct Elements<'v> {
    shape: &'v Shape,
    inputs: &'v [Value],
    old: &'v [Value],
    new: &'v [Value],
}

impl Elements<'_> {
    fn list(&self) -> Vec<Value> {
        let (old, new) = self.nodes();
        let mut survivors = Pairs::new(&new, &old);
        for (before, after) in align(Rule::kept(true), &old, &new) {
            survivors.link(after, before);
        }
        survivors.link_covering(Rule::kept(true));
        survivors.link_similar(Likeness::Half);
        for index in 0..old.len().min(new.len()) {
            survivors.link(index, index);
        }
        let secrets = self.secret_members();
        let element = |after| match survivors.subject_of(after) {
            Some(before) if self.inputs.len() == old.len() => self.survivor(before, before, after),
            _ => self.newcomer(after, &secrets),
        };
        (0..new.len()).map(element).collect()
    }

    fn set(&self) -> Vec<Value> {
        let (old, new) = self.nodes();
        let mut survivors = Pairs::new(&new, &old);
        survivors.link_covering(Rule::kept(true));
        survivors.link_similar(Likeness::Half);

        let distinct = Distinct::new(self.shape, self.inputs);
        let mut origins = Pairs::of_inputs(&distinct.nodes, &old);
        origins.link_last();
        // An input that the old outputs had lost may have its element back.
        let lost: Vec<_> = origins
            .free_patterns()
            .map(|node| distinct.nodes[node].clone())
            .collect();
        let appeared: Vec<_> = survivors
            .free_patterns()
            .map(|after| new[after].clone())
            .collect();
        let mut returned = Pairs::new(&lost, &appeared);
        returned.link_covering(Rule::INPUT);

        let surviving = distinct
            .node_of
            .iter()
            .enumerate()
            .filter_map(|(input, &node)| match origins.subject_of(node) {
                Some(before) => {
                    let after = survivors.pattern_of(before)?;
                    let mut survivor = self.survivor(input, before, after);
                    let (old, new) = (&self.old[before], &self.new[after]);
                    adopt_unset(self.shape.element(), &mut survivor, old, new);
                    Some(survivor)
                }
                None => Some(self.inputs[input].clone()),
            });
        let secrets = self.secret_members();
        let newcomers = returned
            .free_subjects()
            .map(|index| self.newcomer(appeared[index].position, &secrets));
        surviving.chain(newcomers).collect()
    }

    fn nodes(&self) -> (Vec<Node<'_>>, Vec<Node<'_>>) {
        (
            Node::read_each(self.shape.element(), self.old),
            Node::read_each(self.shape.element(), self.new),
        )
    }

    fn secret_members(&self) -> SecretMembers<'_> {
        let mut secrets = SecretMembers::default();
        for input in self.inputs {
            secrets.add(self.shape.element(), input);
        }
        secrets
    }

    fn survivor(&self, input: usize, before: usize, after: usize) -> Value {
        refresh(
            self.shape.element(),
            &self.inputs[input],
            Some(&self.old[before]),
            &self.new[after],
        )
    }

    /// Among secrets, a new element may be one of them changed beyond recognition.
    fn newcomer(&self, after: usize, secrets: &SecretMembers) -> Value {
        let mut input = as_input(self.shape.element(), &self.new[after]);
        secrets.hide_in(&mut input);
        input
    }
}
