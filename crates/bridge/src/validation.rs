//! The problems that build time finds in a provider's schema, and in our names for it.

use std::fmt;

use ferrospan_provider::Context;
use serde::Serialize;

/// Pulumi shows a long message badly, and `ferrospan check` has the rest.
const MAX_ERRORS_SHOWN: usize = 20;
/// aws has thousands of notes, and none asks anything of the user.
const MAX_NOTES_SHOWN: usize = 3;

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

/// Shows the errors as one warning, since an odd type never costs the package, and the notes as one
/// message.
pub(crate) async fn show(context: &Context, findings: &[Finding]) {
    let summary = |severity, most: usize, heading: &str| {
        let found: Vec<_> = findings
            .iter()
            .filter(|finding| finding.severity == severity)
            .collect();
        let mut lines: Vec<_> = found
            .iter()
            .take(most)
            .map(|finding| format!("\n  {finding}"))
            .collect();
        if found.len() > most {
            lines.push(format!(
                "\n  and {} more, which `ferrospan check` lists",
                found.len() - most
            ));
        }
        (!found.is_empty()).then(|| format!("{heading}:{}", lines.concat()))
    };
    let heading = "the provider's schema has errors";
    if let Some(errors) = summary(Severity::Error, MAX_ERRORS_SHOWN, heading) {
        context.warn(errors).await;
    }
    let heading = "some names or types are not the usual ones";
    if let Some(notes) = summary(Severity::Note, MAX_NOTES_SHOWN, heading) {
        context.info(notes).await;
    }
}
