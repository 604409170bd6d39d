//! What a provider says, as the user should read it: in Pulumi's names, once, and without secrets.

mod mention;
mod notes;
mod rename;

use std::collections::{BTreeSet, HashSet};

use ferrospan_property::{self as property, Map, Path};
use ferrospan_provider::{CheckFailure, Context, Error};
use ferrospan_terraform as tf;

pub(crate) use self::notes::Notes;
use self::rename::Renamer;
use crate::convert::{Converted, Problem, to_pulumi_path};
use crate::mapping::Tokens;
use crate::secrets::Secrets;
use crate::shape::Fields;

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
    types: Option<&'a Tokens>,
    pub(crate) secrets: Secrets,
    pub(crate) warnings: Vec<tf::Diagnostic>,
    /// Strings that the user wrote. A message that quotes one is not naming an attribute.
    user_text: HashSet<String>,
}

impl<'a> Reporter<'a> {
    pub(crate) fn new(fields: &'a Fields, secrets: Secrets) -> Self {
        Self {
            fields,
            types: None,
            secrets,
            warnings: Vec::new(),
            user_text: HashSet::new(),
        }
    }

    /// Also renames the package's `types`, which a deprecation often recommends.
    pub(crate) fn with_types(mut self, types: &'a Tokens) -> Self {
        self.types = Some(types);
        self
    }

    /// Notes values that the provider is given, and so may quote.
    pub(crate) fn learn(&mut self, properties: &Map) {
        self.secrets.learn_given(properties);
        self.note_text(properties);
    }

    /// As [`learn`](Self::learn), for a provider's settings in `CheckConfig`. The engine takes their
    /// secrecy off for that call, so any string may be a secret.
    pub(crate) fn learn_unmarked(&mut self, properties: &Map) {
        self.secrets.suspect(properties);
        self.note_text(properties);
    }

    fn note_text(&mut self, properties: &Map) {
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
            Err(tf::Error::Diagnostics(errors)) => Ok(self.describe(&errors, &self.secrets)),
            Err(error) => Err(error.into()),
        }
    }

    pub(crate) fn error(&self, failure: impl Into<Failure>) -> Error {
        match failure.into() {
            Failure::Worded(error) => error,
            Failure::Terraform(tf::Error::Diagnostics(errors)) => {
                let secrets = self.secrets.with_other_calls();
                Error::failed(self.describe(&errors, &secrets).join("\n"))
            }
            Failure::Terraform(error) => Error::failed(self.in_terraform_names(&error)),
        }
    }

    /// For a message of which the rest has Terraform's names too.
    pub(crate) fn in_terraform_names(&self, error: &tf::Error) -> String {
        self.secrets.with_all_in_flight().mask(&error.to_string())
    }

    pub(crate) fn take_warnings(&mut self) -> Vec<String> {
        let warnings = std::mem::take(&mut self.warnings);
        self.describe(&warnings, &self.secrets)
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
    fn describe(&self, diagnostics: &[tf::Diagnostic], secrets: &property::Secrets) -> Vec<String> {
        let mut seen = HashSet::new();
        let mut messages = Vec::new();
        let renamer = Renamer::new(self.fields, self.types, &self.user_text);
        for diagnostic in diagnostics {
            let path = to_pulumi_path(self.fields, &diagnostic.path);
            let rename = |text| renamer.rename(text, &diagnostic.path);
            let (summary, detail) = (
                secrets.mask(&diagnostic.summary),
                secrets.mask(&diagnostic.detail),
            );
            let (summary, detail) = (rename(&summary), rename(&detail));

            let mut names: BTreeSet<_> = summary.names.into_iter().chain(detail.names).collect();
            names.insert(path.to_string());
            if seen.insert((summary.rest, detail.rest, names)) {
                let is_missing = diagnostic.is_missing_value();
                messages.push(self.message(&path, is_missing, &summary.text, detail.text.trim()));
            }
        }
        messages
    }

    fn message(&self, path: &Path, is_missing: bool, summary: &str, detail: &str) -> String {
        let place = self.secrets.mask(&path.to_string());
        if is_missing && !path.is_root() {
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

/// What is wrong with inputs. The Go plugin ignores a property that the schema lacks, so one that
/// the stack already holds is only a warning, and a stack that is taken over still runs.
pub(crate) async fn reasons_to_refuse(
    context: &Context,
    inputs: &Converted,
    old_inputs: &Map,
) -> Vec<String> {
    let is_stored = |unknown: &&Problem| unknown.path.get(old_inputs).is_some();
    let (old, new): (Vec<_>, Vec<_>) = inputs.unknown_properties.iter().partition(is_stored);
    for unknown in old {
        context.warn(format!("{unknown} (it has no effect)")).await;
    }
    new.into_iter()
        .chain(&inputs.problems)
        .map(Problem::to_string)
        .collect()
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
        reporter.describe(
            &Vec::from_iter(diagnostics.iter().map(diagnostic)),
            &reporter.secrets,
        )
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
    fn a_name_is_found_in_each_way_that_providers_write_one() {
        for (said, expected) in [
            (
                "Attribute cors_rule[1].max_age is low.",
                "Attribute corsRules[1].maxAge is low.",
            ),
            (
                "[sse[0].mode,cors_rule[*].max_age]",
                "[sse.mode,corsRules[*].maxAge]",
            ),
            ("max_age is low", "maxAge is low"),
            (
                r#"cors_rule[Value({"max_age":[5]})].max_age"#,
                r#"corsRules[Value({"maxAge":[5]})].maxAge"#,
            ),
            ("cors_rule[0 is odd", "corsRules[0 is odd"),
        ] {
            assert_eq!(
                describe(&[("note", said, "")]),
                [format!("'note': {expected}")]
            );
        }
    }

    #[test]
    fn what_only_resembles_a_name_is_kept() {
        for said in [
            "cors_rule.example.com",
            "https://host/cors_rule/max_age",
            "x-max_age é[max_ages]",
        ] {
            assert_eq!(describe(&[("note", said, "")]), [format!("'note': {said}")]);
        }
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
        let missing = |name| {
            (
                name,
                "Missing required argument",
                "The argument is required",
            )
        };
        assert_eq!(
            describe(&[missing("content_base64"), missing("note")]),
            [
                "'contentBase64' is required, but missing. Set it",
                "'note' is required, but missing. Set it"
            ]
        );
    }
}
