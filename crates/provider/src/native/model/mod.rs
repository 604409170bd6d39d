//! The types of a struct's properties, as far as Pulumi can express them.
//!
//! `read` makes a model from a JSON Schema. The package schema, the checking of values and the
//! shape of a diff are all read off it, so they cannot disagree.

mod conform;
mod read;
mod write;

use std::collections::BTreeMap;

use ferrospan_diff::Shape;
use ferrospan_property::{Map, Secrets, Value, from_exposed, to_value};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub(super) use self::conform::Source;
pub(super) use self::write::{Side, Writer};
use crate::{CheckFailure, Error, Result};

#[derive(Default)]
pub(super) struct Model {
    pub(super) root: Object,
    named: BTreeMap<String, Named>,
    /// The struct is `()`.
    is_unit: bool,
    /// Mistakes of the provider's author.
    pub(super) problems: Vec<String>,
}

#[derive(Clone)]
enum Type {
    Any,
    Bool,
    Integer,
    Number,
    String,
    Asset,
    Archive,
    /// A reference to a resource of this type, or of any.
    Resource(Option<String>),
    List(Box<Type>),
    Set(Box<Type>),
    Map(Box<Type>),
    Named(String),
    Secret(Box<Type>),
    Output(Box<Type>),
}

enum Named {
    Object(Object),
    Enum {
        description: String,
        /// Each value, and its description.
        cases: Vec<(String, String)>,
    },
}

#[derive(Default)]
pub(super) struct Object {
    pub(super) description: String,
    pub(super) fields: BTreeMap<String, Field>,
    /// It takes properties that it does not name.
    is_open: bool,
}

pub(super) struct Field {
    ty: Type,
    description: String,
    default: Option<Value>,
    deprecated: bool,
    required: bool,
    pub(super) in_place: bool,
    pub(super) stable: bool,
}

impl Type {
    /// Whether the value is secret, or has secret elements.
    fn is_secret(&self) -> bool {
        match self {
            Self::Secret(_) => true,
            Self::List(inner) | Self::Set(inner) | Self::Map(inner) | Self::Output(inner) => {
                inner.is_secret()
            }
            _ => false,
        }
    }
}

impl Model {
    pub(super) fn has(&self, property: &str) -> bool {
        self.root.fields.contains_key(property)
    }

    /// Notes a problem for each property that `is_reserved`.
    pub(super) fn forbid(&mut self, is_reserved: impl Fn(&str) -> bool) {
        let reserved = self.root.fields.keys().filter(|key| is_reserved(key));
        let problem = |key| format!("has `{key}`, which Pulumi reserves. Rename it");
        self.problems.extend(reserved.map(problem));
    }

    /// Whether the struct holds `property`, by name or as one of any others.
    pub(super) fn takes(&self, property: &str) -> bool {
        self.has(property) || self.root.is_open && !property.starts_with("__")
    }

    /// Reads the struct from those of the wholly known `properties` that it takes.
    pub(super) fn decode<T: DeserializeOwned>(
        &self,
        properties: &Map,
    ) -> Result<T, ferrospan_property::Error> {
        if self.is_unit {
            return from_exposed(&Value::Null);
        }
        let mut own = properties.clone();
        own.retain(|key, _| self.takes(key));
        from_exposed(&own.into())
    }

    /// Conforms `properties`, and reads the struct from them unless some are unknown.
    pub(super) fn check<T: DeserializeOwned>(
        &self,
        properties: &mut Map,
        source: Source,
    ) -> Result<Option<T>, Vec<CheckFailure>> {
        let failures = self.conform(properties, source).failures;
        if !failures.is_empty() {
            return Err(failures);
        }
        // A component's unknowns are all in fields that can hold one.
        if source != Source::Caller && properties.values().any(Value::contains_unknown) {
            return Ok(None);
        }
        self.decode(properties).map(Some).map_err(|error| {
            let reason = Secrets::of(properties.values()).mask(error.reason());
            vec![CheckFailure::at(error.path().clone(), reason)]
        })
    }

    /// The struct's properties, with its declared secrets marked.
    pub(super) fn encode(&self, value: &impl Serialize) -> Result<Map> {
        let unfit = |reason: &dyn std::fmt::Display| {
            Error::internal(format!("the provider's result cannot be stored: {reason}"))
        };
        let mut properties = match to_value(value).map_err(|error| unfit(&error))? {
            Value::Object(properties) => properties,
            Value::Null => Map::new(),
            other => return Err(unfit(&format!("it is {}, not an object", other.kind()))),
        };
        self.conform(&mut properties, Source::Provider);
        Ok(properties)
    }

    /// Whether `properties` have a secret where the struct does not expect one.
    pub(super) fn has_undeclared_secret(&self, properties: &Map) -> bool {
        let report = self.conform(&mut properties.clone(), Source::Provider);
        report.has_undeclared_secret
    }

    pub(super) fn shape(&self) -> Shape {
        self.object_shape(&self.root, &mut BTreeMap::new())
    }

    fn object_shape(&self, object: &Object, known: &mut BTreeMap<String, Shape>) -> Shape {
        let fields = object.fields.iter();
        Shape::object(fields.map(|(name, field)| (name, self.type_shape(&field.ty, known))))
    }

    fn type_shape(&self, ty: &Type, known: &mut BTreeMap<String, Shape>) -> Shape {
        match ty {
            Type::List(element) => Shape::list(self.type_shape(element, known)),
            Type::Set(element) => Shape::set(self.type_shape(element, known)),
            Type::Map(element) => Shape::map(self.type_shape(element, known)),
            Type::Secret(inner) | Type::Output(inner) => self.type_shape(inner, known),
            Type::Named(name) => match (known.get(name), self.named.get(name)) {
                (Some(shape), _) => shape.clone(),
                (None, Some(Named::Object(object))) => {
                    // A shape cannot contain itself, so a recursive type is dynamic from there on.
                    known.insert(name.clone(), Shape::Dynamic);
                    let shape = self.object_shape(object, known);
                    known.insert(name.clone(), shape.clone());
                    shape
                }
                (None, _) => Shape::Dynamic,
            },
            // Checked values have their exact types, so nothing is to be coerced.
            _ => Shape::Dynamic,
        }
    }
}

/// All `failures` as one error, for a call that cannot return them one by one.
pub(crate) fn refusal(subject: &str, failures: &[CheckFailure]) -> Error {
    let line = |failure: &CheckFailure| match &failure.path {
        root if root.is_root() => format!("\n  {}", failure.reason),
        path => format!("\n  {path}: {}", failure.reason),
    };
    let lines: String = failures.iter().map(line).collect();
    Error::invalid_argument(format!("{subject} not valid:{lines}"))
}
