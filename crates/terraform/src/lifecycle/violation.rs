//! Values that OpenTofu would refuse. Pulumi's Go plugin takes them, so we only warn.

use super::Resource;
use crate::{Diagnostic, Path, ValueError};

/// The most violations of one reply that are shown.
const MAX_SHOWN: usize = 10;

pub(super) const INVALID_OBJECT: &str = "an invalid object";

/// A place at which a reply breaks a rule of the life cycle.
#[derive(Debug, PartialEq)]
pub(super) struct Violation {
    pub(super) path: Path,
    /// A sentence about the provider, which quotes no value.
    pub(super) problem: String,
}

impl Violation {
    pub(super) fn new(path: &Path, problem: impl Into<String>) -> Self {
        Self {
            path: path.clone(),
            problem: problem.into(),
        }
    }

    /// A part of a state that could not be read, and for which the `fallback` value was taken.
    pub(super) fn unusable(flaw: ValueError, fallback: &str) -> Self {
        let (path, found) = flaw.into_parts();
        let problem = format!(
            "It returned {found}. The rest of the object is kept, with the {fallback} value if one is needed here"
        );
        Self { path, problem }
    }
}

impl Resource {
    /// One diagnostic for each violation, saying that the provider produced `what`.
    pub(super) fn describe(&self, what: &str, violations: Vec<Violation>) -> Vec<Diagnostic> {
        let provider = &self.provider.0.options.provider_type;
        let summary = format!("The Terraform provider {provider} produced {what}");
        let hidden = violations.len().saturating_sub(MAX_SHOWN);
        let rest = (hidden > 0).then(|| {
            let problem = format!("It did so in {hidden} more places");
            Violation::new(&Path::default(), problem)
        });
        let shown = violations.into_iter().take(MAX_SHOWN).chain(rest);
        shown
            .map(|it| Diagnostic::provider_fault(&summary, &it.problem, it.path))
            .collect()
    }
}
