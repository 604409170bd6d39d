//! Version 4 of the state file. It holds secrets, so no error quotes any of it.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use ferrospan_bridge::TerraformObject;
use ferrospan_terraform as tf;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_json::{Value as Json, json};

use crate::address::Key;

pub(crate) const VERSION: u64 = 4;
pub(crate) const MANAGED: &str = "managed";
const TAINTED: &str = "tainted";

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct File {
    pub(crate) version: u64,
    pub(crate) terraform_version: String,
    pub(crate) serial: u64,
    pub(crate) lineage: String,
    pub(crate) outputs: BTreeMap<String, Output>,
    pub(crate) resources: Vec<Resource>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Output {
    pub(crate) value: Json,
    #[serde(default)]
    pub(crate) sensitive: bool,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Resource {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) module: Option<String>,
    pub(crate) mode: String,
    #[serde(rename = "type")]
    pub(crate) type_name: String,
    pub(crate) name: String,
    /// Absent if each instance has its own.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) provider: Option<String>,
    #[serde(default)]
    pub(crate) instances: Vec<Instance>,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Instance {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) index_key: Option<Key>,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<String>,
    /// Present for an object that has been replaced, and not yet deleted.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) deposed: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) provider: Option<String>,
    schema_version: i64,
    attributes: Option<Box<RawValue>>,
    sensitive_attributes: Option<Vec<Vec<PathStep>>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    identity_schema_version: Option<i64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    identity: Option<Box<RawValue>>,
    #[serde(skip_serializing_if = "String::is_empty")]
    private: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) dependencies: Vec<String>,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) create_before_destroy: bool,
}

#[derive(Serialize, Deserialize)]
#[serde(tag = "type", content = "value", rename_all = "snake_case")]
enum PathStep {
    GetAttr(String),
    Index(Json),
}

/// The members by which other files of Terraform's are known.
#[derive(Deserialize)]
struct Kind {
    version: Option<u64>,
    encrypted_data: Option<IgnoredAny>,
    format_version: Option<IgnoredAny>,
    backend: Option<IgnoredAny>,
}

impl File {
    /// The error completes a sentence about the state.
    pub(crate) fn parse(bytes: &[u8]) -> Result<Self, String> {
        // PowerShell writes the output of `state pull` as UTF-16.
        let (text, _, is_damaged) = encoding_rs::UTF_8.decode(bytes);
        let malformed = |error: serde_json::Error| match error.is_eof() {
            true if text.trim().is_empty() => "it is empty".to_owned(),
            true => "it is cut short. Get it again with `tofu state pull`".to_owned(),
            false => format!(
                "it is no Terraform state, from line {}, column {}",
                error.line(),
                error.column()
            ),
        };
        let kind: Kind = serde_json::from_str(&text).map_err(malformed)?;
        Err(match kind.version {
            _ if kind.encrypted_data.is_some() => {
                "it is encrypted. Pipe `tofu state pull` into the command, which decrypts it".into()
            }
            _ if kind.format_version.is_some() || kind.backend.is_some() => {
                "it is another of Terraform's files. The state is what `tofu state pull` prints"
                    .into()
            }
            _ if is_damaged => "it is not UTF-8".into(),
            Some(VERSION) => return serde_json::from_str(&text).map_err(malformed),
            Some(old @ ..VERSION) => format!(
                "it has format {old}, from before Terraform 0.12. Bring it up to date with `tofu apply -refresh-only`"
            ),
            Some(new) => format!("it has format {new}, and Ferrospan reads format {VERSION}"),
            None => "it is no Terraform state, since it has no `version`".into(),
        })
    }
}

impl Instance {
    pub(crate) fn of(
        TerraformObject {
            stored, sensitive, ..
        }: TerraformObject,
    ) -> Result<Self, String> {
        let raw =
            |json| RawValue::from_string(json).map_err(|_| "its identity is no JSON".to_owned());
        let step = |step: &tf::Step| match step {
            tf::Step::Attribute(name) => Some(PathStep::GetAttr(name.clone())),
            tf::Step::Key(key) => Some(PathStep::Index(json!({ "value": key, "type": "string" }))),
            tf::Step::Index(index) => {
                Some(PathStep::Index(json!({ "value": index, "type": "number" })))
            }
            _ => None,
        };
        let paths = sensitive
            .iter()
            .map(|path| path.steps().iter().map_while(step).collect());
        Ok(Self {
            status: stored.tainted.then(|| TAINTED.into()),
            schema_version: stored.schema_version,
            attributes: Some(raw(stored.state.to_json().map_err(|it| it.to_string())?)?),
            sensitive_attributes: Some(paths.collect()),
            identity_schema_version: stored.identity.as_ref().map(|it| it.version),
            identity: stored.identity.map(|it| raw(it.json)).transpose()?,
            private: BASE64_STANDARD.encode(stored.private),
            ..Self::default()
        })
    }

    /// The error completes a sentence about the object.
    pub(crate) fn object(&self, type_name: &str) -> Result<TerraformObject, String> {
        let attributes = self.attributes.as_ref().ok_or(
            "is stored as Terraform 0.11 did. Bring it up to date with `tofu apply -refresh-only`",
        )?;
        let state = tf::Value::from_untyped_json(attributes.get());
        let state = state.map_err(|error| format!("holds {error}"))?;
        if state.entries().is_none() {
            return Err("has attributes that are no object".into());
        }
        let mut stored = tf::StoredObject::new(self.schema_version, state);
        let private = BASE64_STANDARD.decode(&self.private);
        stored.private = private.map_err(|_| "has private data that is not base64")?;
        stored.tainted = self.status.as_deref() == Some(TAINTED);
        let version = self.identity_schema_version.unwrap_or(0);
        let identity = self
            .identity
            .as_ref()
            .and_then(|it| tf::Value::from_untyped_json(it.get()).ok());
        stored.identity =
            identity.and_then(|it| Some(tf::Identity::new(version, it.to_json().ok()?)));

        // A path that goes into a set ends at the set, all of which is then sensitive.
        let step = |step: &PathStep| match step {
            PathStep::GetAttr(name) => Some(tf::Step::Attribute(name.clone())),
            PathStep::Index(key) => match &key["value"] {
                Json::String(key) => Some(tf::Step::Key(key.clone())),
                index => Some(tf::Step::Index(index.as_u64()?.try_into().ok()?)),
            },
        };
        let paths = self.sensitive_attributes.iter().flatten();
        Ok(TerraformObject {
            type_name: type_name.to_owned(),
            sensitive: paths
                .map(|path| path.iter().map_while(step).collect())
                .collect(),
            stored,
        })
    }
}
