//! The order in which Terraform iterates over a set. It decides ties when set elements are paired
//! with prior ones, and providers that echo a plan hand it on to the state.

use std::collections::HashSet;

use super::{Number, Value};

/// Drops repeats and keeps the order. Elements that hold an unknown may yet differ, so they stay.
pub(super) fn distinct(elements: Vec<Value>) -> Vec<Value> {
    if elements.len() < 2 {
        return elements;
    }
    let mut seen = HashSet::with_capacity(elements.len());
    let is_new = |element| seen.insert(element) || !Value::is_wholly_known(element);
    let keep: Vec<bool> = elements.iter().map(is_new).collect();
    let kept = elements.into_iter().zip(keep);
    kept.filter_map(|(element, keep)| keep.then_some(element))
        .collect()
}

pub(super) fn sort(elements: &mut [Value]) {
    elements.sort_by_cached_key(rank);
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Number(Number),
    Text(String),
    Unknown,
    Null,
}

fn rank(value: &Value) -> Rank {
    match value {
        Value::Null => Rank::Null,
        Value::Unknown => Rank::Unknown,
        Value::Number(number) => Rank::Number(number.clone()),
        Value::String(text) => Rank::Text(text.clone()),
        Value::Dynamic(_, value) => rank(value),
        _ => Rank::Text(canonical_text(value)),
    }
}

fn canonical_text(value: &Value) -> String {
    fn terminated<'a>(values: impl IntoIterator<Item = &'a Value>) -> String {
        let values = values.into_iter();
        values.map(|value| canonical_text(value) + ";").collect()
    }
    match value {
        Value::Null => "~".into(),
        Value::Unknown => "?".into(),
        Value::Bool(true) => "T".into(),
        Value::Bool(false) => "F".into(),
        Value::Number(number) => number.to_string(),
        Value::String(text) => quoted(text),
        Value::List(elements) => format!("[{}]", terminated(elements)),
        Value::Set(elements) => {
            let mut ordered: Vec<_> = elements.iter().collect();
            ordered.sort_by_cached_key(|element| rank(element));
            format!("[{}]", terminated(ordered))
        }
        Value::Tuple(elements) => format!("<{}>", terminated(elements)),
        Value::Object(attributes) => format!("<{}>", terminated(attributes.values())),
        Value::Map(entries) => {
            let entry =
                |(key, value): (&String, _)| format!("{}:{};", quoted(key), canonical_text(value));
            format!("{{{}}}", entries.iter().map(entry).collect::<String>())
        }
        Value::Dynamic(_, value) => canonical_text(value),
    }
}

fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
