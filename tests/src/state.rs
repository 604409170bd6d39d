//! A stack's state, as `pulumi stack export --show-secrets` prints it.

use std::ops::Index;

use serde::Deserialize;
use serde_json::Value;

use crate::reveal;

/// A stack's resources. Index it by logical name.
#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
#[serde(default)]
pub struct State {
    /// Every resource, with the stack itself and the providers.
    pub resources: Vec<Resource>,
}

/// One resource. Its secrets are still marked: see [`is_secret`](crate::is_secret) and [`reveal`].
#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
#[serde(default, rename_all = "camelCase")]
#[allow(missing_docs, reason = "these are the state file's own fields")]
pub struct Resource {
    pub urn: String,
    #[serde(rename = "type")]
    pub token: String,
    pub id: String,
    #[serde(default = "no_properties")]
    pub inputs: Value,
    #[serde(default = "no_properties")]
    pub outputs: Value,
    pub provider: String,
    pub dependencies: Vec<String>,
    pub property_dependencies: Value,
    pub init_errors: Vec<String>,
    pub protect: bool,
    pub external: bool,
    pub delete: bool,
}

impl State {
    /// The sorted names of the resources other than the stack and its providers.
    pub fn names(&self) -> Vec<&str> {
        let managed = self
            .resources
            .iter()
            .filter(|resource| !resource.token.starts_with("pulumi:"));
        let mut names: Vec<_> = managed.map(Resource::name).collect();
        names.sort_unstable();
        names
    }

    /// The stack's outputs.
    pub fn outputs(&self) -> &Value {
        let stack = self
            .resources
            .iter()
            .find(|resource| resource.token == "pulumi:pulumi:Stack");
        &stack.expect("the stack has been brought up").outputs
    }
}

impl Index<&str> for State {
    type Output = Resource;

    #[track_caller]
    fn index(&self, name: &str) -> &Resource {
        let found = self
            .resources
            .iter()
            .find(|resource| resource.name() == name && !resource.delete);
        found.unwrap_or_else(|| panic!("the state has no {name}, only {:?}", self.names()))
    }
}

impl Resource {
    /// Its logical name.
    pub fn name(&self) -> &str {
        name_in(&self.urn)
    }

    /// The output `key`, which must be text, secret or not.
    #[track_caller]
    pub fn text(&self, key: &str) -> String {
        match reveal(&self.outputs[key]) {
            Value::String(text) => text,
            other => panic!("{key} of {} is {other}, not text", self.name()),
        }
    }
}

fn no_properties() -> Value {
    Value::Object(Default::default())
}

pub(crate) fn name_in(urn: &str) -> &str {
    urn.splitn(4, "::").last().unwrap_or(urn)
}
