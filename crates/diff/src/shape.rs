//! What a diff needs to know of a resource's schema.

use std::collections::BTreeMap;
use std::sync::Arc;

/// The type of a value, in Pulumi's names and nesting. Cloning one shares it.
///
/// A shape may be partial: a member that it does not name, or a value that does not fit it, is
/// compared as [`Dynamic`](Self::Dynamic). A block that Pulumi flattens to its only element is
/// just that element's object.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub enum Shape {
    /// Anything. Arrays are lists, objects are maps, and `5` differs from `"5"`.
    #[default]
    Dynamic,
    /// Text. `1` is the same as `"1"`, and `true` as `"true"`.
    String,
    /// A number. A decimal string stands for its exact value, however many digits it has.
    Number,
    /// True or false, which may be written `"true"` and `"false"`.
    Bool,
    /// An array whose order matters.
    List(Arc<Shape>),
    /// An array whose order and duplicates do not matter.
    Set(Arc<Shape>),
    /// An object whose keys are the user's data.
    Map(Arc<Shape>),
    /// An object whose keys the schema fixes.
    Object(Arc<BTreeMap<String, Member>>),
}

static DYNAMIC: Shape = Shape::Dynamic;

impl Shape {
    /// A list of `element`.
    pub fn list(element: Self) -> Self {
        Self::List(Arc::new(element))
    }

    /// A set of `element`.
    pub fn set(element: Self) -> Self {
        Self::Set(Arc::new(element))
    }

    /// A map of `element`.
    pub fn map(element: Self) -> Self {
        Self::Map(Arc::new(element))
    }

    /// An object of named members. A bare shape is an ordinary member.
    pub fn object<K, M>(members: impl IntoIterator<Item = (K, M)>) -> Self
    where
        K: Into<String>,
        M: Into<Member>,
    {
        let members = members
            .into_iter()
            .map(|(name, member)| (name.into(), member.into()));
        Self::Object(Arc::new(members.collect()))
    }

    /// The shape of an array's elements.
    pub(crate) fn element(&self) -> &Self {
        match self {
            Self::List(element) | Self::Set(element) => element,
            _ => &DYNAMIC,
        }
    }

    /// What an object holds under `key`.
    pub(crate) fn child(&self, key: &str) -> (&Self, Traits) {
        let (_, shape, traits) = self.named_child(key);
        (shape, traits)
    }

    /// As [`child`](Self::child), with the shape's own copy of a member's name. The elements of a
    /// large set then share one copy, which stays in the processor's cache while they are compared.
    pub(crate) fn named_child<'s: 'k, 'k>(&'s self, key: &'k str) -> (&'k str, &'s Self, Traits) {
        match self {
            Self::Map(element) => (key, element, Traits::NONE),
            Self::Object(members) => match members.get_key_value(key) {
                Some((name, member)) => (name, &member.shape, member.traits),
                None if key.starts_with("__") => (key, &DYNAMIC, Traits::RESERVED),
                None => (key, &DYNAMIC, Traits::NONE),
            },
            _ => (key, &DYNAMIC, Traits::NONE),
        }
    }

    pub(crate) fn is_object(&self) -> bool {
        matches!(self, Self::Object(_))
    }

    pub(crate) fn is_set(&self) -> bool {
        matches!(self, Self::Set(_))
    }
}

/// One member of an object: its shape, and who may set and see it.
#[derive(Clone, Debug)]
pub struct Member {
    pub(crate) shape: Shape,
    pub(crate) traits: Traits,
}

impl Member {
    /// A member that the program sets, or leaves unset.
    pub const fn new(shape: Shape) -> Self {
        Self {
            shape,
            traits: Traits::NONE,
        }
    }

    /// The provider chooses its value if the program does not.
    #[must_use]
    pub fn computed(mut self) -> Self {
        self.traits.computed = true;
        self
    }

    /// Only the provider sets it, so it is no part of an element's identity.
    #[must_use]
    pub fn computed_only(mut self) -> Self {
        self.traits.computed_only = true;
        self.computed()
    }

    /// Its value is secret, whether or not it is wrapped as one.
    #[must_use]
    pub fn secret(mut self) -> Self {
        self.traits.secret = true;
        self
    }

    /// The provider receives it but never stores it, so it is not compared. It counts as secret.
    #[must_use]
    pub fn write_only(mut self) -> Self {
        self.traits.unstored = true;
        self.secret()
    }
}

impl From<Shape> for Member {
    fn from(shape: Shape) -> Self {
        Self::new(shape)
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Traits {
    pub computed: bool,
    pub computed_only: bool,
    pub secret: bool,
    /// No part of the remote object's state.
    pub unstored: bool,
}

impl Traits {
    pub(crate) const NONE: Self = Self {
        computed: false,
        computed_only: false,
        secret: false,
        unstored: false,
    };

    /// Bookkeeping that a plugin keeps beside the members, such as `__meta` and `__defaults`.
    const RESERVED: Self = Self {
        unstored: true,
        ..Self::NONE
    };
}
