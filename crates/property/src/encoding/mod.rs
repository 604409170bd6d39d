//! Pulumi writes values in formats that have only JSON's six kinds, and spells its own kinds with
//! signatures. A format says how it holds one level ([`Tree`]); the walks here do the rest.

mod json;
#[cfg(feature = "proto")]
pub mod proto;
mod signature;

use std::borrow::Borrow;
use std::collections::BTreeMap;

pub(crate) use json::as_integer;
pub use signature::UNKNOWN as UNKNOWN_STRING;
pub(crate) use signature::refuse_signature_key;

use crate::{Error, Map, Value};

/// How many arrays and objects may enclose one another in an encoded value.
///
/// The bag itself counts, and so does each secret or output wrapper. The limit keeps every
/// recursive walk over a decoded value well within a thread's stack.
pub const MAX_DEPTH: usize = 256;

/// One level of an encoded value.
enum Node<T> {
    Null,
    Bool(bool),
    Number(f64),
    String(String),
    Array(Vec<T>),
    Object(BTreeMap<String, T>),
}

/// An encoded value that can be taken apart one level at a time.
trait Tree: Sized {
    fn into_node(self) -> Result<Node<Self>, Error>;
}

/// The depth inside one more array or object.
fn deeper(depth: usize) -> Result<usize, Error> {
    if depth < MAX_DEPTH {
        return Ok(depth + 1);
    }
    let reason = format_args!("values may be nested at most {MAX_DEPTH} levels deep");
    Err(Error::new(reason))
}

pub(crate) fn finite(number: f64) -> Result<f64, Error> {
    if number.is_finite() {
        return Ok(number);
    }
    Err(Error::new("Pulumi cannot hold NaN or an infinite number"))
}

// The walks use loops, since iterator adaptors would multiply the stack that a level takes in a
// debug build.

fn decode<T: Tree>(tree: T, depth: usize) -> Result<Value, Error> {
    match tree.into_node()? {
        Node::Null => Ok(Value::Null),
        Node::Bool(value) => Ok(Value::Bool(value)),
        Node::Number(number) => finite(number).map(Value::Number),
        Node::String(text) if signature::is_unknown(&text) => Ok(Value::Unknown),
        Node::String(text) => Ok(Value::String(text)),
        Node::Array(items) => decode_array(items, deeper(depth)?),
        Node::Object(members) => decode_object(members, deeper(depth)?),
    }
}

fn decode_array<T: Tree>(items: Vec<T>, depth: usize) -> Result<Value, Error> {
    let mut values = Vec::with_capacity(items.len());
    for (index, item) in items.into_iter().enumerate() {
        values.push(decode(item, depth).map_err(|error| error.under(index))?);
    }
    Ok(Value::Array(values))
}

fn decode_object<T: Tree>(members: BTreeMap<String, T>, depth: usize) -> Result<Value, Error> {
    let special = members.contains_key(signature::KEY);
    let mut map = Map::new();
    for (key, member) in members {
        match decode(member, depth) {
            Ok(value) => map.insert(key, value),
            Err(error) if special => return Err(error.opaque()),
            Err(error) => return Err(error.under(key)),
        };
    }
    if special {
        signature::read(map)
    } else {
        Ok(Value::Object(map))
    }
}

fn encode<T: From<Node<T>>>(value: &Value, depth: usize) -> Result<T, Error> {
    let node = match value {
        Value::Null => Node::Null,
        Value::Bool(value) => Node::Bool(*value),
        Value::Number(number) => Node::Number(finite(*number)?),
        Value::String(text) => Node::String(signature::plain_text(text)?),
        Value::Unknown => Node::String(signature::UNKNOWN.to_owned()),
        Value::Array(items) => Node::Array(encode_array(items, deeper(depth)?)?),
        Value::Object(map) => Node::Object(encode_map(map, depth)?),
        special => {
            let members = encode_members(&signature::write(special), deeper(depth)?);
            Node::Object(members.map_err(Error::opaque)?)
        }
    };
    Ok(node.into())
}

fn encode_array<T: From<Node<T>>>(items: &[Value], depth: usize) -> Result<Vec<T>, Error> {
    let mut encoded = Vec::with_capacity(items.len());
    for (index, item) in items.iter().enumerate() {
        encoded.push(encode(item, depth).map_err(|error| error.under(index))?);
    }
    Ok(encoded)
}

fn encode_map<T: From<Node<T>>>(map: &Map, depth: usize) -> Result<BTreeMap<String, T>, Error> {
    refuse_signature_key(map)?;
    encode_members(map, deeper(depth)?)
}

fn encode_members<T: From<Node<T>>>(
    members: &BTreeMap<impl AsRef<str>, impl Borrow<Value>>,
    depth: usize,
) -> Result<BTreeMap<String, T>, Error> {
    let mut encoded = BTreeMap::new();
    for (key, member) in members {
        let key = key.as_ref();
        let member = encode(member.borrow(), depth).map_err(|error| error.under(key))?;
        encoded.insert(key.to_owned(), member);
    }
    Ok(encoded)
}
