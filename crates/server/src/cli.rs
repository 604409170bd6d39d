use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::{cache, inspect, install, lock};

/// Use any Terraform or OpenTofu provider from Pulumi.
#[derive(Parser)]
#[command(name = "ferrospan", version)]
pub(crate) struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Put this executable in Pulumi's plugin cache
    Install(install::Install),
    /// Take it out again, and put back any plugin that it displaced
    Uninstall(install::Uninstall),
    /// Validate a provider's whole schema and its mapping to Pulumi. Fails if there are errors
    Check(inspect::Check),
    /// Print a provider's package schema, or one of its types
    Schema(inspect::Schema),
    /// Pin the version and checksums of each provider in .terraform.lock.hcl
    Lock(lock::Lock),
    /// List, warm or clean the cache of providers' schemas
    #[command(subcommand)]
    Cache(cache::Cache),
}

impl Cli {
    pub(crate) async fn run(self) -> anyhow::Result<ExitCode> {
        match self.command {
            Command::Install(command) => command.run()?,
            Command::Uninstall(command) => command.run()?,
            Command::Check(command) => return command.run().await,
            Command::Schema(command) => command.run().await?,
            Command::Lock(command) => command.run().await?,
            Command::Cache(command) => command.run().await?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
