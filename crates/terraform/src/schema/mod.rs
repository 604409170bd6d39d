//! What a provider says about its types, in one model for both protocols.

mod decode;
pub(crate) mod index;
#[cfg(test)]
pub(crate) mod testing;

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Type, Value};

/// The kinds of thing that a provider offers by name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Kind {
    /// A managed resource.
    Resource,
    /// A data source.
    DataSource,
    /// A provider function.
    Function,
    /// An ephemeral resource.
    Ephemeral,
    /// A search for the objects of the resource type that has the same name.
    List,
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Resource => "resource",
            Self::DataSource => "data source",
            Self::Ephemeral => "ephemeral resource",
            Self::Function => "function",
            Self::List => "list resource",
        })
    }
}

/// The members of a resource, a data source, a provider's configuration, or an object inside one.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Block {
    /// Attributes and nested blocks, which share one namespace.
    pub members: BTreeMap<String, Member>,
    /// The provider's words for the user.
    pub docs: Docs,
}

/// An attribute or a nested block.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Member {
    /// What the member holds.
    pub body: Body,
    /// The user must set it. For a block: it has a minimum count.
    pub required: bool,
    /// The user may set it.
    pub optional: bool,
    /// The provider may choose it when the user does not.
    pub computed: bool,
    /// It must not be shown.
    pub sensitive: bool,
    /// The provider receives it but never returns it.
    pub write_only: bool,
    /// The provider's words for the user.
    pub docs: Docs,
}

/// What a [`Member`] holds.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Body {
    /// A value that is planned as a whole.
    Leaf(Type),
    /// Nested attributes. Absent means null.
    Attributes(Nested),
    /// Nested blocks. An absent collection is empty, never null.
    Blocks(Nested),
}

/// Objects nested in a [`Member`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Nested {
    /// How the objects are collected.
    pub nesting: Nesting,
    /// The members of each object.
    pub block: Block,
    /// The fewest objects allowed.
    pub min_items: usize,
    /// The most objects allowed, if there is a limit.
    pub max_items: Option<usize>,
}

/// How nested objects are collected.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Nesting {
    /// One object, or null.
    Single,
    /// One object that is never null.
    Group,
    /// A list of objects.
    List,
    /// A set of objects.
    Set,
    /// A map of objects.
    Map,
}

/// A description and a deprecation notice.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Docs {
    /// Plain text or Markdown; often empty.
    pub description: String,
    /// Present if the thing is deprecated. The message may be empty.
    pub deprecation: Option<String>,
}

/// The parameters and result of a provider function.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Signature {
    /// The positional parameters.
    pub parameters: Vec<Parameter>,
    /// The parameter that takes any further arguments.
    pub variadic: Option<Parameter>,
    /// The type of the result.
    pub result: Type,
    /// The provider's words for the user.
    pub docs: Docs,
}

/// One parameter of a provider function.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Parameter {
    /// For display only; it may be empty or repeated.
    pub name: String,
    /// The type of the argument.
    pub ty: Type,
    /// Whether the argument may be null.
    pub nullable: bool,
    /// Whether the function can be called while the argument holds unknowns.
    pub allows_unknown: bool,
    /// The provider's words for the user.
    pub description: String,
}

/// A block with the version of the state that it describes.
#[derive(Debug, Default)]
pub(crate) struct Schema {
    pub(crate) version: i64,
    pub(crate) block: Block,
}

/// The type and version of a resource's identity.
#[derive(Debug)]
pub(crate) struct IdentitySchema {
    pub(crate) version: i64,
    pub(crate) ty: Type,
}

impl Block {
    /// The type of the block's values.
    pub fn implied_type(&self) -> Type {
        let members = self.members.iter();
        Type::object(members.map(|(name, member)| (name.clone(), member.implied_type())))
    }

    /// The value of a block in which nothing is set.
    pub fn empty_value(&self) -> Value {
        let members = self.members.iter();
        Value::Object(
            members
                .map(|(name, member)| (name.clone(), member.absent_value()))
                .collect(),
        )
    }

    /// Calls `edit` on every member of `object` and of the objects nested in it, outermost first.
    pub(crate) fn edit_members(&self, object: &mut Value, edit: &impl Fn(&Member, &mut Value)) {
        let Value::Object(attributes) = object else {
            return;
        };
        for (name, member) in &self.members {
            let Some(value) = attributes.get_mut(name) else {
                continue;
            };
            edit(member, value);
            let Some(Nested { block, .. }) = member.nested() else {
                continue;
            };
            let descend = |object: &mut Value| block.edit_members(object, edit);
            match value {
                Value::List(objects) | Value::Set(objects) => objects.iter_mut().for_each(descend),
                Value::Map(objects) => objects.values_mut().for_each(descend),
                object => descend(object),
            }
        }
    }
}

impl Member {
    /// A member with no flag set.
    pub fn new(body: Body) -> Self {
        Self {
            body,
            required: false,
            optional: false,
            computed: false,
            sensitive: false,
            write_only: false,
            docs: Docs::default(),
        }
    }

    /// The nested attributes or blocks, unless this is a leaf.
    pub fn nested(&self) -> Option<&Nested> {
        match &self.body {
            Body::Leaf(_) => None,
            Body::Attributes(nested) | Body::Blocks(nested) => Some(nested),
        }
    }

    /// The value that a configuration holds when the user leaves the member out.
    pub fn absent_value(&self) -> Value {
        let Body::Blocks(nested) = &self.body else {
            return Value::Null;
        };
        match nested.nesting {
            Nesting::Single => Value::Null,
            Nesting::Group => nested.block.empty_value(),
            Nesting::List => Value::List(Vec::new()),
            Nesting::Set => Value::Set(Vec::new()),
            Nesting::Map => Value::Map(BTreeMap::new()),
        }
    }

    fn implied_type(&self) -> Type {
        let nested = match &self.body {
            Body::Leaf(ty) => return ty.clone(),
            Body::Attributes(nested) | Body::Blocks(nested) => nested,
        };
        let object = nested.block.implied_type();
        match nested.nesting {
            Nesting::Single | Nesting::Group => object,
            Nesting::List => Type::List(Box::new(object)),
            Nesting::Set => Type::Set(Box::new(object)),
            Nesting::Map => Type::Map(Box::new(object)),
        }
    }
}

impl Nested {
    /// Nested objects with no limit on their count.
    pub fn new(nesting: Nesting, block: Block) -> Self {
        Self {
            nesting,
            block,
            min_items: 0,
            max_items: None,
        }
    }
}

impl FromIterator<(String, Member)> for Block {
    fn from_iter<I: IntoIterator<Item = (String, Member)>>(members: I) -> Self {
        Self {
            members: members.into_iter().collect(),
            docs: Docs::default(),
        }
    }
}
