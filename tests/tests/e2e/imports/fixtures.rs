//! The fixture providers' objects.

use ferrospan_tests::{Fixture, Project, tools};
use serde_json::{Value, json};

use super::Imported;

#[test]
fn imported_code_describes_the_objects_of_both_sdks() {
    let project = Project::new();
    let fixture = Fixture::of(&project);
    let objects = json!({
        "Thing": { "name": "a", "note": "hello", "password": "hunter2-hunter2", "tags": { "a": "b" } },
        "Named": { "name": "it" },
        "Importable": { "name": "b", "az": "zone-b", "inherit": false, "connectionLimit": 0 },
        "Blocks": { "rules": [{ "port": 22 }, { "port": 53, "protocol": "udp" }] },
    });
    let (mut resources, mut types) = (json!({}), Vec::new());
    for provider in [&tools::SDK_FIXTURE, &tools::FRAMEWORK_FIXTURE] {
        project.add(provider, &[]);
        let package = provider.name();
        for (kind, properties) in objects.as_object().unwrap() {
            let (token, name) = (format!("{package}:{kind}"), format!("{package}{kind}"));
            resources[&name] = json!({ "type": token, "properties": properties });
            types.push((token, name, format!("{package}_{}", kind.to_lowercase())));
        }
    }
    project.program(json!({ "resources": resources }));
    project.up();
    project.pulumi(&["state", "delete", "--all"]).succeeded();

    let ids = Vec::from_iter(types.iter().map(|(.., kind)| fixture.ids(kind).remove(0)));
    let objects = types.iter().zip(&ids);
    let objects = Vec::from_iter(objects.map(|((token, name, _), id)| (&**token, &**name, &**id)));
    let imported = Imported::new(&project, &objects);
    assert_eq!(imported.filler(), [""; 0]);
    imported.assert_secret("sdkThing", "password");
    imported.assert_previews(&[]);
    imported.assert_makes_equal(|| {
        let object = |kind: &String| {
            let mut object: Value = fixture.object(kind, fixture.ids(kind).first()?);
            let members = object.as_object_mut().unwrap();
            members.retain(|key, _| !["id", "arn", "token"].contains(&key.as_str()));
            Some((kind.clone(), object))
        };
        types.iter().filter_map(|(.., kind)| object(kind)).collect()
    });
}

#[test]
fn a_required_input_that_the_provider_cannot_read_is_named() {
    let mut project = Project::new();
    let fields = json!({
        "key": { "mode": "required", "write_only": true },
        "size": { "type": "int", "default": 1 },
        "note": {},
    });
    let types = json!({ "resources": { "locked": { "fields": fields } } });
    let types = project.write("types.json", types.to_string());
    project.set_env("FIXTURE_TYPES", types);
    project.add(&tools::FRAMEWORK_FIXTURE, &[]);
    let object = json!({ "id": "it", "key": "hunter2", "size": 1, "note": "hello" });
    Fixture::of(&project).put("framework_locked", "it", &object);

    let import = project.import(&[("framework:index/locked:Locked", "it", "it")]);
    import
        .assert_says("it: the provider's import does not read 'key', which the resource requires");
    assert_eq!(import.step("it").inputs, json!({ "note": "hello" }));
}
