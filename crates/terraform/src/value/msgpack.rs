//! The MessagePack encoding of values on the wire. It names no types, so both directions follow the
//! type that the schema gives.

use std::collections::BTreeMap;

use rmp::Marker;
use rmp::decode as read;
use rmp::encode::{self as write, ByteBuf};

use super::{MAX_DEPTH, Number, Step, Type, Value, ValueError, set_order};

/// An extension of type 0 with a one-byte body.
const UNKNOWN: [u8; 3] = [0xd4, 0, 0];

pub(crate) fn encode(value: &Value, ty: &Type) -> Result<Vec<u8>, ValueError> {
    let mut out = ByteBuf::new();
    encode_into(&mut out, value, ty)?;
    Ok(out.into_vec())
}

fn encode_into(out: &mut ByteBuf, value: &Value, ty: &Type) -> Result<(), ValueError> {
    match (value, ty) {
        (Value::Null, _) => infallible(write::write_nil(out)),
        (Value::Unknown, _) => out.as_mut_vec().extend(UNKNOWN),
        (Value::Bool(value), Type::Bool) => infallible(write::write_bool(out, *value)),
        (Value::String(text), Type::String) => infallible(write::write_str(out, text)),
        (Value::Number(number), Type::Number) => match number.as_i64() {
            Some(integer) => infallible(write::write_sint(out, integer)),
            None if number.is_finite() => infallible(write::write_str(out, &number.to_string())),
            None => infallible(write::write_f64(out, number.to_f64())),
        },
        (Value::List(elements), Type::List(ty)) | (Value::Set(elements), Type::Set(ty)) => {
            encode_elements(out, elements, std::iter::repeat(&**ty))?;
        }
        (Value::Tuple(elements), Type::Tuple(types)) if elements.len() == types.len() => {
            encode_elements(out, elements, types)?;
        }
        (Value::Map(entries), Type::Map(ty)) => {
            encode_entries(out, entries, std::iter::repeat(&**ty), Step::Key)?;
        }
        (Value::Object(entries), Type::Object { attributes, .. })
            if entries.keys().eq(attributes.keys()) =>
        {
            encode_entries(out, entries, attributes.values(), Step::Attribute)?;
        }
        (Value::Dynamic(concrete, value), Type::Dynamic) => {
            infallible(write::write_array_len(out, 2));
            let json = concrete.to_json().to_string();
            infallible(write::write_bin(out, json.as_bytes()));
            encode_into(out, value, concrete)?;
        }
        _ => {
            let (found, expected) = (value.kind(), ty.kind());
            return Err(ValueError::new(format!("{found} in place of {expected}")));
        }
    }
    Ok(())
}

fn encode_elements<'t>(
    out: &mut ByteBuf,
    elements: &[Value],
    types: impl IntoIterator<Item = &'t Type>,
) -> Result<(), ValueError> {
    infallible(write::write_array_len(out, length(elements.len())?));
    for (index, (element, ty)) in elements.iter().zip(types).enumerate() {
        encode_into(out, element, ty).map_err(|error| error.inside(Step::Index(index)))?;
    }
    Ok(())
}

fn encode_entries<'t>(
    out: &mut ByteBuf,
    entries: &BTreeMap<String, Value>,
    types: impl IntoIterator<Item = &'t Type>,
    step: fn(String) -> Step,
) -> Result<(), ValueError> {
    infallible(write::write_map_len(out, length(entries.len())?));
    for ((key, value), ty) in entries.iter().zip(types) {
        infallible(write::write_str(out, key));
        encode_into(out, value, ty).map_err(|error| error.inside(step(key.clone())))?;
    }
    Ok(())
}

fn length(count: usize) -> Result<u32, ValueError> {
    u32::try_from(count).map_err(|_| ValueError::new("too many elements"))
}

/// Writing to a `ByteBuf` cannot fail.
fn infallible<T, E>(_: Result<T, E>) {}

pub(crate) fn decode(bytes: &[u8], ty: &Type) -> Result<Value, ValueError> {
    let mut decoder = Decoder { rest: bytes };
    let value = decoder.value(ty, 0)?;
    if !decoder.rest.is_empty() {
        return Err(ValueError::new("bytes after the end of the value"));
    }
    Ok(value)
}

struct Decoder<'a> {
    rest: &'a [u8],
}

