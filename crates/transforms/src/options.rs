use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;

use ferrospan_property::{Urn, Value};

use crate::Error;

/// A resource's options. Those that a newer engine adds pass through a transform unchanged.
///
/// Property paths are text, as the program wrote them and as the state stores them.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct ResourceOptions {
    /// Explicit and implicit dependencies alike. The engine honours an edit only if the resource
    /// has transforms of its own; otherwise make a property an output that has the dependency.
    pub depends_on: Vec<Urn>,
    /// Whether the engine refuses to delete it. Children inherit it.
    pub protect: Option<bool>,
    /// Whether deleting it only drops it from the state. Children inherit it.
    pub retain_on_delete: Option<bool>,
    /// A resource whose deletion deletes this one too. Children inherit it.
    pub deleted_with: Option<Urn>,
    /// Whether a replacement deletes first. Unset leaves that to the provider.
    pub delete_before_replace: Option<bool>,
    /// Paths whose changes are ignored.
    pub ignore_changes: Vec<String>,
    /// Paths whose changes replace it.
    pub replace_on_changes: Vec<String>,
    /// Paths whose changes the display abridges.
    pub hide_diffs: Vec<String>,
    /// Resources whose replacement replaces this one.
    pub replace_with: Vec<Urn>,
    /// A value whose change replaces it.
    pub replacement_trigger: Option<Value>,
    /// Top-level outputs to store as secrets.
    pub additional_secret_outputs: Vec<String>,
    /// Its earlier identities.
    pub aliases: Vec<Alias>,
    /// The ID of an existing object to adopt.
    pub import: Option<String>,
    /// How long its operations may take.
    pub custom_timeouts: CustomTimeouts,
    /// The hooks around its operations.
    pub hooks: Hooks,
    /// Its explicit provider, or none for the default one.
    pub provider: Option<ProviderReference>,
    /// Providers for its descendants, by package. The parent's are merged in after transforms.
    pub providers: BTreeMap<String, ProviderReference>,
    /// The version of the default provider. A parameterized package ignores it.
    pub version: Option<String>,
    /// Where to download the default provider.
    pub plugin_download_url: Option<String>,
    /// The checksums of its archives, by `<os>-<arch>`.
    pub plugin_checksums: BTreeMap<String, Vec<u8>>,
}

/// An identity under which the state may hold a resource.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Alias {
    /// The whole earlier URN.
    Urn(Urn),
    /// The parts that differed.
    Spec(AliasSpec),
}

/// The parts of an earlier identity. One that is unset is the same as at present.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct AliasSpec {
    /// The earlier name.
    pub name: Option<String>,
    /// The earlier type.
    pub type_token: Option<String>,
    /// The earlier stack.
    pub stack: Option<String>,
    /// The earlier project.
    pub project: Option<String>,
    /// The earlier parent.
    pub parent: AliasParent,
}

/// The parent in an [`AliasSpec`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub enum AliasParent {
    /// The same as at present.
    #[default]
    Same,
    /// The resource had no parent.
    None,
    /// This resource.
    Urn(Urn),
}

/// Time limits, as Go durations such as `5m` or `1h30m`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct CustomTimeouts {
    /// For a create.
    pub create: Option<String>,
    /// For an update.
    pub update: Option<String>,
    /// For a delete.
    pub delete: Option<String>,
    /// For a read.
    pub read: Option<String>,
}

/// Hooks, by the names under which the program registered them.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hooks {
    /// Run before a create.
    pub before_create: Vec<String>,
    /// Run after a create.
    pub after_create: Vec<String>,
    /// Run before an update.
    pub before_update: Vec<String>,
    /// Run after an update.
    pub after_update: Vec<String>,
    /// Run before a delete.
    pub before_delete: Vec<String>,
    /// Run after a delete.
    pub after_delete: Vec<String>,
    /// Run when an operation fails.
    pub on_error: Vec<String>,
}

/// A provider resource, written `<urn>::<id>`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ProviderReference {
    /// Which provider resource.
    pub urn: Urn,
    /// Its ID, which in a preview may be Pulumi's marker for an unknown string.
    pub id: String,
}

impl ProviderReference {
    /// The provider resource `urn`, whose ID is `id`.
    pub fn new(urn: Urn, id: impl Into<String>) -> Self {
        Self { urn, id: id.into() }
    }
}

impl FromStr for ProviderReference {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let parts = text.rsplit_once("::");
        let reference = parts.and_then(|(urn, id)| Some(Self::new(urn.parse().ok()?, id)));
        let form = "a reference to a provider, which has the form <urn>::<id>";
        reference.ok_or_else(|| Error::new(format_args!("{text:?} is not {form}")))
    }
}

impl fmt::Display for ProviderReference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}::{}", self.urn, self.id)
    }
}
