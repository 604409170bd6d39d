use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use ferrospan_diff::{Action, Diff, Entry};
use ferrospan_property::{Map, Path, Urn};

/// A resource's stored state and its new inputs. Assets are reduced to their hashes.
///
/// `Debug` shows only the properties' names, since configuration arrives with secrets unwrapped.
#[derive(Clone, PartialEq)]
#[non_exhaustive]
pub struct DiffRequest {
    /// The resource.
    pub urn: Urn,
    /// Its ID.
    pub id: String,
    /// Its stored outputs.
    pub old_outputs: Map,
    /// Its stored inputs.
    pub old_inputs: Map,
    /// What `check` returned.
    pub inputs: Map,
    /// The places whose drift must not be reported. The engine does not filter the answer.
    pub ignore_changes: Vec<Path>,
}

impl DiffRequest {
    /// A request with no old inputs and nothing ignored.
    pub fn new(urn: Urn, id: impl Into<String>, old_outputs: Map, inputs: Map) -> Self {
        Self {
            id: id.into(),
            urn,
            inputs,
            old_outputs,
            old_inputs: Map::new(),
            ignore_changes: Vec::new(),
        }
    }
}

impl fmt::Debug for DiffRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DiffRequest")
            .field("urn", &self.urn)
            .field("id", &self.id)
            .field("inputs", &self.inputs.keys())
            .finish_non_exhaustive()
    }
}

/// Whether a resource needs a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Changes {
    /// The engine is to compare the old and new inputs itself.
    Undecided,
    /// It does not, whatever else the response says.
    None,
    /// It is replaced if any entry or property says so, and otherwise updated.
    Some,
}

/// What to do with a resource, and why. Build it from a [`Diff`] with `into`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DiffResponse {
    /// Whether there is a step at all.
    pub changes: Changes,
    /// What changes where. Without it the CLI shows its own comparison of the inputs.
    ///
    /// Report leaves, since `replaceOnChanges` matches only what is reported. An entry whose path
    /// the engine could not read back is sent as an update of its nearest printable ancestor.
    pub detailed_diff: Option<BTreeMap<Path, Entry>>,
    /// Top-level properties that change, whether or not an entry shows it. Each has whether it forces a replacement.
    pub properties: BTreeMap<String, bool>,
    /// Whether a replacement deletes first, unless the user's own option says otherwise.
    pub delete_before_replace: bool,
}

impl DiffResponse {
    /// A verdict with no detail.
    pub fn new(changes: Changes) -> Self {
        Self {
            changes,
            detailed_diff: None,
            properties: BTreeMap::new(),
            delete_before_replace: false,
        }
    }

    /// Leaves the engine to compare the old and new inputs.
    pub fn undecided() -> Self {
        Self::new(Changes::Undecided)
    }

    /// The top-level properties that change, sorted.
    pub fn diffs(&self) -> Vec<&str> {
        self.keys(false)
    }

    /// The top-level properties that force a replacement, sorted.
    pub fn replaces(&self) -> Vec<&str> {
        self.keys(true)
    }

    fn keys(&self, only_replacing: bool) -> Vec<&str> {
        let wanted = |replaces: bool| replaces || !only_replacing;
        let properties = self
            .properties
            .iter()
            .filter(|(_, replaces)| wanted(**replaces));
        let mut keys = BTreeSet::from_iter(properties.map(|(name, _)| name.as_str()));
        for (path, entry) in self.detailed_diff.iter().flatten() {
            keys.extend(path.first_key().filter(|_| wanted(entry.kind.is_replace())));
        }
        Vec::from_iter(keys)
    }
}

impl From<&Diff> for DiffResponse {
    fn from(diff: &Diff) -> Self {
        let changes = match diff.action() {
            Action::Same => Changes::None,
            Action::Update | Action::Replace => Changes::Some,
        };
        let replacing = diff.replace_keys();
        let property = |name: &str| (name.to_owned(), replacing.binary_search(&name).is_ok());
        Self {
            detailed_diff: Some(diff.entries().clone()),
            properties: diff.changed_keys().into_iter().map(property).collect(),
            ..Self::new(changes)
        }
    }
}

impl From<Diff> for DiffResponse {
    fn from(diff: Diff) -> Self {
        Self::from(&diff)
    }
}
