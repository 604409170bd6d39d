//! Scalars: conversion to the schema's type, exact numbers, and values compared whole.

use std::borrow::Cow;

use ferrospan_property::Value;

use super::Form;
use crate::Shape;

/// Reads a value that is neither a container nor a wrapper.
pub(super) fn read<'a>(shape: &Shape, value: &'a Value) -> Form<'a> {
    match (shape, value) {
        (_, Value::Null) => Form::Null,
        (Shape::String, Value::Bool(value)) => Form::Text(value.to_string().into()),
        (Shape::String, Value::Number(value)) => Form::Text(value.to_string().into()),
        (Shape::Number, Value::String(text)) => number(text),
        (Shape::Bool, Value::String(text)) => {
            text.parse().map_or(Form::Text(text.into()), Form::Bool)
        }
        (_, Value::Bool(value)) => Form::Bool(*value),
        (_, Value::Number(value)) => float(*value),
        (_, Value::String(text)) => Form::Text(Cow::Borrowed(text)),
        _ if value.contains_unknown() => Form::Unknown,
        _ => Form::Opaque(value),
    }
}

fn float(value: f64) -> Form<'static> {
    // Adding zero turns -0 into 0, so that numbers can be compared by their bits.
    Form::Number(value + 0.0)
}

fn number(text: &str) -> Form<'_> {
    if text.is_empty() {
        return Form::Null;
    }
    match (text.parse::<f64>(), Digits::of(text)) {
        (Ok(value), digits @ Some(_)) if digits == Digits::of(&format!("{value:e}")) => {
            float(value)
        }
        (Ok(_), Some(_)) => Form::Decimal(text),
        _ => Form::Text(text.into()),
    }
}

/// A decimal as `0.significant × 10^exponent`, which is the same for all its spellings.
#[derive(Default, PartialEq, Eq, Hash)]
pub(super) struct Digits {
    negative: bool,
    significant: String,
    exponent: i64,
}

impl Digits {
    pub(super) fn of(text: &str) -> Option<Self> {
        let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
        let (mantissa, exponent) = unsigned.split_once(['e', 'E']).unwrap_or((unsigned, "0"));
        let (whole, fraction) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits = [whole, fraction].concat();
        if !digits.bytes().all(|digit| digit.is_ascii_digit()) {
            return None;
        }
        let trimmed = digits.trim_start_matches('0');
        if trimmed.is_empty() {
            return Some(Self::default());
        }
        let point = i64::try_from(trimmed.len()).ok()? - i64::try_from(fraction.len()).ok()?;
        Some(Self {
            negative: text.starts_with('-'),
            significant: trimmed.trim_end_matches('0').to_owned(),
            exponent: point.checked_add(exponent.parse().ok()?)?,
        })
    }
}

/// The bytes that identify an opaque value, if any do. The engine sends an old asset or archive as
/// its hash alone, so that is all that can be compared.
pub(super) fn opaque_identity(value: &Value) -> Option<&[u8]> {
    match value {
        Value::Bytes(bytes) => Some(bytes),
        Value::Asset(asset) => asset.hash.as_deref().map(str::as_bytes),
        Value::Archive(archive) => archive.hash.as_deref().map(str::as_bytes),
        Value::Resource(reference) => Some(reference.urn.as_str().as_bytes()),
        _ => None,
    }
}

pub(super) fn same_opaque(a: &Value, b: &Value) -> bool {
    match (a, b) {
        (Value::Asset(a), Value::Asset(b)) if a.hash.is_some() => a.hash == b.hash,
        (Value::Archive(a), Value::Archive(b)) if a.hash.is_some() => a.hash == b.hash,
        (Value::Resource(a), Value::Resource(b)) => a.urn == b.urn && a.id == b.id,
        _ => a == b,
    }
}
