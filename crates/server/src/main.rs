//! The `ferrospan` executable. Under that name it is the command line, and under the name
//! `pulumi-resource-<plugin>` it is that Pulumi plugin.

mod bar;
mod cache;
mod cli;
mod home;
mod inspect;
mod install;
mod lock;
mod plugin;
mod project;
mod schemas;

use std::process::ExitCode;

use clap::Parser;

fn main() -> ExitCode {
    match run() {
        Ok(code) => code,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run() -> anyhow::Result<ExitCode> {
    // A call is mostly waiting, and handing its few steps between threads costs more than they do.
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    let outcome = match plugin::Identity::from_invocation() {
        Some(identity) => runtime.block_on(plugin::serve(identity)),
        None => runtime.block_on(cli::Cli::parse().run()),
    };
    // An abandoned download must not hold up the exit.
    runtime.shutdown_background();
    outcome
}
