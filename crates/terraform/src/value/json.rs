//! The JSON encoding of values in stored state.
//!
//! Numbers are read and written as text, since `serde_json::Number` would round them.

use std::collections::BTreeMap;

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{MAX_DEPTH, Step, Type, Value, ValueError, set_order};

impl Value {
    /// The value as state JSON, which can hold neither unknowns nor infinities.
    pub fn to_json(&self) -> Result<String, ValueError> {
        let mut out = String::new();
        write(&mut out, self)?;
        Ok(out)
    }

    /// Reads state JSON of the given type. An attribute that the JSON lacks is null.
    pub fn from_json(json: &str, ty: &Type) -> Result<Self, ValueError> {
        read(well_formed(json)?, ty, 0)
    }

    /// Reads state JSON with no type to go by, so that every array is a list and every object an
    /// object. [`to_json`](Self::to_json) gives the same JSON again.
    pub fn from_untyped_json(json: &str) -> Result<Self, ValueError> {
        read_untyped(well_formed(json)?, 0)
    }
}

pub(crate) fn well_formed(json: &str) -> Result<&RawValue, ValueError> {
    serde_json::from_str(json).map_err(|_| ValueError::new("malformed JSON"))
}

fn write(out: &mut String, value: &Value) -> Result<(), ValueError> {
    match value {
        Value::Null => out.push_str("null"),
        Value::Bool(value) => out.push_str(if *value { "true" } else { "false" }),
        Value::Number(number) if number.is_finite() => out.push_str(&number.to_string()),
        Value::Number(_) => return Err(ValueError::new("an infinite number")),
        Value::Unknown => return Err(ValueError::new("an unknown value")),
        Value::String(text) => write_text(out, text),
        Value::List(elements) | Value::Set(elements) | Value::Tuple(elements) => {
            out.push('[');
            for (index, element) in elements.iter().enumerate() {
                out.push_str(if index == 0 { "" } else { "," });
                write(out, element).map_err(|error| error.inside(Step::Index(index)))?;
            }
            out.push(']');
        }
        Value::Map(entries) => write_entries(out, entries, Step::Key)?,
        Value::Object(entries) => write_entries(out, entries, Step::Attribute)?,
        Value::Dynamic(concrete, value) => {
            out.push_str(r#"{"value":"#);
            write(out, value)?;
            out.push_str(&format!(r#","type":{}}}"#, concrete.to_json()));
        }
    }
    Ok(())
}

fn write_entries(
    out: &mut String,
    entries: &BTreeMap<String, Value>,
    step: fn(String) -> Step,
) -> Result<(), ValueError> {
    out.push('{');
    for (index, (key, value)) in entries.iter().enumerate() {
        out.push_str(if index == 0 { "" } else { "," });
        write_text(out, key);
        out.push(':');
        write(out, value).map_err(|error| error.inside(step(key.clone())))?;
    }
    out.push('}');
    Ok(())
}

fn write_text(out: &mut String, text: &str) {
    out.push_str(&serde_json::Value::from(text).to_string());
}

#[derive(Deserialize)]
struct DynamicSlot<'a> {
    #[serde(borrow)]
    value: &'a RawValue,
    #[serde(borrow, rename = "type")]
    concrete: &'a RawValue,
}

pub(super) type RawEntries<'a> = BTreeMap<String, &'a RawValue>;

pub(super) fn read(raw: &RawValue, ty: &Type, depth: usize) -> Result<Value, ValueError> {
    if depth > MAX_DEPTH {
        return Err(ValueError::too_deep());
    }
    if raw.get() == "null" {
        return Ok(Value::Null);
    }
    let inner = |raw, ty, step: Step| read(raw, ty, depth + 1).map_err(|error| error.inside(step));
    let elements = |raws: Vec<_>, types: &mut dyn Iterator<Item = _>| {
        let typed = raws.into_iter().zip(types).enumerate();
        typed
            .map(|(index, (raw, ty))| inner(raw, ty, Step::Index(index)))
            .collect::<Result<Vec<_>, _>>()
    };
    Ok(match ty {
        Type::Bool => Value::Bool(parse(raw, ty)?),
        Type::String => Value::string(&parse::<String>(raw, ty)?),
        Type::Number => Value::Number(raw.get().parse()?),
        Type::List(element) => Value::List(elements(
            parse(raw, ty)?,
            &mut std::iter::repeat(&**element),
        )?),
        Type::Set(element) => {
            let found = elements(parse(raw, ty)?, &mut std::iter::repeat(&**element))?;
            Value::Set(set_order::distinct(found))
        }
        Type::Tuple(types) => {
            let raws: Vec<_> = parse(raw, ty)?;
            if raws.len() != types.len() {
                return Err(mismatch(ty));
            }
            Value::Tuple(elements(raws, &mut types.iter())?)
        }
        Type::Map(element) => {
            let raws: RawEntries = parse(raw, ty)?;
            let entries = raws.iter().map(|(key, raw)| {
                Ok((key.as_str(), inner(*raw, element, Step::Key(key.clone()))?))
            });
            Value::map(entries.collect::<Result<Vec<_>, ValueError>>()?)
        }
        Type::Object { attributes, .. } => {
            let raws: RawEntries = parse(raw, ty)?;
            if raws.keys().any(|name| !attributes.contains_key(name)) {
                return Err(mismatch(ty));
            }
            let members = attributes.iter().map(|(name, ty)| {
                let raw = raws.get(name).copied().unwrap_or(RawValue::NULL);
                Ok((name.clone(), inner(raw, ty, Step::Attribute(name.clone()))?))
            });
            Value::Object(members.collect::<Result<_, ValueError>>()?)
        }
        Type::Dynamic => {
            let slot: DynamicSlot = parse(raw, ty)?;
            let concrete = Type::parse(slot.concrete.get().as_bytes())?;
            let value = read(slot.value, &concrete, depth + 1)?;
            Value::dynamic(concrete, value)
        }
    })
}

fn read_untyped(raw: &RawValue, depth: usize) -> Result<Value, ValueError> {
    if depth > MAX_DEPTH {
        return Err(ValueError::too_deep());
    }
    let (any, inner) = (&Type::Dynamic, |raw| read_untyped(raw, depth + 1));
    match raw.get().chars().next() {
        Some('[') => {
            let elements = parse::<Vec<_>>(raw, any)?.into_iter().map(inner);
            elements.collect::<Result<_, _>>().map(Value::List)
        }
        Some('{') => {
            let entries = parse::<RawEntries>(raw, any)?.into_iter();
            let entries = entries.map(|(key, raw)| Ok((key, inner(raw)?)));
            entries.collect::<Result<_, _>>().map(Value::Object)
        }
        Some('"') => read(raw, &Type::String, depth),
        Some('t' | 'f') => read(raw, &Type::Bool, depth),
        _ => read(raw, &Type::Number, depth),
    }
}

/// serde_json's own message may quote the value, so it is dropped.
fn parse<'a, T: Deserialize<'a>>(raw: &'a RawValue, ty: &Type) -> Result<T, ValueError> {
    serde_json::from_str(raw.get()).map_err(|_| mismatch(ty))
}

fn mismatch(ty: &Type) -> ValueError {
    ValueError::new(format!("something other than {}", ty.kind()))
}
