//! What every published crate comes with.

use xtask::metadata::Workspace;

use crate::{assert_none, output_of};

#[test]
fn each_crate_has_its_metadata_a_licence_and_an_example_that_runs() {
    let mut problems = Vec::new();
    for package in Workspace::read().unwrap().published() {
        let read = |file| fs_err::read_to_string(package.folder().join(file)).unwrap_or_default();
        let is_tested = read("src/lib.rs").contains(r#"include_str!("../README.md")"#);
        let needs = [
            ("a description", package.description.is_some()),
            ("keywords", !package.keywords.is_empty()),
            ("categories", !package.categories.is_empty()),
            ("a Rust version", package.rust_version.is_some()),
            ("a README", package.readme.is_some()),
            (
                "Apache-2.0",
                package.license.as_deref() == Some("Apache-2.0"),
            ),
            (
                "the licence's text",
                read("LICENSE").contains("Apache License"),
            ),
            (
                "an example",
                is_tested && read("README.md").contains("```rust\n"),
            ),
        ];
        let lacking = needs.iter().filter(|(_, is_met)| !is_met);
        problems.extend(lacking.map(|(need, _)| format!("{} lacks {need}", package.name)));
    }
    assert_none(&problems);
}

#[test]
fn a_draft_release_packages_every_crate_and_publishes_none() {
    let said = output_of(env!("CARGO_BIN_EXE_xtask"), &["release", "--draft"]);
    assert!(said.ends_with("Nothing was published\n"), "{said}");
    let workspace = Workspace::read().unwrap();
    for package in workspace.published() {
        let file = format!("package/{}-{}.crate", package.name, package.version);
        assert!(workspace.target_directory.join(&file).is_file(), "{file}");
    }
}
