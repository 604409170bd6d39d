//! The example of a native provider, under the real CLI.

use ferrospan_tests::Op::{Create, Replace, Update};
use ferrospan_tests::{Project, is_secret};
use fs_err as fs;
use serde_json::json;
use xtask::{cargo, workspace_root};

const EXAMPLE: &str = "pulumi-resource-files";

fn project() -> Project {
    let plugin = cargo::executable_of(&mut cargo::build_beside_tests(EXAMPLE), EXAMPLE);
    let project = Project::without_plugin();
    project.install_file("files", "1.0.0", &plugin.unwrap());
    project
}

fn read(project: &Project, file: &str) -> String {
    fs::read_to_string(project.path(file)).unwrap()
}

#[test]
fn the_example_program_goes_through_its_life() {
    let project = project();
    let example = fs::read_to_string(workspace_root().join("examples/files/Pulumi.yaml")).unwrap();
    let program = &example[example.find("resources:").unwrap()..];
    project.program(program);
    let both = |op| [("greeting", op), ("receipt", op)];
    project.preview().assert_changes(&both(Create));
    assert!(!project.path("project/greeting.txt").exists());
    project.up();
    assert_eq!(
        read(&project, "project/receipt.txt"),
        "The greeting has 5 bytes"
    );

    project.program(program.replace("Hello", "Good day"));
    let preview = project.preview();
    preview.assert_changes(&both(Update));
    assert_eq!(preview.step("greeting").diff(), [("content", "update")]);
    project.up();
    assert_eq!(project.state().outputs()["size"], 8);

    project.write("project/receipt.txt", "forged");
    project.refresh().assert_says("forged");
    project.up().assert_changes(&[("receipt", Update)]);
    assert_eq!(
        read(&project, "project/receipt.txt"),
        "The greeting has 8 bytes"
    );

    project.program(
        program
            .replace("Hello", "Good day")
            .replace("receipt.txt", "proof.txt"),
    );
    project.up().assert_changes(&[("receipt", Replace)]);
    assert!(!project.path("project/receipt.txt").exists());
    project.destroy();
    assert!(!project.path("project/proof.txt").exists());
}

#[test]
fn configuration_an_import_a_function_and_a_secret() {
    let project = project();
    project.write("fixtures/old.txt", "found");
    project.configure("files", &json!({ "folder": project.path("fixtures") }));
    project.program(
        r"
variables:
  seen: { fn::invoke: { function: files:readFile, arguments: { name: old.txt }, return: content } }
resources:
  old:
    type: files:File
    properties: { name: old.txt, content: '${seen}' }
    options: { import: old.txt }
  key:
    type: files:File
    properties: { name: key.txt, content: { fn::secret: hunter2 } }
",
    );
    project.up().assert_never_says("hunter2");
    assert_eq!(read(&project, "fixtures/key.txt"), "hunter2");
    project.refresh().assert_no_changes();
    let state = project.state();
    assert_eq!(state["old"].outputs["size"], 5);
    assert!(is_secret(&state["key"].outputs["content"]));
    project.preview().assert_no_changes();

    project.program(
        "resources: { bad: { type: files:File, properties: { name: ../x, content: '' } } }",
    );
    let refused = project.pulumi(&["preview"]).failed();
    refused.assert_says("give a file's name with no folder");
}
