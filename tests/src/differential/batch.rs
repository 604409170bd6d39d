//! Cases of one provider that share each run of OpenTofu and each plugin process.

use std::path::PathBuf;

use anyhow::Result;
use serde_json::{Value, json};

use super::case::{Case, Provider};
use crate::{Moto, Sandbox, tools};

pub(super) struct Batch {
    pub(super) provider: Provider,
    pub(super) cases: Vec<Case>,
    /// The provider's default tags before and after the edit.
    pub(super) default_tags: [Value; 2],
}

impl Batch {
    /// Default tags of which one changes, one goes and one comes.
    pub(super) fn changing_tags() -> [Value; 2] {
        [
            json!({"env": "a", "old": "x"}),
            json!({"env": "b", "new": "y"}),
        ]
    }

    pub(super) fn executable(&self) -> Result<PathBuf> {
        match self.provider {
            Provider::Sdk => tools::SDK_FIXTURE.path(),
            Provider::Framework => tools::FRAMEWORK_FIXTURE.path(),
            Provider::Aws => tools::AWS.path(),
        }
    }

    /// A new sandbox for one client, and the provider's settings before and after the edit.
    pub(super) fn prepare(&self) -> (Sandbox, [Value; 2]) {
        let mut sandbox = Sandbox::new();
        // These two only save time.
        sandbox.set_env("TF_LOG_SDK", "off");
        sandbox.set_env("GOGC", "400");
        let settings = self.default_tags.each_ref();
        let settings = if self.provider == Provider::Aws {
            let common = Moto::shared().attach(&mut sandbox);
            settings.map(|tags| {
                let mut settings = common.clone();
                settings["defaultTags"] = json!([{ "tags": tags }]);
                settings
            })
        } else {
            self.describe_types(&mut sandbox);
            settings.map(|tags| json!({ "defaultTags": tags }))
        };
        (sandbox, settings)
    }

    /// Each case has a type of its own, and so numbers its objects alike under every client.
    fn describe_types(&self, sandbox: &mut Sandbox) {
        let resource = |case: &Case| {
            let mut schema = case.schema.clone();
            // Each fixture declares `id` in its own way.
            schema.fields.remove("id");
            (
                case.short_type.clone(),
                json!({ "fields": schema.description()["fields"] }),
            )
        };
        let types = json!({ "resources": self.cases.iter().map(resource).collect::<Value>() });
        let types = sandbox.write("types.json", types.to_string());
        sandbox.set_env("FIXTURE_TYPES", types);
        sandbox.set_env("FIXTURE_NO_LOG", "1");
        // One case must not end the process for the others.
        sandbox.set_env("FIXTURE_RECOVER", "1");
    }
}
