use std::collections::BTreeSet;

use ferrospan_property::{Output, Urn, Value};

/// What the secret and output wrappers around a value say of it.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Marks {
    secret: bool,
    dependencies: BTreeSet<Urn>,
}

impl Marks {
    pub(crate) fn of(value: &Value) -> Self {
        match value {
            Value::Secret(secret) => Self {
                secret: true,
                ..Self::of(secret.expose())
            },
            Value::Output(output) => Self::of(output.expose()).union(&Self {
                secret: output.is_secret(),
                dependencies: output.dependencies().clone(),
            }),
            _ => Self::default(),
        }
    }

    pub(crate) fn is_secret(&self) -> bool {
        self.secret
    }

    pub(crate) fn union(mut self, other: &Self) -> Self {
        self.secret |= other.secret;
        self.dependencies.extend(other.dependencies.iter().cloned());
        self
    }

    /// Puts one wrapper at most around `value`.
    pub(crate) fn wrap(&self, value: Value) -> Value {
        if self.dependencies.is_empty() {
            return value.secret_if(self.secret);
        }
        let output = Output::new(value).with_secret(self.secret);
        output
            .with_dependencies(self.dependencies.iter().cloned())
            .into()
    }

    /// Gives `slot` these marks beside its own, and says whether it lacked any.
    pub(crate) fn add_to(&self, slot: &mut Value) -> bool {
        let own = Self::of(slot);
        let both = self.clone().union(&own);
        if both != own {
            *slot = both.wrap(std::mem::take(slot).into_exposed());
        }
        both != own
    }
}
