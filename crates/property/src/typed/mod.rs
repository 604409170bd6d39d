//! serde: users' types to and from [`Value`], and this crate's types to and from any format.

mod blank;
mod de;
mod ser;

use std::fmt;

use serde::de::{Error as _, Visitor};
use serde::ser::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub use de::{from_exposed, from_value};
pub use ser::to_value;

use crate::{Path, Urn, Value};

/// The name of the newtype that a [`Value`] poses as. Other formats see through it to the
/// signature form; ours learn from it that the special kinds are meant.
const VALUE_NEWTYPE: &str = "$ferrospan_property::Value";

/// Writes the form of [`Value::to_json`]. **Secrets are in plaintext.**
impl Serialize for Value {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let json = self.to_json().map_err(S::Error::custom)?;
        serializer.serialize_newtype_struct(VALUE_NEWTYPE, &json)
    }
}

/// Reads the form of [`Value::from_json`].
impl<'de> Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_newtype_struct(VALUE_NEWTYPE, ValueVisitor)
    }
}

struct ValueVisitor;

impl<'de> Visitor<'de> for ValueVisitor {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a Pulumi value")
    }

    fn visit_newtype_struct<D: Deserializer<'de>>(self, inner: D) -> Result<Value, D::Error> {
        Value::from_json(Deserialize::deserialize(inner)?).map_err(D::Error::custom)
    }
}

macro_rules! serde_as_text {
    ($($name:ty),*) => {$(
        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                serializer.collect_str(self)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                String::deserialize(deserializer)?.parse().map_err(D::Error::custom)
            }
        }
    )*};
}

serde_as_text!(Path, Urn);
