use std::collections::BTreeSet;
use std::fmt;

use crate::{Urn, Value};

/// A value that `Debug` never shows. Reading it takes a call with `expose` in its name.
#[derive(Clone, PartialEq)]
pub struct Secret(Box<Value>);

impl Secret {
    /// Wraps `value`, which may be unknown.
    pub fn new(value: impl Into<Value>) -> Self {
        Self(Box::new(value.into()))
    }

    /// The plaintext.
    pub fn expose(&self) -> &Value {
        &self.0
    }

    /// The plaintext, to edit in place.
    pub fn expose_mut(&mut self) -> &mut Value {
        &mut self.0
    }

    /// The plaintext, by value.
    pub fn into_exposed(self) -> Value {
        *self.0
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("[secret]")
    }
}

/// A value with the resources that it depends on. It may be unknown, secret, or both.
#[derive(Clone, PartialEq)]
pub struct Output {
    value: Box<Value>,
    secret: bool,
    dependencies: BTreeSet<Urn>,
}

impl Output {
    /// An output that is not secret and depends on nothing. `value` may be [`Value::Unknown`].
    pub fn new(value: impl Into<Value>) -> Self {
        Self {
            value: Box::new(value.into()),
            secret: false,
            dependencies: BTreeSet::new(),
        }
    }

    /// Sets whether the value is secret.
    #[must_use]
    pub fn with_secret(mut self, secret: bool) -> Self {
        self.secret = secret;
        self
    }

    /// Adds to the dependencies.
    #[must_use]
    pub fn with_dependencies(mut self, dependencies: impl IntoIterator<Item = Urn>) -> Self {
        self.dependencies.extend(dependencies);
        self
    }

    /// Whether this output is marked secret.
    pub fn is_secret(&self) -> bool {
        self.secret
    }

    /// The resources that the value came from.
    pub fn dependencies(&self) -> &BTreeSet<Urn> {
        &self.dependencies
    }

    /// The value, even if it is secret.
    pub fn expose(&self) -> &Value {
        &self.value
    }

    /// The value, to edit in place.
    pub fn expose_mut(&mut self) -> &mut Value {
        &mut self.value
    }

    /// The value alone.
    pub fn into_exposed(self) -> Value {
        *self.value
    }
}

impl fmt::Debug for Output {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut output = f.debug_struct("Output");
        if self.secret {
            output.field("value", &format_args!("[secret]"));
        } else {
            output.field("value", &self.value);
        }
        output.field("dependencies", &self.dependencies).finish()
    }
}
