//! Short ways to write schemas and values in tests.

use super::{Block, Body, Member, Nested, Nesting};
use crate::{Type, Value};

pub(crate) fn block<const N: usize>(members: [(&str, Member); N]) -> Block {
    members
        .into_iter()
        .map(|(name, member)| (name.to_owned(), member))
        .collect()
}

/// `flags` holds any of `o` (optional), `c` (computed) and `w` (write-only).
pub(crate) fn member(flags: &str, body: Body) -> Member {
    Member {
        optional: flags.contains('o'),
        computed: flags.contains('c'),
        write_only: flags.contains('w'),
        ..Member::new(body)
    }
}

pub(crate) fn string(flags: &str) -> Member {
    member(flags, Body::Leaf(Type::String))
}

pub(crate) fn blocks(nesting: Nesting, block: Block) -> Member {
    member("o", Body::Blocks(Nested::new(nesting, block)))
}

/// Reads state JSON in which the string `"?"` stands for an unknown member.
pub(crate) fn value(block: &Block, json: &str) -> Value {
    let mut value = Value::from_json(json, &block.implied_type()).unwrap();
    block.edit_members(&mut value, &|_, value| {
        if *value == Value::string("?") {
            *value = Value::Unknown;
        }
    });
    value
}
