//! The tree that every comparison works on.
//!
//! A [`Node`] is a value read through its shape. Wrappers become flags, scalars take the schema's
//! type, null members are gone, and each node knows its hash. A set stays in the order in which it
//! arrived, since walking a large one in any other is several times slower. Nothing computed from
//! it may depend on that order, so every choice between its elements goes by [`Node::rank`].

mod read;
mod scalar;
mod set;
mod text;

use std::borrow::Cow;
use std::hash::{BuildHasher, Hash};

use ferrospan_property::{Segment, Value};
use foldhash::quality::FixedState;

pub(crate) use set::Repeats;
pub(crate) use text::escape;

/// The named children of a node, in key order.
pub(crate) type Fields<'a> = Vec<(&'a str, Node<'a>)>;

#[derive(Clone)]
pub(crate) enum Form<'a> {
    /// Found only in a map or an array.
    Null,
    Bool(bool),
    Number(f64),
    /// The digits of a number that no `f64` holds.
    Decimal(&'a str),
    Text(Cow<'a, str>),
    /// Bytes, an asset, an archive or a resource reference.
    Opaque(&'a Value),
    Unknown,
    /// A member that the program leaves unset and the provider will choose when it applies.
    Pending,
    Object(Fields<'a>),
    Map(Fields<'a>),
    List(Vec<Node<'a>>),
    /// The distinct elements, and the length of the array that they came from.
    Set(Vec<Node<'a>>, usize),
}

#[derive(Clone)]
pub(crate) struct Node<'a> {
    pub form: Form<'a>,
    /// Equal for nodes that are the [`same`](Self::same), and for maps and arrays that differ only
    /// in [blank](Self::is_blank) values.
    pub hash: u64,
    /// The number of known scalars within.
    pub weight: u32,
    /// Where this element stands in the array that it came from.
    pub position: usize,
    pub in_set: bool,
    pub secret: bool,
    /// The provider chooses this member if the program does not.
    pub computed: bool,
    pub computed_only: bool,
    /// This member of an input is a blank that leaves the value to the provider.
    pub defers: bool,
    /// The plan left this unknown or out, and it was filled in from the inputs.
    pub assumed: bool,
    /// Something within is unknown.
    pub unknown: bool,
    /// Something within is unknown, pending or assumed.
    pub unsettled: bool,
    /// This is an object or holds one, so it may match without being equal.
    pub has_members: bool,
}

/// A hash that is the same on every run.
pub(crate) fn hash(value: impl Hash) -> u64 {
    FixedState::default().hash_one(value)
}

impl<'a> Node<'a> {
    pub(crate) fn new(mut form: Form<'a>) -> Self {
        if let Form::Set(elements, _) = &mut form {
            set::normalise(elements);
        }
        let known_scalar = matches!(
            form,
            Form::Bool(_) | Form::Number(_) | Form::Decimal(_) | Form::Text(_) | Form::Opaque(_)
        );
        let mut weight = u32::from(known_scalar);
        let mut unknown = matches!(form, Form::Unknown);
        let mut unsettled = matches!(form, Form::Unknown | Form::Pending);
        let mut has_members = matches!(form, Form::Object(_));
        for child in form.children() {
            weight = weight.saturating_add(child.weight);
            unknown |= child.unknown;
            unsettled |= child.unsettled;
            has_members |= child.has_members;
        }
        Self {
            hash: form.hash(),
            form,
            weight,
            position: 0,
            in_set: false,
            secret: false,
            computed: false,
            computed_only: false,
            defers: false,
            assumed: false,
            unknown,
            unsettled,
            has_members,
        }
    }

    /// Another value in this node's place.
    pub(crate) fn with_form(&self, form: Form<'a>) -> Self {
        Self {
            position: self.position,
            secret: self.secret,
            computed: self.computed,
            computed_only: self.computed_only,
            ..Self::new(form)
        }
    }

    /// Exact equality, with sets unordered. One unknown is the same as another.
    pub(crate) fn same(&self, other: &Self) -> bool {
        self.hash == other.hash
            && match (&self.form, &other.form) {
                (Form::Null, Form::Null)
                | (Form::Unknown, Form::Unknown)
                | (Form::Pending, Form::Pending) => true,
                (Form::Bool(a), Form::Bool(b)) => a == b,
                (Form::Number(a), Form::Number(b)) => a.to_bits() == b.to_bits(),
                (Form::Decimal(a), Form::Decimal(b)) => {
                    scalar::Digits::of(a) == scalar::Digits::of(b)
                }
                (Form::Text(a), Form::Text(b)) => a == b,
                (Form::Opaque(a), Form::Opaque(b)) => scalar::same_opaque(a, b),
                (Form::Object(a), Form::Object(b)) | (Form::Map(a), Form::Map(b)) => {
                    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.0 == b.0 && a.1.same(&b.1))
                }
                (Form::Set(a, _), Form::Set(b, _)) => set::same(a, b),
                (Form::List(a), Form::List(b)) => {
                    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| a.same(b))
                }
                _ => false,
            }
    }

    /// What decides between elements that are otherwise as good, before their indexes do.
    pub(crate) fn rank(&self) -> u64 {
        if self.in_set { self.hash } else { 0 }
    }

    pub(crate) fn is_null(&self) -> bool {
        matches!(self.form, Form::Null)
    }

    /// Whether this value is unknown as a whole.
    pub(crate) fn is_unknown(&self) -> bool {
        matches!(self.form, Form::Unknown)
    }

    pub(crate) fn is_pending(&self) -> bool {
        matches!(self.form, Form::Pending)
    }

    /// Whether this is a value that the legacy SDK cannot tell from null. An object never is: an
    /// empty block is still a block.
    pub(crate) fn is_zero(&self) -> bool {
        match &self.form {
            Form::Null => true,
            Form::Bool(value) => !value,
            Form::Number(value) => *value == 0.0,
            Form::Text(text) => text.is_empty(),
            Form::Map(fields) => fields.is_empty(),
            Form::List(elements) | Form::Set(elements, _) => elements.is_empty(),
            _ => false,
        }
    }

    /// Whether this is null, or text or a collection that is empty.
    pub(crate) fn is_blank(&self) -> bool {
        self.is_zero() && !matches!(self.form, Form::Bool(_) | Form::Number(_))
    }

    /// Whether this member is the provider's to choose, and so says nothing of which object it is in.
    pub(crate) fn is_open(&self) -> bool {
        self.computed_only || self.defers || self.is_pending()
    }

    pub(crate) fn is_container(&self) -> bool {
        matches!(
            self.form,
            Form::Object(_) | Form::Map(_) | Form::List(_) | Form::Set(..)
        )
    }

    /// Whether one path can go on into both nodes.
    pub(crate) fn nests_like(&self, other: &Self) -> bool {
        self.is_container()
            && std::mem::discriminant(&self.form) == std::mem::discriminant(&other.form)
    }

    pub(crate) fn fields(&self) -> &[(&'a str, Self)] {
        self.form.fields()
    }

    pub(crate) fn field(&self, key: &str) -> Option<&Self> {
        let fields = self.fields();
        let found = fields.binary_search_by(|field| field.0.cmp(key)).ok()?;
        Some(&fields[found].1)
    }

    /// The member, entry or element at one step of a path.
    pub(crate) fn child(&self, step: &Segment) -> Option<&Self> {
        match step {
            Segment::Key(key) => self.field(key),
            Segment::Index(index) => self.elements().get(*index),
            Segment::Wildcard => None,
        }
    }

    pub(crate) fn text(&self) -> Option<&str> {
        match &self.form {
            Form::Text(text) => Some(text),
            _ => None,
        }
    }

    pub(crate) fn elements(&self) -> &[Self] {
        self.form.elements()
    }

    /// The length of the array as the engine holds it, duplicates included.
    pub(crate) fn array_len(&self) -> usize {
        match &self.form {
            Form::Set(_, len) => *len,
            form => form.elements().len(),
        }
    }
}

impl<'a> Form<'a> {
    fn fields(&self) -> &[(&'a str, Node<'a>)] {
        match self {
            Self::Object(fields) | Self::Map(fields) => fields,
            _ => &[],
        }
    }

    fn elements(&self) -> &[Node<'a>] {
        match self {
            Self::List(elements) | Self::Set(elements, _) => elements,
            _ => &[],
        }
    }

    pub(crate) fn children(&self) -> impl Iterator<Item = &Node<'a>> {
        self.fields()
            .iter()
            .map(|field| &field.1)
            .chain(self.elements())
    }

    fn hash(&self) -> u64 {
        match self {
            Self::Null => 0,
            Self::Unknown => 1,
            Self::Pending => 2,
            Self::Bool(value) => hash((3, value)),
            Self::Number(value) => hash((4, value.to_bits())),
            Self::Decimal(text) => hash((5, scalar::Digits::of(text))),
            Self::Text(text) => hash((6, text)),
            Self::Opaque(value) => hash((7, scalar::opaque_identity(value))),
            Self::Object(fields) | Self::Map(fields) => fields
                .iter()
                .filter(|(_, child)| !child.is_blank())
                .fold(8, |sum, (key, child)| hash((sum, key, child.hash))),
            Self::Set(elements, _) => set::hash(elements),
            Self::List(elements) => elements
                .iter()
                .map(|child| if child.is_blank() { 0 } else { child.hash })
                .fold(9, |sum, child| hash((sum, child))),
        }
    }
}

/// The node, unless it is missing or null.
pub(crate) fn present<'n, 'a>(node: Option<&'n Node<'a>>) -> Option<&'n Node<'a>> {
    node.filter(|node| !node.is_null())
}

/// Whether two places hold the same value, or both nothing.
pub(crate) fn same(a: Option<&Node>, b: Option<&Node>) -> bool {
    match (a, b) {
        (Some(a), Some(b)) => a.same(b),
        (a, b) => a.is_none() && b.is_none(),
    }
}

/// Every key of either node in order, with what each holds there.
pub(crate) fn join<'n>(
    left: &'n Node<'n>,
    right: &'n Node<'n>,
) -> impl Iterator<Item = (&'n str, Option<&'n Node<'n>>, Option<&'n Node<'n>>)> {
    let mut left = left.fields().iter().peekable();
    let mut right = right.fields().iter().peekable();
    std::iter::from_fn(move || {
        let key = match (left.peek(), right.peek()) {
            (Some(a), Some(b)) => a.0.min(b.0),
            (a, b) => a.or(b)?.0,
        };
        let a = left.next_if(|field| field.0 == key);
        let b = right.next_if(|field| field.0 == key);
        Some((key, a.map(|field| &field.1), b.map(|field| &field.1)))
    })
}
