//! A Terraform schema under Pulumi's names. The package schema, both conversions, the stored state
//! and the diff are all read off one of these, so they cannot disagree.

mod customize;
mod for_diff;
mod signature;
mod suggest;

use std::collections::{BTreeMap, VecDeque};

use ferrospan_terraform::{self as tf, Body, Nesting, Type};

pub(crate) use self::signature::Signature;
pub(crate) use self::suggest::{Suggestion, suggest};
use crate::mapping::{AssetInput, AutoName, property_names};

#[derive(Debug)]
pub(crate) enum Shape {
    Bool,
    Number,
    String,
    Dynamic,
    Array(Collection, Box<Shape>),
    /// A collection of at most one block, which Pulumi shows as that block.
    Flattened(Collection, Box<Shape>),
    Map(Box<Shape>),
    Tuple(Vec<Shape>),
    Object(Fields),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Collection {
    List,
    Set,
}

/// The members of an object, in the order of their Terraform names.
#[derive(Debug)]
pub(crate) struct Fields(Vec<Field>);

#[derive(Debug)]
pub(crate) struct Field {
    pub(crate) name: String,
    pub(crate) terraform_name: String,
    /// Its usual name was taken.
    pub(crate) is_suffixed: bool,
    pub(crate) shape: Shape,
    pub(crate) mode: Mode,
    /// Sensitive or write-only.
    pub(crate) secret: bool,
    pub(crate) write_only: bool,
    /// Present for a nested block, as opposed to an attribute.
    pub(crate) block: Option<BlockRules>,
    /// Present if a value is generated when the program gives none.
    pub(crate) auto_name: Option<Box<AutoName>>,
    /// Present if it takes an asset or an archive.
    pub(crate) asset: Option<Box<AssetInput>>,
    pub(crate) docs: tf::Docs,
}

/// Who sets a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Required,
    Optional,
    OptionalComputed,
    Computed,
}

#[derive(Debug)]
pub(crate) struct BlockRules {
    pub(crate) min_items: usize,
    pub(crate) max_items: Option<usize>,
    /// What the provider is sent when the program has no such block.
    pub(crate) absent: tf::Value,
}

impl Shape {
    pub(crate) fn of_type(ty: &Type) -> Self {
        let boxed = |ty| Box::new(Self::of_type(ty));
        match ty {
            Type::Bool => Self::Bool,
            Type::Number => Self::Number,
            Type::String => Self::String,
            Type::List(element) => Self::Array(Collection::List, boxed(element)),
            Type::Set(element) => Self::Array(Collection::Set, boxed(element)),
            Type::Map(element) => Self::Map(boxed(element)),
            Type::Tuple(elements) => Self::Tuple(elements.iter().map(Self::of_type).collect()),
            Type::Object {
                attributes,
                optional,
            } => {
                let fields = attributes.iter().map(|(name, ty)| {
                    // Providers seldom mark any attribute, and then take null for each of them.
                    let is_optional = optional.is_empty() || optional.contains(name);
                    let mode = if is_optional {
                        Mode::Optional
                    } else {
                        Mode::Required
                    };
                    Field::new(name, Self::of_type(ty), mode)
                });
                Self::Object(Fields::named(fields.collect(), &BTreeMap::new()))
            }
            _ => Self::Dynamic,
        }
    }

    fn of_member(member: &tf::Member) -> Self {
        let nested = match (&member.body, member.nested()) {
            (_, Some(nested)) => nested,
            (Body::Leaf(ty), None) => return Self::of_type(ty),
            _ => return Self::Dynamic,
        };
        let object = Self::Object(Fields::of(&nested.block));
        let collection = match nested.nesting {
            Nesting::List => Collection::List,
            Nesting::Set => Collection::Set,
            Nesting::Map => return Self::Map(Box::new(object)),
            _ => return object,
        };
        if matches!(member.body, Body::Blocks(_)) && nested.max_items == Some(1) {
            Self::Flattened(collection, Box::new(object))
        } else {
            Self::Array(collection, Box::new(object))
        }
    }

