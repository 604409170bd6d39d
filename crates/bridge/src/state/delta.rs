//! `__pulumi_raw_state_delta`: how to turn the outputs back into Terraform's JSON state with no
//! schema. A later release of the provider must get that JSON in the shape that the old one wrote.
//!
//! A node has at most one key:
//!
//! | Node | The output is |
//! |---|---|
//! | absent or `{}` | the JSON itself |
//! | `obj: {ps, renamed, ignored}` | an object, with nodes for its properties and Terraform's names for them |
//! | `map: {el}`, `arr: {el}` | a map or an array, with nodes for its elements |
//! | `plu: {i}` | the only element of an array, or absent for an empty one |
//! | `num: {}` | a number as text |
//! | `replace: {raw}` | irrelevant: `raw` is the JSON |
//!
//! The Go plugin also writes a secret `replace` for every null attribute. Providers read a missing
//! attribute as null, so we spare the state those.
//!
//! For a list or set of blocks that the program leaves out, the Go plugin sends null, and would plan
//! a change from an empty one. So such an output has a `replace` by null, which only it follows.

use std::collections::BTreeMap;

use ferrospan_property::{Map, Value};
use ferrospan_terraform as tf;

use crate::convert::{GivenEmpty, Numbers, untyped_to_pulumi};
use crate::mapping::{RESERVED_KEYS, snake_case};
use crate::shape::{Collection, Field, Fields, Shape};

/// The delta from `outputs` to the `state` that they show.
pub(super) fn describe(fields: &Fields, state: &tf::Value, inputs: &Map, outputs: &Map) -> Value {
    let hide_keys = outputs.values().any(Value::contains_secret);
    Writer { hide_keys }.object(
        fields,
        state,
        Some(outputs),
        &GivenEmpty::of(fields, inputs),
    )
}

struct Writer {
    /// Set for outputs that hold a secret, since that may be a map and its keys data.
    hide_keys: bool,
}

impl Writer {
    fn node(
        &self,
        shape: &Shape,
        value: &tf::Value,
        output: Option<&Value>,
        given: &GivenEmpty,
    ) -> Option<Value> {
        let output = output.map(Value::exposed);
        Some(match (shape, value.elements(), value.entries()) {
            _ if value.is_null() => return None,
            (Shape::Dynamic, ..) => Value::secret(replace(raw(value))),
            (Shape::Flattened(..), Some([]), _) => node("plu", []),
            // What the outputs leave out is recovered as null.
            _ if output.is_none() => return None,
            (Shape::Object(fields), ..) => {
                self.object(fields, value, output.and_then(Value::as_object), given)
            }
            (Shape::Map(shape), _, Some(entries)) => {
                let entry = |(key, entry): (&String, _)| {
                    Some((
                        key.clone(),
                        self.node(shape, entry, part(output, key), given.member(key))?,
                    ))
                };
                let nodes: Map = entries.iter().filter_map(entry).collect();
                let hide = self.hide_keys && !nodes.is_empty();
                node("map", [("el", nodes.into())]).secret_if(hide)
            }
            (Shape::Flattened(_, block), Some([only]), _) => {
                node("plu", [("i", self.node(block, only, output, given).into())])
            }
            (
                Shape::Array(collection, shape) | Shape::Flattened(collection, shape),
                Some(elements),
                _,
            ) => self.array(
                *collection,
                std::iter::repeat(&**shape),
                elements,
                output,
                given,
            ),
            (Shape::Tuple(shapes), Some(elements), _) => {
                self.array(Collection::List, shapes.iter(), elements, output, given)
            }
            _ => return None,
        })
    }

    fn object(
        &self,
        fields: &Fields,
        object: &tf::Value,
        outputs: Option<&Map>,
        given: &GivenEmpty,
    ) -> Value {
        let (mut nodes, mut renamed) = (Map::new(), Map::new());
        for field in fields.iter() {
            let (name, value) = (&field.name, object.member(&field.terraform_name));
            if !value.is_null() && snake_case(name) != field.terraform_name {
                renamed.insert(name.clone(), field.terraform_name.as_str().into());
            }
            let (output, given) = (outputs.and_then(|it| it.get(name)), given.member(name));
            let node = match holds_no_blocks(field, value) && !given.is_here() {
                true => Some(replace(Value::Null)),
                false => self.node(&field.shape, value, output, given),
            };
            nodes.extend(node.map(|node| (name.clone(), node)));
        }
        node("obj", [("ps", nodes.into()), ("renamed", renamed.into())])
    }

    fn array<'s>(
        &self,
        collection: Collection,
        shapes: impl Iterator<Item = &'s Shape>,
        elements: &[tf::Value],
        output: Option<&Value>,
        given: &GivenEmpty,
    ) -> Value {
        let outputs = output.and_then(Value::as_array).unwrap_or_default();
        let element = |(index, (shape, element)): (usize, _)| {
            let given = given.element(collection, index);
            let node = self.node(shape, element, outputs.get(index), given)?;
            Some((index.to_string(), node))
        };
        let nodes: Map = shapes
            .zip(elements)
            .enumerate()
            .filter_map(element)
            .collect();
        node("arr", [("el", nodes.into())])
    }
}

fn holds_no_blocks(field: &Field, value: &tf::Value) -> bool {
    let is_array_of_blocks = field.block.is_some() && matches!(field.shape, Shape::Array(..));
    is_array_of_blocks && value.elements().is_some_and(<[_]>::is_empty)
}

fn replace(raw: Value) -> Value {
    let body = Map::from([("raw".into(), raw)]);
    Value::Object(Map::from([("replace".into(), body.into())]))
}

