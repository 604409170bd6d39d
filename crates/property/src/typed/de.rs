use std::fmt;
use std::marker::PhantomData;

use serde::de::value::{BorrowedStrDeserializer, MapAccessDeserializer};
use serde::de::{self, DeserializeSeed, Expected, Unexpected, Visitor};
use serde::{Deserialize, forward_to_deserialize_any};

use super::blank::Blank;
use super::{SPECIAL_NEWTYPE, VALUE_NEWTYPE};
use crate::encoding::as_integer;
use crate::{Error, Map, Value};

/// Reads a `T` from `value`. An error says where the mismatch is.
///
/// Only a field of type [`Value`] takes a secret or an unknown. In
/// any other field it is an error, so that secrecy is never lost by accident; to lose it on
/// purpose, use [`Value::strip_secrets`] first. `#[serde(flatten)]` and untagged enums hide their
/// fields' types, and so take plain values only.
pub fn from_value<'a, T: Deserialize<'a>>(value: &'a Value) -> Result<T, Error> {
    Mode::Strict.read(PhantomData, value)
}

/// As [`from_value`], but a field of any type sees through secrets and outputs, and holds a
/// stand-in for an unknown: zero, empty, or the first variant. A [`Value`] field takes what is there.
///
/// The `T` has lost those marks, so it is for the caller to carry them over to what it derives.
pub fn from_exposed<'a, T: Deserialize<'a>>(value: &'a Value) -> Result<T, Error> {
    Mode::Exposed.read(PhantomData, value)
}

#[derive(Clone, Copy)]
enum Mode {
    Strict,
    Exposed,
}

impl Mode {
    fn read<'de, S: DeserializeSeed<'de>>(
        self,
        seed: S,
        value: &'de Value,
    ) -> Result<S::Value, Error> {
        let seen = match self {
            Self::Strict => value,
            Self::Exposed if value.is_unknown() => return seed.deserialize(Blank(Some(value))),
            Self::Exposed => value.exposed(),
        };
        let read = seed.deserialize(Reader {
            value,
            seen,
            mode: self,
        });
        read.map_err(|error| {
            if value.is_secret() {
                error.opaque()
            } else {
                error
            }
        })
    }
}

/// Hands `value` whole to the visitor of a [`Value`] field.
pub(super) fn visit_value<'de, V: Visitor<'de>>(
    value: &Value,
    visitor: V,
) -> Result<V::Value, Error> {
    visitor
        .visit_newtype_struct(value.to_json()?)
        .map_err(Error::new)
}

/// serde's own messages quote the value, which may be a secret that arrived unwrapped.
impl de::Error for Error {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new(message)
    }

    fn invalid_type(found: Unexpected<'_>, expected: &dyn Expected) -> Self {
        let found = match found {
            Unexpected::Unit => "null",
            Unexpected::Bool(_) => "a boolean",
            Unexpected::Signed(_) | Unexpected::Unsigned(_) | Unexpected::Float(_) => "a number",
            Unexpected::Str(_) | Unexpected::Char(_) => "a string",
            Unexpected::Bytes(_) => "a byte string",
            Unexpected::Seq => "an array",
            Unexpected::Map => "an object",
            Unexpected::Other(kind) => kind,
            _ => "something else",
        };
        Self::new(format_args!("expected {expected}, found {found}"))
    }

    fn invalid_value(_: Unexpected<'_>, expected: &dyn Expected) -> Self {
        Self::new(format_args!("the value is not a valid {expected}"))
    }

    fn unknown_variant(_: &str, expected: &'static [&'static str]) -> Self {
        Self::new(format_args!("expected one of: {}", expected.join(", ")))
    }
}

struct Reader<'a> {
    value: &'a Value,
    /// What a field of any type but [`Value`] sees of it.
    seen: &'a Value,
    mode: Mode,
}

impl<'de> de::Deserializer<'de> for Reader<'de> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.seen {
            Value::Null => visitor.visit_unit(),
            Value::Bool(value) => visitor.visit_bool(*value),
            Value::Number(number) => match as_integer(*number) {
                Some(integer) => visitor.visit_i64(integer),
                None => visitor.visit_f64(*number),
            },
            Value::String(text) => visitor.visit_borrowed_str(text),
            Value::Bytes(bytes) => visitor.visit_borrowed_bytes(bytes),
            Value::Array(items) => read_array(items, self.mode, visitor),
            Value::Object(map) => visitor.visit_map(Members::new(map, self.mode)),
            special => {
                let found = Unexpected::Other(special.kind());
                Err(de::Error::invalid_type(found, &visitor))
            }
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.seen {
            Value::Null => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        match name {
            VALUE_NEWTYPE => visit_value(self.value, visitor),
            SPECIAL_NEWTYPE => visit_value(self.seen, visitor),
            _ => visitor.visit_newtype_struct(self),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        match self.seen {
            Value::String(variant) => visitor.visit_enum(BorrowedStrDeserializer::new(variant)),
            Value::Object(map) if map.len() == 1 => {
                visitor.visit_enum(MapAccessDeserializer::new(Members::new(map, self.mode)))
            }
            _ => self.deserialize_any(visitor),
        }
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    forward_to_deserialize_any! {
        bool i8 i16 i32 i64 i128 u8 u16 u32 u64 u128 f32 f64 char str string bytes byte_buf
        unit unit_struct seq tuple tuple_struct map struct identifier
    }
}

fn read_array<'de, V: Visitor<'de>>(
    items: &'de [Value],
    mode: Mode,
    visitor: V,
) -> Result<V::Value, Error> {
    let mut elements = Elements {
        items,
        next: 0,
        mode,
    };
    let read = visitor.visit_seq(&mut elements)?;
    if elements.next < items.len() {
        let (expected, found) = (elements.next, items.len());
        let reason = format_args!("expected {expected} elements, found {found}");
        return Err(Error::new(reason));
    }
    Ok(read)
}

struct Elements<'a> {
    items: &'a [Value],
    next: usize,
    mode: Mode,
}

impl<'de> de::SeqAccess<'de> for Elements<'de> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        let index = self.next;
        let Some(item) = self.items.get(index) else {
            return Ok(None);
        };
        self.next += 1;
        let element = self.mode.read(seed, item);
        element.map(Some).map_err(|error| error.under(index))
    }
}

struct Members<'a> {
    rest: std::collections::btree_map::Iter<'a, String, Value>,
    current: Option<(&'a String, &'a Value)>,
    mode: Mode,
}

impl<'a> Members<'a> {
    fn new(map: &'a Map, mode: Mode) -> Self {
        Self {
            rest: map.iter(),
            current: None,
            mode,
        }
    }
}

impl<'de> de::MapAccess<'de> for Members<'de> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Error> {
        self.current = self.rest.next();
        let key = self
            .current
            .map(|(key, _)| BorrowedStrDeserializer::new(key));
        key.map(|key| seed.deserialize(key)).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value, Error> {
        let early = || Error::new("a member's value was asked for before its key");
        let (key, value) = self.current.take().ok_or_else(early)?;
        let member = self.mode.read(seed, value);
        member.map_err(|error| error.under(key.as_str()))
    }
}
