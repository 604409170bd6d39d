//! Import and refresh tell the truth about an object. `imports` tries the generated code on real servers.

use ferrospan_tests::tools;
use serde_json::json;

use super::driver::Driver;
use super::{FIXTURES, project_on};

#[test]
fn imported_inputs_leave_out_defaults_and_conflicts() {
    for provider in FIXTURES {
        let driver = Driver::new(provider);
        for (id, inherit, limit, expected) in [
            (
                "usual",
                true,
                -1,
                json!({ "name": "usual", "az": "zone-b" }),
            ),
            (
                "odd",
                false,
                0,
                json!({ "name": "odd", "az": "zone-b", "inherit": false, "connectionLimit": 0 }),
            ),
        ] {
            let object = json!({
                "id": id, "name": id, "az": "zone-b", "az_id": "zb1",
                "inherit": inherit, "connection_limit": limit,
            });
            driver
                .fixture
                .put(&driver.type_name("importable"), id, &object);
            let imported = driver.import("Importable", id);
            assert_eq!(imported.inputs, expected);
            driver.assert_settled(&imported);
        }

        let rules = json!([{ "port": 22 }, { "port": 53, "protocol": "udp" }]);
        let created = driver.create("Blocks", json!({ "rules": rules }));
        let imported = driver.import("Blocks", &created.id);
        assert_eq!(imported.inputs, json!({ "rules": rules }));
        driver.assert_settled(&imported);
    }
}

#[test]
fn a_computed_input_stays_unless_a_new_object_would_get_its_value() {
    let fields = json!({
        "id": { "mode": "computed", "keep": true, "value": "{bucket}" },
        "bucket": { "mode": "optional_computed", "keep": true },
        "region": { "mode": "optional_computed", "keep": true },
        "class": { "default": "standard" },
        "note": {},
        "rule": { "type": "list", "nesting": "block", "fields": {
            "days": { "type": "int", "mode": "optional_computed", "keep": true },
            "prefix": { "default": "all" },
        }},
    });
    for provider in FIXTURES {
        let driver = Driver::with_type(provider, "bucket", json!({ "fields": fields }));
        let rules = json!([{ "days": 60 }, { "days": 7, "prefix": "tmp" }]);
        let inputs = json!({ "bucket": "logs", "region": "north", "rules": rules });
        let created = driver.create("Bucket", inputs.clone());
        let imported = driver.import("Bucket", &created.id);
        assert_eq!(imported.inputs, inputs);
        driver.assert_settled(&imported);
    }
}

#[test]
fn an_import_tries_inputs_in_groups() {
    for provider in FIXTURES {
        let (mut fields, mut inputs) = (json!({}), json!({}));
        for letters in ('a'..='j').flat_map(|a| ('a'..='j').map(move |b| format!("{a}{b}"))) {
            fields[format!("usual{letters}")] = json!({ "default": "usual" });
            fields[format!("chosen{letters}")] = json!({ "default": "usual" });
            inputs[format!("chosen{letters}")] = json!(letters);
        }
        let driver = Driver::with_type(provider, "wide", json!({ "fields": fields }));
        let created = driver.create("Wide", inputs.clone());
        driver.fixture.take_calls();
        assert_eq!(driver.import("Wide", &created.id).inputs, inputs);
        let calls = driver.fixture.take_calls().len();
        assert!(calls < 20, "{calls} calls");
    }
}

/// `life_cycle` tries the command.
#[test]
fn the_import_option_fails_on_an_id_that_does_not_exist() {
    let (project, fixture) = project_on(&tools::SDK_FIXTURE);
    project.program("resources: { it: { type: sdk:Thing, options: { import: no-such-thing } } }");
    project.try_up().failed().assert_says("no-such-thing");
    assert!(project.state().names().is_empty());
    assert!(fixture.ids("sdk_thing").is_empty());
}

#[test]
fn a_refresh_shows_an_added_key_and_an_appended_element() {
    let (project, fixture) = project_on(&tools::SDK_FIXTURE);
    let properties = json!({ "labels": { "a": "1" }, "words": ["x"] });
    project.program(
        json!({ "resources": { "it": { "type": "sdk:Collections", "properties": properties } } }),
    );
    project.up();
    let drift =
        |attribute, value| fixture.set("sdk_collections", "collections-1", attribute, value);
    drift("labels", json!({ "a": "1", "b": "2" }));
    drift("word", json!(["x", "y"]));

    let refresh = project.refresh();
    let expected = [("labels.b", "add"), ("words[1]", "add")];
    assert_eq!(refresh.step("it").diff(), expected, "{refresh}");
    assert_eq!(
        project.state()["it"].inputs,
        json!({ "labels": { "a": "1", "b": "2" }, "words": ["x", "y"] })
    );
}
