//! An alias from one type to another moves the state, keeps it as it is, or is refused.

use ferrospan_tests::Op::Update;
use ferrospan_tests::{Project, is_secret, reveal, tools};
use serde_json::{Value, json};

use super::{edit_outputs, project_with_types, requests, urn};

fn declare(project: &Project, kind: &str, properties: Value, formerly: Option<&str>) {
    let aliases = Vec::from_iter(formerly.map(|kind| urn(kind, "it")));
    let it = json!({ "type": kind, "properties": properties, "options": { "aliases": aliases } });
    project.program(json!({ "resources": { "it": it } }));
}

fn stored_type(project: &Project) -> Value {
    let meta = reveal(&project.state()["it"].outputs["__meta"]);
    serde_json::from_str::<Value>(meta.as_str().unwrap()).unwrap()["ferrospan"]["type"].take()
}

#[test]
fn state_that_fits_neither_way_is_refused_whether_or_not_it_names_its_type() {
    let project = Project::new();
    project.add(&tools::RANDOM, &[]);
    declare(&project, "random:String", json!({ "length": 8 }), None);
    project.up();
    assert_eq!(stored_type(&project), "random_string");

    declare(&project, "random:Pet", json!({}), Some("random:String"));
    let is_refused = || {
        let before = project.state()["it"].clone();
        let up = project.try_up().failed();
        up.assert_says("of the type random_string, and cannot be moved to random_pet");
        assert_eq!(project.state()["it"], before);
    };
    is_refused();
    edit_outputs(&project, "it", |outputs| {
        outputs["__meta"] = json!(r#"{"schema_version":"2"}"#);
    });
    is_refused();
}

#[test]
fn the_provider_moves_the_state_and_an_update_stores_only_that() {
    let fields =
        json!({ "label": {}, "size": { "type": "int", "mode": "computed", "keep": true } });
    let types = json!({ "successor": { "moves_from": "framework_thing", "fields": fields } });
    let (project, fixture) = project_with_types(&tools::FRAMEWORK_FIXTURE, types);
    declare(&project, "framework:Thing", json!({ "note": "n" }), None);
    project.up();
    assert!(!is_secret(&project.state()["it"].outputs["__meta"]));
    let object = json!({ "id": "thing-1", "label": "n", "size": 3 });
    fixture.put("framework_successor", "thing-1", &object);

    let formerly = Some("framework:Thing");
    declare(
        &project,
        "framework:Successor",
        json!({ "label": "n" }),
        formerly,
    );
    fixture.take_calls();
    let up = project.up();
    up.assert_changes(&[("it", Update)]);
    up.assert_says("Its state moves from framework_thing to framework_successor");
    assert_eq!(
        requests(&fixture.take_calls(), "ApplyResourceChange"),
        [Value::Null; 0]
    );
    assert_eq!(project.state()["it"].outputs["size"], 3);
    assert_eq!(stored_type(&project), "framework_successor");

    project.preview().assert_no_changes();
    assert_eq!(
        requests(&fixture.take_calls(), "MoveResourceState"),
        [Value::Null; 0]
    );
}
