//! Types and names that have no plain counterpart in Pulumi.

use std::collections::BTreeSet;

use ferrospan_tests::{Package, Project, Sandbox, tools};
use serde_json::{Value, json};

use super::driver::Driver;

const AWKWARD_TYPES: &str = "clashes:tuples:unprefixed";

fn driver(types: &str) -> Driver {
    let mut sandbox = Sandbox::new();
    sandbox.set_env("FIXTURE_TYPES", types);
    Driver::in_sandbox(sandbox, &tools::FRAMEWORK_FIXTURE, &json!({}))
}

fn schema(driver: &Driver) -> Value {
    let package = Package::local(&tools::FRAMEWORK_FIXTURE.path().unwrap(), &[]);
    serde_json::from_str(&driver.client.schema(&package).unwrap()).unwrap()
}

#[test]
fn dynamic_values_and_tuples_round_trip() {
    let driver = driver("tuples");
    let mixed = json!({ "snake_key": [1, "two", { "camelKey": true }], "empty": [], "none": {} });
    for (kind, inputs) in [
        (
            "Dynamic",
            json!({ "value": mixed, "wrapper": { "value": [0.5, 2] } }),
        ),
        (
            "Dynamic",
            json!({ "value": "text", "wrapper": { "value": false } }),
        ),
        (
            "Tuple",
            json!({ "pair": ["a", 1], "holder": { "pair": [true, ["b"]] } }),
        ),
        (
            "DynamicCollection",
            json!({ "elements": ["a", "b"], "byKey": { "snake_key": 1 } }),
        ),
    ] {
        let created = driver.create(kind, inputs.clone());
        driver.assert_settled(&created);
        let mut noted = inputs.clone();
        noted["note"] = json!("new");
        assert_eq!(driver.diff(&created, &noted).unwrap(), ["note"]);
        let updated = driver.update(&created, noted).unwrap();
        let refreshed = driver.refresh(&updated).unwrap();
        for (key, input) in inputs.as_object().unwrap() {
            assert_eq!(refreshed.outputs[key], *input, "{key} of {kind}");
        }
        driver.assert_settled(&refreshed);
        driver.delete(&refreshed).unwrap();
    }
}

#[test]
fn clashing_attributes_each_keep_their_value() {
    let driver = driver("clashes");
    let schema = schema(&driver);
    for (kind, folder, attributes) in [
        ("Clash", "clash", &["foo1", "foo_1"][..]),
        ("Reserved", "reserved", &["pulumi", "sha_256", "version"]),
    ] {
        let declared = &schema["resources"][driver.token(kind)]["inputProperties"];
        let declared = declared.as_object().unwrap().iter();
        let texts = declared.filter(|(_, property)| property["type"] == "string");
        let inputs: Value = texts.map(|(name, _)| (name.clone(), json!(name))).collect();
        let created = driver.create(kind, inputs);
        driver.assert_settled(&driver.refresh(&created).unwrap());
        assert!(created.outputs.get("urn").is_none());

        let object = driver
            .fixture
            .object(&driver.type_name(folder), &created.id);
        let names = attributes.iter().map(|name| object[name].as_str().unwrap());
        assert_eq!(BTreeSet::from_iter(names).len(), attributes.len());
    }
}

#[test]
fn every_type_gets_its_own_token_and_the_same_each_time() {
    let [driver, other] = [AWKWARD_TYPES; 2].map(driver);
    let schema = schema(&driver);
    assert!(schema == self::schema(&other));

    let tokens = Vec::from_iter(schema["resources"].as_object().unwrap().keys());
    let folded = BTreeSet::from_iter(tokens.iter().map(|token| token.to_lowercase()));
    assert_eq!(folded.len(), tokens.len());
    let is_awkward = |token: &&&String| {
        let token = token.to_lowercase();
        ["policy", "widget", "gadget"]
            .iter()
            .any(|word| token.contains(word))
    };
    for token in tokens.iter().filter(is_awkward) {
        driver.try_create(token, json!({})).unwrap();
    }
    for type_name in [
        "framework_security_policy",
        "framework_securitypolicy",
        "other_widget",
        "gadget",
    ] {
        assert_eq!(driver.fixture.ids(type_name).len(), 1, "{type_name}");
    }
}

#[test]
fn pulumi_accepts_the_schema_and_python_imports_its_sdk() {
    let mut project = Project::new();
    project.set_env("FIXTURE_TYPES", AWKWARD_TYPES);
    let provider = tools::FRAMEWORK_FIXTURE.path().unwrap();
    let schema = project.package("get-schema", &[provider.to_str().unwrap()]);
    project.write("project/schema.json", schema.succeeded().stdout);
    let generator = tools::SDK_GENERATOR.path().unwrap();
    project
        .run(generator, &["python", "schema.json", "sdk"])
        .succeeded();

    // The SDK looks up its own version, which is all that installing it would add.
    project.write(
        "project/sdk/pulumi_framework-0.0.0.dist-info/METADATA",
        "Name: pulumi_framework\nVersion: 0.0.0\n",
    );
    project.set_env("PYTHONPATH", "sdk");
    let script = "import pulumi, pulumi_framework as p\n\
                  print(sum(isinstance(c, type) and issubclass(c, pulumi.CustomResource) for c in vars(p).values()))";
    let import = project.run(tools::PYTHON.path().unwrap(), &["-c", script]);
    let schema = fs_err::read(project.path("project/schema.json")).unwrap();
    let schema: Value = serde_json::from_slice(&schema).unwrap();
    let with_provider = schema["resources"].as_object().unwrap().len() + 1;
    assert_eq!(import.succeeded().json(), with_provider);
}

#[test]
fn each_of_ten_thousand_blocks_in_a_set_keeps_its_computed_member() {
    let driver = Driver::new(&tools::RAW_FIXTURE);
    let members = Vec::from_iter((0..10_000).map(|n| json!({ "text": n.to_string() })));
    let thing = driver.create("Thing", json!({ "name": "big", "members": members }));
    let stored = thing.outputs["members"].as_array().unwrap().iter();
    assert_eq!(stored.filter(|it| it["id"].is_string()).count(), 10_000);
    assert_eq!(driver.diff(&thing, &thing.inputs).unwrap(), [""; 0]);
}
