//! Reading as much as fits of a value that does not wholly fit its type.

use std::collections::BTreeMap;

use serde_json::value::RawValue;

use super::{Step, Type, Value, ValueError, json, msgpack, set_order};

/// One value, in either encoding.
#[derive(Clone, Copy)]
pub(crate) enum Encoded<'a> {
    Msgpack(&'a [u8]),
    Json(&'a RawValue),
}

/// A value of the right type, and what was wrong with the one that it was made from.
pub(crate) struct Salvaged {
    pub(crate) value: Value,
    pub(crate) flaws: Vec<ValueError>,
}

/// Takes from `fallback` each part that `object` lacks or that cannot be used, and leaves out what
/// the type does not have. Fails only if there is no object to be seen.
pub(crate) fn salvage(
    object: Encoded,
    ty: &Type,
    fallback: &Value,
) -> Result<Salvaged, ValueError> {
    match object.decode(ty, 0) {
        Ok(value) => Ok(Salvaged::whole(value)),
        Err(flaw) => by_parts(object, ty, fallback, 0)
            .map(|salvaged| salvaged.blaming(&flaw))
            .ok_or(flaw),
    }
}

fn part(encoded: Encoded, ty: &Type, fallback: &Value, depth: usize) -> Salvaged {
    match encoded.decode(ty, depth) {
        Ok(value) => Salvaged::whole(value),
        Err(flaw) => by_parts(encoded, ty, fallback, depth)
            .unwrap_or_else(|| Salvaged::whole(fallback.clone()))
            .blaming(&flaw),
    }
}

fn by_parts(encoded: Encoded, ty: &Type, fallback: &Value, depth: usize) -> Option<Salvaged> {
    let mut flaws = Vec::new();
    let mut inner = |encoded: Option<Encoded>, ty, fallback: &Value, step: Step| {
        let salvaged = match encoded {
            Some(encoded) => part(encoded, ty, fallback, depth + 1),
            None => Salvaged::whole(fallback.clone()).blaming(&ValueError::new("no value")),
        };
        let found = salvaged.flaws.into_iter();
        flaws.extend(found.map(|flaw| flaw.inside(step.clone())));
        salvaged.value
    };
    let value = match ty {
        Type::Object { attributes, .. } => {
            let mut found = encoded.entries()?;
            let members = attributes.iter().map(|(name, ty)| {
                let step = Step::Attribute(name.clone());
                let value = inner(found.remove(name), ty, fallback.member(name), step);
                (name.clone(), value)
            });
            let object = Value::Object(members.collect());
            if !found.is_empty() {
                flaws.push(ValueError::new("an attribute that its schema lacks"));
            }
            object
        }
        Type::Map(ty) => {
            let entries = encoded.entries()?.into_iter().map(|(key, entry)| {
                let step = Step::Key(key.clone());
                let value = inner(Some(entry), ty, fallback.member(&key), step);
                (key, value)
            });
            Value::Map(entries.collect())
        }
        Type::List(ty) => {
            let fallbacks = fallback.elements().unwrap_or_default();
            let elements = encoded.elements()?.into_iter().enumerate();
            let elements = elements.map(|(index, element)| {
                let fallback = fallbacks.get(index).unwrap_or(&Value::Null);
                inner(Some(element), ty, fallback, Step::Index(index))
            });
            Value::List(elements.collect())
        }
        // The elements of two sets cannot be paired, and providers take no null for one.
        Type::Set(ty) => {
            let elements = encoded.elements()?.into_iter().enumerate();
            let elements = elements
                .map(|(index, element)| inner(Some(element), ty, &Value::Null, Step::Index(index)));
            let usable = elements.filter(|element| !element.is_null());
            Value::Set(set_order::distinct(usable.collect()))
        }
        _ => return None,
    };
    Some(Salvaged { value, flaws })
}

impl Salvaged {
    pub(crate) fn whole(value: Value) -> Self {
        let flaws = Vec::new();
        Self { value, flaws }
    }

    /// Names `flaw`, unless a more exact one is known.
    fn blaming(mut self, flaw: &ValueError) -> Self {
        if self.flaws.is_empty() {
            self.flaws.push(flaw.clone());
        }
        self
    }
}

impl Encoded<'_> {
    fn decode(self, ty: &Type, depth: usize) -> Result<Value, ValueError> {
        match self {
            Self::Msgpack(bytes) => msgpack::decode_at(bytes, ty, depth),
            Self::Json(raw) => json::read(raw, ty, depth),
        }
    }

    fn elements(self) -> Option<Vec<Self>> {
        Some(match self {
            Self::Msgpack(bytes) => {
                let elements = msgpack::split_array(bytes)?;
                elements.into_iter().map(Self::Msgpack).collect()
            }
            Self::Json(raw) => {
                let elements: Vec<_> = serde_json::from_str(raw.get()).ok()?;
                elements.into_iter().map(Self::Json).collect()
            }
        })
    }

    fn entries(self) -> Option<BTreeMap<String, Self>> {
        Some(match self {
            Self::Msgpack(bytes) => {
                let entries = msgpack::split_map(bytes)?.into_iter();
                entries.map(|(key, it)| (key, Self::Msgpack(it))).collect()
            }
            Self::Json(raw) => {
                let entries: json::RawEntries = serde_json::from_str(raw.get()).ok()?;
                let entries = entries.into_iter();
                entries.map(|(key, it)| (key, Self::Json(it))).collect()
            }
        })
    }
}
