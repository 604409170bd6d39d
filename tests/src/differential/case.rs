//! One question for OpenTofu and the plugins: what does this edit do to this resource?

use std::fmt;

use ferrospan_property::Path;
use serde::Deserialize;
use serde_json::Value;

use super::schema::Field;

/// The provider that a case runs on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Provider {
    Sdk,
    Framework,
    Aws,
    Kubernetes,
    Vault,
    Postgresql,
}

impl Provider {
    pub(super) const FIXTURES: [Self; 2] = [Self::Sdk, Self::Framework];
    pub(super) const REAL: [Self; 4] = [Self::Aws, Self::Kubernetes, Self::Vault, Self::Postgresql];

    pub(super) fn is_fixture(self) -> bool {
        Self::FIXTURES.contains(&self)
    }
}

impl fmt::Display for Provider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// What happens to an object between its creation and the edit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Interlude {
    #[default]
    Nothing,
    /// It drifts, and is refreshed.
    Refresh,
    /// The provider's next major version takes over.
    Upgrade,
    /// It is forgotten, and imported.
    Import,
}

/// A change made behind the provider's back.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Drift {
    /// An edit of a fixture's stored object, which this seed picks.
    Generated(u64),
    /// The service, the operation and its parameters.
    Aws(String, String, Value),
    Kubectl(Vec<String>),
    /// A path, and the data to write there.
    Vault(String, Value),
    Sql(String),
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
    pub(super) interlude: Interlude,
    pub(super) drift: Option<Drift>,
    /// Where the program has secrets, with a wildcard for each index.
    pub(super) secret: Option<Path>,
    /// The path in `ignoreChanges`.
    pub(super) ignored: Option<Path>,
    /// Whether a note is asked to give all values.
    pub(super) notes_values: bool,
}

impl Case {
    pub(super) fn type_name(&self) -> String {
        format!("{}_{}", self.provider, self.short_type)
    }

    pub(super) fn is_on_the_sdk(&self) -> bool {
        self.provider != Provider::Framework && self.short_type != "manifest"
    }

    /// The case as the provider's first version knows it, with its edit left out.
    pub(super) fn at_first(&self) -> Self {
        let mut first = self.clone();
        for (name, shown, field) in self.schema.members() {
            let Some(old_name) = field.was else { continue };
            first.schema.fields.remove(name);
            let field = Field {
                was: None,
                ..field.clone()
            };
            first.before[field.pulumi_name(old_name)] = first.before[&shown].take();
            first.before.as_object_mut().map(|it| it.remove(&shown));
            first.schema.fields.insert(old_name.into(), field);
        }
        first
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (number, kind) = (self.number, self.type_name());
        writeln!(f, "case {number}: {kind}, {}", self.title)?;
        if self.provider.is_fixture() {
            writeln!(f, "  schema:   {}", self.schema.description()["fields"])?;
        }
        writeln!(f, "  before:   {}", self.before)?;
        writeln!(f, "  after:    {}", self.after)?;
        if self.resolved != self.after {
            writeln!(f, "  resolved: {}", self.resolved)?;
        }
        if let Some(path) = &self.secret {
            writeln!(f, "  secret:   {path}")?;
        }
        if let Some(path) = &self.ignored {
            writeln!(f, "  ignored:  {path}")?;
        }
        Ok(())
    }
}
