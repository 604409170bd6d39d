//! Programs in Python and TypeScript, on SDKs that Pulumi's generators make from our schema.

use std::path::{Path, PathBuf};

use ferrospan_tests::{Fixture, Project, is_secret, reveal, tools};
use fs_err as fs;
use serde_json::{Value, json};

const TYPES: &str = "framework_thing,framework_blocks,framework_required,framework_info,join";

fn schema(project: &Project, provider: &Path) -> String {
    let arguments = [provider.to_str().unwrap(), "--include", TYPES];
    project.package("get-schema", &arguments).succeeded().stdout
}

fn python_project() -> Project {
    let mut project = Project::new();
    let schema = schema(&project, &tools::FRAMEWORK_FIXTURE.path().unwrap());
    project.add_python_sdk(&schema);
    project
}

#[test]
fn python_program() {
    let project = python_project();
    let fixture = Fixture::of(&project);
    let summary = project.python("things.py", &[]).succeeded().json();
    assert_eq!(
        summary,
        json!({ "up": { "create": 3 }, "preview": { "same": 3 } })
    );

    let blocks = fixture.object("framework_blocks", "blocks-1");
    assert_eq!(
        [&blocks["note"], &blocks["settings"][0]["tier"]],
        ["arn:fixture:thing-1", "gold"]
    );
    let state = project.state();
    let expected = json!({ "rule": "rule-22", "token": "token-for-thing-1", "version": "1.0.0", "joined": "a-b" });
    assert_eq!(reveal(state.outputs()), expected);
    assert!(is_secret(&state.outputs()["token"]));

    project.destroy();
    assert!(fixture.ids("framework_thing").is_empty());
}

/// The YAML host checks types itself, so only a language like this lets mistakes reach the plugin.
#[test]
fn python_mistakes_are_told_in_pulumi_names() {
    let project = python_project();
    let attempt = |parts: Value, path: &str| {
        let run = project
            .python("required.py", &[&parts.to_string()])
            .failed();
        let errors: Vec<_> = run
            .stdout
            .lines()
            .filter(|line| line.contains(path))
            .collect();
        assert_eq!(errors.len(), 1, "{run}");
    };
    attempt(json!([{ "size": 1 }, { "size": "large" }]), "parts[1].size");
    attempt(json!([{}]), "parts[0].size");
    assert!(Fixture::of(&project).ids("framework_required").is_empty());
    assert!(project.state().names().is_empty());
}

#[test]
fn typescript_program_with_two_versions_of_a_provider() {
    let mut project = Project::new();
    let fixture = Fixture::of(&project);
    for major in [1, 2] {
        let file = format!("providers/terraform-provider-framework_v{major}.0.0");
        let provider = project.link(file, &tools::FRAMEWORK_FIXTURE.path().unwrap());
        project.generate_sdk("nodejs", &schema(&project, &provider), &format!("v{major}"));
    }
    project.write(
        "project/things.ts",
        fs::read(xtask::workspace_root().join("tests/programs/typescript/things.ts")).unwrap(),
    );
    compile_typescript(&mut project, "things.ts");

    let summary = project.run("node", &["things.js"]).succeeded().json();
    assert_eq!(
        summary,
        json!({ "up": { "create": 3 }, "preview": { "same": 3 } })
    );
    assert_eq!(
        fixture.object("framework_blocks", "blocks-1")["note"],
        "arn:fixture:thing-1"
    );
    let state = project.state();
    assert_eq!(
        *state.outputs(),
        json!({ "rule": "rule-22", "versions": ["1.0.0", "2.0.0"], "joined": "a-b" })
    );
    assert!(state["thing"].provider.contains("default_1_0_0"));
    assert!(state["blocks"].provider.contains("default_2_0_0"));

    project.destroy();
    assert!(
        fixture.ids("framework_thing").is_empty() && fixture.ids("framework_blocks").is_empty()
    );
}

/// Compiles `file` and all that it imports, and puts `node` on the project's path.
pub(crate) fn compile_typescript(project: &mut Project, file: &str) {
    project.link(
        "project/node_modules",
        &tools::TYPESCRIPT.folder().unwrap().join("node_modules"),
    );
    project.prepend_path(&node_folder());
    project.set_env("NODE_OPTIONS", "--max-old-space-size=8192");
    let options = "--strict --skipLibCheck --target es2022 --module nodenext --types node";
    let arguments = Vec::from_iter(options.split(' ').chain([file]));
    project
        .run(tools::TYPESCRIPT.path().unwrap(), &arguments)
        .succeeded();
}

/// Node comes from the user's `PATH`, which a sandbox does not inherit.
fn node_folder() -> PathBuf {
    let node = std::process::Command::new("node")
        .args(["--print", "path.dirname(process.execPath)"])
        .output();
    String::from_utf8(node.unwrap().stdout)
        .unwrap()
        .trim_end()
        .into()
}
