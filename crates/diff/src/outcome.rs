//! What a diff says: a kind for each path, and the action that they amount to.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use ferrospan_property::Path;

/// What happens at one path. These are the six kinds of the engine's protocol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// A value appears.
    Add,
    /// A value appears, which forces replacement.
    AddReplace,
    /// A value goes.
    Delete,
    /// A value goes, which forces replacement.
    DeleteReplace,
    /// A value changes.
    Update,
    /// A value changes, which forces replacement.
    UpdateReplace,
}

impl Kind {
    /// Whether this change forces replacement.
    pub fn is_replace(self) -> bool {
        self == self.replacing()
    }

    /// The same change, forcing replacement.
    #[must_use]
    pub fn replacing(self) -> Self {
        match self {
            Self::Add | Self::AddReplace => Self::AddReplace,
            Self::Delete | Self::DeleteReplace => Self::DeleteReplace,
            Self::Update | Self::UpdateReplace => Self::UpdateReplace,
        }
    }

    /// The same change, made in place.
    #[must_use]
    pub fn in_place(self) -> Self {
        match self {
            Self::Add | Self::AddReplace => Self::Add,
            Self::Delete | Self::DeleteReplace => Self::Delete,
            Self::Update | Self::UpdateReplace => Self::Update,
        }
    }
}

/// The protocol's name for the kind, such as `UPDATE_REPLACE`.
impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Add => "ADD",
            Self::AddReplace => "ADD_REPLACE",
            Self::Delete => "DELETE",
            Self::DeleteReplace => "DELETE_REPLACE",
            Self::Update => "UPDATE",
            Self::UpdateReplace => "UPDATE_REPLACE",
        })
    }
}

/// One entry of a detailed diff. It carries no value: the engine looks the path up itself.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Entry {
    /// What happens.
    pub kind: Kind,
    /// Whether the engine finds the old value in the old inputs, instead of the old outputs.
    pub input_diff: bool,
}

impl Entry {
    /// An entry whose old value is in the old outputs.
    pub fn new(kind: Kind) -> Self {
        Self {
            kind,
            input_diff: false,
        }
    }

    /// An entry whose old value is in the old inputs.
    pub fn in_inputs(kind: Kind) -> Self {
        Self {
            kind,
            input_diff: true,
        }
    }
}

impl From<Kind> for Entry {
    fn from(kind: Kind) -> Self {
        Self::new(kind)
    }
}

/// What the engine must do with a resource, from the mildest to the most drastic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Action {
    /// Nothing.
    #[default]
    Same,
    /// Update it in place.
    Update,
    /// Replace it.
    Replace,
}

/// The difference between two versions of a resource. The default is no change.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diff {
    pub(crate) entries: BTreeMap<Path, Entry>,
    /// The top-level properties with a change that no entry shows.
    pub(crate) properties: BTreeMap<String, Kind>,
    /// An update may have no path to show.
    pub(crate) changed: bool,
    pub(crate) note: Option<String>,
    pub(crate) held_back: Vec<Path>,
}

impl Diff {
    /// No change.
    pub fn new() -> Self {
        Self::default()
    }

    /// Records a change at `path`, in place of any earlier entry there.
    pub fn insert(&mut self, path: Path, entry: impl Into<Entry>) {
        self.changed = true;
        self.entries.insert(path, entry.into());
    }

    /// What the engine must do. A change can have no entry, when no path would print well.
    pub fn action(&self) -> Action {
        if self.kinds().any(|(_, kind)| kind.is_replace()) {
            Action::Replace
        } else if self.changed {
            Action::Update
        } else {
            Action::Same
        }
    }

    /// The protocol's `detailedDiff`.
    pub fn entries(&self) -> &BTreeMap<Path, Entry> {
        &self.entries
    }

    /// The top-level properties that change, sorted: the protocol's `diffs`.
    pub fn changed_keys(&self) -> Vec<&str> {
        self.keys_where(|_| true)
    }

    /// The top-level properties that force replacement, sorted: the protocol's `replaces`.
    pub fn replace_keys(&self) -> Vec<&str> {
        self.keys_where(Kind::is_replace)
    }

    /// What the engine cannot show from the entries: the causes of a replacement, and changes that
    /// the provider chose. It has at most 20 lines, and only those values that
    /// [`Change::reveal_values`](crate::Change::reveal_values) describes.
    pub fn note(&self) -> Option<&str> {
        self.note.as_deref()
    }

    /// The paths that differ but were left out, as noise or as following another, for a debug log.
    pub fn held_back(&self) -> &[Path] {
        &self.held_back
    }

    fn keys_where(&self, wanted: impl Fn(Kind) -> bool) -> Vec<&str> {
        let kinds = self.kinds().filter(|(_, kind)| wanted(*kind));
        let keys: BTreeSet<_> = kinds.filter_map(|(key, _)| key).collect();
        keys.into_iter().collect()
    }

    /// Each change, with its top-level property.
    fn kinds(&self) -> impl Iterator<Item = (Option<&str>, Kind)> {
        let entries = self.entries.iter();
        let entries = entries.map(|(path, entry)| (path.first_key(), entry.kind));
        entries.chain(
            self.properties
                .iter()
                .map(|(name, kind)| (Some(&**name), *kind)),
        )
    }
}

impl<E: Into<Entry>> FromIterator<(Path, E)> for Diff {
    fn from_iter<I: IntoIterator<Item = (Path, E)>>(entries: I) -> Self {
        let entries: BTreeMap<_, _> = entries
            .into_iter()
            .map(|(path, entry)| (path, entry.into()))
            .collect();
        Self {
            changed: !entries.is_empty(),
            entries,
            ..Self::default()
        }
    }
}

/// One line for each entry, such as `rules[1].port UPDATE (in)`, where `(in)` is `input_diff`.
impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.entries.iter().try_for_each(|(path, entry)| {
            let side = if entry.input_diff { " (in)" } else { "" };
            writeln!(f, "{path} {}{side}", entry.kind)
        })
    }
}
