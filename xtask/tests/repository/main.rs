//! Rules for the repository as a whole, which no one crate can test.

mod crate_graph;
mod demo;
mod hygiene;
mod links;
mod packages;

use std::process::Command;

use xtask::workspace_root;

/// Runs a program at the top of the repository and returns what it printed.
fn output_of(program: &str, args: &[&str]) -> String {
    let output = Command::new(program)
        .args(args)
        .current_dir(workspace_root())
        .output()
        .unwrap_or_else(|error| panic!("cannot run {program}: {error}"));
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{program} {args:?}: {stderr}");
    String::from_utf8(output.stdout).expect("the output is UTF-8")
}

#[track_caller]
fn assert_none(problems: &[String]) {
    assert!(problems.is_empty(), "\n{}\n", problems.join("\n"));
}
