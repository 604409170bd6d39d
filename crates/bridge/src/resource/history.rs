//! The engine's calls carry no context: a `Create` does not say that it is half of a replacement,
//! nor a `Diff` that it ends a refresh. So each call leaves a note for the next.

use std::sync::Arc;

use ferrospan_property::{Map, Value};
use ferrospan_terraform as tf;
use sha2::{Digest, Sha256};
use tokio::sync::Mutex;

use super::drift::Drift;
use crate::go_json;

/// What one run has seen of one resource.
#[derive(Default)]
pub(crate) struct History {
    /// Set if the last call was a refresh's `Read`.
    pub(super) drift: Option<Drift>,
    /// The program has declared it. Before that, a `Diff` only asks what would happen if.
    pub(super) checked: bool,
    /// What the last `Diff` could not show, for the step that follows it.
    pub(super) note: Option<String>,
    /// The inputs and planned state of the last `Diff`, if it found an update.
    pub(super) planned_update: Option<(Map, tf::Value)>,
    /// Set once a `Diff` asks for a replacement, until the old object is deleted.
    pub(super) replaced: Option<Replaced>,
    /// The object that the stack is to keep.
    pub(super) current: Option<Current>,
    /// Several old objects can await deletion, and one's delete must not undo another's repair.
    pub(super) deleting: Arc<Mutex<()>>,
}

impl History {
    pub(super) fn note_check(&mut self) {
        self.drift = None;
        self.checked = true;
        // A `Check` after a `Diff` starts a replacement, even if that `Diff` found no change.
        self.current = None;
    }
}

pub(super) struct Replaced {
    pub(super) name: tf::Value,
}

#[derive(Clone)]
pub(super) struct Current {
    pub(super) object: tf::Object,
    pub(super) config: tf::Value,
    pub(super) stored_as: Fingerprint,
    /// This run created it.
    pub(super) is_new: bool,
}

/// Tells the stored outputs of two objects apart.
#[derive(Clone, PartialEq)]
pub(super) struct Fingerprint([u8; 32]);

impl Fingerprint {
    pub(super) fn of(outputs: &Map) -> Self {
        let plain = Value::Object(outputs.clone()).strip_secrets();
        Self(Sha256::digest(go_json::to_string(&plain)).into())
    }
}
