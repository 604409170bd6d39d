//! Each public trait, as another team would implement it.
//!
//! Every file here is run as a module of these tests, and compiled again in a scratch project that
//! has only the crates that the file needs.

mod bridge;
mod extension;
mod host;
mod native;
mod provider;
mod rules;
mod terraform;
mod transforms;

use std::path::PathBuf;

use ferrospan_tests::Sandbox;
use fs_err as fs;
use xtask::{cargo, workspace_root};

use crate::release::run_cargo;

/// Each file, the crates of ours that it may use, and any others.
const PACKAGES: [(&str, &[&str], &str); 8] = [
    ("bridge", &["bridge"], ""),
    (
        "extension",
        &["provider", "proto"],
        "tower = { version = '0.5', features = ['util'] }",
    ),
    ("host", &["host", "transforms"], ""),
    (
        "native",
        &["provider"],
        "schemars = '1'\nserde = { version = '1', features = ['derive'] }",
    ),
    ("provider", &["provider", "property", "transforms"], ""),
    ("rules", &["rules", "provider"], ""),
    ("terraform", &["terraform"], "async-trait = '0.1'"),
    ("transforms", &["transforms"], ""),
];

/// Sealed, or implemented by a derive.
const NOT_FOR_USERS: [&str; 3] = ["Sealed", "Subject", "Properties"];

fn source(name: &str) -> PathBuf {
    workspace_root().join(format!("tests/tests/e2e/downstream/{name}.rs"))
}

#[test]
fn a_scratch_project_compiles_each_against_single_crates() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "project/Cargo.toml",
        "[workspace]\nresolver = '3'\nmembers = ['*']\n[profile.dev]\ndebug = false",
    );
    // The same versions, so that nothing is downloaded.
    fs::copy(
        workspace_root().join("Cargo.lock"),
        sandbox.path("project/Cargo.lock"),
    )
    .unwrap();
    for (name, ours, others) in PACKAGES {
        let mut manifest = format!(
            "[package]\nname = 'acme-{name}'\nedition = '2024'\n\
             [dependencies]\ntokio = {{ version = '1', features = ['macros', 'rt'] }}\n{others}\n"
        );
        for used in ours {
            let path = workspace_root().join("crates").join(used);
            manifest += &format!("ferrospan-{used} = {{ path = {path:?} }}\n");
        }
        sandbox.write(format!("project/{name}/Cargo.toml"), manifest);
        sandbox.write(
            format!("project/{name}/src/lib.rs"),
            fs::read(source(name)).unwrap(),
        );
    }
    let mut check = cargo::command();
    check.current_dir(sandbox.path("project"));
    check.args(["check", "--offline", "--workspace", "--tests"]);
    run_cargo(check, &sandbox.path("target"));
}

#[test]
fn no_public_trait_is_left_out() {
    let sources = PACKAGES.map(|(name, ..)| fs::read_to_string(source(name)).unwrap());
    let mut search = std::process::Command::new("git");
    search.current_dir(workspace_root());
    search.args(["grep", "-hoE", "^pub trait [A-Za-z]+", "crates"]);
    let traits = String::from_utf8(search.output().unwrap().stdout).unwrap();
    assert!(traits.contains("pub trait Provider\n"), "{traits}");
    for name in traits.lines().map(|line| &line["pub trait ".len()..]) {
        let is_implemented = sources.concat().contains(&format!("impl {name} for "));
        assert!(is_implemented || NOT_FOR_USERS.contains(&name), "{name}");
    }
}
