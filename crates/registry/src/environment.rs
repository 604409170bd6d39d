//! The environment variables that settings are read from.

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

use ferrospan_terraform::source::{SourceError, SourceErrorKind};

use crate::Result;

/// A copy of the variables that are set and not empty.
#[derive(Clone, Default)]
pub(crate) struct Environment(BTreeMap<String, String>);

impl Environment {
    pub(crate) fn of_process() -> Self {
        let text = std::env::vars_os()
            .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        Self::new(text)
    }

    pub(crate) fn new(
        variables: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>,
    ) -> Self {
        let variables = variables
            .into_iter()
            .map(|(name, value)| (name.into(), value.into()));
        Self(
            variables
                .filter(|(_, value): &(String, String)| !value.is_empty())
                .collect(),
        )
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        self.0
            .iter()
            .map(|(name, value)| (name.as_str(), value.as_str()))
    }

    pub(crate) fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(String::as_str)
    }

    pub(crate) fn path(&self, name: &str) -> Option<PathBuf> {
        self.get(name).map(PathBuf::from)
    }

    pub(crate) fn is_true(&self, name: &str) -> bool {
        self.get(name) == Some("true")
    }

    pub(crate) fn number(&self, name: &str, default: u32) -> Result<u32> {
        self.get(name).map_or(Ok(default), |text| {
            text.trim().parse().map_err(|_| {
                let problem = format!("{name} must be a whole number, but is {text:?}");
                SourceError::new(SourceErrorKind::Settings, problem)
            })
        })
    }

    /// Replaces each `$NAME` and `${NAME}` with the variable's value, or with nothing.
    pub(crate) fn expand(&self, text: &str) -> String {
        let mut pieces = text.split('$');
        let mut expanded = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let braced = piece
                .strip_prefix('{')
                .and_then(|rest| rest.split_once('}'));
            let (name, rest) = braced.unwrap_or_else(|| {
                let end = piece.find(|c: char| !c.is_ascii_alphanumeric() && c != '_');
                piece.split_at(end.unwrap_or(piece.len()))
            });
            expanded += if name.is_empty() {
                "$"
            } else {
                self.get(name).unwrap_or_default()
            };
            expanded += rest;
        }
        expanded
    }
}

/// The values hold tokens.
impl fmt::Debug for Environment {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.0.keys()).finish()
    }
}
