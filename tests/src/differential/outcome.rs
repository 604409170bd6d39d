//! What OpenTofu and a plugin each make of a case.

use std::fmt;

use ferrospan_property::Path;
use serde_json::Value;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Action {
    Same,
    Update,
    Replace,
}

/// OpenTofu's answer. Values are canonical.
#[derive(Debug)]
pub(super) struct Expected {
    pub(super) created: Value,
    pub(super) action: Action,
    pub(super) replace_paths: Vec<Path>,
    pub(super) planned: Value,
    pub(super) applied: Value,
    /// The action for the same configuration again, after a refresh.
    pub(super) next: Action,
}

/// A plugin's answer, as far as it got. Values are tidy, with sets in the plugin's order.
#[derive(Debug, Default)]
pub(super) struct Actual {
    pub(super) created: Option<Value>,
    pub(super) diff: Option<Diff>,
    /// The paths whose change it told in a message instead.
    pub(super) noted: Vec<Path>,
    pub(super) planned: Option<Value>,
    pub(super) applied: Option<Value>,
    pub(super) next: Option<Action>,
    pub(super) error: Option<String>,
}

/// A plugin's diff as the engine understands it.
#[derive(Debug)]
pub(super) struct Diff {
    pub(super) action: Action,
    pub(super) entries: Vec<Entry>,
    /// The paths that the plugin blames for a replacement.
    pub(super) replace_paths: Vec<Path>,
}

/// One path that a preview shows as changed.
#[derive(Clone)]
pub(super) struct Entry {
    pub(super) path: Path,
    pub(super) change: Change,
    /// Whether the engine finds the old value in the old inputs, and not in the old outputs.
    pub(super) in_inputs: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Change {
    Add,
    Update,
    Delete,
}

impl fmt::Debug for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{:?} {}{}",
            self.change,
            self.path,
            if self.in_inputs { " (in)" } else { "" }
        )
    }
}

impl fmt::Display for Expected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "    created: {}", self.created)?;
        writeln!(f, "    action:  {:?} {:?}", self.action, self.replace_paths)?;
        writeln!(f, "    planned: {}", self.planned)?;
        writeln!(f, "    applied: {}", self.applied)?;
        writeln!(f, "    next:    {:?}", self.next)
    }
}

impl fmt::Display for Actual {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let value = |value: &Option<Value>| value.as_ref().map(Value::to_string);
        let diff = self.diff.as_ref();
        let lines = [
            ("created:", value(&self.created)),
            (
                "action:",
                diff.map(|diff| format!("{:?} {:?}", diff.action, diff.replace_paths)),
            ),
            ("entries:", diff.map(|diff| format!("{:?}", diff.entries))),
            ("noted:", diff.map(|_| format!("{:?}", self.noted))),
            ("planned:", value(&self.planned)),
            ("applied:", value(&self.applied)),
            ("next:", self.next.map(|action| format!("{action:?}"))),
            ("error:", self.error.clone()),
        ];
        for (label, text) in lines {
            if let Some(text) = text {
                writeln!(f, "    {label:8} {text}")?;
            }
        }
        Ok(())
    }
}
