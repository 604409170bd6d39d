//! The problems that build time finds in a provider's schema, and in our names for it.

use std::fmt;

use ferrospan_provider::Context;
use serde::Serialize;

/// Pulumi shows a long message badly, and `ferrospan check` has the rest.
const MAX_ERRORS_SHOWN: usize = 20;

/// One problem with a provider's schema or with its mapping to Pulumi.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Finding {
    /// How much it matters.
    pub severity: Severity,
    /// A type and the members inside it, such as `aws_s3_bucket.cors_rule.id`.
    pub terraform_path: String,
    /// The same place as a token and property names.
    pub pulumi_path: String,
    /// What is wrong, and what became of it.
    pub message: String,
}

/// How much a [`Finding`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Severity {
    /// The provider is at fault, and the type may be unusable. The rest of the package works.
    Error,
    /// It works, but under another name or a looser type than one would expect.
    Note,
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{} ({}): {}",
            self.terraform_path, self.pulumi_path, self.message
        )
    }
}

impl fmt::Display for Severity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Error => "error",
            Self::Note => "note",
        })
    }
}

/// Shows the errors as one warning, since an odd type never costs the package. The notes ask nothing
/// of the user, so one line counts them.
pub(crate) async fn show_findings(context: &Context, findings: &[Finding]) {
    let (errors, notes): (Vec<_>, Vec<_>) = findings
        .iter()
        .partition(|it| it.severity == Severity::Error);
    if !errors.is_empty() {
        let shown = errors.iter().take(MAX_ERRORS_SHOWN);
        let mut lines = String::from_iter(shown.map(|error| format!("\n  {error}")));
        if let more @ 1.. = errors.len().saturating_sub(MAX_ERRORS_SHOWN) {
            lines += &format!("\n  and {more} more, which `ferrospan check` lists");
        }
        context
            .warn(format!("the provider's schema has errors:{lines}"))
            .await;
    }
    if !notes.is_empty() {
        let count = notes.len();
        context
            .info(format!(
                "names or types that are not the usual ones: {count}, which `ferrospan check` lists"
            ))
            .await;
    }
}
