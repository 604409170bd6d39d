//! What a finished command printed and did.

use std::collections::BTreeMap;
use std::fmt;
use std::process::ExitStatus;

use serde::Deserialize;
use serde_json::Value;

use crate::json::parse;
use crate::state::name_in;

/// A finished command. It displays as a transcript.
pub struct Run {
    description: String,
    /// How it ended.
    pub status: ExitStatus,
    /// Its standard output.
    pub stdout: String,
    /// Its standard error.
    pub stderr: String,
    /// The engine's steps in the order in which they began, unchanged resources included.
    pub steps: Vec<Step>,
    /// What the engine and its plugins told the user.
    pub diagnostics: Vec<Diagnostic>,
    /// The debug messages that the engine was sent, whether it showed them or not.
    pub debug: Vec<Diagnostic>,
}

/// What the engine does to a resource.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(rename_all = "kebab-case")]
#[allow(missing_docs, reason = "these are the engine's own words")]
pub enum Op {
    Same,
    Create,
    Update,
    Delete,
    Replace,
    CreateReplacement,
    DeleteReplaced,
    Read,
    ReadReplacement,
    Refresh,
    Discard,
    DiscardReplaced,
    RemovePendingReplace,
    Import,
    ImportReplacement,
}

/// One step of a preview or an update. Secrets in it are masked.
#[derive(Clone, Debug)]
pub struct Step {
    /// The resource's logical name.
    pub name: String,
    /// The resource's URN.
    pub urn: String,
    /// The operation. A refresh reports what it found: `Same`, `Update` or `Delete`.
    pub op: Op,
    /// The top-level properties that force a replacement.
    pub replaces: Vec<String>,
    /// Each changed path with its kind, such as `add` or `update-replace`.
    pub detailed_diff: BTreeMap<String, String>,
    /// The new inputs.
    pub inputs: Value,
    /// The new outputs, or in a preview the planned ones.
    pub outputs: Value,
}

/// A message for the user.
#[derive(Clone, Debug, Deserialize)]
pub struct Diagnostic {
    /// `error`, `warning`, `info`, `info#err` or `debug`.
    pub severity: String,
    /// The resource that it is about, or nothing.
    #[serde(default)]
    pub urn: String,
    /// The text.
    pub message: String,
}

impl Run {
    pub(crate) fn new(
        description: String,
        status: ExitStatus,
        stdout: String,
        stderr: String,
        events: &str,
    ) -> Self {
        let mut run = Self {
            description,
            status,
            stdout,
            stderr,
            steps: Vec::new(),
            diagnostics: Vec::new(),
            debug: Vec::new(),
        };
        // A killed command can leave half a line.
        for line in events
            .split_inclusive('\n')
            .filter(|line| line.ends_with('\n'))
        {
            run.record(&parse(line));
        }
        run
    }

    fn record(&mut self, event: &Value) {
        if let Some(begun) = event.get("resourcePreEvent") {
            self.steps.push(Step::new(&begun["metadata"]));
        } else if let Some(ended) = event.get("resOutputsEvent") {
            let ended = Step::new(&ended["metadata"]);
            let is_begun = |step: &&mut Step| {
                step.urn == ended.urn && [ended.op, Op::Refresh].contains(&step.op)
            };
            match self.steps.iter_mut().rfind(is_begun) {
                Some(step) => *step = ended,
                None => self.steps.push(ended),
            }
        } else if let Some(diagnostic) = event.get("diagnosticEvent") {
            let diagnostic = Diagnostic::deserialize(diagnostic).unwrap();
            match &*diagnostic.severity {
                "debug" => self.debug.push(diagnostic),
                _ => self.diagnostics.push(diagnostic),
            }
        }
    }

    /// Asserts that the command succeeded.
    #[track_caller]
    pub fn succeeded(self) -> Self {
        assert!(self.status.success(), "the command failed\n{self}");
        self
    }

    /// Asserts that the command failed.
    #[track_caller]
    pub fn failed(self) -> Self {
        assert!(
            !self.status.success(),
            "the command should have failed\n{self}"
        );
        self
    }

    /// All that it printed.
    pub fn text(&self) -> String {
        format!("{}{}", self.stdout, self.stderr)
    }

    /// Its standard output, as JSON.
    #[track_caller]
    pub fn json(&self) -> Value {
        parse(&self.stdout)
    }

