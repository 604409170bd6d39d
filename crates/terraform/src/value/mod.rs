//! Terraform's types and values, and their two encodings.

pub(crate) mod bytes;
pub(crate) mod json;
mod likeness;
pub(crate) mod msgpack;
mod number;
mod path;
pub(crate) mod salvage;
mod set_order;
#[cfg(test)]
mod tests;
mod types;

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::hash::{Hash, Hasher};

use unicode_normalization::{UnicodeNormalization, is_nfc};

pub(crate) use likeness::hash_of;
pub use number::{Number, NumberError};
pub use path::{Path, Step, ValueError};
pub use types::Type;

/// The deepest nesting of a value that a decoder accepts.
const MAX_DEPTH: usize = 128;

/// A Terraform value.
///
/// `==` is structural: sets ignore order, an unknown equals an unknown, and null differs from every
/// empty value. Values do not know whether they are sensitive, so `Debug` shows no data at all.
#[derive(Clone, Default)]
#[non_exhaustive]
pub enum Value {
    /// The absence of a value, of any type.
    #[default]
    Null,
    /// A value that only applying will tell.
    Unknown,
    /// A boolean.
    Bool(bool),
    /// An exact number.
    Number(Number),
    /// Text. [`Value::string`] normalises it as Terraform does. A byte that is not UTF-8 is spelt as
    /// two noncharacters: U+FDE0 plus its upper four bits, and U+FDD0 plus its lower four.
    String(String),
    /// Elements of one type, in order.
    List(Vec<Value>),
    /// Distinct elements of one type. [`Value::set`] merges and orders them as Terraform does.
    Set(Vec<Value>),
    /// Elements that each have their own type.
    Tuple(Vec<Value>),
    /// Elements of one type under keys that the user chooses.
    Map(BTreeMap<String, Value>),
    /// Attributes that the type names.
    Object(BTreeMap<String, Value>),
    /// A known, non-null value in a slot of type [`Type::Dynamic`], with its concrete type.
    Dynamic(Box<Type>, Box<Value>),
}

impl Value {
    /// A string in Unicode normal form C, the only form that Terraform compares and stores.
    pub fn string(text: &str) -> Self {
        Self::String(normalise(text))
    }

    /// A string of any bytes, which a provider gets as they are unless they are UTF-8.
    pub fn bytes(bytes: &[u8]) -> Self {
        Self::string(&bytes::to_text(bytes))
    }

