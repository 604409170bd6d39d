//! A generated resource type, and the conversions of its values.
//!
//! Values are JSON in Pulumi's names and shapes, with [`UNKNOWN`] for an unknown. Nothing here uses
//! the bridge, so that a fault of the bridge cannot cancel itself out.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use ferrospan_property::Segment;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};

use crate::UNKNOWN;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Kind {
    #[default]
    String,
    Number,
    Int,
    Bool,
    List,
    Set,
    Map,
    Object,
    Tuple,
    Dynamic,
}

/// Any value, and anything inside it.
pub(super) static DYNAMIC: LazyLock<Field> = LazyLock::new(|| Field::new(Kind::Dynamic));

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Nesting {
    Block,
    Attribute,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Mode {
    Required,
    Computed,
    OptionalComputed,
}

/// A field as the fixtures' README describes it. [`Field::description`] adds the skipped members,
/// which mean something even when they are empty.
#[derive(Clone, Debug, Default, Serialize)]
pub(super) struct Field {
    #[serde(rename = "type")]
    pub(super) kind: Kind,
    #[serde(skip)]
    pub(super) of: Option<Box<Field>>,
    pub(super) fields: BTreeMap<String, Field>,
    /// A tuple's elements.
    #[serde(skip)]
    pub(super) items: Vec<Field>,
    pub(super) nesting: Option<Nesting>,
    pub(super) min_items: u8,
    pub(super) max_items: u8,
    pub(super) mode: Option<Mode>,
    #[serde(skip)]
    pub(super) default: Option<Value>,
    /// Whether its value differs from run to run, so that only being known can be compared.
    #[serde(skip)]
    pub(super) volatile: bool,
    /// Whether its flags are kept from the schema, as the SDK does inside an attribute.
    #[serde(skip)]
    pub(super) undeclared: bool,
    pub(super) sensitive: bool,
    pub(super) force_new: bool,
    pub(super) keep: bool,
    pub(super) ignore_case: bool,
    pub(super) lower_case: bool,
    pub(super) replace_if_lower: bool,
    pub(super) always_listed: bool,
    pub(super) hash_by: Option<&'static str>,
    pub(super) follows: Option<&'static str>,
    pub(super) merges: Option<&'static str>,
    pub(super) was: Option<&'static str>,
}

impl Field {
    pub(super) fn new(kind: Kind) -> Self {
        Self {
            kind,
            ..Self::default()
        }
    }

    pub(super) fn collection(kind: Kind, of: Self) -> Self {
        Self {
            of: Some(Box::new(of)),
            ..Self::new(kind)
        }
    }

    pub(super) fn is_block(&self) -> bool {
        self.nesting == Some(Nesting::Block)
    }

    pub(super) fn is_scalar(&self) -> bool {
        self.of.is_none() && !matches!(self.kind, Kind::Object | Kind::Tuple | Kind::Dynamic)
    }

    pub(super) fn is_sensitive(&self) -> bool {
        self.sensitive && !self.undeclared
    }

    pub(super) fn is_computed(&self) -> bool {
        matches!(self.mode, Some(Mode::Computed | Mode::OptionalComputed))
    }

    /// Whether Pulumi shows this collection as its one element.
    pub(super) fn is_flattened(&self) -> bool {
        self.max_items == 1 && self.of.is_some()
    }

    /// The field that describes this one's value as Pulumi shows it.
    pub(super) fn shown(&self) -> &Self {
        if self.is_flattened() {
            self.element()
        } else {
            self
        }
    }

    /// A collection's element, or else the field itself.
    pub(super) fn element(&self) -> &Self {
        match self.kind {
            Kind::Tuple => &DYNAMIC,
            _ => self.of.as_deref().unwrap_or(self),
        }
    }

    /// An object's members, each with its Terraform name and its Pulumi name.
    pub(super) fn members(&self) -> impl Iterator<Item = (&str, String, &Self)> {
        self.fields
            .iter()
            .map(|(name, field)| (name.as_str(), field.pulumi_name(name), field))
    }

    /// The field under a key of this one's value.
    pub(super) fn child(&self, key: &str) -> Option<&Self> {
        match self.shown().kind {
            Kind::Map | Kind::Dynamic => Some(self.element()),
            _ => self
                .shown()
                .members()
                .find(|(_, name, _)| name == key)
                .map(|(.., field)| field),
        }
    }

    /// Knows only as many plurals as the cases need.
    pub(super) fn pulumi_name(&self, name: &str) -> String {
        let name = camel_case(name);
        match name.strip_suffix("Index") {
            _ if !matches!(self.shown().kind, Kind::List | Kind::Set) => name,
            Some(stem) => format!("{stem}Indices"),
            None if name.ends_with("ss") => name + "es",
            None if name.ends_with("cy") => name.replace("cy", "cies"),
            None if name.ends_with('s') => name,
            None => name + "s",
        }
    }

    /// The JSON that the fixtures read, without the members that say nothing.
    pub(super) fn description(&self) -> Value {
        let mut description = json!(self);
        description["fields"] = self
            .fields
            .iter()
            .map(|(name, field)| (name.as_str(), field.description()))
            .collect();
        let silent = [
            Value::Null,
            json!(false),
            json!(0),
            json!({}),
            json!("string"),
        ];
        if let Value::Object(members) = &mut description {
            members.retain(|_, value| !silent.contains(value));
            if self.kind == Kind::Tuple {
                members.insert(
                    "items".into(),
                    self.items.iter().map(Self::description).collect(),
                );
            }
            members.extend(self.of.iter().map(|of| ("of".into(), of.description())));
            members.extend(
                self.default
                    .iter()
                    .map(|value| ("default".into(), self.to_terraform(value))),
            );
        }
        description
    }

    /// An attribute's value under Terraform's names, with every member present.
    pub(super) fn to_terraform(&self, value: &Value) -> Value {
        match value {
            Value::Object(_) if self.kind == Kind::Object => self
                .members()
                .map(|(name, shown, field)| (name, field.to_terraform(&value[shown])))
                .collect(),
            _ => map_elements(value, |element| self.element().to_terraform(element)),
        }
    }

    /// A whole object as Terraform stores it: the reverse of [`to_pulumi`](Self::to_pulumi).
    pub(super) fn to_stored(&self, value: &Value) -> Value {
        match value {
            Value::Null if self.is_block() && self.kind == Kind::Map => json!({}),
            Value::Null if self.is_block() && self.of.is_some() => json!([]),
            Value::Object(_) if self.is_flattened() => json!([self.element().to_stored(value)]),
            Value::Object(_) if self.kind == Kind::Object => self
                .members()
                .map(|(name, shown, field)| (name, field.to_stored(&value[shown])))
                .collect(),
            _ => map_elements(value, |element| self.element().to_stored(element)),
        }
    }

    /// A value from a state file, without the types that it gives dynamic values.
    pub(super) fn untyped(&self, value: &Value) -> Value {
        match value {
            _ if self.kind == Kind::Dynamic => value["value"].clone(),
            Value::Object(_) if self.kind == Kind::Object => (self.fields.iter())
                .map(|(name, field)| (name, field.untyped(&value[name])))
                .collect(),
            _ if self.kind == Kind::Tuple => value.clone(),
            _ => map_elements(value, |element| self.element().untyped(element)),
        }
    }

    /// A Terraform value in Pulumi's names and shapes.
    pub(super) fn to_pulumi(&self, value: &Value) -> Value {
        match value {
            Value::Array(elements) if self.is_flattened() && elements.len() <= 1 => {
                self.element().to_pulumi(&value[0])
            }
            Value::Object(_) if self.kind == Kind::Object => self
                .members()
                .map(|(name, shown, field)| (shown, field.to_pulumi(&value[name])))
                .collect(),
            _ => map_elements(value, |element| self.element().to_pulumi(element)),
        }
    }

    /// Spells a value in one way: numbers as floats, and no null members or empty lists of blocks,
    /// which Terraform does not tell from absent ones. Null and empty attributes stay distinct.
    pub(super) fn tidy(&self, value: &Value) -> Value {
        match value {
            Value::String(_) | Value::Number(_) if self.volatile && value != UNKNOWN => {
                json!("(known)")
            }
            Value::Number(number) => json!(number.as_f64()),
            Value::Object(members) if self.shown().kind == Kind::Object => members
                .iter()
                .filter_map(|(key, member)| match self.child(key) {
                    _ if member.is_null() || key.starts_with("__") => None,
                    Some(field) if field.holds_no_blocks(member) => None,
                    Some(field) => Some((key, field.tidy(member))),
                    None => Some((key, member.clone())),
                })
                .collect(),
            _ => map_elements(value, |element| self.element().tidy(element)),
        }
    }

    /// A tidy value with its sets in one order, so that equal values are equal as JSON.
    pub(super) fn canonical(&self, value: &Value) -> Value {
        let mut value = self.tidy(value);
        self.sort_sets(&mut value);
        value
    }

    fn sort_sets(&self, value: &mut Value) {
        match value {
            Value::Object(members) => {
                for (key, member) in members {
                    if let Some(field) = self.child(key) {
                        field.sort_sets(member);
                    }
                }
            }
            Value::Array(elements) => {
                elements
                    .iter_mut()
                    .for_each(|element| self.element().sort_sets(element));
                if self.kind == Kind::Set {
                    elements.sort_by_cached_key(Value::to_string);
                }
            }
            _ => {}
        }
    }

    fn holds_no_blocks(&self, value: &Value) -> bool {
        self.is_block() && self.shown().of.is_some() && (*value == json!([]) || *value == json!({}))
    }
}

pub(super) fn camel_case(snake: &str) -> String {
    let mut words = snake.split('_');
    let first = words.next().unwrap_or_default().to_owned();
    first + &words.map(capitalized).collect::<String>()
}

pub(super) fn capitalized(word: &str) -> String {
    word[..1].to_uppercase() + &word[1..]
}

/// Applies a function to each element of an array or object.
pub(super) fn map_elements(value: &Value, convert: impl Fn(&Value) -> Value) -> Value {
    match value {
        Value::Array(elements) => elements.iter().map(convert).collect(),
        Value::Object(entries) => {
            let entries = entries
                .iter()
                .map(|(key, entry)| (key.clone(), convert(entry)));
            Value::Object(entries.collect::<Map<_, _>>())
        }
        scalar => scalar.clone(),
    }
}

/// An array's elements; none for any other value.
pub(super) fn elements(value: &Value) -> &[Value] {
    value.as_array().map_or(&[], Vec::as_slice)
}

pub(super) fn child<'a>(value: &'a Value, segment: &Segment) -> &'a Value {
    match segment {
        Segment::Key(key) => &value[key],
        Segment::Index(index) => &value[index],
        Segment::Wildcard => &Value::Null,
    }
}

/// The keys that either of two values has.
pub(super) fn keys<'a>(a: &'a Value, b: &'a Value) -> BTreeSet<&'a str> {
    let objects = [a, b].into_iter().filter_map(Value::as_object);
    objects.flat_map(Map::keys).map(String::as_str).collect()
}

pub(super) fn contains_unknown(value: &Value) -> bool {
    match value {
        Value::Array(elements) => elements.iter().any(contains_unknown),
        Value::Object(entries) => entries.values().any(contains_unknown),
        scalar => scalar == UNKNOWN,
    }
}
