//! From an empty folder to `destroy`, in each language.

use ferrospan_tests::registry::Registry;
use ferrospan_tests::{Sandbox, tools};
use fs_err as fs;
use serde_json::{Value, json};
use xtask::scratch::install_yaml_host;

use super::page::{Block, Page};
use super::{equip, project_with};
use crate::sdks::compile_typescript;

#[test]
fn in_yaml_with_the_readmes_preview() {
    let mut machine = Sandbox::new();
    install_yaml_host(&machine.path("pulumi")).unwrap();
    machine.prepend_path(&tools::PULUMI.bin().unwrap());
    machine.remove_env("PULUMI_BACKEND_URL");
    machine.remove_env("PULUMI_CONFIG_PASSPHRASE");
    equip(&mut machine);
    let registry = Registry::with_release("tls", &tools::TLS);
    registry.serve(&mut machine);

    let transcript = Page::open("docs/getting-started/yaml.md").follow(&machine);
    assert_eq!(registry.take_downloads(), 1);
    assert!(transcript.contains("- 3 deleted") && !transcript.contains("PRIVATE KEY"));

    let previews = Page::open("README.md").outputs();
    assert_eq!(previews.len(), 1);
    previews[0].assert_shown_in(&transcript);
}

/// The Python host that can be had is older than `pulumi package add`, so the harness makes the SDK.
#[test]
fn in_python() {
    let mut project = project_with(&[&tools::TLS]);
    let mut page = Page::open("docs/getting-started/python.md");
    let words = package_words(&project, &page.take());
    project.switch_to_python(&[&Vec::from_iter(words.iter().map(String::as_str))]);
    page.follow(&project);
    assert_eq!(project.state().names(), [""; 0]);
}

/// No Node.js host can be had. So the program is compiled against the generated SDK, and the
/// Automation API stands in for `pulumi up`: the same engine runs it, with no host between them.
#[test]
fn in_typescript() {
    let mut project = project_with(&[&tools::TLS]);
    let mut page = Page::open("docs/getting-started/typescript.md");
    let words = package_words(&project, &page.take());
    let schema = project.package(
        "get-schema",
        &Vec::from_iter(words.iter().map(String::as_str)),
    );
    project.generate_sdk("nodejs", &schema.succeeded().stdout, "sdks/tls");
    compile_typescript(&mut project, "sdks/tls/index.ts");
    // The project's own `node_modules` is shared with other tests, and Node looks here next.
    let manifest = fs::read(project.path("project/sdks/tls/package.json")).unwrap();
    let manifest: Value = serde_json::from_slice(&manifest).unwrap();
    let installed = format!("node_modules/{}", manifest["name"].as_str().unwrap());
    project.link(installed, &project.path("project/sdks/tls"));
    project.write(
        "project/inline.ts",
        include_str!("../../../programs/typescript/inline.ts"),
    );

    for (command, summary) in [
        ("pulumi up\n", json!({ "create": 3 })),
        ("pulumi up --diff\n", json!({ "replace": 1, "same": 2 })),
    ] {
        page.follow_next(&project);
        assert_eq!(page.take().text, command);
        compile_typescript(&mut project, "inline.ts");
        assert_eq!(
            project.run("node", &["inline.js"]).succeeded().json(),
            summary
        );
    }
    page.follow(&project);
    assert_eq!(project.state().names(), [""; 0]);
}

/// The words that a block's `pulumi package add` gives to the plugin, as a shell splits them.
fn package_words(sandbox: &Sandbox, block: &Block) -> Vec<String> {
    let words = block
        .text
        .strip_prefix("pulumi package add ferrospan ")
        .unwrap();
    let split = sandbox.run("bash", &["-c", &format!("printf '%s\\n' {words}")]);
    split
        .succeeded()
        .stdout
        .lines()
        .map(str::to_owned)
        .collect()
}
