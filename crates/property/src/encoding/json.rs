use serde_json::Value as Json;

use super::{Node, Tree, decode, encode, signature};
use crate::{Error, Value};

/// Up to here, a double holds every integer.
const MAX_EXACT_INTEGER: f64 = 9_007_199_254_740_992.0;

impl Value {
    /// Reads JSON in which Pulumi's own kinds are spelt with their signatures, as on the wire.
    ///
    /// Numbers are rounded to the nearest double, as the engine rounds them.
    pub fn from_json(json: Json) -> Result<Self, Error> {
        decode(json, 0)
    }

    /// Reads JSON as `pulumi stack export` writes it. A secret that is still encrypted is unknown.
    pub fn from_exported(json: Json) -> Result<Self, Error> {
        Self::from_json(respell_secrets(json)?)
    }

    /// Writes the JSON that [`from_json`](Self::from_json) reads. **Secrets are in plaintext.**
    pub fn to_json(&self) -> Result<Json, Error> {
        encode(self, 0)
    }
}

/// An export has a secret's JSON as text, under `plaintext` or `ciphertext`.
fn respell_secrets(json: Json) -> Result<Json, Error> {
    let mut members = match json {
        Json::Object(members) => members,
        Json::Array(items) => return items.into_iter().map(respell_secrets).collect(),
        plain => return Ok(plain),
    };
    if members.contains_key(signature::KEY) {
        if members.contains_key("ciphertext") {
            return Ok(signature::UNKNOWN.into());
        }
        if let Some(Json::String(text)) = members.remove("plaintext") {
            let content = serde_json::from_str(&text);
            let content = content.map_err(|_| Error::new("a secret's content is not JSON"))?;
            members.insert("value".into(), content);
        }
    }
    let respell = |(key, member)| Ok((key, respell_secrets(member)?));
    members.into_iter().map(respell).collect()
}

impl TryFrom<Json> for Value {
    type Error = Error;

    fn try_from(json: Json) -> Result<Self, Error> {
        Self::from_json(json)
    }
}

/// `number` as an integer, if it is certain to be exactly one.
pub(crate) fn as_integer(number: f64) -> Option<i64> {
    (number.fract() == 0.0 && number.abs() <= MAX_EXACT_INTEGER).then_some(number as i64)
}

impl Tree for Json {
    fn into_node(self) -> Result<Node<Self>, Error> {
        Ok(match self {
            Self::Null => Node::Null,
            Self::Bool(value) => Node::Bool(value),
            Self::Number(number) => Node::Number(number.as_f64().unwrap_or(f64::INFINITY)),
            Self::String(text) => Node::String(text),
            Self::Array(items) => Node::Array(items),
            Self::Object(members) => Node::Object(members.into_iter().collect()),
        })
    }
}

impl From<Node<Json>> for Json {
    fn from(node: Node<Self>) -> Self {
        match node {
            Node::Null => Self::Null,
            Node::Bool(value) => value.into(),
            Node::Number(number) => as_integer(number).map_or(number.into(), Self::from),
            Node::String(text) => text.into(),
            Node::Array(items) => items.into(),
            Node::Object(members) => members.into_iter().collect(),
        }
    }
}
