//! Cases of one provider that share each run of OpenTofu and each plugin process.

use std::path::PathBuf;
use std::sync::OnceLock;

use anyhow::{Result, bail};
use serde_json::{Value, json};

use super::case::{Case, Drift, Interlude, Provider};
use super::generate;
use crate::{Fixture, Kubernetes, Moto, Postgres, Sandbox, Vault, tools};

pub(super) struct Batch {
    pub(super) provider: Provider,
    /// All have the same interlude.
    pub(super) cases: Vec<Case>,
    /// The provider's default tags before and after the edit.
    pub(super) default_tags: [Value; 2],
    kubernetes: OnceLock<Kubernetes>,
    vault: OnceLock<Vault>,
    postgres: OnceLock<Postgres>,
}

impl Batch {
    /// A batch in which one default tag changes, one goes and one comes.
    pub(super) fn new(provider: Provider, cases: Vec<Case>) -> Self {
        Self {
            provider,
            cases,
            default_tags: [
                json!({"env": "a", "old": "x"}),
                json!({"env": "b", "new": "y"}),
            ],
            kubernetes: OnceLock::new(),
            vault: OnceLock::new(),
            postgres: OnceLock::new(),
        }
    }

    pub(super) fn interlude(&self) -> Interlude {
        self.cases
            .first()
            .map(|case| case.interlude)
            .unwrap_or_default()
    }

    pub(super) fn executable(&self) -> Result<PathBuf> {
        match self.provider {
            Provider::Sdk => tools::SDK_FIXTURE.path(),
            Provider::Framework => tools::FRAMEWORK_FIXTURE.path(),
            Provider::Aws => tools::AWS.path(),
            Provider::Kubernetes => tools::KUBERNETES.path(),
            Provider::Vault => tools::VAULT_PROVIDER.path(),
            Provider::Postgresql => tools::POSTGRESQL.path(),
        }
    }

    /// The provider as it is from the edit on. A fixture takes its version from its path.
    pub(super) fn later_executable(&self, sandbox: &Sandbox) -> Result<PathBuf> {
        let first = self.executable()?;
        Ok(match self.interlude() {
            Interlude::Upgrade => sandbox.link(
                format!("2.0.0/terraform-provider-{}", self.provider),
                &first,
            ),
            _ => first,
        })
    }

    /// A new sandbox for one client, and the provider's settings before and after the edit.
    pub(super) fn prepare(&self) -> (Sandbox, [Value; 2]) {
        let mut sandbox = Sandbox::new();
        // These two only save time.
        sandbox.set_env("TF_LOG_SDK", "off");
        sandbox.set_env("GOGC", "400");
        let settings = self
            .default_tags
            .each_ref()
            .map(|tags| match self.provider {
                Provider::Sdk | Provider::Framework => json!({ "defaultTags": tags }),
                Provider::Aws => {
                    let mut settings = Moto::shared().attach(&mut sandbox);
                    settings["defaultTags"] = json!([{ "tags": tags }]);
                    settings
                }
                Provider::Kubernetes => self.kubernetes.get_or_init(Kubernetes::start).settings(),
                Provider::Vault => self.vault.get_or_init(Vault::start).settings(),
                Provider::Postgresql => self.postgres.get_or_init(Postgres::start).settings(),
            });
        if self.provider.is_fixture() {
            self.describe_types(&mut sandbox);
        }
        (sandbox, settings)
    }

    /// Each case has a type of its own, and so numbers its objects alike under every client.
    pub(super) fn describe_types(&self, sandbox: &mut Sandbox) {
        let fields = |case: &Case| {
            let mut schema = case.schema.clone();
            // Each fixture declares `id` in its own way.
            schema.fields.remove("id");
            schema.description()["fields"].take()
        };
        let resource = |case: &Case| {
            let versions = json!({ "fields": fields(case), "fields_v1": fields(&case.at_first()) });
            (case.short_type.clone(), versions)
        };
        let types = json!({ "resources": self.cases.iter().map(resource).collect::<Value>() });
        let types = sandbox.write("types.json", types.to_string());
        sandbox.set_env("FIXTURE_TYPES", types);
        sandbox.set_env("FIXTURE_NO_LOG", "1");
        // One case must not end the process for the others.
        sandbox.set_env("FIXTURE_RECOVER", "1");
    }

    /// Makes a case's drift. `created` is the object in OpenTofu's state, so that each client meets the same.
    pub(super) fn disturb(&self, sandbox: &Sandbox, case: &Case, created: &Value) -> Result<()> {
        match (
            &case.drift,
            self.kubernetes.get(),
            self.vault.get(),
            self.postgres.get(),
        ) {
            (None, ..) => {}
            (Some(Drift::Generated(seed)), ..) => {
                let object = generate::drifted(&case.schema, created, *seed);
                let id = created["id"].as_str().unwrap_or_default();
                Fixture::of(sandbox).put(&case.type_name(), id, &object);
            }
            (Some(Drift::Aws(service, operation, parameters)), ..) => {
                let reply = Moto::shared().call(service, operation, parameters.clone());
                reply.map_err(anyhow::Error::msg)?;
            }
            (Some(Drift::Kubectl(arguments)), Some(cluster), ..) => {
                cluster.kubectl(&Vec::from_iter(arguments.iter().map(String::as_str)));
            }
            (Some(Drift::Vault(path, data)), _, Some(vault), _) => vault.write(path, data.clone()),
            (Some(Drift::Sql(statement)), .., Some(server)) => drop(server.query(statement)),
            (Some(drift), ..) => bail!("{} has no server for {drift:?}", self.provider),
        }
        Ok(())
    }
}
