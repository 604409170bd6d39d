//! Pulumi's package schema, as all of Ferrospan writes and reads it.
//!
//! Fields have the schema's own names. What this model does not name is kept in `other`, so a
//! schema that is read and written again loses nothing.

mod definition;

use std::collections::BTreeMap;
use std::fmt;
use std::marker::PhantomData;

use serde::de::{DeserializeOwned, MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value as Json;
use serde_json::value::{RawValue, to_raw_value};

pub use self::definition::{
    Config, EnumCase, Function, ObjectType, Outputs, Properties, Property, Resource, Type,
};
use crate::{Error, Result};

/// A whole schema.
#[derive(Debug, Serialize)]
pub struct PackageSchema {
    /// The package's name.
    pub name: String,
    /// Its version, or nothing.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub version: String,
    /// Members such as `description`, `language`, `config` and `provider`.
    #[serde(flatten)]
    pub other: BTreeMap<String, Json>,
    /// Its resources and components.
    #[serde(skip_serializing_if = "Definitions::is_empty")]
    pub resources: Definitions<Resource>,
    /// Its functions and methods.
    #[serde(skip_serializing_if = "Definitions::is_empty")]
    pub functions: Definitions<Function>,
    /// Its object types and enums.
    #[serde(skip_serializing_if = "Definitions::is_empty")]
    pub types: Definitions<ObjectType>,
}

impl PackageSchema {
    /// The package `name` at `version`, with nothing in it yet.
    pub fn new(name: impl Into<String>, version: impl ToString) -> Self {
        Self {
            name: name.into(),
            version: version.to_string(),
            other: BTreeMap::new(),
            resources: Definitions::new("resources"),
            functions: Definitions::new("functions"),
            types: Definitions::default(),
        }
    }

    /// Reads a schema. Each definition is parsed only when it is asked for.
    pub fn from_json(json: &str) -> Result<Self> {
        serde_json::from_str(json).map_err(malformed)
    }

    /// The schema as the engine takes it.
    pub fn to_json(&self) -> Result<String> {
        serde_json::to_string(self).map_err(malformed)
    }

    /// Sets one of the [`other`](Self::other) members, unless it has another value already.
    pub fn set(&mut self, key: &str, value: impl Serialize) -> Result<()> {
        let value = serde_json::to_value(value).map_err(malformed)?;
        let held = self.other.entry(key.to_owned()).or_insert(value.clone());
        if *held == value {
            Ok(())
        } else {
            Err(clash(key))
        }
    }
}

/// By hand, since serde's `flatten` would first parse every definition into a tree.
impl<'de> Deserialize<'de> for PackageSchema {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::new("", ""))
    }
}

impl<'de> Visitor<'de> for PackageSchema {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a package schema")
    }

    fn visit_map<M: MapAccess<'de>>(mut self, mut members: M) -> Result<Self, M::Error> {
        while let Some(key) = members.next_key::<String>()? {
            match &*key {
                "name" => self.name = members.next_value()?,
                "version" => self.version = members.next_value()?,
                "resources" => self.resources.texts = members.next_value()?,
                "functions" => self.functions.texts = members.next_value()?,
                "types" => self.types.texts = members.next_value()?,
                _ => drop(self.other.insert(key, members.next_value()?)),
            }
        }
        Ok(self)
    }
}

/// Definitions by token. Each is kept as text, which is far smaller than its tree.
#[derive(Debug, Serialize)]
#[serde(transparent, bound = "")]
pub struct Definitions<T> {
    texts: BTreeMap<String, Box<RawValue>>,
    #[serde(skip)]
    section: &'static str,
    #[serde(skip)]
    kind: PhantomData<T>,
}

impl Default for Definitions<ObjectType> {
    fn default() -> Self {
        Self::new("types")
    }
}

impl<T> Definitions<T> {
    fn new(section: &'static str) -> Self {
        Self {
            texts: BTreeMap::new(),
            section,
            kind: PhantomData,
        }
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.texts.is_empty()
    }

    /// The tokens, in order.
    pub fn tokens(&self) -> impl Iterator<Item = &str> {
        self.texts.keys().map(String::as_str)
    }
}

impl<T: Serialize + DeserializeOwned> Definitions<T> {
    /// The definition of `token`, if there is one.
    pub fn get(&self, token: &str) -> Result<Option<T>> {
        let parsed = self
            .texts
            .get(token)
            .map(|text| serde_json::from_str(text.get()));
        parsed
            .transpose()
            .map_err(|error| malformed(format_args!("{token}: {error}")))
    }

    /// Defines `token`, unless it has another definition already.
    pub fn insert(&mut self, token: &str, definition: &T) -> Result<()> {
        let text = to_raw_value(definition).map_err(malformed)?;
        match self.texts.get(token) {
            Some(held) if held.get() != text.get() => {
                return Err(clash(&format!("{}.{token}", self.section)));
            }
            _ => self.texts.insert(token.to_owned(), text),
        };
        Ok(())
    }

    /// Changes the definition of `token`, which must have one.
    pub fn edit(&mut self, token: &str, edit: impl FnOnce(&mut T)) -> Result<()> {
        let lacking = || Error::internal(format!("the schema has no {token}"));
        let mut definition = self.get(token)?.ok_or_else(lacking)?;
        edit(&mut definition);
        self.texts.remove(token);
        self.insert(token, &definition)
    }
}

pub(crate) fn malformed(reason: impl fmt::Display) -> Error {
    Error::internal(format!("the package schema is malformed: {reason}"))
}

fn clash(name: &str) -> Error {
    Error::internal(format!(
        "cannot add `{name}` to the schema: something else is in its place. Rename one of the two"
    ))
}
