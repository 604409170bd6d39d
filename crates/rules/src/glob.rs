use ferrospan_property::{Token, matches_glob};

use crate::format::{Node, Read};

/// Patterns in which `*` matches any text, and nothing else is special. One match is enough.
#[derive(Debug)]
pub(crate) struct Globs(Vec<String>);

impl Globs {
    pub(crate) fn one(pattern: &str) -> Self {
        Self(vec![pattern.to_owned()])
    }

    pub(crate) fn read(node: &Node) -> Read<Self> {
        node.each(Node::parse).map(Self)
    }

    pub(crate) fn matches(&self, text: &str) -> bool {
        self.0.iter().any(|pattern| matches_glob(pattern, text))
    }

    /// As [`matches`](Self::matches), without the patterns that leave the start open.
    pub(crate) fn matches_outright(&self, text: &str) -> bool {
        self.0
            .iter()
            .any(|pattern| !pattern.starts_with('*') && matches_glob(pattern, text))
    }

    /// As [`matches`](Self::matches), with only the patterns that have a `/`.
    pub(crate) fn with_slash_matches(&self, text: &str) -> bool {
        self.patterns()
            .any(|pattern| pattern.contains('/') && matches_glob(pattern, text))
    }

    pub(crate) fn patterns(&self) -> impl Iterator<Item = &str> {
        self.0.iter().map(String::as_str)
    }

    /// Whether a pattern for types starts by naming `package`.
    pub(crate) fn names_package(&self, package: &str) -> bool {
        self.0
            .iter()
            .any(|pattern| Token::parse(pattern).package == package)
    }
}
