//! The provider alone: the calls that no client can spare it, with no Pulumi in between.
//!
//! The benchmark starts itself for this, so that the provider gets the sandbox's environment.

use std::path::PathBuf;
use std::time::Instant;

use ferrospan_terraform::{Options, Provider, Value};
use ferrospan_tests::Sandbox;
use serde::{Deserialize, Serialize};

/// The hidden flag that takes a [`Floor`] as JSON.
pub(crate) const FLAG: &str = "floor";

/// What to ask of a provider, under Terraform's names.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Floor {
    pub(crate) executable: PathBuf,
    pub(crate) provider_type: String,
    /// Present for a warm start, which skips the schema and the validation of the settings.
    pub(crate) cache_dir: Option<PathBuf>,
    /// The settings, and a resource's type and configuration. With none, the provider checks itself.
    pub(crate) plan: Option<(serde_json::Value, String, serde_json::Value)>,
}

impl Floor {
    /// The seconds that it takes.
    pub(crate) fn measure(&self, sandbox: &Sandbox) -> f64 {
        let flag = format!("--{FLAG}={}", serde_json::to_string(self).unwrap());
        let run = sandbox
            .run(std::env::current_exe().unwrap(), &[&flag])
            .succeeded();
        run.stdout.trim().parse().unwrap()
    }

    #[tokio::main]
    pub(crate) async fn run(self) -> anyhow::Result<()> {
        let started = Instant::now();
        let mut options = Options::new(self.executable, self.provider_type);
        options.cache_dir = self.cache_dir;
        let provider = Provider::open(options).await?;
        let (configuration, warnings) = (provider.configuration().await?, &mut Vec::new());
        if let Some((settings, resource, config)) = self.plan {
            let settings =
                Value::from_json(&settings.to_string(), &configuration.block().implied_type())?;
            configuration.apply(&settings, warnings).await?;
            let resource = provider.resource(&resource).await?;
            let config = Value::from_json(&config.to_string(), &resource.block().implied_type())?;
            resource.validate(&config, warnings).await?;
            resource.plan(None, config, warnings).await?;
        } else {
            configuration.self_check().await?;
        }
        println!("{}", started.elapsed().as_secs_f64());
        provider.shut_down().await;
        Ok(())
    }
}

/// A flat object of Pulumi properties under Terraform's names.
pub(crate) fn snake_case(properties: &serde_json::Value) -> serde_json::Value {
    let letter = |letter: char| match letter.is_ascii_uppercase() {
        true => format!("_{}", letter.to_ascii_lowercase()),
        false => letter.to_string(),
    };
    let properties = properties.as_object().unwrap().iter();
    properties
        .map(|(name, value)| (name.chars().map(letter).collect::<String>(), value.clone()))
        .collect()
}
