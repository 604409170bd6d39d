//! What a Pulumi stack has, as its CLI prints it.

use std::collections::{BTreeMap, HashMap};

use ferrospan_property::{Map, Urn, Value};
use ferrospan_provider::{Error, Result};
use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer};
use serde_json::Value as Json;

/// A stack, with its secrets decrypted.
#[derive(Debug)]
pub struct Stack {
    pub(crate) project: String,
    pub(crate) name: String,
    pub(crate) records: Vec<Record>,
    /// Each value as text, by its whole key.
    pub(crate) config: Map,
}

/// What a stack's state says of one resource. The fields have the state's own names.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
#[allow(missing_docs)]
#[non_exhaustive]
pub struct Record {
    pub urn: Urn,
    #[serde(default)]
    pub id: String,
    #[serde(default)]
    pub custom: bool,
    #[serde(default)]
    pub external: bool,
    #[serde(default)]
    pub delete: bool,
    #[serde(default)]
    pub pending_replacement: bool,
    #[serde(default)]
    pub taint: bool,
    pub parent: Option<Urn>,
    #[serde(default)]
    pub provider: String,
    #[serde(default, deserialize_with = "properties")]
    pub inputs: Map,
    #[serde(default, deserialize_with = "properties")]
    pub outputs: Map,
    #[serde(default)]
    dependencies: Vec<Urn>,
    #[serde(default)]
    property_dependencies: HashMap<String, Option<Vec<Urn>>>,
    #[serde(default)]
    pub protect: bool,
    #[serde(default)]
    pub retain_on_delete: bool,
    #[serde(default)]
    pub ignore_changes: Vec<String>,
    #[serde(default)]
    pub replace_on_changes: Vec<String>,
    #[serde(default)]
    pub hide_diff: Vec<String>,
    #[serde(default)]
    pub additional_secret_outputs: Vec<String>,
    #[serde(rename = "importID")]
    pub import_id: Option<String>,
}

impl Stack {
    /// The stack `name` of `project`. `export` is what `pulumi stack export --show-secrets` prints,
    /// and `config` what `pulumi config --json --show-secrets` does.
    pub fn new(project: String, name: String, export: &str, config: &str) -> Result<Self> {
        #[derive(Deserialize)]
        struct Entry {
            value: Option<String>,
            secret: bool,
        }
        let entries: BTreeMap<String, Entry> = parse(config, "configuration")?;
        let value =
            |entry: Entry| Value::from(entry.value.unwrap_or_default()).secret_if(entry.secret);
        Ok(Self {
            project,
            name,
            records: Record::all(export)?,
            config: entries
                .into_iter()
                .map(|(key, it)| (key, value(it)))
                .collect(),
        })
    }

    /// The stack's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Its resources.
    pub fn records(&self) -> &[Record] {
        &self.records
    }

    /// The resources that the stack manages.
    pub(crate) fn managed(&self) -> impl Iterator<Item = &Record> {
        self.records.iter().filter(|it| !it.external && !it.delete)
    }

    /// A value of the project's own configuration.
    pub(crate) fn setting(&self, key: &str) -> Option<&Value> {
        self.config.get(&format!("{}:{key}", self.project))
    }

    pub(crate) fn urn(&self, token: &str, name: &str) -> Urn {
        Urn::new(&self.name, &self.project, token, name)
    }
}

impl Record {
    /// Reads what `pulumi stack export` prints. A secret that is not decrypted there is unknown.
    pub fn all(export: &str) -> Result<Vec<Self>> {
        #[derive(Deserialize)]
        struct Export {
            deployment: Option<Deployment>,
        }
        #[derive(Deserialize)]
        struct Deployment {
            resources: Option<Vec<Record>>,
        }
        let Export { deployment } = parse(export, "state")?;
        Ok(deployment.and_then(|it| it.resources).unwrap_or_default())
    }

    /// What it depends on, by an option or through a property.
    pub fn dependencies(&self) -> impl Iterator<Item = &Urn> {
        let carried = self.property_dependencies.values().flatten().flatten();
        self.dependencies.iter().chain(carried)
    }

    /// What the [`provider`](Self::provider) of a resource says, if this is that provider.
    pub fn reference(&self) -> String {
        format!("{}::{}", self.urn, self.id)
    }
}

fn properties<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Map, D::Error> {
    let value = Value::from_exported(Json::deserialize(deserializer)?).map_err(D::Error::custom)?;
    Ok(value.into_object().unwrap_or_default())
}

/// serde's own message could quote a secret.
fn parse<T: DeserializeOwned>(json: &str, what: &str) -> Result<T> {
    let mut reader = serde_json::Deserializer::from_str(json);
    // Pulumi has stored it, and a resource with deep blocks passes serde's limit.
    reader.disable_recursion_limit();
    T::deserialize(&mut reader).map_err(|error| {
        Error::failed(format!(
            "cannot read the stack's {what}, from line {} of its export",
            error.line()
        ))
    })
}
