//! What a run is asked to do while faults are injected.

use serde_json::{Value, json};

use self::Operation::*;
use crate::safety::urn;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Operation {
    Create,
    Update,
    Replace,
    Refresh,
    Delete,
    /// A new name and no alias.
    Rename,
    /// A replacement under a new name and an alias.
    Alias,
    /// A replacement through another instance of the provider, with other settings.
    ProviderChange,
    /// An earlier run's replacement, whose delete is still to do.
    PendingDelete,
    /// A replacement by a program whose error hook retries.
    RetriedReplace,
    RetriedUpdate,
    /// A replacement under `--refresh`.
    ReplaceAfterRefresh,
    /// A pending delete under `--continue-on-error`, after an update that the resource depends on.
    ContinueOnError,
    /// A rename under `--target` for both names.
    TargetBoth,
    /// The delete that ends a rename, under `--target` for the old name only.
    TargetOld,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Kind {
    /// Each create makes another object.
    Thing,
    /// A create overwrites, and the old and the new object read alike.
    Upsert,
    /// A create overwrites, and the old object then reads as gone, so its delete needs a repair.
    File,
}

pub(super) const BASIC: [Operation; 5] = [Create, Update, Replace, Refresh, Delete];

impl Operation {
    /// Only a replacement can tell the kinds apart.
    pub(super) fn kinds(self) -> &'static [Kind] {
        match self {
            Create | Update | Refresh | Delete => &[Kind::Thing],
            RetriedUpdate => &[Kind::Thing, Kind::Upsert],
            _ => &[Kind::Thing, Kind::Upsert, Kind::File],
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Scenario {
    pub(super) package: &'static str,
    pub(super) operation: Operation,
    pub(super) kind: Kind,
}

impl Scenario {
    pub(super) fn type_name(self) -> String {
        format!("{}_{:?}", self.package, self.kind).to_lowercase()
    }

    /// The resources that exist beforehand.
    pub(super) fn old_resources(self) -> Value {
        match self.operation {
            Create => json!({}),
            Update | RetriedUpdate => json!({ "it": self.resource("new", "stale") }),
            Refresh => json!({ "it": self.resource("new", "wanted") }),
            _ => self.with_surroundings("it", "old"),
        }
    }

    pub(super) fn new_resources(self) -> Value {
        match self.kept_name() {
            Some(name) => self.with_surroundings(name, "new"),
            None => json!({}),
        }
    }

    /// The resource that the stack is to end with.
    pub(super) fn kept_name(self) -> Option<&'static str> {
        match self.operation {
            Delete => None,
            Rename | Alias | TargetBoth | TargetOld => Some("renamed"),
            _ => Some("it"),
        }
    }

    /// Whether an earlier run created the new object, and failed to delete the old one.
    pub(super) fn has_delete_left_over(self) -> bool {
        matches!(self.operation, PendingDelete | ContinueOnError | TargetOld)
    }

    pub(super) fn is_retried(self) -> bool {
        matches!(self.operation, RetriedReplace | RetriedUpdate)
    }

    pub(super) fn command(self) -> Vec<&'static str> {
        let (command, flags): (_, &[_]) = match self.operation {
            Refresh => ("refresh", &[]),
            ReplaceAfterRefresh => ("up", &["--refresh"]),
            ContinueOnError => ("up", &["--continue-on-error"]),
            TargetBoth => ("up", &["--target=**::it", "--target=**::renamed"]),
            TargetOld => ("up", &["--target=**::it"]),
            _ => ("up", &[]),
        };
        [&[command, "--skip-preview"], flags].concat()
    }

    fn with_surroundings(self, name: &str, version: &str) -> Value {
        let (mut resources, mut it) = (json!({}), self.resource(version, "wanted"));
        match self.operation {
            Alias if name != "it" => {
                it["options"] = json!({ "aliases": [urn(&self.yaml_type(), "it")] })
            }
            ProviderChange => {
                let provider = format!("pulumi:providers:{}", self.package);
                resources[version] =
                    json!({ "type": provider, "properties": { "region": version } });
                it["options"] = json!({ "provider": format!("${{{version}}}") });
            }
            ContinueOnError => {
                let named = format!("{}:Named", self.package);
                resources["base"] = json!({ "type": named, "properties": { "name": "base" } });
                it["options"] = json!({ "dependsOn": ["${base}"] });
            }
            _ => {}
        }
        resources[name] = it;
        resources
    }

    fn resource(self, key: &str, note: &str) -> Value {
        json!({ "type": self.yaml_type(), "properties": { "name": "one", "key": key, "note": note } })
    }

    fn yaml_type(self) -> String {
        format!("{}:{:?}", self.package, self.kind)
    }
}
