//! The dependencies that outputs carry, and values derived from others.

use std::collections::BTreeSet;

use crate::{Error, Output, Urn, Value};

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
            Self::Resource(reference) => drop(found.insert(reference.urn.clone())),
            plain => plain
                .children()
                .for_each(|it| it.gather_dependencies(found)),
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

    /// Joins strings. The result is unknown or secret if any part is, and has all their
    /// dependencies. A part of another kind is an error.
    pub fn concat(parts: impl IntoIterator<Item = Self>) -> Result<Self, Error> {
        let parts: Vec<_> = parts.into_iter().collect();
        let mut text = String::new();
        for (index, part) in parts.iter().enumerate() {
            match part.exposed() {
                Self::String(part) => text.push_str(part),
                Self::Unknown => {}
                other => {
                    let reason =
                        format!("only strings can be joined, and this is {}", other.kind());
                    return Err(Error::new(reason).under(index));
                }
            }
        }
        let known = !parts.iter().any(Self::is_unknown);
        let joined = if known { text.into() } else { Self::Unknown };
        Ok(joined.derived_from(&parts))
    }

    /// Gives this value the secrecy and the dependencies of every part of `sources`.
    #[must_use]
    pub fn derived_from(self, sources: &[Self]) -> Self {
        let secret = !self.is_secret() && sources.iter().any(Self::contains_secret);
        let dependencies = sources.iter().flat_map(Self::dependencies);
        self.secret_if(secret).depending_on(dependencies)
    }

    /// Turns each output into a plain, secret or unknown value, for a peer that takes no outputs.
    #[must_use]
    pub fn strip_dependencies(self) -> Self {
        match self {
            Self::Output(_) | Self::Secret(_) => {
                let secret = self.is_secret();
                self.into_exposed().strip_dependencies().secret_if(secret)
            }
            value => value.map_children(Self::strip_dependencies),
        }
    }
}
