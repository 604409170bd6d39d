//! What a sub-package's schema claims, and where its parameter goes.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use semver::Version;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::json;

use super::{Mode, SubPackage};
use crate::schema::{not_json, package_of};
use crate::{Error, Result};

/// A schema without its definitions, which can take tens of megabytes.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub(super) struct Outline {
    name: String,
    version: String,
    provider: Option<IgnoredAny>,
    parameterization: Option<IgnoredAny>,
    extension_parameterization: Option<IgnoredAny>,
    resources: BTreeMap<String, IgnoredAny>,
    functions: BTreeMap<String, IgnoredAny>,
}

impl Outline {
    /// Reads `schema`, and holds it to the engine's rules for `package`.
    pub(super) fn of(schema: &str, package: &SubPackage, mode: Mode) -> Result<Self> {
        let outline: Self = serde_json::from_str(schema).map_err(not_json)?;
        let SubPackage { name, version, .. } = package;
        let is_extension = mode == Mode::Extension;
        let stray = outline.tokens().find(|token| package_of(token) != name);
        let problem = if (&outline.name, &outline.version) != (name, &version.to_string()) {
            format!("is that of '{} {}'", outline.name, outline.version)
        } else if (outline
            .parameterization
            .or(outline.extension_parameterization))
        .is_some()
        {
            "has a parameterization of its own".into()
        } else if is_extension && outline.provider.is_some() {
            "has a provider, but an extension uses that of its plugin".into()
        } else if let Some(token) = stray.filter(|_| is_extension) {
            format!("has {token}, but an extension's tokens start with its name")
        } else {
            return Ok(outline);
        };
        Err(Error::internal(format!(
            "the schema of the package {name} {version} {problem}"
        )))
    }

    /// The tokens that calls may carry.
    pub(super) fn tokens(&self) -> impl Iterator<Item = &String> {
        self.resources.keys().chain(self.functions.keys())
    }
}

/// Records in `schema`, which [`Outline::of`] has accepted, how to open `package` again.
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
