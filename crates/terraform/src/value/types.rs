use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value as Json, json};

use super::ValueError;

/// The type of a Terraform value.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Type {
    /// `bool`.
    Bool,
    /// `number`.
    Number,
    /// `string`.
    String,
    /// Any type; the value carries its own.
    Dynamic,
    /// `list(T)`.
    List(Box<Type>),
    /// `set(T)`.
    Set(Box<Type>),
    /// `map(T)`.
    Map(Box<Type>),
    /// `tuple([T, ...])`.
    Tuple(Vec<Type>),
    /// `object({name = T, ...})`.
    Object {
        /// The type of each attribute.
        attributes: BTreeMap<String, Type>,
        /// The attributes that the type marks as optional.
        optional: BTreeSet<String>,
    },
}

impl Type {
    /// An object type that marks no attribute as optional.
    pub fn object(attributes: impl IntoIterator<Item = (String, Self)>) -> Self {
        Self::Object {
            attributes: attributes.into_iter().collect(),
            optional: BTreeSet::new(),
        }
    }

    /// Reads a type from its JSON form, such as `["list","string"]`.
    pub fn parse(json: &[u8]) -> Result<Self, ValueError> {
        let json = serde_json::from_slice(json).ok();
        json.and_then(|json| Self::from_json(&json))
            .ok_or_else(|| ValueError::new("a malformed type"))
    }

    fn from_json(json: &Json) -> Option<Self> {
        if let Some(name) = json.as_str() {
            return match name {
                "bool" => Some(Self::Bool),
                "number" => Some(Self::Number),
                "string" => Some(Self::String),
                "dynamic" => Some(Self::Dynamic),
                _ => None,
            };
        }
        let (constructor, arguments) = json.as_array()?.split_first()?;
        let boxed = |element| Self::from_json(element).map(Box::new);
        match (constructor.as_str()?, arguments) {
            ("list", [element]) => boxed(element).map(Self::List),
            ("set", [element]) => boxed(element).map(Self::Set),
            ("map", [element]) => boxed(element).map(Self::Map),
            ("tuple", [Json::Array(elements)]) => {
                let elements = elements.iter().map(Self::from_json);
                elements.collect::<Option<_>>().map(Self::Tuple)
            }
            ("object", [Json::Object(attributes), optional @ ..]) => Some(Self::Object {
                attributes: attributes
                    .iter()
                    .map(|(name, json)| Some((name.clone(), Self::from_json(json)?)))
                    .collect::<Option<_>>()?,
                optional: match optional {
                    [] => BTreeSet::new(),
                    [names] => serde_json::from_value(names.clone()).ok()?,
                    _ => return None,
                },
            }),
            _ => None,
        }
    }

    /// The type's JSON form.
    pub fn to_json(&self) -> Json {
        match self {
            Self::Bool => json!("bool"),
            Self::Number => json!("number"),
            Self::String => json!("string"),
            Self::Dynamic => json!("dynamic"),
            Self::List(element) => json!(["list", element.to_json()]),
            Self::Set(element) => json!(["set", element.to_json()]),
            Self::Map(element) => json!(["map", element.to_json()]),
            Self::Tuple(elements) => {
                json!(["tuple", Json::from_iter(elements.iter().map(Self::to_json))])
            }
            Self::Object {
                attributes,
                optional,
            } => {
                let attributes = attributes.iter().map(|(name, ty)| (name, ty.to_json()));
                let attributes = Json::from_iter(attributes);
                if optional.is_empty() {
                    json!(["object", attributes])
                } else {
                    json!(["object", attributes, optional])
                }
            }
        }
    }

    /// What sort of value the type asks for, for messages.
    pub(crate) fn kind(&self) -> &'static str {
        match self {
            Self::Bool => "a bool",
            Self::Number => "a number",
            Self::String => "a string",
            Self::Dynamic => "a value with its type",
            Self::List(_) => "a list",
            Self::Set(_) => "a set",
            Self::Map(_) => "a map",
            Self::Tuple(_) => "a tuple of the declared length",
            Self::Object { .. } => "an object with the declared attributes",
        }
    }
}
