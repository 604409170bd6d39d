//! The engine's calls carry no context: a `Create` does not say that it is half of a replacement,
//! nor a `Diff` that it ends a refresh. So each call leaves for the next what that one needs.

use ferrospan_property::Map;
use ferrospan_terraform as tf;

use super::drift::Drift;
use crate::ledger::RecordId;

/// The call that needs a part takes it, so memory holds only resources that are between two calls.
#[derive(Default)]
pub(crate) struct Handover {
    /// From a refresh's `Read`, for its `Diff`.
    pub(super) drift: Option<Drift>,
    /// From an import's `Read`, for its `Check`. A `get` makes the same `Read`, and no `Check`.
    pub(super) import_warning: Option<String>,
    /// What the last `Diff` could not show, for the step that follows it.
    pub(super) note: Option<String>,
    /// The inputs and planned state of the last `Diff`, if it found an update.
    pub(super) planned_update: Option<(Map, tf::Value)>,
    /// The name of the object that a `Diff` asked to replace, until that object is deleted.
    pub(super) replaced_name: Option<tf::Value>,
    /// Why the last change failed, for the call with which an error hook retries it.
    pub(super) failure: Option<(Attempt, String)>,
    /// What a failed create or update left, for that call too.
    pub(super) partial_outputs: Option<Map>,
}

/// A change that an error hook may retry.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Attempt {
    /// A create or an update. A create that left an object is retried as an update.
    Apply,
    Delete(RecordId),
}

impl Handover {
    pub(crate) fn is_empty(&self) -> bool {
        self.drift.is_none()
            && self.import_warning.is_none()
            && self.note.is_none()
            && self.planned_update.is_none()
            && self.replaced_name.is_none()
            && self.failure.is_none()
            && self.partial_outputs.is_none()
    }
}