    /// A map whose keys are in Unicode normal form C.
    pub fn map<'a>(entries: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        let entries = entries.into_iter();
        Self::Map(
            entries
                .map(|(key, value)| (normalise(key), value))
                .collect(),
        )
    }

    /// A set in Terraform's iteration order. Equal elements merge unless they hold an unknown.
    pub fn set(elements: Vec<Self>) -> Self {
        let mut elements = set_order::distinct(elements);
        set_order::sort(&mut elements);
        Self::Set(elements)
    }

    /// The content of a dynamic slot. Null and unknown need no type, and stay bare.
    pub fn dynamic(concrete: Type, value: Self) -> Self {
        match value {
            Self::Null | Self::Unknown | Self::Dynamic(..) => value,
            _ => Self::Dynamic(Box::new(concrete), Box::new(value)),
        }
    }

    /// Whether this is [`Value::Null`].
    pub fn is_null(&self) -> bool {
        matches!(self, Self::Null)
    }

    /// Whether this is [`Value::Unknown`] itself, as opposed to holding one.
    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Unknown)
    }

    /// Whether no unknown occurs at any depth.
    pub fn is_wholly_known(&self) -> bool {
        !self.any(&Self::is_unknown)
    }

    /// The elements of a list, set or tuple.
    pub fn elements(&self) -> Option<&[Self]> {
        match self {
            Self::List(elements) | Self::Set(elements) | Self::Tuple(elements) => Some(elements),
            Self::Dynamic(_, value) => value.elements(),
            _ => None,
        }
    }

    /// The entries of a map or the attributes of an object.
    pub fn entries(&self) -> Option<&BTreeMap<String, Self>> {
        match self {
            Self::Map(entries) | Self::Object(entries) => Some(entries),
            Self::Dynamic(_, value) => value.entries(),
            _ => None,
        }
    }

    /// One attribute or map entry; null if there is none.
    pub fn member(&self, name: &str) -> &Self {
        let member = self.entries().and_then(|entries| entries.get(name));
        member.unwrap_or(&Self::Null)
    }

    /// The value at `path`, if every step exists. Whatever lies below an unknown is unknown.
    pub fn at(&self, path: &Path) -> Option<&Self> {
        let mut steps = path.steps().iter();
        steps.try_fold(self, |value, step| match (value, step) {
            (Self::Unknown, _) => Some(value),
            (_, Step::Attribute(name) | Step::Key(name)) => value.entries()?.get(name),
            (_, Step::Index(index)) => value.elements()?.get(*index),
        })
    }

    /// Whether `test` holds for this value or for one at any depth inside it.
    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self)
            || match self {
                Self::List(elements) | Self::Set(elements) | Self::Tuple(elements) => {
                    elements.iter().any(|element| element.any(test))
                }
                Self::Map(entries) | Self::Object(entries) => {
                    entries.values().any(|entry| entry.any(test))
                }
                Self::Dynamic(_, value) => value.any(test),
                _ => false,
            }
    }

    /// Replaces each unknown with null, which makes a faulty result storable.
    pub(crate) fn null_unknowns(&mut self) {
        if self.is_unknown() {
            *self = Self::Null;
        }
        self.edit_children(Self::null_unknowns);
    }

    /// Puts every set in Terraform's order.
    pub(crate) fn sort_sets(&mut self) {
        self.edit_children(Self::sort_sets);
        if let Self::Set(elements) = self {
            set_order::sort(elements);
        }
    }

    fn edit_children(&mut self, edit: fn(&mut Self)) {
        match self {
            Self::List(elements) | Self::Set(elements) | Self::Tuple(elements) => {
                elements.iter_mut().for_each(edit);
            }
            Self::Map(entries) | Self::Object(entries) => entries.values_mut().for_each(edit),
            Self::Dynamic(_, value) => edit(value),
            _ => {}
        }
    }

    /// What sort of value this is, for messages that must not show the value.
    pub(crate) fn kind(&self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Unknown => "an unknown value",
            Self::Bool(_) => "a bool",
            Self::Number(_) => "a number",
            Self::String(_) => "a string",
            Self::List(_) => "a list",
            Self::Set(_) => "a set",
            Self::Tuple(_) => "a tuple",
            Self::Map(_) => "a map",
            Self::Object(_) => "an object",
            Self::Dynamic(..) => "a dynamic value",
        }
    }
}

fn normalise(text: &str) -> String {
    // What looks like a letter and its accent in binary data is neither.
    if is_nfc(text) || bytes::spelt_by(text).is_some() {
        text.to_owned()
    } else {
        text.nfc().collect()
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Null, Self::Null) | (Self::Unknown, Self::Unknown) => true,
            (Self::Bool(a), Self::Bool(b)) => a == b,
            (Self::Number(a), Self::Number(b)) => a == b,
            (Self::String(a), Self::String(b)) => a == b,
            (Self::List(a), Self::List(b)) | (Self::Tuple(a), Self::Tuple(b)) => a == b,
            (Self::Set(a), Self::Set(b)) => a.len() == b.len() && (a == b || tally(a) == tally(b)),
            (Self::Map(a), Self::Map(b)) | (Self::Object(a), Self::Object(b)) => a == b,
            (Self::Dynamic(s, a), Self::Dynamic(t, b)) => s == t && a == b,
            _ => false,
        }
    }
}

impl Eq for Value {}

fn tally(elements: &[Value]) -> HashMap<&Value, usize> {
    let mut counts = HashMap::with_capacity(elements.len());
    for element in elements {
        *counts.entry(element).or_default() += 1;
    }
    counts
}

impl Hash for Value {
    fn hash<H: Hasher>(&self, state: &mut H) {
        std::mem::discriminant(self).hash(state);
        match self {
            Self::Null | Self::Unknown => {}
            Self::Bool(value) => value.hash(state),
            Self::Number(number) => number.hash(state),
            Self::String(text) => text.hash(state),
            Self::List(elements) | Self::Tuple(elements) => elements.hash(state),
            Self::Set(elements) => {
                let hashes = elements.iter().map(hash_of);
                hashes.fold(0, u64::wrapping_add).hash(state);
            }
            Self::Map(entries) | Self::Object(entries) => entries.hash(state),
            Self::Dynamic(_, value) => value.hash(state),
        }
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "<{}>", self.kind())
    }
}
