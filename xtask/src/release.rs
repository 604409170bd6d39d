//! `cargo xtask release`: the crates' packages.

use std::path::Path;

use anyhow::{Result, ensure};

use crate::metadata::{Package, VERSION, Workspace};
use crate::{cargo, workspace_root};

/// The arguments of `cargo xtask release`.
#[derive(clap::Args)]
pub struct Args {
    /// The git tag of this release, which must be `v` and the version.
    #[arg(long)]
    tag: Option<String>,
    /// Take uncommitted changes too, and do not compile the packages.
    #[arg(long, conflicts_with = "publish")]
    draft: bool,
    /// Upload the packages. This cannot be undone.
    #[arg(long, requires = "tag")]
    publish: bool,
}

/// Checks the versions and packages every crate. It publishes them only if asked to.
pub fn run(args: &Args) -> Result<()> {
    let workspace = Workspace::read()?;
    let crates: Vec<_> = workspace.published().collect();
    let problems = problems(VERSION, args.tag.as_deref(), &crates, workspace_root());
    ensure!(
        problems.is_empty(),
        "{VERSION} is not ready for release:\n  {}",
        problems.join("\n  ")
    );

    // Given them all at once, Cargo takes them in dependency order, and compiles each against the
    // others' packages before it uploads any.
    let mut cargo = cargo::command();
    cargo.args([if args.publish { "publish" } else { "package" }, "--locked"]);
    cargo.args(crates.iter().flat_map(|it| ["--package", &it.name]));
    if args.draft {
        cargo.args(["--allow-dirty", "--no-verify"]);
    }
    cargo::run(&mut cargo)?;

    let count = crates.len();
    if args.publish {
        println!("Published {count} crates at {VERSION}");
    } else {
        let folder = workspace.target_directory.join("package");
        let folder = folder.display();
        println!("Packaged {count} crates at {VERSION} in {folder}. Nothing was published");
    }
    Ok(())
}

fn problems(version: &str, tag: Option<&str>, crates: &[&Package], root: &Path) -> Vec<String> {
    let mut problems = Vec::new();
    if let Some(tag) = tag.filter(|tag| tag.strip_prefix('v') != Some(version)) {
        problems.push(format!(
            "the tag is {tag}. Use v{version}, or change the version in Cargo.toml"
        ));
    }
    for package in crates {
        let name = &package.name;
        if package.version != version {
            problems.push(format!(
                "{name} has the version {}. Give it `version.workspace = true`",
                package.version
            ));
        }
        // The crates are tested only together, so none may accept an earlier release of another.
        let dependencies = package.dependencies.iter();
        for used in dependencies.filter(|it| crates.iter().any(|ours| ours.name == it.name)) {
            if used.kind.as_deref() != Some("dev") && used.req != format!("^{version}") {
                problems.push(format!(
                    "{name} asks for {} {}. Ask for {version} under [workspace.dependencies]",
                    used.name, used.req
                ));
            }
        }
    }
    let state = format!("tests/states/{version}.json");
    if !root.join(&state).is_file() {
        problems.push(format!(
            "{state} is missing, which holds later releases to this one's stacks. \
             Record it with `cargo xtask test every_release`"
        ));
    }
    problems
}

#[cfg(test)]
mod tests {
    use serde_json::{from_value, json};

    use super::*;

    #[test]
    fn every_version_that_disagrees_is_reported() {
        let base = from_value(json!({ "name": "base", "version": "0.1.0" })).unwrap();
        let top = from_value(json!({ "name": "top", "version": "0.1.1", "dependencies": [
            { "name": "base", "req": "^0.1.0" },
            { "name": "base", "req": "*", "kind": "dev" },
            { "name": "serde", "req": "^1.0" },
        ] }));
        let empty = tempfile::tempdir().unwrap();
        assert_eq!(
            problems(
                "0.1.1",
                Some("0.1.1"),
                &[&base, &top.unwrap()],
                empty.path()
            ),
            [
                "the tag is 0.1.1. Use v0.1.1, or change the version in Cargo.toml",
                "base has the version 0.1.0. Give it `version.workspace = true`",
                "top asks for base ^0.1.0. Ask for 0.1.1 under [workspace.dependencies]",
                "tests/states/0.1.1.json is missing, which holds later releases to this one's \
                 stacks. Record it with `cargo xtask test every_release`",
            ]
        );
    }
}
