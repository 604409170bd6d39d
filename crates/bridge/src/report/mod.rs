//! What a provider says, as the user should read it: in Pulumi's names, once, and without secrets.

mod rename;

use std::collections::{BTreeSet, HashSet};

use ferrospan_property::{Map, Path};
use ferrospan_provider::{CheckFailure, Context, Error};
use ferrospan_terraform as tf;

use self::rename::Renamed;
use crate::convert::{Problem, to_pulumi_path};
use crate::secrets::Secrets;
use crate::shape::Fields;

/// How SDKv2 and the Framework say that a required attribute is null.
const MISSING_SUMMARIES: [&str; 2] = [
    "Missing required argument",
    "Missing Configuration for Required Attribute",
];

/// Why a call failed, before it has been put into words.
pub(crate) enum Failure {
    Terraform(tf::Error),
    Worded(Error),
}

impl From<tf::Error> for Failure {
    fn from(error: tf::Error) -> Self {
        Self::Terraform(error)
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        Self::Worded(error)
    }
}

/// Collects the warnings of one call, and words its errors.
pub(crate) struct Reporter<'a> {
    fields: &'a Fields,
    pub(crate) secrets: Secrets,
    pub(crate) warnings: Vec<tf::Diagnostic>,
    /// Strings that the user wrote. A message that quotes one is not naming an attribute.
    user_text: HashSet<String>,
}

impl<'a> Reporter<'a> {
    pub(crate) fn new(fields: &'a Fields, secrets: Secrets) -> Self {
        Self {
            fields,
            secrets,
            warnings: Vec::new(),
            user_text: HashSet::new(),
        }
    }

    /// Notes values that the provider is given, and so may quote.
    pub(crate) fn learn(&mut self, properties: &Map) {
        self.secrets.learn(properties);
        properties
            .values()
            .for_each(|value| rename::collect_text(value, &mut self.user_text));
    }

    /// Turns the outcome of a validation into failures. Other errors pass through.
    pub(crate) fn failures(
        &self,
        validation: Result<(), tf::Error>,
    ) -> Result<Vec<String>, Failure> {
        match validation {
            Ok(()) => Ok(Vec::new()),
            Err(tf::Error::Diagnostics(errors)) => Ok(self.describe(&errors)),
            Err(error) => Err(error.into()),
        }
    }

    pub(crate) fn error(&self, failure: impl Into<Failure>) -> Error {
        match failure.into() {
            Failure::Worded(error) => error,
            Failure::Terraform(tf::Error::Diagnostics(errors)) => {
                Error::failed(self.describe(&errors).join("\n"))
            }
            Failure::Terraform(error) => Error::failed(self.secrets.mask(&error.to_string())),
        }
    }

    pub(crate) fn take_warnings(&mut self) -> Vec<String> {
        let warnings = std::mem::take(&mut self.warnings);
        self.describe(&warnings)
    }

    /// Shows the warnings, and words the error if there is one.
    pub(crate) async fn conclude<T>(
        mut self,
        context: &Context,
        result: Result<T, Failure>,
    ) -> Result<T, Error> {
        for warning in self.take_warnings() {
            context.warn(warning).await;
        }
        result.map_err(|failure| self.error(failure))
    }

    /// Providers report a conflict once for each attribute in it, so messages that differ only in
    /// which of the same attributes they start from count as one.
    fn describe(&self, diagnostics: &[tf::Diagnostic]) -> Vec<String> {
        let mut seen = HashSet::new();
        let mut messages = Vec::new();
        for diagnostic in diagnostics {
            let path = to_pulumi_path(self.fields, &diagnostic.path);
            let rename = |text| Renamed::new(text, self.fields, &diagnostic.path, &self.user_text);
            let (summary, detail) = (
                self.secrets.mask(&diagnostic.summary),
                self.secrets.mask(&diagnostic.detail),
            );
            let (summary, detail) = (rename(&summary), rename(&detail));

            let mut names: BTreeSet<_> = summary.names.into_iter().chain(detail.names).collect();
            names.insert(path.to_string());
            if seen.insert((summary.rest, detail.rest, names)) {
                messages.push(self.message(&path, &summary.text, detail.text.trim()));
            }
        }
        messages
    }

    fn message(&self, path: &Path, summary: &str, detail: &str) -> String {
        let place = self.secrets.mask(&path.to_string());
        if MISSING_SUMMARIES.contains(&summary)
            && !path.is_root()
            && !detail.contains("must be specified")
        {
            return format!("'{place}' is required, but missing. Set it");
        }
        let place = if path.is_root() {
            String::new()
        } else {
            format!("'{place}': ")
        };
        if detail.is_empty() || detail == summary {
            format!("{place}{summary}")
        } else {
            format!("{place}{summary}: {detail}")
        }
    }
}

/// The path is in the text, since the CLI prints the value of a property that a failure points at.
pub(crate) fn check_failures(reasons: impl IntoIterator<Item = String>) -> Vec<CheckFailure> {
    reasons.into_iter().map(CheckFailure::new).collect()
}

/// For calls that have no way to return failures.
pub(crate) fn reject(problems: &[Problem]) -> Result<(), Error> {
    if problems.is_empty() {
        return Ok(());
    }
    let messages: Vec<_> = problems.iter().map(Problem::to_string).collect();
    Err(Error::invalid_argument(messages.join("\n")))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{bucket, properties};

    fn describe(diagnostics: &[(&str, &str, &str)]) -> Vec<String> {
        let (fields, _) = bucket();
        let mut reporter = Reporter::new(&fields, Secrets::default());
        reporter.learn(&properties(
            r#"{"note": "zone", "tags": {"a": {"$": "hunter2"}}}"#,
        ));
        let diagnostic = |(attribute, summary, detail): &(&str, &str, &str)| {
            let path = [tf::Step::Attribute((*attribute).into())];
            tf::Diagnostic::new(*summary, *detail, path.into_iter().collect())
        };
        reporter.describe(&Vec::from_iter(diagnostics.iter().map(diagnostic)))
    }

    #[test]
    fn a_conflict_is_reported_once_in_pulumis_names() {
        let messages = describe(&[
            (
                "note",
                "Conflict",
                r#""note": conflicts with content_base64"#,
            ),
            (
                "content_base64",
                "Conflict",
                r#""content_base64": conflicts with note"#,
            ),
            (
                "sse",
                "Conflict",
                "one of [cors_rule.0.max_age,sse.0.mode] is needed.",
            ),
        ]);
        assert_eq!(
            messages,
            [
                r#"'note': Conflict: "note": conflicts with contentBase64"#,
                "'sse': Conflict: one of [corsRules[0].maxAge,sse.mode] is needed.",
            ]
        );
    }

    #[test]
    fn the_users_text_is_kept_and_secrets_are_not() {
        let messages = describe(&[("note", "Bad id", r#""zone" and "hunter2" are no id"#)]);
        assert_eq!(
            messages,
            [r#"'note': Bad id: "zone" and "[secret]" are no id"#]
        );
    }

    #[test]
    fn each_missing_property_is_named() {
        let missing = |name| (name, MISSING_SUMMARIES[0], "The argument is required");
        assert_eq!(
            describe(&[missing("content_base64"), missing("note")]),
            [
                "'contentBase64' is required, but missing. Set it",
                "'note' is required, but missing. Set it"
            ]
        );
    }
}
