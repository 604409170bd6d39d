//! What settings are read from: environment variables, and the folder that relative paths start in.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fmt;
use std::path::{Path, PathBuf};

use ferrospan_terraform::source::Progress;

#[derive(Clone, Default)]
pub(crate) struct Environment {
    /// Those that are set and not empty.
    variables: BTreeMap<String, OsString>,
    /// Empty for the working directory.
    base: PathBuf,
}

impl Environment {
    pub(crate) fn of_process() -> Self {
        Self::new(
            std::env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value))),
        )
    }

    pub(crate) fn new(
        variables: impl IntoIterator<Item = (impl Into<String>, impl Into<OsString>)>,
    ) -> Self {
        let variables = variables
            .into_iter()
            .map(|(name, value)| (name.into(), value.into()))
            .filter(|(_, value): &(String, OsString)| !value.is_empty());
        Self {
            variables: variables.collect(),
            base: PathBuf::new(),
        }
    }

    pub(crate) fn based_in(mut self, base: &Path) -> Self {
        base.clone_into(&mut self.base);
        self
    }

    /// The process's own variables, with the same base.
    pub(crate) fn ambient(&self) -> Self {
        Self::of_process().based_in(&self.base)
    }

    pub(crate) fn resolve(&self, path: impl AsRef<Path>) -> PathBuf {
        // What lies beside the program outranks what lies beside its project.
        match path.as_ref() {
            here if here.exists() => here.to_owned(),
            _ => self.base.join(path),
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, &str)> {
        let variables = self.variables.iter();
        variables.filter_map(|(name, value)| Some((name.as_str(), value.to_str()?)))
    }

    pub(crate) fn get(&self, name: &str) -> Option<&str> {
        self.variables.get(name)?.to_str()
    }

    pub(crate) fn path(&self, name: &str) -> Option<PathBuf> {
        self.variables.get(name).map(|path| self.resolve(path))
    }

    pub(crate) fn is_true(&self, name: &str) -> bool {
        self.get(name) == Some("true")
    }

    /// A whole number of at least `least`. Anything else draws a warning, and counts as unset.
    pub(crate) fn number(&self, name: &str, least: u32, progress: &Progress) -> Option<u32> {
        let number = self
            .get(name)?
            .trim()
            .parse()
            .ok()
            .filter(|number| *number >= least);
        if number.is_none() {
            progress.warn(format!(
                "{name} is ignored: it must be a whole number, {least} or more, with no unit."
            ));
        }
        number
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
        f.debug_set().entries(self.variables.keys()).finish()
    }
}
