//! `ferrospan check` and `ferrospan schema`: what `pulumi package add` would make of a provider.

use std::io::Write;
use std::process::ExitCode;
use std::sync::Arc;

use clap::Args;
use ferrospan_bridge::{Bridge, Finding, PackageFlags, Severity};
use ferrospan_provider::{Context, GetSchemaRequest, ParameterizeRequest, Provider};

use crate::bar::WithBar;
use crate::lock::installer;
use crate::plugin::Identity;

/// The provider's half of the arguments of `pulumi package add`.
#[derive(Args)]
pub(crate) struct PackageArgs {
    /// A provider's address, such as `hashicorp/random`, or the path of its executable, starting with `.` or `/`
    provider: String,
    /// A version or a constraint, such as `~> 3.6`. The default is the newest
    #[arg(long)]
    version: Option<String>,
    #[command(flatten)]
    flags: PackageFlags,
}

#[derive(Args)]
pub(crate) struct Check {
    #[command(flatten)]
    package: PackageArgs,
    /// Print the findings as a JSON array
    #[arg(long)]
    json: bool,
}

#[derive(Args)]
pub(crate) struct Schema {
    #[command(flatten)]
    package: PackageArgs,
    /// The type to show, by either name: `random_pet` or `random:Pet`
    #[arg(value_name = "TYPE")]
    type_name: Option<String>,
}

impl Check {
    pub(crate) async fn run(self) -> anyhow::Result<ExitCode> {
        let findings =
            with_package(self.package.words(), async |bridge| bridge.validate().await).await?;
        let errors = findings
            .iter()
            .filter(|finding| finding.severity == Severity::Error)
            .count();
        if self.json {
            print(&serde_json::to_string_pretty(&findings)?)?;
        } else {
            let line = |finding: &Finding| format!("{}: {finding}\n", finding.severity);
            let lines: String = findings.iter().map(line).collect();
            print(&format!(
                "{lines}errors: {errors}, notes: {}",
                findings.len() - errors
            ))?;
        }
        Ok(if errors == 0 {
            ExitCode::SUCCESS
        } else {
            ExitCode::FAILURE
        })
    }
}

impl Schema {
    pub(crate) async fn run(self) -> anyhow::Result<()> {
        let text = with_package(self.package.words(), async |bridge| match &self.type_name {
            Some(name) => bridge.outline(name).await,
            None => Ok(bridge
                .get_schema(&Context::default(), GetSchemaRequest::new())
                .await?
                .schema),
        });
        print(text.await?.trim_end())
    }
}

impl PackageArgs {
    fn words(&self) -> Vec<String> {
        let positional = std::iter::once(self.provider.clone()).chain(self.version.clone());
        positional.chain(self.flags.words()).collect()
    }
}

/// Opens the package that `words` describe, which indexes its schema, and ends the provider after `work`.
pub(crate) async fn with_package<T>(
    words: Vec<String>,
    work: impl AsyncFnOnce(&Bridge) -> ferrospan_provider::Result<T>,
) -> anyhow::Result<T> {
    let source = Arc::new(WithBar(installer()?));
    let bridge = Bridge::new(Identity::own().into_plugin().with_source(source));
    bridge
        .parameterize(&Context::default(), ParameterizeRequest::args(words))
        .await?;
    let outcome = work(&bridge).await;
    bridge.shutdown().await;
    Ok(outcome?)
}

/// A reader such as `head` may stop early, which is no error.
pub(crate) fn print(text: &str) -> anyhow::Result<()> {
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}
