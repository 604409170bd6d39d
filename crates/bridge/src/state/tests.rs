use ferrospan_property::Value;

use super::*;
use crate::convert::{Numbers, omit_absent_blocks, to_pulumi_map};
use crate::testing::{bucket, properties, state, with_block_maps};

fn stored(object: &tf::StoredObject) -> Map {
    let (fields, _) = bucket();
    let mut outputs = to_pulumi_map(&fields, &object.state, Numbers::Rounded);
    store(&fields, object, &Map::new(), &mut outputs);
    outputs
}

/// The state that the provider would read from `outputs`.
fn loaded(outputs: &Map) -> String {
    let json = load(&bucket().0, outputs).unwrap().state.to_json().unwrap();
    state(&json).to_json().unwrap()
}

#[test]
fn an_object_survives_storage_whole() {
    let mut object = tf::StoredObject::new(
        2,
        state(
            r#"{"id": "b", "content_base64": "", "lock": [], "sse": [{}, {"mode": "too many"}],
                "cors_rule": [{"max_age": 0.1}, {"max_age": 9007199254740993}], "zone": ["b", "a"],
                "owner": {"a/b": {"user_name": "n"}, "c": null}, "tags": {"camelKey": "v"},
                "anything": {"type": ["set", "number"], "value": [1e400]}}"#,
        ),
    );
    object.private = b"\xffprivate".to_vec();
    object.identity = Some(tf::Identity::new(1, r#"{"id":"b"}"#.into()));
    object.tainted = true;

    let outputs = stored(&object);
    assert!(outputs[META_KEY].is_secret());
    assert_eq!(loaded(&outputs), object.state.to_json().unwrap());
    let again = load(&bucket().0, &outputs).unwrap();
    assert_eq!(
        (
            again.schema_version,
            again.private,
            again.identity,
            again.tainted
        ),
        (2, object.private, object.identity, true)
    );
}

#[test]
fn bookkeeping_has_the_go_plugins_form() {
    let mut object =
        tf::StoredObject::new(0, state(r#"{"id": "b", "lock": [], "cors_rule": [{}]}"#));
    let expected = r#"{"bucketId": "b", "corsRules": [{}], "__pulumi_raw_state_delta": {"obj": {
        "renamed": {"bucketId": "id", "corsRules": "cors_rule"},
        "ps": {"corsRules": {"arr": {"el": {"0": {"obj": {}}}}}, "lock": {"plu": {}}}}}}"#;
    assert_eq!(stored(&object), properties(expected));

    object.schema_version = 1;
    assert_eq!(
        stored(&object)[META_KEY],
        Value::from(r#"{"schema_version":"1"}"#)
    );
    object.private = b"null".to_vec();
    assert_eq!(
        stored(&object)[META_KEY],
        Value::secret(r#"{"private_state":"bnVsbA==","schema_version":"1"}"#)
    );
}

#[test]
fn the_go_plugins_state_is_read_with_or_without_its_delta() {
    let mut outputs = properties(
        r#"{"bucketId": "b1", "corsRules": [{"maxAge": 5}], "sse": {"mode": "x"}, "tags": {"a": "b"},
            "__pulumi_raw_state_delta": {"obj": {
                "renamed": {"bucketId": "id", "corsRules": "cors_rule"},
                "ps": {"corsRules": {"arr": {"el": {"0": {"obj": {}}}}}, "tags": {"map": {}},
                       "sse": {"plu": {"i": {"obj": {}}}},
                       "lock": {"$": {"replace": {"raw": []}}}, "note": {"replace": {"raw": null}}}}}}"#,
    );
    let expected = state(
        r#"{"id": "b1", "cors_rule": [{"max_age": 5}], "sse": [{"mode": "x"}], "lock": [], "tags": {"a": "b"}}"#,
    );
    assert_eq!(loaded(&outputs), expected.to_json().unwrap());
    outputs.remove(DELTA_KEY);
    assert_eq!(loaded(&outputs), expected.to_json().unwrap());
}

#[test]
fn a_map_of_blocks_that_the_program_leaves_out_is_stored_as_null() {
    let (fields, ty) = with_block_maps(tf::Nesting::List);
    let stored_for = |inputs| {
        let empty = r#"{"by_key": {}, "item": [{"by_key": {}}, {"by_key": {}}]}"#;
        let object = tf::StoredObject::new(0, tf::Value::from_json(empty, &ty).unwrap());
        let mut outputs = to_pulumi_map(&fields, &object.state, Numbers::Rounded);
        omit_absent_blocks(&fields, &properties(inputs), &mut outputs);
        store(&fields, &object, &Map::new(), &mut outputs);
        load(&fields, &outputs).unwrap().state.to_json().unwrap()
    };
    assert_eq!(
        stored_for(r#"{"items": [{}, {"$": {"byKey": {}}}]}"#),
        r#"{"item":[{},{"by_key":{}}]}"#
    );
    assert_eq!(
        stored_for(r#"{"byKey": {}, "items": [{"byKey": null}, {}]}"#),
        r#"{"by_key":{},"item":[{},{}]}"#
    );
}

#[test]
fn the_keys_of_a_secret_map_are_not_in_the_clear() {
    let (fields, _) = bucket();
    let object = tf::StoredObject::new(0, state(r#"{"owner": {"hunter2": {}}}"#));
    let mut outputs = properties(r#"{"owner": {"$": {"hunter2": {}}}}"#);
    store(&fields, &object, &Map::new(), &mut outputs);
    assert!(!format!("{outputs:?}").contains("hunter2"));
    assert_eq!(loaded(&outputs), object.state.to_json().unwrap());
}

#[test]
fn an_edited_number_beats_the_exact_one() {
    let big = state(r#"{"cors_rule": [{"max_age": 9007199254740993}]}"#);
    let mut outputs = stored(&tf::StoredObject::new(0, big));
    outputs.extend(properties(r#"{"corsRules": [{"maxAge": 7}]}"#));
    assert_eq!(
        loaded(&outputs),
        state(r#"{"cors_rule": [{"max_age": 7}]}"#)
            .to_json()
            .unwrap()
    );
}

#[test]
fn damaged_or_newer_state_is_refused_with_the_cause() {
    for (outputs, cause) in [
        (r#"{"__meta": "{"}"#, "'__meta' is not the JSON"),
        (r#"{"__meta": "{\"private_state\": \"*\"}"}"#, "not base64"),
        (
            r#"{"__meta": "{\"ferrospan\": {\"version\": 2, \"tainted\": []}}"}"#,
            "has format 2",
        ),
        (
            r#"{"tags": 1, "__pulumi_raw_state_delta": {"obj": {"ps": {"tags": {"map": {}}}}}}"#,
            "tags: its node 'map' meets a number",
        ),
    ] {
        let problem = load(&bucket().0, &properties(outputs)).unwrap_err();
        assert!(problem.contains(cause), "{problem}");
    }
}

#[test]
fn a_list_of_blocks_that_the_program_leaves_out_is_null_only_to_the_go_plugin() {
    let (fields, _) = bucket();
    let object = tf::StoredObject::new(0, state(r#"{"cors_rule": []}"#));
    for (inputs, node) in [
        ("{}", r#"{"replace": {"raw": null}}"#),
        (r#"{"corsRules": []}"#, r#"{"arr": {}}"#),
    ] {
        let mut outputs = properties(r#"{"corsRules": []}"#);
        store(&fields, &object, &properties(inputs), &mut outputs);
        let delta = format!(
            r#"{{"obj": {{"renamed": {{"corsRules": "cors_rule"}}, "ps": {{"corsRules": {node}}}}}}}"#
        );
        assert_eq!(outputs[DELTA_KEY], properties(&delta).into());
        assert_eq!(loaded(&outputs), object.state.to_json().unwrap());
    }
}
