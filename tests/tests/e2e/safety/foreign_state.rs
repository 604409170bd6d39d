//! State that a person, a program or another plugin wrote, and options in Terraform's spelling.

use ferrospan_proto::pulumirpc::ReadRequest;
use ferrospan_tests::{Client, Project, from_struct, to_struct, tools};
use serde_json::json;

use super::driver::Driver;
use super::{FIXTURES, edit_outputs, project_on, token};

/// `pulumi import` of a resource with its outputs, which reads nothing.
fn import_as_given(
    project: &Project,
    kind: &str,
    id: &str,
    [inputs, outputs]: [serde_json::Value; 2],
) {
    let mut entry = project.import_source(kind.split(':').next().unwrap());
    (entry["type"], entry["name"], entry["id"]) = (json!(token(kind)), json!("it"), json!(id));
    (entry["inputs"], entry["outputs"]) = (inputs.clone(), outputs);
    project.write(
        "project/import.json",
        json!({ "resources": [entry] }).to_string(),
    );
    let flags = ["--skip-preview", "--protect=false", "--generate-code=false"];
    project
        .pulumi(&[&["import", "--file=import.json"], &flags[..]].concat())
        .succeeded();
    project.program(json!({ "resources": { "it": { "type": kind, "properties": inputs } } }));
}

#[test]
fn outputs_that_lack_the_id_survive_a_refresh() {
    for provider in FIXTURES {
        let (project, fixture) = project_on(provider);
        let package = provider.name();
        let object = json!({ "id": "one", "name": "one", "note": "n" });
        fixture.put(&format!("{package}_named"), "one", &object);
        let [inputs, outputs] = [
            json!({ "name": "one", "note": "n" }),
            json!({ "name": "one", "note": "n", "key": "" }),
        ];
        import_as_given(
            &project,
            &format!("{package}:Named"),
            "one",
            [inputs, outputs],
        );
        project.refresh();
        assert_eq!(project.state()["it"].id, "one");
    }
}

#[test]
fn outputs_with_no_version_are_taken_as_current() {
    let project = Project::new();
    project.add(&tools::RANDOM, &[]);
    let outputs = json!({
        "length": 4, "result": "abcd", "lower": true, "upper": true, "special": true, "numeric": true,
        "number": true, "minLower": 0, "minUpper": 0, "minNumeric": 0, "minSpecial": 0,
    });
    import_as_given(
        &project,
        "random:String",
        "abcd",
        [json!({ "length": 4 }), outputs],
    );
    project.preview().assert_no_changes();
    edit_outputs(&project, "it", |outputs| {
        drop(outputs.insert("id".into(), json!("abcd")))
    });
    project.preview().assert_no_changes();
}

#[test]
fn a_get_with_some_state_finds_the_object() {
    for provider in FIXTURES {
        let driver = Driver::new(provider);
        let thing = driver.create("Thing", json!({ "name": "n", "note": "found" }));
        let given = to_struct(&json!({ "name": "n" }));
        let request = ReadRequest {
            urn: Client::urn(&thing.token, "got"),
            id: thing.id.clone(),
            inputs: Some(given.clone()),
            properties: Some(given),
            ..Default::default()
        };
        let reply = driver
            .client
            .call(async |plugin| plugin.read(request).await)
            .unwrap();
        assert_eq!(reply.id, thing.id);
        assert_eq!(from_struct(&reply.properties.unwrap())["note"], "found");
    }
}

#[test]
fn a_program_gets_an_object_with_some_state() {
    let (project, fixture) = project_on(&tools::SDK_FIXTURE);
    fixture.put(
        "sdk_thing",
        "there",
        &json!({ "id": "there", "name": "n", "note": "found" }),
    );
    project.program(json!({ "resources": {
        // YAML's `get` finds a package only through an explicit provider.
        "provider": { "type": "pulumi:providers:sdk" },
        "it": {
            "type": "sdk:Thing", "get": { "id": "there", "state": { "name": "n" } },
            "options": { "provider": "${provider}" },
        },
    }}));
    project.up();
    assert_eq!(project.state()["it"].outputs["note"], "found");
}

#[test]
fn an_object_that_was_stored_without_its_identity_can_be_updated() {
    let resource = json!({ "identity": true, "keeps_identity": true, "fields": { "note": {} } });
    let driver = Driver::with_type(&tools::FRAMEWORK_FIXTURE, "trusting", resource);
    let mut stored = driver.create("Trusting", json!({}));
    stored.outputs.as_object_mut().unwrap().remove("__meta");
    let updated = driver.update(&stored, json!({ "note": "n" })).unwrap();
    assert!(updated.outputs["__meta"].to_string().contains("identity"));
}

#[test]
fn ignore_changes_is_honoured_in_terraforms_spelling() {
    let project = Project::new();
    project.add(&tools::RANDOM, &[]);
    let declare = |least: u32| {
        project.program(json!({ "resources": { "it": {
            "type": "random:Password", "properties": { "length": 9, "minUpper": least },
            "options": { "ignoreChanges": ["min_upper", "lenght"] },
        }}}));
    };
    declare(1);
    project.up();
    declare(2);
    let up = project.up();
    up.assert_no_changes()
        .assert_says("'min_upper' is Terraform's spelling, and is taken for 'minUpper'");
    up.assert_says(
        "'lenght' has no effect, since this type has no such property. Did you mean 'length'?",
    );
}
