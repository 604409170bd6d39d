use std::fmt;

use ferrospan_proto::tfplugin6 as wire;
use serde::{Deserialize, Serialize};

use crate::{Error, Path, Step};

/// An error or a warning about a configuration, a plan or an operation.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Diagnostic {
    /// One line.
    pub summary: String,
    /// Any further text.
    pub detail: String,
    /// The value concerned; the empty path if there is no single one.
    pub path: Path,
}

impl Diagnostic {
    /// A diagnostic about the value at `path`.
    pub fn new(summary: impl Into<String>, detail: impl Into<String>, path: Path) -> Self {
        Self {
            summary: summary.into(),
            detail: detail.into(),
            path,
        }
    }

    /// Whether it says that some attributes exclude each other. A diagnostic has no code, so this
    /// and [`is_missing_value`](Self::is_missing_value) go by the summaries of the two SDKs.
    pub fn is_conflict(&self) -> bool {
        let summary = self.summary.to_lowercase();
        summary.contains("conflict") || summary.contains("combination")
    }

    /// Whether it says that the top-level `attribute` and some other exclude each other.
    pub fn is_conflict_of(&self, attribute: &str) -> bool {
        let is_its_own = self.path.steps() == [Step::Attribute(attribute.to_owned())];
        self.is_conflict() && (is_its_own || self.detail.contains(&format!("{attribute:?}")))
    }

    /// Whether it says that the required attribute at its path is null.
    pub fn is_missing_value(&self) -> bool {
        const SUMMARIES: [&str; 2] = [
            "Missing required argument",
            "Missing Configuration for Required Attribute",
        ];
        // SDKv2 has the same summary for an attribute that needs another beside it.
        SUMMARIES.contains(&&*self.summary) && !self.detail.contains("must be specified")
    }

    /// The provider broke a rule of the protocol.
    pub(crate) fn provider_fault(summary: &str, problem: &str, path: Path) -> Self {
        let detail = format!("{problem}. This is a bug in the provider; report it to its authors.");
        Self::new(summary, detail, path)
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.steps().is_empty() {
            write!(f, "{}: ", self.path)?;
        }
        f.write_str(&self.summary)?;
        if !self.detail.is_empty() && self.detail != self.summary {
            write!(f, ": {}", self.detail)?;
        }
        Ok(())
    }
}

/// Adds a reply's warnings to `warnings`, and fails with its errors if it has any.
pub(crate) fn triage(
    reported: Vec<wire::Diagnostic>,
    warnings: &mut Vec<Diagnostic>,
) -> Result<(), Error> {
    let mut errors = Vec::new();
    for reported in reported {
        // A severity that we do not know must not pass for success.
        let is_warning = reported.severity() == wire::diagnostic::Severity::Warning;
        let path = reported.attribute.map(path).unwrap_or_default();
        let list = if is_warning {
            &mut *warnings
        } else {
            &mut errors
        };
        list.push(Diagnostic::new(reported.summary, reported.detail, path));
    }
    Error::unless_empty(errors)
}

/// The path as far as its steps make sense.
pub(crate) fn path(path: wire::AttributePath) -> Path {
    use wire::attribute_path::step::Selector;

    let step = |step: wire::attribute_path::Step| match step.selector? {
        Selector::AttributeName(name) => Some(Step::Attribute(name)),
        Selector::ElementKeyString(key) => Some(Step::Key(key)),
        Selector::ElementKeyInt(index) => usize::try_from(index).ok().map(Step::Index),
    };
    path.steps.into_iter().map_while(step).collect()
}
