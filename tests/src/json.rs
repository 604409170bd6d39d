//! Pulumi's values as JSON, which is how tests write and inspect them.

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
