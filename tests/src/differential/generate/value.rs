//! Generates configurations. The vocabulary is small, so that values often coincide.

use std::collections::BTreeSet;

use fastrand::Rng;
use serde_json::{Value, json};

use super::{one_in, pick};
use crate::differential::schema::{Field, Kind, Mode};

/// With an empty one, two that differ only in case, and one that is not in Unicode's composed form.
const TEXTS: [&str; 10] = ["a", "b", "c", "d", "e", "f", "A", "B", "", "e\u{301}"];
pub(super) const KEYS: [&str; 5] = ["a", "b", "snake_key", "k.8", "two words"];

/// A value that is not null.
pub(super) fn present(field: &Field, rng: &mut Rng) -> Value {
    let length = pick(rng, &[0, 1, 1, 2, 2, 2, 3, 3]).max(field.min_items);
    let field = field.shown();
    match field.kind {
        Kind::String => json!(pick(rng, &TEXTS)),
        Kind::Int => json!(rng.u8(..6)),
        Kind::Number => json!(pick(rng, &[0.0, 0.1, 1.5, 2.0, -3.0])),
        Kind::Bool => json!(rng.bool()),
        Kind::List | Kind::Set => (0..length).map(|_| present(field.element(), rng)).collect(),
        Kind::Map => (0..length)
            .map(|_| (pick(rng, &KEYS), present(field.element(), rng)))
            .collect(),
        Kind::Tuple => field.items.iter().map(|item| present(item, rng)).collect(),
        Kind::Dynamic => anything(rng, 2),
        Kind::Object => field
            .members()
            .filter_map(|(_, name, member)| {
                is_set(member, rng).then(|| (name, present(member, rng)))
            })
            .collect(),
    }
}

/// A value of any type, whose elements need not share one.
fn anything(rng: &mut Rng, levels: u8) -> Value {
    let length = rng.u8(..4);
    match rng.u8(..if levels == 0 { 3 } else { 9 }) {
        scalar @ 0..3 => {
            let kind = [Kind::String, Kind::Number, Kind::Bool][usize::from(scalar)];
            present(&Field::new(kind), rng)
        }
        3..6 => (0..length).map(|_| anything(rng, levels - 1)).collect(),
        _ => (0..length)
            .map(|_| (pick(rng, &KEYS), anything(rng, levels - 1)))
            .collect(),
    }
}

fn is_set(field: &Field, rng: &mut Rng) -> bool {
    match field.mode {
        Some(Mode::Required) => true,
        Some(Mode::Computed) => false,
        _ if field.is_computed() || field.default.is_some() => !one_in(rng, 3),
        _ => !one_in(rng, 5),
    }
}

/// A value without repeated set elements, which a program may have but a provider's default may not.
pub(super) fn distinct(field: &Field, value: Value) -> Value {
    match value {
        Value::Array(items) => {
            let mut seen = BTreeSet::new();
            let items = items
                .into_iter()
                .map(|item| distinct(field.element(), item));
            items
                .filter(|item| {
                    field.kind != Kind::Set
                        || seen.insert(field.element().canonical(item).to_string())
                })
                .collect()
        }
        Value::Object(members) => members
            .into_iter()
            .filter_map(|(key, member)| Some((key.clone(), distinct(field.child(&key)?, member))))
            .collect(),
        scalar => scalar,
    }
}
