//! The example of an extension provider, driven from generated Python SDKs.

use ferrospan_tests::{Project, is_secret};
use fs_err as fs;
use serde_json::{Value, json};
use xtask::{cargo, workspace_root};

const EXAMPLE: &str = "pulumi-resource-documents";

/// A project with an SDK for each of `extensions`, and no schema file left.
fn project_with(extensions: &[&str]) -> Project {
    let plugin = cargo::executable_of(&mut cargo::build_beside_tests(EXAMPLE), EXAMPLE);
    let mut project = Project::without_plugin();
    project.install_file("documents", "1.0.0", &plugin.unwrap());
    project.configure("documents", &json!({ "folder": project.path("fixtures") }));
    for words in extensions {
        add(&mut project, words);
    }
    project
}

fn add(project: &mut Project, words: &str) {
    let files = workspace_root().join("examples/documents/schemas");
    let link = project.link("project/schemas", &files);
    let schema = project.pulumi(&["package", "get-schema", "documents", "--extension", words]);
    fs::remove_file(link).unwrap();
    project.add_python_sdk(&schema.succeeded().stdout);
}

/// Each stored document, after its file's name without the random part.
fn documents(project: &Project) -> Value {
    let files = fs::read_dir(project.path("fixtures")).unwrap();
    let document = |file: std::io::Result<fs::DirEntry>| {
        let file = file.unwrap();
        let name = file.file_name().into_string().unwrap();
        let text = fs::read_to_string(file.path()).unwrap();
        let document: Value = text.parse().unwrap();
        (name.rsplit_once('-').unwrap().0.to_owned(), document)
    };
    files.map(document).collect()
}

#[test]
fn two_versions_and_a_second_package_share_one_provider() {
    let project = project_with(&[
        "shop 1.0.0 schemas/order-v1.json",
        "shop 2.0.0 schemas/order-v2.json",
        "people 1.0.0 schemas/customer.json",
    ]);
    let up = |parts: &[&str]| project.python("documents.py", parts).succeeded().json();
    assert_eq!(up(&["old", "new", "customer"]), json!({ "create": 4 }));
    let new = json!({ "lines": [{ "item": "tea", "quantity": 2 }], "speed": "standard" });
    assert_eq!(
        documents(&project),
        json!({
            "shop-v1-Order": { "item": "tea", "quantity": 1 },
            "shop-v2-Order": new,
            "people-v1-Customer": { "email": "buyer@example.com", "pin": "4242" },
        })
    );
    let state = project.state();
    assert!(is_secret(&state["customer"].outputs["pin"]));
    assert_eq!(state["old"].provider, state["new"].provider);
    assert_eq!(state["old"].provider, state["customer"].provider);

    // Version 1 now comes from the state alone.
    assert_eq!(up(&["new"]), json!({ "delete": 2, "same": 2 }));
    assert_eq!(documents(&project), json!({ "shop-v2-Order": new }));
    project.refresh().assert_no_changes();
    project.destroy();
    assert_eq!(documents(&project), json!({}));
}

#[test]
fn a_new_minor_version_takes_over_the_resources_of_the_old() {
    let mut project = project_with(&["shop 1.0.0 schemas/order-v1.json"]);
    project.python("documents.py", &["old"]).succeeded();
    fs::remove_dir_all(project.path("project/site")).unwrap();
    add(
        &mut project,
        "shop 1.1.0 schemas/order-v1.json schemas/customer.json",
    );
    let changes = project.python("documents.py", &["old"]).succeeded().json();
    assert_eq!(changes, json!({ "same": 2 }));
    project.destroy();
    assert_eq!(documents(&project), json!({}));
}

#[test]
fn two_versions_that_claim_one_token_are_an_error() {
    let mut project = project_with(&["shop 1.0.0 schemas/order-v1.json"]);
    project.python("documents.py", &["old"]).succeeded();
    fs::remove_dir_all(project.path("project/site")).unwrap();
    add(&mut project, "shop 1.1.0 schemas/order-v1.json");
    // The program makes an order with the new version, and the state deletes one with the old.
    let run = project.python("documents.py", &["another"]).failed();
    run.assert_says("shop 1.0.0 and shop 1.1.0 both have shop:v1:Order");
    assert!(project.state().names().contains(&"old"));
}
