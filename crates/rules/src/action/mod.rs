//! The things that a rule can do, one to a module.

mod depends_on;
mod import;
mod options;
mod properties;
mod tags;

use std::fmt;

pub(crate) use depends_on::{Dependency, Edges};
pub(crate) use import::{Imports, Stack};
pub(crate) use options::{OptionLists, Options};
pub(crate) use properties::{Name, Properties};
pub(crate) use tags::Tags;

/// What one rule changed on one resource, if the user asked. It holds paths and never values.
pub(crate) struct Changes(Option<Vec<String>>);

impl Changes {
    pub(crate) fn new(explain: bool) -> Self {
        Self(explain.then(Vec::new))
    }

    pub(crate) fn note(&mut self, changed: bool, change: fmt::Arguments) {
        if changed && let Some(changes) = &mut self.0 {
            changes.push(change.to_string());
        }
    }

    pub(crate) fn summary(self) -> Option<String> {
        self.0
            .filter(|changes| !changes.is_empty())
            .map(|changes| changes.join(", "))
    }
}
