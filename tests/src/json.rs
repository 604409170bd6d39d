//! Pulumi's values as JSON, which is how tests write and inspect them.

use std::collections::BTreeSet;

use prost_types::value::Kind;
use prost_types::{ListValue, Struct};
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// Stands for a value that a preview does not know.
pub const UNKNOWN: &str = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";

const SIGNATURE_KEY: &str = "4dabf18193072939515e22adb298388d";
const SECRET_SIGNATURE: &str = "1b47061264138c4ac30d75fd1eb44270";

/// Whether `value` itself is a secret.
pub fn is_secret(value: &Value) -> bool {
    value[SIGNATURE_KEY] == SECRET_SIGNATURE
}

/// `value` as a secret, in the form that gRPC has.
pub(crate) fn secret(value: Value) -> Value {
    json!({ SIGNATURE_KEY: SECRET_SIGNATURE, "value": value })
}

/// `value`, from exported state or from gRPC, with the secrets in it opened.
pub fn reveal(value: &Value) -> Value {
    match value {
        _ if is_secret(value) => match value["plaintext"].as_str() {
            Some(text) => reveal(&parse(text)),
            None => reveal(&value["value"]),
        },
        Value::Array(items) => items.iter().map(reveal).collect(),
        Value::Object(members) => members
            .iter()
            .map(|(key, value)| (key.clone(), reveal(value)))
            .collect(),
        _ => value.clone(),
    }
}

/// Each place at which two values differ, as `path: left -> right`. A missing member is null.
pub fn differences(left: &Value, right: &Value) -> Vec<String> {
    fn search(path: &str, left: &Value, right: &Value) -> Vec<String> {
        match (left, right) {
            _ if left == right => Vec::new(),
            (Value::Object(ours), Value::Object(theirs)) => {
                BTreeSet::from_iter(ours.keys().chain(theirs.keys()))
                    .into_iter()
                    .flat_map(|key| search(&format!("{path}/{key}"), &left[key], &right[key]))
                    .collect()
            }
            (Value::Array(ours), Value::Array(theirs)) => (0..ours.len().max(theirs.len()))
                .flat_map(|index| search(&format!("{path}/{index}"), &left[index], &right[index]))
                .collect(),
            _ => vec![format!(
                "{}: {left} -> {right}",
                path.trim_start_matches('/')
            )],
        }
    }
    search("", left, right)
}

/// `value` without the members that have these `names`, at any depth.
pub fn without_members(value: Value, names: &[&str]) -> Value {
    match value {
        Value::Array(items) => items
            .into_iter()
            .map(|item| without_members(item, names))
            .collect(),
        Value::Object(members) => members
            .into_iter()
            .filter(|(key, _)| !names.contains(&key.as_str()))
            .map(|(key, member)| (key, without_members(member, names)))
            .collect(),
        _ => value,
    }
}

/// A JSON object as the property map of a request.
pub fn to_struct(object: &Value) -> Struct {
    let members = object.as_object().expect("properties are an object");
    let fields = members
        .iter()
        .map(|(key, value)| (key.clone(), to_wire(value)));
    Struct {
        fields: fields.collect(),
    }
}

/// The property map of a reply as a JSON object.
pub fn from_struct(properties: &Struct) -> Value {
    let fields = properties.fields.iter();
    fields
        .map(|(key, value)| (key.clone(), from_wire(value)))
        .collect()
}

fn to_wire(value: &Value) -> prost_types::Value {
    let kind = match value {
        Value::Null => Kind::NullValue(0),
        Value::Bool(flag) => Kind::BoolValue(*flag),
        Value::Number(number) => Kind::NumberValue(number.as_f64().unwrap()),
        Value::String(text) => Kind::StringValue(text.clone()),
        Value::Array(items) => Kind::ListValue(ListValue {
            values: items.iter().map(to_wire).collect(),
        }),
        Value::Object(_) => Kind::StructValue(to_struct(value)),
    };
    kind.into()
}

fn from_wire(value: &prost_types::Value) -> Value {
    match value
        .kind
        .as_ref()
        .expect("a value with no kind would panic the engine")
    {
        Kind::NullValue(_) => Value::Null,
        Kind::BoolValue(flag) => json!(flag),
        // Through text, so that a whole number equals the integer that a test writes.
        Kind::NumberValue(number) => parse(&number.to_string()),
        Kind::StringValue(text) => json!(text),
        Kind::ListValue(list) => list.values.iter().map(from_wire).collect(),
        Kind::StructValue(properties) => from_struct(properties),
    }
}

/// Parses JSON of any depth; stored state nests several times deeper than its resource.
#[track_caller]
pub(crate) fn parse<T: DeserializeOwned>(text: &str) -> T {
    let mut parser = serde_json::Deserializer::from_str(text);
    parser.disable_recursion_limit();
    T::deserialize(&mut parser).unwrap_or_else(|error| panic!("{error} in {text}"))
}
