//! From JSON Schema files to a package.

use std::collections::BTreeMap;

use ferrospan_provider::native::{Configured, Native};
use ferrospan_provider::{Context, Error, Parameterize, Result, SubPackage, Version, async_trait};
use schemars::Schema;
use serde_json::json;

use crate::Settings;
use crate::document::Document;

const USAGE: &str = r#"Use --extension "<name> <version> <schema file>...""#;

/// A package's value: each type's schema, by title. With it, no later run needs the files.
type Types = BTreeMap<String, Schema>;

pub(crate) struct FromSchemaFiles(pub(crate) Configured<Settings>);

#[async_trait]
impl Parameterize for FromSchemaFiles {
    type Package = Native;

    async fn resolve(&self, _: &Context, arguments: Vec<String>) -> Result<SubPackage> {
        let refuse = |problem: &str| Error::invalid_argument(format!("{problem}. {USAGE}"));
        let [name, version, files @ ..] = arguments.as_slice() else {
            return Err(refuse("a name and a version are needed"));
        };
        let version = Version::parse(version)
            .map_err(|_| refuse(&format!("'{version}' is not a version such as 1.0.0")))?;
        let mut types = Types::new();
        for file in files {
            let (title, schema) = read_type(file)?;
            if types.insert(title.clone(), schema).is_some() {
                return Err(refuse(&format!("two files have the title {title}")));
            }
        }
        Ok(SubPackage::new(name, version, json!(types).to_string()))
    }

    async fn open(&self, _: &Context, package: &SubPackage) -> Result<Native> {
        let SubPackage { name, version, .. } = package;
        let types: Types = serde_json::from_slice(&package.value).map_err(|error| {
            Error::invalid_argument(format!("{name} is damaged: {error}. Add it again"))
        })?;
        // No call says which version it is for, so the token does.
        let module = format!("v{}", version.major);
        let python = json!({ "python": { "packageName": format!("pulumi_{name}_{module}") } });
        let mut native = Native::new(name, version.clone()).with_metadata("language", python);
        for (title, schema) in types {
            let document = Document {
                settings: self.0.clone(),
                prefix: format!("{name}-{module}-{title}"),
                schema,
            };
            native = native.with_resource(&format!("{module}:{title}"), document);
        }
        Ok(native)
    }
}

fn read_type(file: &str) -> Result<(String, Schema)> {
    let text = fs_err::read_to_string(file)?;
    let schema: Schema = serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| Error::invalid_argument(format!("{file} is no JSON Schema: {error}")))?;
    match schema.get("title").and_then(|title| title.as_str()) {
        Some(title) => Ok((title.to_owned(), schema)),
        None => Err(Error::invalid_argument(format!(
            "{file} has no `title`. Give it one, such as \"Order\", to name its resource"
        ))),
    }
}
