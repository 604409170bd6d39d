//! `cargo xtask test`, `conformance` and `bench`.

use std::process::Command;

use anyhow::Result;

use crate::cargo::{self, PLUGIN_VARIABLE};
use crate::tools;

/// Set under `cargo xtask conformance`, where a test that samples a matrix runs all of it.
pub const CONFORMANCE_VARIABLE: &str = "FERROSPAN_CONFORMANCE";

/// The arguments of `cargo xtask test` and `cargo xtask conformance`.
#[derive(clap::Args)]
pub struct Args {
    /// Run only the tests whose names contain this.
    filter: Option<String>,
    /// Arguments for the test binaries, such as `--nocapture`.
    #[arg(last = true)]
    libtest: Vec<String>,
}

/// The arguments of `cargo xtask bench`.
#[derive(clap::Args)]
#[command(disable_help_flag = true)]
pub struct BenchArgs {
    /// Measure a debug build, to try the benchmark itself.
    #[arg(long)]
    debug: bool,
    /// Arguments for the benchmark; `--help` lists them.
    #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
    rest: Vec<String>,
}

/// Runs the unit, documentation and end-to-end tests.
pub fn test(args: &Args) -> Result<()> {
    let mut tests = cargo_test(args)?;
    tests.arg("--").args(&args.filter).args(&args.libtest);
    cargo::run(&mut tests)
}

/// Runs the whole of each matrix that `test` samples: the tests with `conformance` in their names.
pub fn conformance(args: &Args) -> Result<()> {
    let mut tests = cargo_test(args)?;
    if args.filter.is_none() {
        tools::OLDEST_PULUMI.folder()?;
    }
    tests
        .env(CONFORMANCE_VARIABLE, "1")
        .args(["--test", "e2e", "--", "--nocapture"])
        .arg(args.filter.as_deref().unwrap_or("conformance"))
        .args(&args.libtest);
    cargo::run(&mut tests)
}

/// Measures the plugin beside Pulumi's Go plugin.
pub fn bench(args: &BenchArgs) -> Result<()> {
    let profile = if args.debug { "dev" } else { "release" };
    let plugin = cargo::build_plugin(&["--package", "ferrospan", "--profile", profile])?;
    cargo::run(
        cargo::command()
            .env(PLUGIN_VARIABLE, plugin)
            .args([
                "run",
                "--quiet",
                "--package",
                "ferrospan-tests",
                "--bin",
                "bench",
                "--",
            ])
            .args(&args.rest),
    )
}

/// Builds what the tests need, and returns the command that runs them.
fn cargo_test(args: &Args) -> Result<Command> {
    // The same selection as `cargo test` gives the same features, so nothing is compiled twice.
    let plugin = cargo::build_plugin(&["--workspace", "--bins", "--tests"])?;
    // A filtered run installs only what its tests ask for.
    if args.filter.is_none() {
        tools::install_for_tests()?;
    }
    let mut tests = cargo::command();
    tests
        .env(PLUGIN_VARIABLE, plugin)
        .args(["test", "--workspace", "--no-fail-fast"]);
    Ok(tests)
}