impl<'a> Decoder<'a> {
    fn value(&mut self, ty: &Type, depth: usize) -> Result<Value, ValueError> {
        if depth > MAX_DEPTH {
            return Err(ValueError::too_deep());
        }
        let mismatch = || ValueError::new(format!("something other than {}", ty.kind()));
        let marker = Marker::from_u8(*self.rest.first().ok_or_else(mismatch)?);
        if marker == Marker::Null {
            self.take(1);
            return Ok(Value::Null);
        }
        if is_extension(marker) {
            // Every extension is an unknown. Its refinements only narrow what it may become.
            let header = read::read_ext_meta(&mut self.rest).map_err(|_| mismatch())?;
            return self
                .take(header.size)
                .map(|_| Value::Unknown)
                .ok_or_else(mismatch);
        }
        let value = match ty {
            Type::Bool => read::read_bool(&mut self.rest).ok().map(Value::Bool),
            Type::String => self.text().map(Value::string),
            Type::Number => self.number(marker).map(Value::Number),
            Type::List(ty) => self.elements(|_| Some(ty), depth)?.map(Value::List),
            Type::Set(ty) => {
                let elements = self.elements(|_| Some(ty), depth)?;
                elements.map(set_order::distinct).map(Value::Set)
            }
            Type::Tuple(types) => {
                let elements = self.elements(|index| types.get(index), depth)?;
                elements
                    .filter(|found| found.len() == types.len())
                    .map(Value::Tuple)
            }
            Type::Map(ty) => self
                .entries(|_| Some(ty), Step::Key, depth)?
                .map(Value::map),
            Type::Object { attributes, .. } => self
                .entries(|name| attributes.get(name), Step::Attribute, depth)?
                .filter(|found| found.len() == attributes.len())
                .map(|found| {
                    found
                        .into_iter()
                        .map(|(name, value)| (name.to_owned(), value))
                })
                .map(|found| Value::Object(found.collect())),
            Type::Dynamic => match self.concrete_type() {
                Some(json) => {
                    let concrete = Type::parse(json)?;
                    let value = self.value(&concrete, depth + 1)?;
                    Some(Value::dynamic(concrete, value))
                }
                None => None,
            },
        };
        value.ok_or_else(mismatch)
    }

    /// An array, or `None` if something else is next or it has an element with no type.
    fn elements<'t>(
        &mut self,
        type_at: impl Fn(usize) -> Option<&'t Type>,
        depth: usize,
    ) -> Result<Option<Vec<Value>>, ValueError> {
        let Ok(count) = read::read_array_len(&mut self.rest) else {
            return Ok(None);
        };
        // The count is the sender's claim, so it must not size an allocation.
        let mut elements = Vec::new();
        for index in 0..count as usize {
            let Some(ty) = type_at(index) else {
                return Ok(None);
            };
            let element = self.value(ty, depth + 1);
            elements.push(element.map_err(|error| error.inside(Step::Index(index)))?);
        }
        Ok(Some(elements))
    }

    /// A map, or `None` if something else is next or it has a key with no type.
    fn entries<'t>(
        &mut self,
        type_of: impl Fn(&str) -> Option<&'t Type>,
        step: fn(String) -> Step,
        depth: usize,
    ) -> Result<Option<BTreeMap<&'a str, Value>>, ValueError> {
        let Ok(count) = read::read_map_len(&mut self.rest) else {
            return Ok(None);
        };
        let mut entries = BTreeMap::new();
        for _ in 0..count {
            let Some((key, ty)) = self.text().and_then(|key| Some((key, type_of(key)?))) else {
                return Ok(None);
            };
            let value = self.value(ty, depth + 1);
            entries.insert(key, value.map_err(|error| error.inside(step(key.into())))?);
        }
        Ok(Some(entries))
    }

    fn concrete_type(&mut self) -> Option<&'a [u8]> {
        read::read_array_len(&mut self.rest)
            .ok()
            .filter(|count| *count == 2)?;
        let size = read::read_bin_len(&mut self.rest).ok()?;
        self.take(size)
    }

    fn number(&mut self, marker: Marker) -> Option<Number> {
        match marker {
            Marker::F32 => f64::from(read::read_f32(&mut self.rest).ok()?)
                .try_into()
                .ok(),
            Marker::F64 => read::read_f64(&mut self.rest).ok()?.try_into().ok(),
            Marker::U64 => read::read_u64(&mut self.rest)
                .ok()?
                .to_string()
                .parse()
                .ok(),
            Marker::FixStr(_) | Marker::Str8 | Marker::Str16 | Marker::Str32 => {
                self.text()?.parse().ok()
            }
            _ => read::read_int::<i64, _>(&mut self.rest)
                .ok()
                .map(Number::from),
        }
    }

    fn text(&mut self) -> Option<&'a str> {
        let size = read::read_str_len(&mut self.rest).ok()?;
        std::str::from_utf8(self.take(size)?).ok()
    }

    fn take(&mut self, size: u32) -> Option<&'a [u8]> {
        self.rest.split_off(..size as usize)
    }
}

fn is_extension(marker: Marker) -> bool {
    use Marker::{Ext8, Ext16, Ext32, FixExt1, FixExt2, FixExt4, FixExt8, FixExt16};
    matches!(
        marker,
        FixExt1 | FixExt2 | FixExt4 | FixExt8 | FixExt16 | Ext8 | Ext16 | Ext32
    )
}
