//! What a sub-package's schema claims, and where its parameter goes.

use base64::prelude::{BASE64_STANDARD, Engine};
use ferrospan_property::Token;
use semver::Version;
use serde_json::json;

use super::{Mode, SubPackage};
use crate::schema::PackageSchema;
use crate::{Error, Result};

/// Holds `schema` to the engine's rules for `package`, and returns the tokens that calls may carry.
pub(super) fn checked_tokens(
    schema: &str,
    package: &SubPackage,
    mode: Mode,
) -> Result<Vec<String>> {
    let schema = PackageSchema::from_json(schema)?;
    let tokens = || schema.resources.tokens().chain(schema.functions.tokens());
    let has = |key| schema.other.get(key).is_some_and(|it| !it.is_null());
    let SubPackage { name, version, .. } = package;
    let is_extension = mode == Mode::Extension;
    let foreign = tokens().find(|token| Token::parse(token).package != name);
    let problem = if (&schema.name, &schema.version) != (name, &version.to_string()) {
        format!("is that of '{} {}'", schema.name, schema.version)
    } else if has("parameterization") || has("extensionParameterization") {
        "has a parameterization of its own".into()
    } else if is_extension && has("provider") {
        "has a provider, but an extension uses that of its plugin".into()
    } else if let Some(token) = foreign.filter(|_| is_extension) {
        format!("has {token}, but an extension's tokens start with its name")
    } else {
        return Ok(tokens().map(str::to_owned).collect());
    };
    Err(Error::internal(format!(
        "the schema of the package {name} {version} {problem}"
    )))
}

/// Records in `schema`, which [`checked_tokens`] has accepted, how to open `package` again. It edits
/// the text, which can take tens of megabytes.
pub(super) fn add_parameter(
    schema: &mut String,
    package: &SubPackage,
    mode: Mode,
    plugin: &str,
    plugin_version: &Version,
) {
    let key = match mode {
        Mode::Replacement => "parameterization",
        Mode::Extension => "extensionParameterization",
    };
    let parameterization = json!({
        "baseProvider": { "name": plugin, "version": plugin_version.to_string() },
        "parameter": BASE64_STANDARD.encode(&package.value),
    });
    if let Some(end) = schema.rfind('}') {
        schema.insert_str(end, &format!(",\"{key}\":{parameterization}"));
    }
}