    /// The messages of one severity.
    pub fn messages(&self, severity: &str) -> Vec<&str> {
        let matching = self
            .diagnostics
            .iter()
            .filter(|diagnostic| diagnostic.severity == severity);
        matching
            .map(|diagnostic| diagnostic.message.trim_end())
            .collect()
    }

    /// The debug messages under the resource called `name`, a line each.
    pub fn debug_of(&self, name: &str) -> String {
        let own = self.debug.iter().filter(|it| name_in(&it.urn) == name);
        own.map(|it| format!("{}\n", it.message.trim_end()))
            .collect()
    }

    /// The step of the resource called `name`; of a replacement's three, `Replace`.
    #[track_caller]
    pub fn step(&self, name: &str) -> &Step {
        let step = self
            .steps
            .iter()
            .find(|step| step.name == name && !step.is_half());
        step.unwrap_or_else(|| panic!("no step for {name}\n{self}"))
    }

    /// What changed, sorted by name.
    ///
    /// A replacement counts once. The stack's own steps and the creation and deletion of default
    /// providers are left out.
    pub fn changes(&self) -> Vec<(&str, Op)> {
        let changed = self.steps.iter().filter(|step| step.is_change());
        let mut changes: Vec<_> = changed.map(|step| (step.name.as_str(), step.op)).collect();
        changes.sort();
        changes
    }

    /// Asserts that [`changes`](Self::changes) are exactly `expected`, in any order.
    #[track_caller]
    pub fn assert_changes(&self, expected: &[(&str, Op)]) -> &Self {
        let mut expected = expected.to_vec();
        expected.sort();
        assert_eq!(self.changes(), expected, "\n{self}");
        self
    }

    /// Asserts that the engine ran and changed nothing.
    #[track_caller]
    pub fn assert_no_changes(&self) -> &Self {
        assert!(!self.steps.is_empty(), "the engine took no step\n{self}");
        self.assert_changes(&[])
    }

    /// Asserts that the command printed `text`.
    #[track_caller]
    pub fn assert_says(&self, text: &str) -> &Self {
        assert!(self.text().contains(text), "expected {text:?}\n{self}");
        self
    }

    /// Asserts that the command did not print `text`.
    #[track_caller]
    pub fn assert_never_says(&self, text: &str) -> &Self {
        assert!(
            !self.text().contains(text),
            "did not expect {text:?}\n{self}"
        );
        self
    }
}

impl fmt::Display for Run {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "$ {}\n{}({})",
            self.description,
            self.text(),
            self.status
        )
    }
}

impl Step {
    fn new(metadata: &Value) -> Self {
        let urn = metadata["urn"].as_str().unwrap();
        let entries = metadata["detailedDiff"].as_object().into_iter().flatten();
        let kind = |entry: &Value| entry["diffKind"].as_str().unwrap().to_owned();
        Self {
            name: name_in(urn).to_owned(),
            urn: urn.to_owned(),
            op: Op::deserialize(&metadata["op"]).unwrap(),
            replaces: Vec::deserialize(&metadata["keys"]).unwrap_or_default(),
            detailed_diff: entries
                .map(|(path, entry)| (path.clone(), kind(entry)))
                .collect(),
            inputs: metadata["new"]["inputs"].clone(),
            outputs: metadata["new"]["outputs"].clone(),
        }
    }

    /// [`detailed_diff`](Self::detailed_diff) in a form that compares with an array of literals.
    pub fn diff(&self) -> Vec<(&str, &str)> {
        let entries = self.detailed_diff.iter();
        entries
            .map(|(path, kind)| (path.as_str(), kind.as_str()))
            .collect()
    }

    fn is_half(&self) -> bool {
        matches!(self.op, Op::CreateReplacement | Op::DeleteReplaced)
    }

    fn is_change(&self) -> bool {
        let is_stack = self.urn.contains("::pulumi:pulumi:Stack::");
        let is_default_provider =
            self.urn.contains("::pulumi:providers:") && self.name.starts_with("default");
        let is_bookkeeping =
            is_stack || (is_default_provider && matches!(self.op, Op::Create | Op::Delete));
        !(is_bookkeeping || self.is_half() || matches!(self.op, Op::Same | Op::Refresh))
    }
}
