//! One schema with every sort of member, and short ways to write its values.

use ferrospan_property::{Map, Value};
use ferrospan_terraform::{self as tf, Block, Body, Member, Nested, Nesting, Type};

use crate::mapping::reserved_name_aliases;
use crate::shape::Fields;

fn attribute(ty: &str) -> Member {
    let mut member = Member::new(Body::Leaf(Type::parse(ty.as_bytes()).unwrap()));
    member.optional = true;
    member
}

fn blocks(max_items: Option<usize>, block: Block) -> Member {
    let mut nested = Nested::new(Nesting::List, block);
    nested.max_items = max_items;
    Member::new(Body::Blocks(nested))
}

fn block<const N: usize>(members: [(&str, Member); N]) -> Block {
    members
        .into_iter()
        .map(|(name, member)| (name.to_owned(), member))
        .collect()
}

pub(crate) fn bucket() -> (Fields, Type) {
    let string = || attribute(r#""string""#);
    let (mut id, mut password) = (string(), string());
    id.computed = true;
    password.sensitive = true;
    let rule = block([
        ("max_age", attribute(r#""number""#)),
        ("password", password),
    ]);
    let schema = block([
        ("id", id),
        ("anything", attribute(r#""dynamic""#)),
        ("content_base64", string()),
        ("cors_rule", blocks(Some(2), rule)),
        (
            "lock",
            blocks(Some(1), block([("on", attribute(r#""bool""#))])),
        ),
        ("note", string()),
        (
            "owner",
            attribute(r#"["map",["object",{"user_name":"string"}]]"#),
        ),
        ("sse", blocks(Some(1), block([("mode", string())]))),
        ("tags", attribute(r#"["map","string"]"#)),
        ("zone", attribute(r#"["set","string"]"#)),
    ]);
    let aliases = reserved_name_aliases(&schema, "b2", "bucket");
    (
        Fields::with_aliases(&schema, &aliases),
        schema.implied_type(),
    )
}

/// A map of blocks, and a collection of blocks that each hold another.
pub(crate) fn with_block_maps(items: Nesting) -> (Fields, Type) {
    let map = || Member::new(Body::Blocks(Nested::new(Nesting::Map, Block::default())));
    let item = Nested::new(items, block([("by_key", map())]));
    let item = Member::new(Body::Blocks(item));
    let schema = block([("by_key", map()), ("item", item)]);
    (Fields::of(&schema), schema.implied_type())
}

pub(crate) fn state(json: &str) -> tf::Value {
    tf::Value::from_json(json, &bucket().1).unwrap()
}

/// Reads JSON in which `{"$": x}` is a secret and `"?"` an unknown.
pub(crate) fn properties(json: &str) -> Map {
    fn decode(value: Value) -> Value {
        match value {
            Value::String(text) if text == "?" => Value::Unknown,
            Value::Array(elements) => elements.into_iter().map(decode).collect(),
            Value::Object(mut entries) => match entries.remove("$") {
                Some(secret) => Value::secret(decode(secret)),
                None => Value::Object(entries.into_iter().map(|(k, v)| (k, decode(v))).collect()),
            },
            value => value,
        }
    }
    decode(serde_json::from_str(json).unwrap())
        .into_object()
        .unwrap()
}
