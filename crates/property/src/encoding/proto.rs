//! Bags as `google.protobuf.Struct`, the form in which they cross Pulumi's gRPC protocols.
//!
//! The types here are those of prost 0.14, and follow its versions. They hold secrets in
//! plaintext, and their `Debug` prints them.

use std::collections::BTreeMap;

use prost::Message;
use prost::bytes::Bytes;
use prost_types::value::Kind;
use prost_types::{ListValue, NullValue, Struct};

use super::{Node, Tree, decode, decode_object, encode, encode_map};
use crate::{Error, Map, Value};

/// Encodes a bag.
pub fn to_struct(bag: &Map) -> Result<Struct, Error> {
    encode_map(bag, 0).map(|fields| Struct { fields })
}

/// Decodes a bag that prost has parsed.
pub fn from_struct(bag: Struct) -> Result<Map, Error> {
    into_bag(decode_object(bag.fields, 1)?)
}

/// Decodes a bag from the bytes of a `Struct`.
///
/// prost gives up at about 33 levels, which real resources exceed. This reads one level at a time,
/// without copying what lies below, and so reaches [`MAX_DEPTH`](crate::MAX_DEPTH) and refuses
/// anything deeper unread.
pub fn from_bytes(bag: Bytes) -> Result<Map, Error> {
    into_bag(decode_object(parse::<ShallowStruct>(bag)?.fields, 1)?)
}

impl Value {
    /// Decodes the bytes of a `google.protobuf.Value`, as deep as [`from_bytes`] does.
    pub fn from_proto(encoded: Bytes) -> Result<Self, Error> {
        decode(encoded, 0)
    }

    /// Encodes a value that is in no bag. **Secrets are in plaintext.**
    pub fn to_proto(&self) -> Result<prost_types::Value, Error> {
        encode(self, 0)
    }
}

fn into_bag(value: Value) -> Result<Map, Error> {
    let kind = value.kind();
    let mismatch = || Error::new(format_args!("expected a bag of properties, found {kind}"));
    value.into_object().ok_or_else(mismatch)
}

fn no_kind() -> Error {
    Error::new("the value has no kind, not even null")
}

impl Tree for prost_types::Value {
    fn into_node(self) -> Result<Node<Self>, Error> {
        Ok(match self.kind.ok_or_else(no_kind)? {
            Kind::NullValue(_) => Node::Null,
            Kind::BoolValue(value) => Node::Bool(value),
            Kind::NumberValue(number) => Node::Number(number),
            Kind::StringValue(text) => Node::String(text),
            Kind::ListValue(list) => Node::Array(list.values),
            Kind::StructValue(object) => Node::Object(object.fields),
        })
    }
}

impl From<Node<prost_types::Value>> for prost_types::Value {
    fn from(node: Node<Self>) -> Self {
        Self::from(match node {
            Node::Null => Kind::NullValue(NullValue::NullValue.into()),
            Node::Bool(value) => Kind::BoolValue(value),
            Node::Number(number) => Kind::NumberValue(number),
            Node::String(text) => Kind::StringValue(text),
            Node::Array(values) => Kind::ListValue(ListValue { values }),
            Node::Object(fields) => Kind::StructValue(Struct { fields }),
        })
    }
}

// A nested message and a `bytes` field look alike on the wire, so these are `Struct`, `ListValue`
// and `Value` with their children left unparsed.

#[derive(Message)]
struct ShallowStruct {
    #[prost(btree_map = "string, bytes", tag = "1")]
    fields: BTreeMap<String, Bytes>,
}

#[derive(Message)]
struct ShallowList {
    #[prost(bytes = "bytes", repeated, tag = "1")]
    values: Vec<Bytes>,
}

#[derive(Message)]
struct ShallowValue {
    #[prost(oneof = "ShallowKind", tags = "1, 2, 3, 4, 5, 6")]
    kind: Option<ShallowKind>,
}

#[derive(prost::Oneof)]
enum ShallowKind {
    #[prost(int32, tag = "1")]
    Null(i32),
    #[prost(double, tag = "2")]
    Number(f64),
    #[prost(string, tag = "3")]
    String(String),
    #[prost(bool, tag = "4")]
    Bool(bool),
    #[prost(bytes = "bytes", tag = "5")]
    Struct(Bytes),
    #[prost(bytes = "bytes", tag = "6")]
    List(Bytes),
}

fn parse<M: Message + Default>(bytes: Bytes) -> Result<M, Error> {
    M::decode(bytes).map_err(Error::new)
}

impl Tree for Bytes {
    fn into_node(self) -> Result<Node<Self>, Error> {
        let kind = parse::<ShallowValue>(self)?.kind;
        Ok(match kind.ok_or_else(no_kind)? {
            ShallowKind::Null(_) => Node::Null,
            ShallowKind::Number(number) => Node::Number(number),
            ShallowKind::String(text) => Node::String(text),
            ShallowKind::Bool(value) => Node::Bool(value),
            ShallowKind::Struct(bytes) => Node::Object(parse::<ShallowStruct>(bytes)?.fields),
            ShallowKind::List(bytes) => Node::Array(parse::<ShallowList>(bytes)?.values),
        })
    }
}
