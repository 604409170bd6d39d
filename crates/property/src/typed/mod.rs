//! serde: users' types to and from [`Value`], and this crate's types to and from any format.

mod blank;
mod de;
mod ser;

use std::fmt;

use serde::de::{Error as _, Unexpected, Visitor};
use serde::ser::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

pub use de::{from_exposed, from_value};
pub use ser::to_value;

use crate::{Archive, Asset, Path, ResourceReference, Urn, Value};

/// The name of the newtype that a [`Value`] poses as. Other formats see through it to the
/// signature form; ours learn from it that the special kinds are meant.
const VALUE_NEWTYPE: &str = "$ferrospan_property::Value";

/// The same for an asset, an archive or a reference. Unlike a [`Value`], it cannot hold a secret.
const SPECIAL_NEWTYPE: &str = "$ferrospan_property::Special";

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

/// `$mark` is the type's `x-pulumi-type` in a JSON Schema.
macro_rules! serde_as_value {
    ($($name:ident as $variant:ident, $mark:literal;)*) => {$(
        impl Serialize for $name {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                Value::from(self.clone()).serialize(serializer)
            }
        }

        impl<'de> Deserialize<'de> for $name {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                match deserializer.deserialize_newtype_struct(SPECIAL_NEWTYPE, ValueVisitor)? {
                    Value::$variant(value) => Ok(value),
                    other => Err(D::Error::invalid_type(Unexpected::Other(other.kind()), &$mark)),
                }
            }
        }

        #[cfg(feature = "schemars")]
        impl schemars::JsonSchema for $name {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($name).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!({ "type": "object", "x-pulumi-type": $mark })
            }
        }
    )*};
}

serde_as_value! {
    Asset as Asset, "asset";
    Archive as Archive, "archive";
    ResourceReference as Resource, "resource";
}
