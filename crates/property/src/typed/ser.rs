use std::fmt;

use serde::{Serialize, ser};

use super::VALUE_NEWTYPE;
use crate::encoding::{as_integer, finite, refuse_signature_key};
use crate::{Error, Map, Value};

/// Turns a `T` into a value, in the shapes that `serde_json` would give it.
///
/// A field of type [`Value`] is kept as it is, whatever its kind. A number that a double cannot
/// hold exactly is an error, and so is a key that is not a string.
pub fn to_value<T: Serialize + ?Sized>(value: &T) -> Result<Value, Error> {
    value.serialize(Writer)
}

impl ser::Error for Error {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new(message)
    }
}

type Written = Result<Value, Error>;

struct Writer;

fn integer(integer: i128) -> Written {
    let number = integer as f64;
    if as_integer(number).map(i128::from) == Some(integer) {
        return Ok(Value::Number(number));
    }
    let reason = "Pulumi's numbers hold integers exactly only up to 2^53; use a string";
    Err(Error::new(reason))
}

/// Wraps the contents of an enum's variant, if that is what `value` is.
fn tagged(variant: Option<&'static str>, value: Value) -> Value {
    match variant {
        Some(variant) => Map::from([(variant.to_owned(), value)]).into(),
        None => value,
    }
}

macro_rules! write_integers {
    ($($method:ident: $kind:ty),*) => {$(
        fn $method(self, value: $kind) -> Written {
            integer(value.into())
        }
    )*};
}

impl ser::Serializer for Writer {
    type Ok = Value;
    type Error = Error;
    type SerializeSeq = Array;
    type SerializeTuple = Array;
    type SerializeTupleStruct = Array;
    type SerializeTupleVariant = Array;
    type SerializeMap = Object;
    type SerializeStruct = Object;
    type SerializeStructVariant = Object;

    write_integers! {
        serialize_i8: i8, serialize_i16: i16, serialize_i32: i32, serialize_i64: i64,
        serialize_u8: u8, serialize_u16: u16, serialize_u32: u32, serialize_u64: u64
    }

    fn serialize_bool(self, value: bool) -> Written {
        Ok(value.into())
    }

    fn serialize_f32(self, value: f32) -> Written {
        self.serialize_f64(value.into())
    }

    fn serialize_f64(self, value: f64) -> Written {
        finite(value).map(Value::Number)
    }

    fn serialize_char(self, value: char) -> Written {
        Ok(value.to_string().into())
    }

    fn serialize_str(self, value: &str) -> Written {
        Ok(value.into())
    }

    fn serialize_bytes(self, value: &[u8]) -> Written {
        Ok(str::from_utf8(value).map_or_else(|_| Value::Bytes(value.to_vec()), Value::from))
    }

    fn serialize_none(self) -> Written {
        Ok(Value::Null)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Written {
        to_value(value)
    }

    fn serialize_unit(self) -> Written {
        Ok(Value::Null)
    }

    fn serialize_unit_struct(self, _: &'static str) -> Written {
        Ok(Value::Null)
    }

    fn serialize_unit_variant(self, _: &'static str, _: u32, variant: &'static str) -> Written {
        Ok(variant.into())
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, name: &str, value: &T) -> Written {
        if name == VALUE_NEWTYPE {
            return Value::from_json(serde_json::to_value(value).map_err(Error::new)?);
        }
        to_value(value)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Written {
        let value = to_value(value).map_err(|error| error.under(variant))?;
        Ok(tagged(Some(variant), value))
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Array, Error> {
        Ok(Array::default())
    }

    fn serialize_tuple(self, _: usize) -> Result<Array, Error> {
        Ok(Array::default())
    }

    fn serialize_tuple_struct(self, _: &'static str, _: usize) -> Result<Array, Error> {
        Ok(Array::default())
    }

    fn serialize_tuple_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Array, Error> {
        Ok(Array {
            variant: Some(variant),
            ..Array::default()
        })
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Object, Error> {
        Ok(Object::default())
    }

    fn serialize_struct(self, _: &'static str, _: usize) -> Result<Object, Error> {
        Ok(Object::default())
    }

    fn serialize_struct_variant(
        self,
        _: &'static str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Object, Error> {
        Ok(Object {
            variant: Some(variant),
            ..Object::default()
        })
    }
}

#[derive(Default)]
struct Array {
    variant: Option<&'static str>,
    items: Vec<Value>,
}

macro_rules! write_arrays {
    ($($compound:ident::$method:ident),*) => {$(
        impl ser::$compound for Array {
            type Ok = Value;
            type Error = Error;

            fn $method<T: Serialize + ?Sized>(&mut self, item: &T) -> Result<(), Error> {
                let place = |error: Error| {
                    self.variant.into_iter().fold(error.under(self.items.len()), Error::under)
                };
                self.items.push(to_value(item).map_err(place)?);
                Ok(())
            }

            fn end(self) -> Written {
                Ok(tagged(self.variant, Value::Array(self.items)))
            }
        }
    )*};
}

write_arrays! {
    SerializeSeq::serialize_element,
    SerializeTuple::serialize_element,
    SerializeTupleStruct::serialize_field,
    SerializeTupleVariant::serialize_field
}

#[derive(Default)]
struct Object {
    variant: Option<&'static str>,
    members: Map,
    next_key: String,
}

impl ser::SerializeMap for Object {
    type Ok = Value;
    type Error = Error;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result<(), Error> {
        let Value::String(key) = to_value(key)? else {
            return Err(Error::new("an object's keys must be strings"));
        };
        self.next_key = key;
        Ok(())
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<(), Error> {
        let key = std::mem::take(&mut self.next_key);
        let place = |error: Error| {
            let error = error.under(key.as_str());
            self.variant.into_iter().fold(error, Error::under)
        };
        let value = to_value(value).map_err(place)?;
        self.members.insert(key, value);
        Ok(())
    }

    fn end(self) -> Written {
        refuse_signature_key(&self.members)?;
        Ok(tagged(self.variant, self.members.into()))
    }
}

macro_rules! write_structs {
    ($($compound:ident),*) => {$(
        impl ser::$compound for Object {
            type Ok = Value;
            type Error = Error;

            fn serialize_field<T: Serialize + ?Sized>(
                &mut self,
                key: &'static str,
                value: &T,
            ) -> Result<(), Error> {
                ser::SerializeMap::serialize_entry(self, key, value)
            }

            fn end(self) -> Written {
                ser::SerializeMap::end(self)
            }
        }
    )*};
}

write_structs!(SerializeStruct, SerializeStructVariant);
