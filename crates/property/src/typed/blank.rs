//! What a typed field holds in place of an unknown.

use serde::de::value::{MapDeserializer, SeqDeserializer};
use serde::de::{self, IntoDeserializer, Visitor};

use super::{SPECIAL_NEWTYPE, VALUE_NEWTYPE};
use crate::{Error, Value};

/// Gives each type its emptiest value. It holds the unknown that it stands for, unless it is
/// filling in a part of that.
#[derive(Clone, Copy)]
pub(super) struct Blank<'a>(pub(super) Option<&'a Value>);

macro_rules! blanks {
    ($($visit:ident($($blank:expr)?) for $($method:ident)*;)*) => {$(
        blanks!(@each $visit ($($blank)?) $($method)*);
    )*};
    (@each $visit:ident $arguments:tt $($method:ident)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
            visitor.$visit $arguments
        }
    )*};
}

impl<'de> de::Deserializer<'de> for Blank<'_> {
    type Error = Error;

    blanks! {
        visit_bool(false) for deserialize_bool;
        visit_u64(0) for deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64
            deserialize_i128 deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64
            deserialize_u128 deserialize_f32 deserialize_f64;
        visit_char(' ') for deserialize_char;
        visit_borrowed_str("") for deserialize_any deserialize_str deserialize_string
            deserialize_identifier;
        visit_borrowed_bytes(&[]) for deserialize_bytes deserialize_byte_buf;
        visit_unit() for deserialize_unit deserialize_ignored_any;
    }

    /// An unknown is present. Its optional parts are not, which ends a recursive type.
    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        match self.0 {
            Some(_) => visitor.visit_some(self),
            None => visitor.visit_none(),
        }
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: &'static str,
        visitor: V,
    ) -> Result<V::Value, Error> {
        if [VALUE_NEWTYPE, SPECIAL_NEWTYPE].contains(&name) {
            return super::de::visit_value(self.0.unwrap_or(&Value::Unknown), visitor);
        }
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_tuple(0, visitor)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value, Error> {
        visitor.visit_seq(SeqDeserializer::new(std::iter::repeat_n(Blank(None), len)))
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        len: usize,
        visitor: V,
    ) -> Result<V::Value, Error> {
        self.deserialize_tuple(len, visitor)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value, Error> {
        self.deserialize_struct("", &[], visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let members = fields.iter().map(|field| (*field, Blank(None)));
        visitor.visit_map(MapDeserializer::new(members))
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        variants: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Error> {
        let first = variants.iter().take(1).map(|name| (*name, Blank(None)));
        visitor.visit_enum(de::value::MapAccessDeserializer::new(MapDeserializer::new(
            first,
        )))
    }
}

impl IntoDeserializer<'_, Error> for Blank<'_> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}
