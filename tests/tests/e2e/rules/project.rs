//! What rules and packages take from the project: its file, and its root.

use ferrospan_tests::registry::PLATFORM;
use ferrospan_tests::{Fixture, Op, Project, tools};
use fs_err as fs;
use serde_json::{Value, json};

use super::{after, transforms};

const FILE: &str = "project/Pulumi.yaml";

fn program(policy: Value) -> Value {
    let thing = || after("policy", json!({ "type": "sdk:Thing" }));
    let tagged = after("policy", json!({ "type": "sdk:Tagged" }));
    json!({ "resources": { "policy": policy, "thing": thing(), "tagged": tagged } })
}

fn tagging(taggable: Value) -> Value {
    program(transforms(
        "stack",
        json!([{ "tags": { "team": "data" }, "taggable": taggable }]),
    ))
}

#[track_caller]
fn assert_tagged(project: &Project) {
    for (name, id) in [("sdk_thing", "thing-1"), ("sdk_tagged", "tagged-1")] {
        assert_eq!(
            Fixture::of(project).object(name, id)["tags"],
            json!({ "team": "data" })
        );
    }
}

#[test]
fn live_resources_never_lose_their_tags() {
    let project = Project::new();
    project.add(&tools::SDK_FIXTURE, &["--include", "sdk_thing,sdk_tagged"]);
    project.program(tagging(json!([])));
    project.up();
    assert_tagged(&project);

    // Pulumi takes all of this, or the run would fail.
    let plain = fs::read_to_string(project.path(FILE)).unwrap();
    let odd = format!(
        "\u{feff}{}
commit: 12e4567
odd: [99999999999999999999999, 2001-12-14t21:59:43.10-05:00, .inf, !custom x, !!binary aGk=, {{a:b}}, arn:aws:s3:::]
loose: [
\"a
b\"# c
]
shared: &shared {{ a: 1 }}
uses: [{}]
deep: {}{}
---
packages: {{}}
",
        plain.replace("source: ferrospan", "<<: { source: ferrospan }"),
        "{ <<: *shared, b: 2 }, ".repeat(200),
        "[".repeat(300),
        "]".repeat(300),
    );
    project.write(FILE, odd.replace('\n', "\r\n"));
    project.up().assert_no_changes();

    // The SDK still leads to the provider, but the project no longer does.
    project.write(
        FILE,
        plain.replace("terraform-provider-sdk", "terraform-provider-absent"),
    );
    let thing = json!({ "type": "sdk:Thing", "property": "tags" });
    project.program(tagging(json!([thing])));
    let up = project.try_up().failed();
    up.assert_says(r#"taggable: [{ type: "sdk:index/tagged:Tagged""#)
        .assert_no_changes();
    project.program(tagging(json!([{ "type": "sdk:*", "property": "tags" }])));
    project.up().assert_no_changes();
    assert_tagged(&project);
}

#[test]
fn a_mirror_beside_the_project_file_serves_a_program_in_another_folder() {
    let project = Project::new();
    project.write(FILE, "name: app\nruntime: yaml\nmain: src/\n");
    let thing = json!({ "resources": { "it": { "type": "sdk:Thing" } } });
    project.write("project/src/Main.yaml", thing.to_string());
    let release = format!("example.com/acme/sdk/1.0.0/{PLATFORM}/terraform-provider-sdk");
    let mirror = |folder: &str| project.path("project").join(folder);
    project.link(
        mirror("terraform.d/plugins").join(release),
        &tools::SDK_FIXTURE.path().unwrap(),
    );
    project
        .package("add", &["example.com/acme/sdk", "--include", "sdk_thing"])
        .succeeded();
    fs::rename(mirror("sdks"), mirror("src/sdks")).unwrap();
    let preview = || {
        // Or the provider would come from there.
        fs::remove_dir_all(project.path("pulumi/dynamic_tf_plugins")).ok();
        project.preview().assert_changes(&[("it", Op::Create)]);
    };
    preview();

    let settings = "provider_installation {\n filesystem_mirror { path = \"mirror\" }\n}\n";
    project.write("home/.tofurc", settings);
    fs::rename(mirror("terraform.d/plugins"), mirror("mirror")).unwrap();
    preview();
    fs::rename(mirror("mirror"), mirror("src/mirror")).unwrap();
    preview();
}

#[test]
fn relative_paths_mean_the_same_wherever_main_is() {
    let project = Project::new();
    project.write(FILE, "name: app\nruntime: yaml\nmain: src/\n");
    project.write("project/src/Main.yaml", "");
    project.link(
        "project/bin/terraform-provider-sdk_v1.0.0",
        &tools::SDK_FIXTURE.path().unwrap(),
    );
    project
        .package(
            "add",
            &[
                "./bin/terraform-provider-sdk",
                "--include",
                "sdk_thing,sdk_tagged",
            ],
        )
        .succeeded();

    // The YAML host looks for a package's declaration only beside the program.
    fs::rename(
        project.path("project/sdks"),
        project.path("project/src/sdks"),
    )
    .unwrap();

    let properties = json!({ "scope": "stack", "file": "rules.yaml" });
    let program =
        program(json!({ "type": "ferrospan:index:Transforms", "properties": properties }));
    project.write("project/src/Main.yaml", program.to_string());
    project.write("project/rules.yaml", "- tags: { team: data }");
    project.up();
    assert_tagged(&project);

    // The program's folder comes first, and may lie outside the project.
    fs::rename(project.path("project/src"), project.path("program")).unwrap();
    fs::rename(
        project.path("project/rules.yaml"),
        project.path("program/rules.yaml"),
    )
    .unwrap();
    project.write("project/rules.yaml", "not rules");
    let file = fs::read_to_string(project.path(FILE)).unwrap();
    project.write(FILE, file.replace("src/", "../program"));
    project.up().assert_no_changes();
}
