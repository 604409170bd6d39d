mod text;

pub use text::ParsePathError;

use crate::{Map, Value};

/// One step of a [`Path`].
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Segment {
    /// A member of an object.
    Key(String),
    /// An element of an array.
    Index(usize),
    /// Any member or element.
    Wildcard,
}

impl Segment {
    /// Whether the engine reads this segment back as itself once it is printed.
    ///
    /// Two kinds of key fail: `*`, which it takes for the wildcard however it is quoted, and one
    /// that ends in a backslash, which would escape the closing quote.
    pub fn is_printable(&self) -> bool {
        !matches!(self, Self::Key(key) if key == "*" || key.ends_with('\\'))
    }

    /// Whether this segment, as a pattern, covers `other`.
    pub fn matches(&self, other: &Self) -> bool {
        *self == Self::Wildcard || self == other
    }
}

impl From<&str> for Segment {
    fn from(key: &str) -> Self {
        Self::Key(key.to_owned())
    }
}

impl From<String> for Segment {
    fn from(key: String) -> Self {
        Self::Key(key)
    }
}

impl From<usize> for Segment {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

/// A place in a bag of properties, or a pattern of places, in the engine's syntax.
///
/// ```
/// use ferrospan_property::Path;
///
/// let path = Path::root().join("rules").join(0).join("app.kubernetes.io/name");
/// assert_eq!(path.to_string(), r#"rules[0]["app.kubernetes.io/name"]"#);
/// assert!("rules[*]".parse::<Path>()?.contains(&path));
/// # Ok::<(), ferrospan_property::ParsePathError>(())
/// ```
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Path(Vec<Segment>);

impl Path {
    /// The path of the whole bag. It has no segments and prints as nothing.
    pub const fn root() -> Self {
        Self(Vec::new())
    }

    /// Whether this is the path of the whole bag.
    pub fn is_root(&self) -> bool {
        self.0.is_empty()
    }

    /// The steps, outermost first.
    pub fn segments(&self) -> &[Segment] {
        &self.0
    }

    /// The top-level property that this path is in.
    pub fn first_key(&self) -> Option<&str> {
        match self.0.first()? {
            Segment::Key(key) => Some(key),
            _ => None,
        }
    }

    /// Goes one step deeper.
    pub fn push(&mut self, segment: impl Into<Segment>) {
        self.0.push(segment.into());
    }

    pub(crate) fn push_front(&mut self, segment: Segment) {
        self.0.insert(0, segment);
    }

    /// Goes one step back.
    pub fn pop(&mut self) -> Option<Segment> {
        self.0.pop()
    }

    /// A new path that is one step deeper.
    #[must_use]
    pub fn join(&self, segment: impl Into<Segment>) -> Self {
        self.0.iter().cloned().chain([segment.into()]).collect()
    }

    /// Whether this path, as a pattern, matches `other` or one of its ancestors.
    pub fn contains(&self, other: &Self) -> bool {
        self.0.len() <= other.0.len() && self.0.iter().zip(&other.0).all(|(a, b)| a.matches(b))
    }

    /// Whether the engine reads this path back as itself; see [`Segment::is_printable`].
    pub fn is_printable(&self) -> bool {
        self.0.iter().all(Segment::is_printable)
    }

    /// This path if it is printable, and otherwise its nearest ancestor that is.
    #[must_use]
    pub fn printable_prefix(&self) -> Self {
        let printable = self.0.iter().take_while(|segment| segment.is_printable());
        printable.cloned().collect()
    }

    /// The value at this path in `bag`.
    ///
    /// As in the engine, secrets, outputs and unknowns are opaque: a path that runs through one
    /// gives that wrapper, so no lookup reveals a secret. A wildcard finds nothing.
    pub fn get<'a>(&self, bag: &'a Map) -> Option<&'a Value> {
        descend(bag.get(self.first_key()?)?, &self.0[1..])
    }

    /// As [`get`](Self::get), from any value.
    pub fn get_in<'a>(&self, value: &'a Value) -> Option<&'a Value> {
        descend(value, &self.0)
    }
}

fn descend<'a>(value: &'a Value, segments: &[Segment]) -> Option<&'a Value> {
    segments
        .iter()
        .try_fold(value, |value, segment| match (value, segment) {
            (Value::Secret(_) | Value::Output(_) | Value::Unknown, _) => Some(value),
            (Value::Object(map), Segment::Key(key)) => map.get(key),
            (Value::Array(items), Segment::Index(index)) => items.get(*index),
            _ => None,
        })
}

impl From<Vec<Segment>> for Path {
    fn from(segments: Vec<Segment>) -> Self {
        Self(segments)
    }
}

impl<S: Into<Segment>> FromIterator<S> for Path {
    fn from_iter<I: IntoIterator<Item = S>>(segments: I) -> Self {
        Self(segments.into_iter().map(Into::into).collect())
    }
}
