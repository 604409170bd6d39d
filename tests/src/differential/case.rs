//! One question for OpenTofu and the plugins: what does this edit do to this resource?

use std::fmt;

use serde_json::Value;

use super::schema::Field;

/// The provider that a case runs on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Provider {
    Sdk,
    Framework,
    Aws,
}

impl Provider {
    pub(super) const FIXTURES: [Self; 2] = [Self::Sdk, Self::Framework];
}

impl fmt::Display for Provider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Sdk => "sdk",
            Self::Framework => "framework",
            Self::Aws => "aws",
        })
    }
}

#[derive(Clone, Debug)]
pub(super) struct Case {
    pub(super) number: usize,
    pub(super) title: String,
    pub(super) provider: Provider,
    /// The resource type's name without the provider's prefix.
    pub(super) short_type: String,
    pub(super) schema: Field,
    pub(super) before: Value,
    /// The edited configuration as a preview sees it, perhaps with an unknown.
    pub(super) after: Value,
    /// The same once every value is known.
    pub(super) resolved: Value,
}

impl Case {
    pub(super) fn type_name(&self) -> String {
        format!("{}_{}", self.provider, self.short_type)
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            f,
            "case {}: {}, {}",
            self.number,
            self.type_name(),
            self.title
        )?;
        if self.provider != Provider::Aws {
            writeln!(f, "  schema:   {}", self.schema.description()["fields"])?;
        }
        writeln!(f, "  before:   {}", self.before)?;
        writeln!(f, "  after:    {}", self.after)?;
        if self.resolved != self.after {
            writeln!(f, "  resolved: {}", self.resolved)?;
        }
        Ok(())
    }
}
