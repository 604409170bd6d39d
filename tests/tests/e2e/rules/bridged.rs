//! Rules on Terraform providers.

use ferrospan_tests::registry::PLATFORM;
use ferrospan_tests::{Fixture, Op, Project, is_secret, reveal, tools};
use serde_json::json;

use super::{after, transforms};

#[test]
fn adding_a_tag_rule_to_a_live_stack_replaces_nothing() {
    let project = Project::new();
    project.add(&tools::FRAMEWORK_FIXTURE, &[]);
    let mut program = json!({ "resources": {
        "provider": { "type": "pulumi:providers:framework", "defaultProvider": true },
        "thing": { "type": "framework:Thing", "properties": { "tags": { "fn::secret": { "own": "hunter2" } } } },
        "labelled": { "type": "framework:Collections" },
        "bare": { "type": "framework:Named", "properties": { "name": "bare" } },
    }});
    project.program(&program);
    project.up();

    let resources = &mut program["resources"];
    resources["policy"] = transforms("stack", json!([{ "tags": { "team": "data" } }]));
    resources["provider"] = after("policy", resources["provider"].take());
    project.program(&program);
    let up = project.up();
    up.assert_changes(&[
        ("policy", Op::Create),
        ("thing", Op::Update),
        ("labelled", Op::Update),
    ]);
    up.assert_never_says("hunter2");
    assert!(up.messages("warning").is_empty(), "{up}");

    let tags = &project.state()["thing"].inputs["tags"].clone();
    assert!(is_secret(tags));
    assert_eq!(reveal(tags), json!({ "own": "hunter2", "team": "data" }));
    let labelled = Fixture::of(&project).object("framework_collections", "collections-1");
    assert_eq!(labelled["labels"], json!({ "team": "data" }));
}

#[test]
fn tags_come_from_the_index_of_the_version_in_use() {
    let project = Project::new();
    let release = |version| {
        format!("mirror/example.com/acme/sdk/{version}/{PLATFORM}/terraform-provider-sdk")
    };
    let mirror = format!(
        "filesystem_mirror {{ path = {:?} }}",
        project.path("mirror")
    );
    project.write(
        "home/.tofurc",
        format!("provider_installation {{\n{mirror}\n}}\n"),
    );
    project.link(release("1.0.0"), &tools::SDK_FIXTURE.path().unwrap());
    project
        .package("add", &["example.com/acme/sdk"])
        .succeeded();
    project.write(release("2.0.0"), "not a program");

    let policy = transforms("stack", json!([{ "tags": { "team": "data" } }]));
    project.program(json!({ "resources": { "policy": policy, "it": after("policy", json!({ "type": "sdk:Thing" })) } }));
    // The YAML host wants the whole schema, which the engine keeps from this run on.
    project.preview();
    let fixture = Fixture::of(&project);
    fixture.take_calls();
    assert_eq!(
        project.preview().step("it").inputs["tags"],
        json!({ "team": "data" })
    );
    assert!(
        fixture
            .take_calls()
            .iter()
            .all(|call| call["call"] != "GetProviderSchema")
    );
}

#[test]
fn the_component_names_what_it_cannot_reach_and_a_type_that_is_misspelt() {
    let project = Project::new();
    project.add(&tools::SDK_FIXTURE, &["--include", "sdk_thing"]);
    Fixture::of(&project).put("sdk_thing", "found", &json!({ "id": "found" }));
    let rules = json!([{ "tags": { "team": "data" } }, { "match": { "type": "sdk:Thign" }, "options": { "protect": true } }]);
    project.program(json!({ "resources": {
        "sdk": { "type": "pulumi:providers:sdk", "defaultProvider": true },
        "policy": transforms("children", rules),
        "own": { "type": "sdk:Thing", "options": { "parent": "${policy}" } },
        "read": { "type": "sdk:Thing", "get": { "id": "found" }, "options": { "parent": "${policy}" } },
        "child": { "type": "sdk:Thing", "options": { "parent": "${read}" } },
    }}));
    let preview = project.preview();
    preview.assert_says(r#"the rules were not applied to "child""#);
    preview.assert_says("Did you mean `sdk:Thing`?");
}
