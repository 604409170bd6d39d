//! Typed forms of Pulumi's secrets and outputs.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use ferrospan_property::{Value, from_exposed, to_value};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::{Deserialize, Serialize};

use super::{Properties, marks};
use crate::Result;

/// A `T` that is encrypted in the state and hidden in the CLI and in `Debug`, whether or not the
/// program gave it as a secret. In a JSON Schema it is `"x-pulumi-secret": true`.
///
/// It serializes as the `T` itself.
#[derive(Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Secret<T>(T);

impl<T> Secret<T> {
    /// Wraps `value`.
    pub fn new(value: T) -> Self {
        Self(value)
    }

    /// The plaintext.
    pub fn expose(&self) -> &T {
        &self.0
    }

    /// The plaintext, by value.
    pub fn into_exposed(self) -> T {
        self.0
    }
}

impl<T> fmt::Debug for Secret<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[secret]")
    }
}

/// A `T` that may be unknown or secret, and knows which resources it came from.
///
/// It converts to and from a [`Value`], to pass to a component's children and to take their outputs.
#[derive(Serialize, Deserialize)]
#[serde(transparent, bound = "")]
pub struct Output<T> {
    value: Value,
    #[serde(skip)]
    of: PhantomData<fn() -> T>,
}

impl<T: Properties> Output<T> {
    /// A known value that depends on nothing.
    pub fn known(value: &T) -> Result<Self> {
        Ok(to_value(value)?.into())
    }

    /// Derives a value with the same secrecy and dependencies. While any part of this one is
    /// unknown, so is the result, and `derive` does not run.
    pub fn map<U: Properties>(&self, derive: impl FnOnce(T) -> U) -> Result<Output<U>> {
        let derived = if self.value.contains_unknown() {
            Value::Unknown
        } else {
            to_value(&derive(from_exposed(&self.value)?))?
        };
        let sources = std::slice::from_ref(&self.value);
        Ok(derived.derived_from(sources).into())
    }
}

impl<T> From<Value> for Output<T> {
    fn from(value: Value) -> Self {
        let of = PhantomData;
        Self { value, of }
    }
}

impl<T> From<Output<T>> for Value {
    fn from(output: Output<T>) -> Self {
        output.value
    }
}

impl<T> Clone for Output<T> {
    fn clone(&self) -> Self {
        self.value.clone().into()
    }
}

impl<T> fmt::Debug for Output<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.value.fmt(f)
    }
}

macro_rules! schema_with_mark {
    ($wrapper:ident, $mark:expr) => {
        impl<T: JsonSchema> JsonSchema for $wrapper<T> {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> Cow<'static, str> {
                format!("{}{}", stringify!($wrapper), T::schema_name()).into()
            }

            fn json_schema(generator: &mut SchemaGenerator) -> Schema {
                let mut schema = generator.subschema_for::<T>();
                schema.insert($mark.into(), true.into());
                schema
            }
        }
    };
}

schema_with_mark!(Secret, marks::SECRET);
schema_with_mark!(Output, marks::OUTPUT);
