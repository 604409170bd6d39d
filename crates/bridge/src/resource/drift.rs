//! What a refresh found.
//!
//! The engine asks for drift with a `Diff` from the refreshed state to the stored inputs. That plan
//! also holds what differed before the refresh, which the engine would print as `"x" => "x"`.

use ferrospan_diff::Diff;
use ferrospan_property::{Map, Path};
use ferrospan_terraform as tf;

use crate::shape::{Field, Fields};

/// What a refresh's `Read` leaves for the `Diff` that follows it.
pub(super) struct Drift {
    inputs: Map,
    properties: Vec<String>,
}

impl Drift {
    pub(super) fn new(
        fields: &Fields,
        inputs: &Map,
        before: &tf::Value,
        after: &tf::Value,
    ) -> Self {
        Self {
            inputs: inputs.clone(),
            properties: changed_properties(fields, before, after),
        }
    }

    /// Whether a `Diff` to these inputs asks about the refresh alone.
    pub(super) fn answers(&self, inputs: &Map) -> bool {
        self.inputs == *inputs
    }

    pub(super) fn is_empty(&self) -> bool {
        self.properties.is_empty()
    }

    /// The part of `diff` that is about the drifted properties. If there is none, the rest may be
    /// their effect, and stays.
    pub(super) fn narrow(&self, diff: Diff) -> Diff {
        let has_drifted = |path: &Path| {
            let mut properties = self.properties.iter();
            properties.any(|name| path.first_key() == Some(name))
        };
        let entries = diff.entries().iter().filter(|(path, _)| has_drifted(path));
        let drifted: Diff = entries
            .map(|(path, entry)| (path.clone(), *entry))
            .collect();
        if drifted.entries().is_empty() {
            diff
        } else {
            drifted
        }
    }
}

/// The names of the properties in which two states differ.
pub(super) fn changed_properties(
    fields: &Fields,
    before: &tf::Value,
    after: &tf::Value,
) -> Vec<String> {
    let differs = |field: &&Field| {
        before.member(&field.terraform_name) != after.member(&field.terraform_name)
    };
    let changed = fields.iter().filter(differs);
    changed.map(|field| field.name.clone()).collect()
}
