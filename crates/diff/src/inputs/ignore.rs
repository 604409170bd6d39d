//! The `ignoreChanges` option.
//!
//! The engine resets ignored paths to the old *inputs*, by position, and gives up if an array has
//! changed length. That misses drift and scrambles sets. As in Terraform, the cure is to plan with
//! the *state's* value at each ignored path, which takes knowing which element of the state an
//! element of the inputs is. They are paired with the ignored parts blanked out on both sides.

use std::collections::BTreeSet;

use ferrospan_property::{Map, Path, Segment, Value};

use super::carry::carry;
use super::partners::{Partner, Tails, below, ends_here, partners};
use super::{copy, given, hide_if};
use crate::matching::Rule;
use crate::node::Node;
use crate::{Shape, note};

/// What [`ignore_changes`] makes of the new inputs.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Ignored {
    /// The inputs to plan with.
    pub inputs: Map,
    /// A sentence for each collection in which an element may have another's ignored values.
    pub warnings: Vec<String>,
}

/// Gives each of `paths` in the new inputs the value that it has in `state`.
///
/// - A wildcard stands for every key or element. A path that ends in one ignores the collection.
/// - Under a wildcard, an element takes its values from the element of the state that it otherwise
///   matches, wherever that is. A new element, or a new block, keeps what the program wrote.
/// - An index in a list is a position. An index in a set is a position in the program.
/// - An ignored key or member that the state lacks is removed.
/// - As in Terraform, an ignored value comes with its computed members, so that the provider leaves
///   those alone too, unless the path is `*`.
/// - Write-only inputs stay, and secrets stay secret.
pub fn ignore_changes(
    shape: &Shape,
    paths: &[Path],
    state: &Map,
    old_inputs: &Map,
    new_inputs: &Map,
) -> Ignored {
    let tails: Vec<_> = paths
        .iter()
        .map(Path::segments)
        .filter(|tail| !tail.is_empty())
        .collect();
    let mut inputs = new_inputs.clone();
    let mut restorer = Restorer {
        copies_computed: !tails.contains(&[Segment::Wildcard].as_slice()),
        ..Restorer::default()
    };
    restorer.keys(shape, &tails, Some(state), Some(old_inputs), &mut inputs);
    let warning = |(path, doubt): &(Path, Doubt)| doubt.describe(&note::name(path));
    Ignored {
        inputs,
        warnings: restorer.doubts.iter().map(warning).collect(),
    }
}

/// Why the ignored values in a collection may not be the ones that the user means.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Doubt {
    /// An element's counterpart in the state was chosen by a guess.
    Guessed,
    /// The engine has reset a new element by position, so what the program wrote there is lost.
    Overwritten,
}

impl Doubt {
    fn describe(&self, collection: &str) -> String {
        match self {
            Self::Guessed => format!(
                "ignoreChanges: the elements of {collection} cannot all be told apart without the \
                 ignored values, so each kept those of the closest element in the state; check the \
                 preview, or change one element at a time"
            ),
            Self::Overwritten => format!(
                "ignoreChanges: Pulumi gave a new element of {collection} the ignored values of the \
                 old element at its index, whatever the program says; check the preview, or add \
                 new elements at the end"
            ),
        }
    }
}

/// What the state and the old inputs hold at one place.
#[derive(Clone, Copy)]
struct Past<'v> {
    state: Option<&'v Value>,
    input: Option<&'v Value>,
}

#[derive(Default)]
struct Restorer {
    /// The place so far, with a wildcard for each index and map key, which may be secret.
    path: Path,
    /// Whether the place is inside a secret of the state that is not one in the inputs.
    in_secret: bool,
    copies_computed: bool,
    doubts: BTreeSet<(Path, Doubt)>,
}

impl Restorer {
    fn keys(
        &mut self,
        shape: &Shape,
        tails: &Tails,
        state: Option<&Map>,
        old_inputs: Option<&Map>,
        inputs: &mut Map,
    ) {
        let keys: BTreeSet<_> = state
            .into_iter()
            .flat_map(Map::keys)
            .chain(inputs.keys())
            .cloned()
            .collect();
        for key in keys {
            let (child, traits) = shape.child(&key);
            let segment = Segment::Key(key.clone());
            let rest = below(tails, &segment);
            // Left unset, a computed member keeps its value anyway, and may conflict with another if set.
            let named = tails.iter().any(|tail| tail.first() == Some(&segment));
            let stays_unset = traits.computed && !named && given(Some(inputs), &key).is_none();
            if rest.is_empty() || traits.unstored || traits.computed_only || stays_unset {
                continue;
            }
            let past = Past {
                state: given(state, &key),
                input: given(old_inputs, &key),
            };
            let mut value = inputs.remove(&key).unwrap_or_default();
            let public = shape.is_object() || self.path.is_root();
            self.path
                .push(if public { segment } else { Segment::Wildcard });
            self.value(child, &rest, past, &mut value);
            self.path.pop();
            let null_entry =
                !public && state.is_some_and(|state| state.get(&key).is_some_and(Value::is_null));
            if !value.exposed().is_null() || null_entry {
                inputs.insert(key, value);
            }
        }
    }

