//! State written long ago: by earlier releases of the Go plugin, and by ours.

use std::path::Path;

use ferrospan_tests::Op::{Delete, Replace, Update};
use ferrospan_tests::{Fixture, Plugin, Project, tools};
use fs_err as fs;
use serde_json::{Value, json};

use super::{members, remove};

/// A project whose parameter values hold no absolute path.
fn project(plugin: Plugin) -> Project {
    let project = Project::with(plugin);
    for (name, provider) in [
        ("sdk", &tools::SDK_FIXTURE),
        ("framework", &tools::FRAMEWORK_FIXTURE),
    ] {
        let file = format!("./bin/terraform-provider-{name}");
        project.link(format!("project/{file}"), &provider.path().unwrap());
        project.add_path(Path::new(&file), &[]);
    }
    project
}

fn export(project: &Project) -> Value {
    let export = project.pulumi(&["stack", "export", "--show-secrets"]);
    export.succeeded().json()
}

fn import(project: &Project, state: &Value) {
    project.write("project/state.json", state.to_string());
    let import = project.pulumi(&["stack", "import", "--file=state.json"]);
    import.succeeded();
}

#[test]
fn state_from_before_the_delta_and_the_id_rule_is_taken_over() {
    let mut project = project(Plugin::Go);
    let declare = |project: &Project, note: &str| {
        let blocks = json!({
            "note": note,
            "rules": [{ "port": 1, "password": "rule-password" }],
            "items": [{ "name": "b", "cidrs": ["y", "x"] }, { "name": "a" }],
            "settings": { "size": 1 },
        });
        let resource = |ty, properties| json!({ "type": ty, "properties": properties });
        project.program(json!({ "resources": {
            "sdk": resource("sdk:Blocks", blocks.clone()),
            "framework": resource("framework:Blocks", blocks),
            "dynamic": resource("framework:Dynamic", json!({ "note": note, "value": { "a_b": [1, "x"] } })),
            "required-id": resource("framework:RequiredId", json!({ "note": note, "requiredIdId": "chosen" })),
            "null-id": resource("framework:NullId", json!({ "note": note, "key": "a" })),
            "untouched": resource("framework:Private", json!({})),
        }}));
    };
    declare(&project, "first");
    project.up();
    let mut state = export(&project);
    for resource in state["deployment"]["resources"].as_array_mut().unwrap() {
        if let Some(outputs) = resource.get_mut("outputs") {
            remove(outputs, "__pulumi_raw_state_delta");
        }
        if resource["id"] == "chosen" {
            resource["id"] = json!("missing ID");
        }
    }
    import(&project, &state);

    project.switch_to(Plugin::DropIn);
    project.preview().assert_no_changes();
    declare(&project, "second");
    let updated = ["sdk", "framework", "dynamic", "required-id", "null-id"];
    project
        .up()
        .assert_changes(&updated.map(|name| (name, Update)));
    project.refresh().assert_no_changes();
    assert_eq!(project.state()["required-id"].id, "chosen");

    // Deleting must not depend on our having rewritten the state.
    import(&project, &state);
    project.destroy();
    let fixture = Fixture::of(&project);
    for ty in ["blocks", "dynamic", "required_id", "null_id", "private"] {
        assert!(fixture.ids(&format!("framework_{ty}")).is_empty(), "{ty}");
    }
    assert!(fixture.ids("sdk_blocks").is_empty());
}

/// What every recorded stack holds, with `note` on each resource that an update is to change.
fn recorded_program(note: &str) -> Value {
    let noted = |ty| json!({ "type": ty, "properties": { "note": note } });
    json!({ "resources": {
        "exact-number": noted("framework:BigNumber"),
        "identity": noted("framework:Identified"),
        "private": noted("framework:Private"),
        "sdk-identity": noted("sdk:Identified"),
        "shapes": { "type": "sdk:Blocks", "properties": {
            "note": note,
            "rules": [{ "port": 1, "password": "rule-password" }],
            "items": [{ "name": "b", "cidrs": ["y", "x"] }, { "name": "a" }],
            "settings": { "size": 1 },
        }},
        "dynamic": { "type": "framework:Dynamic", "properties": { "note": note, "value": { "a_b": [1, "x"] } } },
        "no-blocks": { "type": "framework:RareBlocks" },
        "tainted": { "type": "sdk:Thing" },
    }})
}

/// A state that this release writes, with the objects that it describes.
fn record() -> Value {
    let project = project(Plugin::DropIn);
    let fixture = Fixture::of(&project);
    let fault = json!({ "call": "Create", "type": "sdk_thing", "action": "error", "after": true });
    fixture.inject(&json!([fault]));
    project.program(recorded_program("first"));
    let up = ["up", "--skip-preview", "--continue-on-error"];
    project.pulumi(&up).failed();

    let mut objects = json!({});
    for folder in fs::read_dir(project.path("fixtures")).unwrap() {
        let ty = folder.unwrap().file_name().into_string().unwrap();
        for id in fixture.ids(&ty) {
            objects[&ty][&id] = fixture.object(&ty, &id);
        }
    }
    let mut state = export(&project);
    for resource in state["deployment"]["resources"].as_array_mut().unwrap() {
        // These name folders of the machine that built the language host.
        remove(resource, "sourcePosition");
        remove(resource, "stackTrace");
    }
    json!({ "state": state, "objects": objects })
}

#[test]
fn the_state_of_every_release_of_ours_still_opens() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("states");
    let current = folder.join(concat!(env!("CARGO_PKG_VERSION"), ".json"));
    if !current.exists() {
        fs::write(&current, format!("{:#}\n", record())).unwrap();
        panic!("recorded {}; commit it", current.display());
    }
    let files = fs::read_dir(folder).unwrap().map(|it| it.unwrap().path());
    for file in files.filter(|it| it.is_file()) {
        let text = fs::read_to_string(file).unwrap();
        reopen(text.parse().unwrap());
    }
}

fn reopen(mut recorded: Value) {
    let project = project(Plugin::DropIn);
    let fixture = Fixture::of(&project);
    for (ty, objects) in members(&mut recorded["objects"]) {
        members(objects).for_each(|(id, object)| fixture.put(ty, id, object));
    }
    import(&project, &recorded["state"]);
    project.program(recorded_program("first"));
    project.preview().assert_changes(&[("tainted", Replace)]);

    let mut changed = recorded_program("second");
    remove(&mut changed["resources"], "tainted");
    project.program(changed);
    fixture.take_calls();
    // `framework_private` fails any call that comes without its private data.
    project.up().assert_changes(&[
        ("dynamic", Update),
        ("exact-number", Update),
        ("identity", Update),
        ("private", Update),
        ("sdk-identity", Update),
        ("shapes", Update),
        ("tainted", Delete),
    ]);
    let calls = fixture.take_calls();
    let plan = |ty: &str| {
        let is_plan = |call: &&Value| call["call"] == "PlanResourceChange" && call["type"] == ty;
        &calls.iter().find(is_plan).unwrap()["request"]
    };
    assert_eq!(
        plan("framework_big_number")["prior_state"]["chosen"],
        9_007_199_254_740_993_u64
    );
    for ty in ["framework_identified", "sdk_identified"] {
        let identity = plan(ty)["prior_identity"].to_string();
        assert!(identity.contains("identified-1"), "{ty} got {identity}");
    }
}
