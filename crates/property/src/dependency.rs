//! The dependencies that outputs carry.

use std::collections::BTreeSet;

use crate::{Output, Urn, Value};

impl Value {
    /// The resources that any part of this value came from, or refers to.
    pub fn dependencies(&self) -> BTreeSet<Urn> {
        let mut found = BTreeSet::new();
        self.gather_dependencies(&mut found);
        found
    }

    fn gather_dependencies(&self, found: &mut BTreeSet<Urn>) {
        match self {
            Self::Output(output) => {
                found.extend(output.dependencies().iter().cloned());
                output.expose().gather_dependencies(found);
            }
            Self::Secret(secret) => secret.expose().gather_dependencies(found),
            Self::Array(items) => items.iter().for_each(|v| v.gather_dependencies(found)),
            Self::Object(map) => map.values().for_each(|v| v.gather_dependencies(found)),
            Self::Resource(reference) => drop(found.insert(reference.urn.clone())),
            _ => {}
        }
    }

    /// Makes this value an output that depends on `resources` as well, unless there are none.
    #[must_use]
    pub fn depending_on(self, resources: impl IntoIterator<Item = Urn>) -> Self {
        let mut resources = resources.into_iter().peekable();
        let output = match self {
            value if resources.peek().is_none() => return value,
            Self::Output(output) => output,
            Self::Secret(secret) => Output::new(secret.into_exposed()).with_secret(true),
            value => Output::new(value),
        };
        output.with_dependencies(resources).into()
    }

    /// Turns each output into a plain, secret or unknown value, for a peer that takes no outputs.
    #[must_use]
    pub fn strip_dependencies(self) -> Self {
        match self {
            Self::Output(_) | Self::Secret(_) => {
                let secret = self.is_secret();
                self.into_exposed().strip_dependencies().secret_if(secret)
            }
            Self::Array(items) => items.into_iter().map(Self::strip_dependencies).collect(),
            Self::Object(map) => {
                let strip = |(key, value): (String, Self)| (key, value.strip_dependencies());
                Self::Object(map.into_iter().map(strip).collect())
            }
            value => value,
        }
    }
}
