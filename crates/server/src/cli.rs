use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::install;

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
}

impl Cli {
    pub(crate) async fn run(self) -> anyhow::Result<ExitCode> {
        match self.command {
            Command::Install(command) => command.run()?,
            Command::Uninstall(command) => command.run()?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