    fn value(&mut self, shape: &Shape, tails: &Tails, past: Past, value: &mut Value) {
        let everything = !shape.is_object() && tails.contains(&[Segment::Wildcard].as_slice());
        if ends_here(tails) || (everything && is_collection(past.state.unwrap_or(value))) {
            *value = self.restored(shape, past.state, value);
            return;
        }
        let outer = self.in_secret;
        self.in_secret = !value.is_secret() && (outer || past.state.is_some_and(Value::is_secret));
        let (state, old_input) = (
            past.state.map(Value::exposed),
            past.input.map(Value::exposed),
        );
        let (state_map, old_map) = (
            state.and_then(Value::as_object),
            old_input.and_then(Value::as_object),
        );
        let is_map = matches!(shape, Shape::Map(_));
        match value.exposed_mut() {
            Value::Object(inputs) if is_map || state_map.is_some() => {
                self.keys(shape, tails, state_map, old_map, inputs)
            }
            Value::Null if is_map => {
                let mut inputs = Map::new();
                self.keys(shape, tails, state_map, old_map, &mut inputs);
                *value = Value::from((!inputs.is_empty()).then_some(inputs));
            }
            Value::Array(inputs) => {
                let [state, old_inputs] = [state, old_input]
                    .map(|array| array.and_then(Value::as_array).unwrap_or_default());
                self.elements(shape, tails, state, old_inputs, inputs);
            }
            _ => {}
        }
        self.in_secret = outer;
    }

    /// The state's value in place of `input`.
    fn restored(&self, shape: &Shape, state: Option<&Value>, input: &Value) -> Value {
        let Some(state) = state else {
            return Value::Null;
        };
        let mut restored = copy(shape, state, self.copies_computed);
        keep_write_only(shape, input, &mut restored);
        if input.contains_secret() {
            carry(shape, input, &mut restored);
        }
        hide_if(self.in_secret, restored)
    }

    fn elements(
        &mut self,
        shape: &Shape,
        tails: &Tails,
        state: &[Value],
        old_inputs: &[Value],
        inputs: &mut [Value],
    ) {
        let element = shape.element();
        let by_content = shape.is_set()
            || tails
                .iter()
                .any(|tail| tail.first() == Some(&Segment::Wildcard));
        let partners = by_content.then(|| partners(shape, tails, state, old_inputs, inputs));
        for (index, input) in inputs.iter_mut().enumerate() {
            let rest = below(tails, &Segment::Index(index));
            let partner = match &partners {
                Some(partners) => partners[index],
                None => (index < state.len()).then_some(Partner {
                    state: index,
                    old_input: Some(index),
                    guessed: false,
                }),
            };
            if rest.is_empty() {
                continue;
            }
            let Some(partner) = partner else {
                if old_inputs
                    .get(index)
                    .is_some_and(|old| agree_at(element, &rest, old, input))
                {
                    self.doubts.insert((self.path.clone(), Doubt::Overwritten));
                }
                continue;
            };
            let past = Past {
                state: state.get(partner.state),
                input: partner.old_input.and_then(|index| old_inputs.get(index)),
            };
            let before = partner.guessed.then(|| input.clone());
            self.path.push(Segment::Wildcard);
            self.value(element, &rest, past, input);
            self.path.pop();
            if before.is_some_and(|before| {
                !Rule::SHOWN.covers(&Node::read(element, &before), &Node::read(element, input))
            }) {
                self.doubts.insert((self.path.clone(), Doubt::Guessed));
            }
        }
    }
}

/// Whether `new` already holds what `old` does at the ignored paths.
fn agree_at(shape: &Shape, tails: &Tails, old: &Value, new: &Value) -> bool {
    let past = Past {
        state: Some(old),
        input: Some(old),
    };
    let mut reset = new.clone();
    Restorer::default().value(shape, tails, past, &mut reset);
    Node::read(shape, &reset).same(&Node::read(shape, new))
}

fn is_collection(value: &Value) -> bool {
    matches!(value.exposed(), Value::Array(_) | Value::Object(_))
}

/// The state never holds write-only members, so they are copied over from the input.
fn keep_write_only(shape: &Shape, input: &Value, restored: &mut Value) {
    match (input.exposed(), restored.exposed_mut()) {
        (Value::Object(inputs), Value::Object(restored)) => {
            for (key, input) in inputs {
                let (child, traits) = shape.child(key);
                if traits.unstored {
                    restored.insert(key.clone(), input.clone());
                } else if let Some(restored) = restored.get_mut(key) {
                    keep_write_only(child, input, restored);
                }
            }
        }
        (Value::Array(inputs), Value::Array(restored)) if !shape.is_set() => {
            for (input, restored) in inputs.iter().zip(restored) {
                keep_write_only(shape.element(), input, restored);
            }
        }
        _ => {}
    }
}