/// A node of one kind, without its empty parts.
fn node<const N: usize>(kind: &str, parts: [(&str, Value); N]) -> Value {
    let is_empty = |part: &Value| part.is_null() || part.as_object().is_some_and(Map::is_empty);
    let parts = parts.into_iter().filter(|(_, part)| !is_empty(part));
    let body = parts.map(|(name, part)| (name.to_owned(), part)).collect();
    Value::Object(Map::from([(kind.to_owned(), Value::Object(body))]))
}

/// A value in the shape of its state JSON.
fn raw(value: &tf::Value) -> Value {
    match (value, value.elements(), value.entries()) {
        (tf::Value::Dynamic(ty, value), ..) => {
            let ty = ferrospan_property::to_value(&ty.to_json()).unwrap_or_default();
            Value::Object(Map::from([
                ("type".into(), ty),
                ("value".into(), raw(value)),
            ]))
        }
        (_, Some(elements), _) => elements.iter().map(raw).collect(),
        (_, _, Some(entries)) => Value::Object(
            entries
                .iter()
                .map(|(key, entry)| (key.clone(), raw(entry)))
                .collect(),
        ),
        _ => untyped_to_pulumi(value, Numbers::Rounded),
    }
}

pub(super) fn recover(outputs: &Map, delta: &Value) -> Result<tf::Value, String> {
    let body = part(Some(delta), "obj").ok_or("does not describe an object")?;
    recover_object(outputs, body).map_err(|problem| format!("does not fit the outputs: {problem}"))
}

type Recovered = Result<tf::Value, String>;

fn recover_value(output: &Value, node: Option<&Value>) -> Recovered {
    let node = node.and_then(|node| node.exposed().as_object());
    let Some((kind, body)) = node.and_then(Map::first_key_value) else {
        return verbatim(output);
    };
    let element = |key: &str, output| recover_value(output, part(part(Some(body), "el"), key));
    match (kind.as_str(), output.exposed()) {
        ("replace", output) => match part(Some(body), "raw").unwrap_or(&Value::Null) {
            // A provider's upgraders count on Terraform's empty list.
            Value::Null if output.as_array().is_some_and(<[_]>::is_empty) => verbatim(output),
            raw => verbatim(raw),
        },
        ("plu", Value::Null) => Ok(tf::Value::List(Vec::new())),
        ("plu", only) => Ok(tf::Value::List(vec![recover_value(
            only,
            part(Some(body), "i"),
        )?])),
        (_, Value::Null) => Ok(tf::Value::Null),
        ("obj", Value::Object(properties)) => recover_object(properties, body),
        ("map", Value::Object(entries)) => {
            let entries = entries
                .iter()
                .map(|(key, entry)| Ok((key.clone(), element(key, entry)?)));
            entries.collect::<Result<_, String>>().map(tf::Value::Map)
        }
        ("arr", Value::Array(elements)) => {
            let elements = elements
                .iter()
                .enumerate()
                .map(|(index, output)| element(&index.to_string(), output));
            elements.collect::<Result<_, _>>().map(tf::Value::List)
        }
        ("num", Value::String(digits)) => digits
            .parse()
            .map(tf::Value::Number)
            .map_err(|error| format!("{error}")),
        (kind, output) => Err(format!("its node '{kind}' meets {}", output.kind())),
    }
}

fn recover_object(properties: &Map, body: &Value) -> Recovered {
    let nodes = part(Some(body), "ps");
    let ignored = part(Some(body), "ignored")
        .and_then(Value::as_array)
        .unwrap_or_default();
    let described = nodes
        .and_then(Value::as_object)
        .into_iter()
        .flat_map(Map::keys);
    let without_output = described.filter(|name| !properties.contains_key(*name));

    let mut attributes = BTreeMap::new();
    for name in properties.keys().chain(without_output) {
        if RESERVED_KEYS.contains(&name.as_str())
            || ignored.iter().any(|it| it.as_str() == Some(name))
        {
            continue;
        }
        let output = properties.get(name).unwrap_or(&Value::Null);
        let value = recover_value(output, part(nodes, name))
            .map_err(|problem| format!("{name}: {problem}"))?;
        let renamed = part(part(Some(body), "renamed"), name).and_then(Value::as_str);
        attributes.insert(
            renamed.map_or_else(|| snake_case(name), str::to_owned),
            value,
        );
    }
    Ok(tf::Value::Object(attributes))
}

/// A stored value as the same JSON.
pub(super) fn verbatim(value: &Value) -> Recovered {
    match value.exposed() {
        Value::Null => Ok(tf::Value::Null),
        Value::Bool(flag) => Ok(tf::Value::Bool(*flag)),
        Value::Number(float) => (*float)
            .try_into()
            .map(tf::Value::Number)
            .map_err(|error| format!("{error}")),
        Value::String(text) => Ok(tf::Value::String(text.clone())),
        Value::Array(elements) => elements
            .iter()
            .map(verbatim)
            .collect::<Result<_, _>>()
            .map(tf::Value::List),
        Value::Object(entries) => {
            let entries = entries
                .iter()
                .map(|(key, entry)| Ok((key.clone(), verbatim(entry)?)));
            entries.collect::<Result<_, String>>().map(tf::Value::Map)
        }
        other => Err(format!("it holds {}", other.kind())),
    }
}

fn part<'a>(whole: Option<&'a Value>, name: &str) -> Option<&'a Value> {
    whole?.exposed().as_object()?.get(name).map(Value::exposed)
}
