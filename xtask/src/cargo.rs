//! Running Cargo from a task or a test.

use std::env;
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::workspace_root;

/// The variable by which a task tells tests which `ferrospan` executable it has built.
pub(crate) const PLUGIN_VARIABLE: &str = "FERROSPAN_TEST_BINARY";

/// Cargo, in the root of the checkout.
pub fn command() -> Command {
    let mut cargo = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    cargo.current_dir(workspace_root());
    // These describe the running package. Build scripts that watch them would run again.
    for (name, _) in env::vars_os() {
        let text = name.to_string_lossy();
        if text.starts_with("CARGO_PKG_") || text.starts_with("CARGO_MANIFEST_") {
            cargo.env_remove(name);
        }
    }
    cargo
}

/// The `ferrospan` executable that a task has built, or else a fresh debug build.
pub fn plugin() -> Result<PathBuf> {
    match env::var_os(PLUGIN_VARIABLE) {
        Some(built) => Ok(built.into()),
        None => build_plugin(&["--package", "ferrospan"]),
    }
}

/// Runs `cargo build` with `args`, and returns the `ferrospan` executable that it makes.
pub(crate) fn build_plugin(args: &[&str]) -> Result<PathBuf> {
    executable_of(command().arg("build").args(args), "ferrospan")
}

/// A debug build of the executable `name` that compiles no dependency a second time.
pub fn build_beside_tests(name: &str) -> Command {
    let mut build = command();
    // Examples bring in dev-dependencies, and so the features that the tests were built with.
    build.args(["build", "--locked", "--workspace", "--examples"]);
    build.args(["--bin", name]);
    build
}

/// Runs a `cargo build` command, and returns the executable `name` that it makes.
pub fn executable_of(build: &mut Command, name: &str) -> Result<PathBuf> {
    let output = build
        .arg("--message-format=json-render-diagnostics")
        .stderr(Stdio::inherit())
        .output()?;
    ensure!(output.status.success(), "the build failed");
    let executable = serde_json::Deserializer::from_slice(&output.stdout)
        .into_iter::<Value>()
        .map_while(Result::ok)
        .filter(|message| message["target"]["name"] == name && message["profile"]["test"] == false)
        .find_map(|message| message["executable"].as_str().map(PathBuf::from));
    executable.with_context(|| format!("the build made no `{name}` executable"))
}

/// Runs `command` on this terminal, and fails if it does.
pub(crate) fn run(command: &mut Command) -> Result<()> {
    let program = command.get_program().display().to_string();
    let status = command
        .status()
        .with_context(|| format!("cannot run {program}"))?;
    ensure!(status.success(), "{program} failed ({status})");
    Ok(())
}
