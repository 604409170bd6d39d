//! What must hold of each decoder on any bytes at all. `tests/fuzz` drives these, and so do the
//! seeded tests below.

use std::collections::BTreeMap;
use std::path::Path;

use crate::rpc::{Protocol, RawSchemas};
use crate::schema::index::Index;
use crate::value::msgpack;
use crate::{Kind, Type, Value};

/// Takes a type's JSON, a line feed and a value. What decodes must survive a round trip.
pub fn msgpack(input: &[u8]) {
    if let Some((ty, bytes)) = split_type(input)
        && let Ok(value) = msgpack::decode(bytes, &ty)
    {
        assert_round_trips(&value, &ty);
    }
}

/// Like [`msgpack()`], for state JSON.
pub fn json(input: &[u8]) {
    if let Some((ty, bytes)) = split_type(input)
        && let Ok(value) = Value::from_json(&String::from_utf8_lossy(bytes), &ty)
    {
        assert_round_trips(&value, &ty);
    }
}

/// Reads `input` as an index's directory and as each kind of entry, behind checksums that hold.
pub fn index(input: &[u8]) {
    let header = [input.len() as u32, crc32fast::hash(input)].map(u32::to_le_bytes);
    let with_header = [header.as_flattened(), input].concat();
    let with_entries = [Protocol::V5, Protocol::V6].map(|protocol| {
        let table = || BTreeMap::from([("x".to_owned(), input.to_vec())]);
        let schemas = RawSchemas {
            resources: table(),
            functions: table(),
            ..RawSchemas::default()
        };
        Index::encode(Path::new("x"), protocol, schemas, table()).expect("it is small")
    });
    let files = with_entries.into_iter().chain([with_header]);
    for index in files.filter_map(Index::in_memory) {
        let _ = index.configuration();
        for name in index.names(Kind::Resource) {
            let schema = index.schema(Kind::Resource, name);
            let _ = schema.map(|schema| schema.block.implied_type());
            let _ = (index.identity(name), index.signature(name));
        }
    }
}

fn split_type(input: &[u8]) -> Option<(Type, &[u8])> {
    let mut parts = input.splitn(2, |byte| *byte == b'\n');
    Some((Type::parse(parts.next()?).ok()?, parts.next()?))
}

fn assert_round_trips(value: &Value, ty: &Type) {
    let bytes = msgpack::encode(value, ty).expect("a decoded value has its type");
    assert_eq!(msgpack::decode(&bytes, ty).as_ref(), Ok(value));
    if let Ok(json) = value.to_json() {
        assert_eq!(Value::from_json(&json, ty).as_ref(), Ok(value));
    }
}

#[cfg(test)]
mod tests {
    use ferrospan_proto::tfplugin6::{Schema, schema};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use prost::Message;

    use super::*;

    const TYPE: &str = r#"["object",{"a":["set","number"],"b":["map","dynamic"]}]"#;
    const VALUE: &str = r#"{"a":[1e40,0.5,-3],"b":{"k":{"type":["list","bool"],"value":[true]}}}"#;

    /// `sound` with a few bytes overwritten.
    fn damaged(sound: Vec<u8>) -> impl Strategy<Value = Vec<u8>> {
        prop::collection::vec(any::<(prop::sample::Index, u8)>(), 0..3).prop_map(move |edits| {
            let mut bytes = sound.clone();
            for (place, byte) in edits {
                *place.get_mut(&mut bytes) = byte;
            }
            bytes
        })
    }

    fn packed_value() -> Vec<u8> {
        let ty = Type::parse(TYPE.as_bytes()).unwrap();
        msgpack::encode(&Value::from_json(VALUE, &ty).unwrap(), &ty).unwrap()
    }

    fn packed_schema() -> Vec<u8> {
        let mut block = schema::Block::default();
        block.attributes.push(schema::Attribute {
            name: "a".into(),
            r#type: TYPE.into(),
            ..Default::default()
        });
        block.block_types.push(schema::NestedBlock {
            type_name: "b".into(),
            block: Some(block.clone()),
            nesting: schema::nested_block::NestingMode::Set.into(),
            ..Default::default()
        });
        let block = Some(block);
        Schema { version: 1, block }.encode_to_vec()
    }

    proptest! {
        #![proptest_config(ProptestConfig {
            rng_seed: RngSeed::Fixed(1),
            failure_persistence: None,
            ..ProptestConfig::default()
        })]

        #[test]
        fn damaged_values(packed in damaged(packed_value()), text in damaged(VALUE.into())) {
            msgpack(&[TYPE.as_bytes(), &packed].join(&b'\n'));
            json(&[TYPE.as_bytes(), &text].join(&b'\n'));
        }

        #[test]
        fn damaged_schemas(entry in damaged(packed_schema())) {
            index(&entry);
        }
    }
}
