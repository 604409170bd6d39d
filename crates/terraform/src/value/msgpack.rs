//! The MessagePack encoding of values on the wire. It names no types, so both directions follow the
//! type that the schema gives.

use std::collections::BTreeMap;

use rmp::Marker;
use rmp::decode as read;
use rmp::encode::{self as write, ByteBuf};

use super::{
    MAX_DEPTH, Number, NumberError, Step, Type, Value, ValueError, bytes, normalise, set_order,
};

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
        (Value::String(text), Type::String) => encode_string(out, text)?,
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
        let step = step(key.clone());
        match step {
            Step::Key(_) => encode_string(out, key)?,
            _ => infallible(write::write_str(out, key)),
        }
        encode_into(out, value, ty).map_err(|error| error.inside(step))?;
    }
    Ok(())
}

fn encode_string(out: &mut ByteBuf, text: &str) -> Result<(), ValueError> {
    let binary = bytes::spelt_by(text);
    let bytes = binary.as_deref().unwrap_or(text.as_bytes());
    infallible(write::write_str_len(out, length(bytes.len())?));
    out.as_mut_vec().extend_from_slice(bytes);
    Ok(())
}

fn length(count: usize) -> Result<u32, ValueError> {
    u32::try_from(count).map_err(|_| ValueError::new("too many elements"))
}

/// Writing to a `ByteBuf` cannot fail.
fn infallible<T, E>(_: Result<T, E>) {}

pub(crate) fn decode(bytes: &[u8], ty: &Type) -> Result<Value, ValueError> {
    decode_at(bytes, ty, 0)
}

/// Decodes a value that lies `depth` levels inside another.
pub(super) fn decode_at(bytes: &[u8], ty: &Type, depth: usize) -> Result<Value, ValueError> {
    let mut decoder = Decoder { rest: bytes };
    let value = decoder.value(ty, depth)?;
    if !decoder.rest.is_empty() {
        return Err(ValueError::new("bytes after the end of the value"));
    }
    Ok(value)
}

/// The elements of an array, undecoded.
pub(super) fn split_array(bytes: &[u8]) -> Option<Vec<&[u8]>> {
    let mut decoder = Decoder { rest: bytes };
    let count = read::read_array_len(&mut decoder.rest).ok()?;
    (0..count).map(|_| decoder.skip()).collect()
}

/// The entries of a map, undecoded.
pub(super) fn split_map(bytes: &[u8]) -> Option<Vec<(String, &[u8])>> {
    let mut decoder = Decoder { rest: bytes };
    let count = read::read_map_len(&mut decoder.rest).ok()?;
    let entry = |_| Some((bytes::to_text(decoder.string()?).into(), decoder.skip()?));
    (0..count).map(entry).collect()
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
            Type::String => self.string().map(Value::bytes),
            Type::Number => self.number(marker).transpose()?.map(Value::Number),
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
            Type::Map(ty) => {
                let key = |key: &[u8]| normalise(&bytes::to_text(key));
                let entries = self.entries(key, |_| Some(ty), Step::Key, depth)?;
                entries.map(Value::Map)
            }
            Type::Object { attributes, .. } => {
                let type_of = |name: &str| attributes.get(name);
                self.entries(bytes::to_name, type_of, Step::Attribute, depth)?
                    .filter(|found| found.len() == attributes.len())
                    .map(Value::Object)
            }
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
        read_key: fn(&[u8]) -> String,
        type_of: impl Fn(&str) -> Option<&'t Type>,
        step: fn(String) -> Step,
        depth: usize,
    ) -> Result<Option<BTreeMap<String, Value>>, ValueError> {
        let Ok(count) = read::read_map_len(&mut self.rest) else {
            return Ok(None);
        };
        let mut entries = BTreeMap::new();
        for _ in 0..count {
            let key = self.string().map(read_key);
            let Some((ty, key)) = key.and_then(|key| Some((type_of(&key)?, key))) else {
                return Ok(None);
            };
            let value = self.value(ty, depth + 1);
            let value = value.map_err(|error| error.inside(step(key.clone())))?;
            entries.insert(key, value);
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

    fn number(&mut self, marker: Marker) -> Option<Result<Number, NumberError>> {
        Some(match marker {
            Marker::F32 => f64::from(read::read_f32(&mut self.rest).ok()?).try_into(),
            Marker::F64 => read::read_f64(&mut self.rest).ok()?.try_into(),
            Marker::U64 => read::read_u64(&mut self.rest).ok()?.to_string().parse(),
            Marker::FixStr(_) | Marker::Str8 | Marker::Str16 | Marker::Str32 => {
                bytes::to_text(self.string()?).parse()
            }
            _ => Ok(read::read_int::<i64, _>(&mut self.rest).ok()?.into()),
        })
    }

    /// Go reads a string from either of the two kinds of bytes.
    fn string(&mut self) -> Option<&'a [u8]> {
        let size = match Marker::from_u8(*self.rest.first()?) {
            Marker::Bin8 | Marker::Bin16 | Marker::Bin32 => read::read_bin_len(&mut self.rest),
            _ => read::read_str_len(&mut self.rest),
        };
        self.take(size.ok()?)
    }

    /// Passes over one value of any type and depth, and returns its bytes.
    fn skip(&mut self) -> Option<&'a [u8]> {
        use Marker::*;

        let start = self.rest;
        let mut pending = 1_u64;
        while pending > 0 {
            let marker = Marker::from_u8(*self.rest.first()?);
            let rest = &mut self.rest;
            let (size, inner_values) = match marker {
                FixArray(_) | Array16 | Array32 => (0, read::read_array_len(rest).ok()?.into()),
                FixMap(_) | Map16 | Map32 => (0, 2 * u64::from(read::read_map_len(rest).ok()?)),
                FixStr(_) | Str8 | Str16 | Str32 => (read::read_str_len(rest).ok()?, 0),
                Bin8 | Bin16 | Bin32 => (read::read_bin_len(rest).ok()?, 0),
                _ if is_extension(marker) => (read::read_ext_meta(rest).ok()?.size, 0),
                U8 | I8 => (2, 0),
                U16 | I16 => (3, 0),
                U32 | I32 | F32 => (5, 0),
                U64 | I64 | F64 => (9, 0),
                Reserved => return None,
                _ => (1, 0),
            };
            self.take(size)?;
            pending = (pending - 1).checked_add(inner_values)?;
        }
        start.get(..start.len() - self.rest.len())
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
