//! Cases of one fixture that share each run of OpenTofu and each plugin process.

use std::path::PathBuf;

use serde_json::{Value, json};

use super::generate::{Case, Fixture};
use crate::Sandbox;

pub(super) struct Batch {
    pub(super) fixture: Fixture,
    pub(super) provider: PathBuf,
    pub(super) cases: Vec<Case>,
}

impl Batch {
    /// A new sandbox, in which the fixture has this batch's types and no objects.
    pub(super) fn sandbox(&self) -> Sandbox {
        // Each case has a type of its own, and so numbers its objects alike under every client.
        let resource = |case: &Case| {
            let mut fields = case.schema.description()["fields"].take();
            // The fixture declares `id` in its own way.
            fields
                .as_object_mut()
                .and_then(|fields| fields.remove("id"));
            (case.name(), json!({ "fields": fields }))
        };
        let types = json!({ "resources": self.cases.iter().map(resource).collect::<Value>() });
        let mut sandbox = Sandbox::new();
        let types = sandbox.write("types.json", types.to_string());
        sandbox.set_env("FIXTURE_TYPES", types);
        // One case must not end the process for the others.
        sandbox.set_env("FIXTURE_RECOVER", "1");
        // These three only save time.
        sandbox.set_env("FIXTURE_NO_LOG", "1");
        sandbox.set_env("TF_LOG_SDK", "off");
        sandbox.set_env("GOGC", "400");
        sandbox
    }
}
