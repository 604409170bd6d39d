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
    /// The new object as the state has it, under Terraform's names.
    pub(super) stored: Value,
    pub(super) created: Value,
    /// What the edit starts from, after any refresh, upgrade or import.
    pub(super) prior: Value,
    pub(super) action: Action,
    pub(super) replace_paths: Vec<Path>,
    pub(super) planned: Value,
    pub(super) applied: Value,
    /// The action for the same configuration again, after a refresh.
    pub(super) next: Action,
}

/// A plugin's answer, as far as it got. Values are tidy, with sets in the plugin's order.
#[derive(Clone, Debug, Default)]
pub(super) struct Actual {
    pub(super) refresh: Option<Diff>,
    pub(super) prior: Option<Value>,
    pub(super) preview: Option<Diff>,
    pub(super) planned: Option<Value>,
    pub(super) applied: Option<Value>,
    pub(super) next: Option<Action>,
    pub(super) error: Option<String>,
}

/// A plugin's diff as the engine understands it.
#[derive(Clone, Debug)]
pub(super) struct Diff {
    pub(super) action: Action,
    pub(super) entries: Vec<Entry>,
    /// The paths that the plugin blames for a replacement.
    pub(super) replace_paths: Vec<Path>,
    pub(super) note: Note,
    /// The old and new values in which the engine looks up an entry that is `in_inputs`.
    pub(super) inputs: [Value; 2],
    /// Those in which it looks up any other. Only a refresh has outputs on the new side too.
    pub(super) outputs: [Value; 2],
}

/// One path that a preview shows as changed.
#[derive(Clone, PartialEq)]
pub(super) struct Entry {
    pub(super) path: Path,
    pub(super) change: Change,
    pub(super) in_inputs: bool,
}

/// What a plugin says beside its entries.
#[derive(Clone, Debug, Default)]
pub(super) struct Note {
    pub(super) causes: Vec<Path>,
    pub(super) lines: Vec<Line>,
}

#[derive(Clone, PartialEq)]
pub(super) struct Line {
    pub(super) path: Path,
    pub(super) change: Change,
    /// The old and the new value, as far as it quotes them.
    pub(super) values: [Option<String>; 2],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Change {
    Add,
    Update,
    Delete,
}

impl fmt::Debug for Entry {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let side = if self.in_inputs { " (in)" } else { "" };
        write!(f, "{:?} {}{side}", self.change, self.path)
    }
}

impl fmt::Debug for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [old, new] = self
            .values
            .each_ref()
            .map(|it| it.as_deref().unwrap_or("_"));
        write!(f, "noted {:?} {}: {old} => {new}", self.change, self.path)
    }
}

impl fmt::Display for Diff {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Note { causes, lines } = &self.note;
        writeln!(f, "{:?} {:?} {causes:?}", self.action, self.replace_paths)?;
        writeln!(f, "      from     {}", self.inputs[0])?;
        writeln!(f, "      to       {}", self.inputs[1])?;
        write!(f, "      shows    {:?} {lines:?}", self.entries)
    }
}

impl fmt::Display for Expected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.created != self.prior {
            writeln!(f, "    created: {}", self.created)?;
        }
        writeln!(f, "    prior:   {}", self.prior)?;
        writeln!(f, "    action:  {:?} {:?}", self.action, self.replace_paths)?;
        writeln!(f, "    planned: {}", self.planned)?;
        writeln!(f, "    applied: {}", self.applied)?;
        writeln!(f, "    next:    {:?}", self.next)
    }
}

impl fmt::Display for Actual {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let value = |value: &Option<Value>| value.as_ref().map(Value::to_string);
        let diff = |diff: &Option<Diff>| diff.as_ref().map(Diff::to_string);
        let lines = [
            ("refresh:", diff(&self.refresh)),
            ("prior:", value(&self.prior)),
            ("preview:", diff(&self.preview)),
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
