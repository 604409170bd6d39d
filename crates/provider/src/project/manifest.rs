//! The keys of a project's file that we need. No other is interpreted, so none can be in our way.
//!
//! The file may hold a whole program with its secrets, so a problem gives a place and never a value.

use std::collections::BTreeMap;

use serde_json::Value as Json;
use serde_json::value::RawValue;

use super::yaml::Document;
use crate::PackageSpec;

/// From `packages` to the words of a package's `parameters`.
const PACKAGES_DEPTH: usize = 3;

pub(super) struct Manifest {
    pub(super) name: Option<String>,
    pub(super) main: Option<String>,
    pub(super) packages: BTreeMap<String, PackageSpec>,
}

impl Manifest {
    pub(super) fn from_yaml(bytes: &[u8]) -> Result<Self, String> {
        let document = Document::parse(&decode(bytes))?;
        Self::new(
            &document.get("name", 0)?,
            &document.get("main", 0)?,
            &document.get("packages", PACKAGES_DEPTH)?,
        )
    }

    pub(super) fn from_json(bytes: &[u8]) -> Result<Self, String> {
        let invalid = |error: serde_json::Error| {
            let (line, column) = (error.line(), error.column());
            format!("it is not a valid JSON object, at line {line}, column {column}")
        };
        let text = decode(bytes);
        let members: BTreeMap<String, &RawValue> = serde_json::from_str(&text).map_err(invalid)?;
        let get = |key| match members.get(key) {
            Some(raw) => {
                serde_json::from_str(raw.get()).map_err(|_| format!("`{key}` is not valid"))
            }
            None => Ok(Json::Null),
        };
        Self::new(&get("name")?, &get("main")?, &get("packages")?)
    }

    fn new(name: &Json, main: &Json, packages: &Json) -> Result<Self, String> {
        if !packages.is_object() && !packages.is_null() {
            return Err("`packages` must be a map".into());
        }
        let entries = packages.as_object().into_iter().flatten();
        let packages = entries.map(|(name, entry)| match package(entry) {
            Ok(spec) => Ok((name.clone(), spec)),
            Err(problem) => Err(format!("in the package {name}, {problem}")),
        });
        Ok(Self {
            name: name.as_str().map(str::to_owned),
            main: text(main, "main")?,
            packages: packages.collect::<Result<_, _>>()?,
        })
    }
}

/// UTF-8, or UTF-16 after a byte order mark.
pub(super) fn decode(bytes: &[u8]) -> std::borrow::Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

fn package(entry: &Json) -> Result<PackageSpec, String> {
    if let Some(short) = entry.as_str() {
        let mut parts = short.splitn(2, '@');
        let mut spec = PackageSpec::new(parts.next().unwrap_or(short));
        spec.version = parts.next().map(str::to_owned);
        return Ok(spec);
    }
    let member = |key| text(&entry[key], key);
    let mut spec = PackageSpec::new(member("source")?.ok_or("`source` is missing")?);
    spec.version = member("version")?;
    spec.download_url = member("pluginDownloadURL")?;
    let parameters: Option<_> = serde_json::from_value(entry["parameters"].clone())
        .map_err(|_| "`parameters` must be a list of words")?;
    spec.parameters = parameters.unwrap_or_default();
    Ok(spec)
}

/// To Pulumi, empty text is none.
fn text(value: &Json, key: &str) -> Result<Option<String>, String> {
    match value {
        Json::Null => Ok(None),
        Json::String(text) => Ok((!text.is_empty()).then(|| text.clone())),
        _ => Err(format!("`{key}` must be text")),
    }
}
