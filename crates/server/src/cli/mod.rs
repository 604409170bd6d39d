//! The commands. Their help is also the source of `docs/reference/commands.md`.

#[cfg(test)]
mod reference;

use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use clap_complete::Shell;

use crate::inspect::print;
use crate::{cache, inspect, install, lock, migrate, rules};

/// Use any Terraform or OpenTofu provider from Pulumi
///
/// Install Ferrospan once, and then add a provider to a Pulumi project with `pulumi package add`.
/// From there on you run `pulumi` as usual. The other commands are for occasional tasks.
/// To see what a command does, set the environment variable `FERROSPAN_LOG=stderr`.
#[derive(Parser)]
#[command(name = "ferrospan", version)]
#[command(after_help = examples(&[
    "ferrospan install",
    "pulumi package add ferrospan hashicorp/random",
    "ferrospan help adopt",
]))]
pub(crate) struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Install Ferrospan as a Pulumi plugin
    ///
    /// Copies this executable into Pulumi's plugin cache, where `pulumi` finds it. Run it once on
    /// each machine, and again after you upgrade Ferrospan.
    #[command(after_help = examples(&[
        "ferrospan install",
        "ferrospan install --as terraform-provider",
    ]))]
    Install(install::Install),

    /// Remove Ferrospan from Pulumi's plugins
    ///
    /// Undoes `ferrospan install`. If Ferrospan took the place of Pulumi's own `terraform-provider`
    /// plugin, that plugin is put back.
    Uninstall(install::Uninstall),

    /// Move what a Terraform state manages into a Pulumi stack
    ///
    /// Run it in a Pulumi project. It adds the providers that the project lacks, imports each object
    /// of the state into the stack, and writes the program that declares them. It asks first, and
    /// changes neither the objects nor the Terraform state.
    #[command(after_help = examples(&[
        "ferrospan adopt ../infrastructure --out Main.yaml",
        "ferrospan adopt ../infrastructure --only 'module.network'",
        "tofu -chdir=../live state pull | ferrospan adopt - --configuration ../live",
    ]))]
    Adopt(migrate::Adopt),

    /// Import existing objects into a Pulumi stack, and write their code
    ///
    /// Run it in a Pulumi project that has the provider as a package. Give one object's name and ID,
    /// or `--all` for a type whose objects the provider can list.
    #[command(after_help = examples(&[
        "ferrospan import aws:Subnet private subnet-0a1b2c",
        "ferrospan import aws:Subnet --all --out subnets.yaml",
    ]))]
    Import(migrate::Import),

    /// Write a Pulumi stack's resources as a Terraform state
    ///
    /// This is the way back to Terraform or OpenTofu, and it leaves the stack as it is. Like any
    /// Terraform state, the file holds secrets in the clear.
    #[command(after_help = examples(&[
        "ferrospan export-tfstate --out ../infrastructure/terraform.tfstate",
    ]))]
    ExportTfstate(migrate::Export),

    /// Check that every type of a provider can be used from Pulumi
    ///
    /// Reads the provider's whole schema. It prints an error for each part that cannot be used, and
    /// a note for each that gets an unusual name or type. It exits with 1 if there is an error.
    #[command(after_help = examples(&[
        "ferrospan check hashicorp/random",
        "ferrospan check ./bin/terraform-provider-acme --json",
    ]))]
    Check(inspect::Check),

    /// Show a provider's types and properties under their Pulumi names
    ///
    /// Given a type, it prints a table with each Terraform name beside its Pulumi name. Given none,
    /// it prints the whole Pulumi package schema, as JSON.
    #[command(after_help = examples(&[
        "ferrospan schema hashicorp/random random_pet",
    ]))]
    Schema(inspect::Schema),

    /// Pin the version and checksums of each provider
    ///
    /// Writes `.terraform.lock.hcl` beside `Pulumi.yaml`. Commit that file: from then on, a download
    /// that does not match it is never run.
    #[command(after_help = examples(&[
        "ferrospan lock --platform linux_amd64,darwin_arm64",
        "ferrospan lock --upgrade",
    ]))]
    Lock(lock::Lock),

    /// Manage the rules that apply to every resource of a Pulumi project
    ///
    /// A rule file can add tags, protect resources or set other options, with no change to the
    /// program. Start with `ferrospan rules init`.
    #[command(subcommand)]
    Rules(rules::Command),

    /// Manage the cache of providers' schemas
    ///
    /// The cache makes each start of a provider after the first one fast. It is safe to delete.
    /// `FERROSPAN_CACHE_DIR` names its folder, which by default is `ferrospan` in Pulumi's home.
    #[command(subcommand)]
    Cache(cache::Cache),

    /// Print a script with which your shell completes commands and flags
    ///
    /// Load the script from your shell's start-up file, such as `~/.bashrc`.
    #[command(after_help = examples(&[
        r#"eval "$(ferrospan completions bash)""#,
        r#"eval "$(ferrospan completions zsh)""#,
        "ferrospan completions fish | source",
    ]))]
    Completions {
        /// The shell that you use
        shell: Shell,
    },
}

impl Cli {
    pub(crate) async fn run(self) -> anyhow::Result<ExitCode> {
        ferrospan_provider::start_debug_log()?;
        match self.command {
            Command::Install(command) => command.run()?,
            Command::Uninstall(command) => command.run()?,
            Command::Adopt(command) => command.run().await?,
            Command::Import(command) => command.run().await?,
            Command::ExportTfstate(command) => command.run().await?,
            Command::Check(command) => return command.run().await,
            Command::Schema(command) => command.run().await?,
            Command::Lock(command) => command.run().await?,
            Command::Rules(command) => command.run().await?,
            Command::Cache(command) => command.run().await?,
            Command::Completions { shell } => print(completions(shell).trim_end())?,
        }
        Ok(ExitCode::SUCCESS)
    }
}

fn examples(commands: &[&str]) -> String {
    format!("Examples:\n  {}", commands.join("\n  "))
}

/// Into memory, since the generator panics if it cannot write.
fn completions(shell: Shell) -> String {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "ferrospan", &mut script);
    String::from_utf8_lossy(&script).into_owned()
}