    fn fields_mut(&mut self) -> Option<&mut Fields> {
        match self {
            Self::Object(fields) => Some(fields),
            Self::Array(_, inner) | Self::Flattened(_, inner) | Self::Map(inner) => {
                inner.fields_mut()
            }
            _ => None,
        }
    }

    /// The members of the objects that this shape is or collects.
    pub(crate) fn fields(&self) -> Option<&Fields> {
        match self {
            Self::Object(fields) => Some(fields),
            Self::Array(_, inner) | Self::Flattened(_, inner) | Self::Map(inner) => inner.fields(),
            _ => None,
        }
    }
}

impl Collection {
    pub(crate) fn of(self, elements: Vec<tf::Value>) -> tf::Value {
        match self {
            Self::List => tf::Value::List(elements),
            Self::Set => tf::Value::set(elements),
        }
    }
}

impl Fields {
    pub(crate) fn of(block: &tf::Block) -> Self {
        Self::with_aliases(block, &BTreeMap::new())
    }

    pub(crate) fn with_aliases(
        block: &tf::Block,
        aliases: &BTreeMap<&'static str, String>,
    ) -> Self {
        let fields = block
            .members
            .iter()
            .map(|(name, member)| Field::of(name, member));
        Self::named(fields.collect(), aliases)
    }

    fn named(mut fields: Vec<Field>, aliases: &BTreeMap<&'static str, String>) -> Self {
        let members = fields.iter().map(|field| {
            (
                field.terraform_name.as_str(),
                matches!(field.shape, Shape::Array(..)),
            )
        });
        let names = property_names(&members.collect::<Vec<_>>(), aliases);
        for (field, name) in fields.iter_mut().zip(names) {
            (field.name, field.is_suffixed) = name;
        }
        Self(fields)
    }

    pub(crate) fn iter(&self) -> std::slice::Iter<'_, Field> {
        self.0.iter()
    }

    /// These members, and then those of each object inside, the outer ones first.
    pub(crate) fn with_nested(&self) -> impl Iterator<Item = &Self> {
        let mut waiting = VecDeque::from([self]);
        std::iter::from_fn(move || {
            let next = waiting.pop_front()?;
            waiting.extend(next.iter().filter_map(|field| field.shape.fields()));
            Some(next)
        })
    }

    pub(crate) fn by_name(&self, name: &str) -> Option<&Field> {
        self.iter().find(|field| field.name == name)
    }

    pub(crate) fn by_terraform_name(&self, name: &str) -> Option<&Field> {
        let position = self
            .0
            .binary_search_by_key(&name, |field| &field.terraform_name);
        self.0.get(position.ok()?)
    }
}

impl Field {
    /// An attribute with the same name on both sides.
    pub(crate) fn new(name: &str, shape: Shape, mode: Mode) -> Self {
        Self {
            name: name.to_owned(),
            terraform_name: name.to_owned(),
            is_suffixed: false,
            shape,
            mode,
            secret: false,
            write_only: false,
            block: None,
            auto_name: None,
            asset: None,
            docs: tf::Docs::default(),
        }
    }

    fn of(name: &str, member: &tf::Member) -> Self {
        let mode = match (member.required, member.optional, member.computed) {
            (true, _, _) => Mode::Required,
            (_, true, true) => Mode::OptionalComputed,
            (_, false, true) => Mode::Computed,
            (_, _, false) => Mode::Optional,
        };
        let block = match &member.body {
            Body::Blocks(nested) => Some(BlockRules {
                min_items: nested.min_items,
                max_items: nested.max_items,
                absent: member.absent_value(),
            }),
            _ => None,
        };
        Self {
            secret: member.sensitive || member.write_only,
            write_only: member.write_only,
            block,
            docs: member.docs.clone(),
            ..Self::new(name, Shape::of_member(member), mode)
        }
    }

    /// Whether a program may set it.
    pub(crate) fn is_input(&self) -> bool {
        self.mode != Mode::Computed
    }

    pub(crate) fn is_auto_named(&self) -> bool {
        self.auto_name.is_some()
    }

    /// What the provider is sent when the program leaves it out.
    pub(crate) fn absent_value(&self) -> tf::Value {
        self.block
            .as_ref()
            .map(|rules| rules.absent.clone())
            .unwrap_or_default()
    }
}
