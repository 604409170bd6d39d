use std::collections::BTreeMap;

use crate::{Archive, Asset, Output, ResourceReference, Secret};

/// A bag of properties, in key order.
pub type Map = BTreeMap<String, Value>;

/// Anything that a Pulumi property can hold.
///
/// Equality is structural: a secret never equals the plain value that it wraps, and one unknown
/// equals another.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Value {
    /// No value.
    #[default]
    Null,
    /// True or false.
    Bool(bool),
    /// Pulumi's only number. NaN and the infinities cannot be encoded.
    Number(f64),
    /// Text.
    String(String),
    /// A string that is not valid UTF-8.
    Bytes(Vec<u8>),
    /// An ordered list.
    Array(Vec<Value>),
    /// A map or a record.
    Object(Map),
    /// A value of any type that a preview cannot know yet.
    Unknown,
    /// A value that must be encrypted in the state and hidden everywhere else.
    Secret(Secret),
    /// A value together with the resources that it came from.
    Output(Output),
    /// The contents of one file.
    Asset(Asset),
    /// A collection of files.
    Archive(Archive),
    /// A reference to a resource.
    Resource(ResourceReference),
}

impl Value {
    /// Makes `value` secret. A secret is not wrapped a second time.
    pub fn secret(value: impl Into<Self>) -> Self {
        match value.into() {
            secret @ Self::Secret(_) => secret,
            value => Self::Secret(Secret::new(value)),
        }
    }

    /// Makes this value secret if `secret` is true.
    #[must_use]
    pub fn secret_if(self, secret: bool) -> Self {
        if secret { Self::secret(self) } else { self }
    }

    /// The kind of value with its article, such as "a string", for messages. It reveals no contents.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool(_) => "a boolean",
            Self::Number(_) => "a number",
            Self::String(_) => "a string",
            Self::Bytes(_) => "a byte string",
            Self::Array(_) => "an array",
            Self::Object(_) => "an object",
            Self::Unknown => "an unknown value",
            Self::Secret(_) => "a secret",
            Self::Output(_) => "an output",
            Self::Asset(_) => "an asset",
            Self::Archive(_) => "an archive",
            Self::Resource(_) => "a resource reference",
        }
    }

    /// Whether this is [`Value::Null`] itself, not a wrapper around it.
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    /// Whether this value is unknown as a whole, inside any wrappers.
    pub fn is_unknown(&self) -> bool {
        matches!(self.exposed(), Self::Unknown)
    }

    /// Whether this value is secret as a whole: a secret, or an output that is or wraps one.
    pub fn is_secret(&self) -> bool {
        match self {
            Self::Secret(_) => true,
            Self::Output(output) => output.is_secret() || output.expose().is_secret(),
            _ => false,
        }
    }

    /// Whether any part of this value is unknown, the ID of a referenced resource included.
    pub fn contains_unknown(&self) -> bool {
        match self.exposed() {
            Self::Unknown => true,
            Self::Resource(reference) => reference.id == crate::ResourceId::Unknown,
            plain => plain.children().any(Self::contains_unknown),
        }
    }

    /// Whether any part of this value is secret.
    pub fn contains_secret(&self) -> bool {
        self.is_secret() || self.exposed().children().any(Self::contains_secret)
    }

    /// The elements of an array, or the members of an object. It does not look inside a secret.
    pub fn children(&self) -> impl Iterator<Item = &Self> {
        let members = self.as_object().into_iter().flat_map(Map::values);
        self.as_array().into_iter().flatten().chain(members)
    }

    /// This value, with each of its [`children`](Self::children) changed by `change`.
    #[must_use]
    pub fn map_children(self, change: impl Fn(Self) -> Self) -> Self {
        match self {
            Self::Array(items) => items.into_iter().map(change).collect(),
            Self::Object(map) => {
                Self::Object(map.into_iter().map(|(k, v)| (k, change(v))).collect())
            }
            value => value,
        }
    }

    /// The value inside the secret and output wrappers around this one. Elements keep theirs.
    pub fn exposed(&self) -> &Self {
        match self {
            Self::Secret(secret) => secret.expose().exposed(),
            Self::Output(output) => output.expose().exposed(),
            value => value,
        }
    }

    /// As [`exposed`](Self::exposed), to edit a value while it keeps its secrecy and dependencies.
    pub fn exposed_mut(&mut self) -> &mut Self {
        match self {
            Self::Secret(secret) => secret.expose_mut().exposed_mut(),
            Self::Output(output) => output.expose_mut().exposed_mut(),
            value => value,
        }
    }

    /// As [`exposed`](Self::exposed), by value.
    #[must_use]
    pub fn into_exposed(self) -> Self {
        match self {
            Self::Secret(secret) => secret.into_exposed().into_exposed(),
            Self::Output(output) => output.into_exposed().into_exposed(),
            value => value,
        }
    }

    /// Removes the secret and output wrappers at every depth.
    #[must_use]
    pub fn strip_secrets(self) -> Self {
        self.into_exposed().map_children(Self::strip_secrets)
    }

    /// The boolean, if this is one. Like all the `as_` methods, it does not look inside a secret.
    pub fn as_bool(&self) -> Option<bool> {
        match self {
            Self::Bool(value) => Some(*value),
            _ => None,
        }
    }

    /// The number, if this is one.
    pub fn as_f64(&self) -> Option<f64> {
        match self {
            Self::Number(value) => Some(*value),
            _ => None,
        }
    }

    /// The text, if this is a string.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::String(value) => Some(value),
            _ => None,
        }
    }

    /// The elements, if this is an array.
    pub fn as_array(&self) -> Option<&[Self]> {
        match self {
            Self::Array(items) => Some(items),
            _ => None,
        }
    }

    /// The members, if this is an object.
    pub fn as_object(&self) -> Option<&Map> {
        match self {
            Self::Object(map) => Some(map),
            _ => None,
        }
    }

    /// As [`as_object`](Self::as_object), by value.
    pub fn into_object(self) -> Option<Map> {
        match self {
            Self::Object(map) => Some(map),
            _ => None,
        }
    }
}

macro_rules! value_from {
    ($($source:ty => $variant:ident),* $(,)?) => {$(
        impl From<$source> for Value {
            fn from(value: $source) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

value_from! {
    bool => Bool,
    f64 => Number,
    i32 => Number,
    u32 => Number,
    &str => String,
    String => String,
    Map => Object,
    Secret => Secret,
    Output => Output,
    Asset => Asset,
    Archive => Archive,
    ResourceReference => Resource,
}

impl<T: Into<Value>> From<Option<T>> for Value {
    fn from(value: Option<T>) -> Self {
        value.map_or(Self::Null, Into::into)
    }
}

impl<T: Into<Value>> From<Vec<T>> for Value {
    fn from(items: Vec<T>) -> Self {
        items.into_iter().collect()
    }
}

impl<T: Into<Value>> FromIterator<T> for Value {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self::Array(items.into_iter().map(Into::into).collect())
    }
}
