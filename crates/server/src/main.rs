//! The `ferrospan` executable. Under that name it is the command line, and under the name
//! `pulumi-resource-<plugin>` or `pulumi-converter-ferrospan` it is that Pulumi plugin. Under any,
//! `--language-host` makes it the stand-in that applies a project's rules.

mod bar;
mod cache;
mod cli;
mod console;
mod home;
mod inspect;
mod install;
mod lock;
mod migrate;
mod plugin;
mod project;
mod pulumi;
mod rules;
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
        _ if rules::is_language_host() => runtime.block_on(rules::serve_language_host()),
        _ if plugin::is_converter() => runtime.block_on(plugin::serve_converter()),
        Some(identity) => runtime.block_on(plugin::serve(identity)),
        None => runtime.block_on(cli::Cli::parse().run()),
    };
    // An abandoned download must not hold up the exit.
    runtime.shutdown_background();
    outcome
}
