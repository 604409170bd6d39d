use ferrospan_terraform::{self as tf, Step};

use super::*;
use crate::testing::{bucket, properties, state, with_block_maps};

fn convert(json: &str) -> Converted {
    to_terraform(&bucket().0, &properties(json))
}

fn messages(problems: &[Problem]) -> Vec<String> {
    problems.iter().map(Problem::to_string).collect()
}

#[test]
fn inputs_become_what_terraform_would_send() {
    let converted = convert(
        r#"{"bucketId": 1.0, "sse": {"$": {"mode": "x", "__defaults": []}}, "lock": null,
            "corsRules": [{"maxAge": "9007199254740993"}], "zones": ["b", "a", "b"],
            "anything": {"some_key": [1, "a"]}}"#,
    );
    assert_eq!(
        (converted.problems, converted.unknown_properties),
        (vec![], vec![])
    );
    let expected = state(
        r#"{"id": "1", "sse": [{"mode": "x"}], "lock": [], "zone": ["a", "b"],
            "cors_rule": [{"max_age": 9007199254740993}],
            "anything": {"value": {"some_key": [1, "a"]},
                         "type": ["object", {"some_key": ["tuple", ["number", "string"]]}]}}"#,
    );
    assert_eq!(converted.value.to_json(), expected.to_json());
}

#[test]
fn an_unknown_flattened_block_is_an_unknown_collection() {
    let value = convert(r#"{"sse": "?", "corsRules": "?"}"#).value;
    assert_eq!(value.member("sse"), &tf::Value::Unknown);
    assert_eq!(value.member("cors_rule"), &tf::Value::Unknown);
}

#[test]
fn every_problem_is_reported_and_no_secret_key_is_shown() {
    let converted = convert(
        r#"{"note": [], "lock": {"on": "yes"}, "tags": {"$": {"hunter2": {}}},
            "corsRules": [{}, {}, {"maxage": 1}], "cors_rule": [], "nonsense": 1}"#,
    );
    assert_eq!(
        messages(&converted.problems),
        [
            "'corsRules' takes at most 2 elements, but has 3",
            "'lock.on' must be a boolean, but is a string. Change its value",
            "'note' must be a string, but is an array. Change its value",
            "'tags[*]' must be a string, but is an object. Change its value",
        ]
    );
    assert_eq!(
        messages(&converted.unknown_properties),
        [
            "'corsRules[2].maxage' is not a known property. Did you mean 'maxAge'?",
            "'cors_rule' is not a known property. Did you mean 'corsRules'? It takes an array, so its name is plural",
            "'nonsense' is not a known property. Remove it",
        ]
    );
}

#[test]
fn outputs_omit_nulls_and_hide_sensitive_values() {
    let (fields, _) = bucket();
    let object = state(
        r#"{"id": "b", "lock": [], "sse": [{}], "zone": [], "tags": {"a_b": null},
            "cors_rule": [{"max_age": 9007199254740993, "password": "p"}]}"#,
    );
    let mut outputs = to_pulumi_map(&fields, &object, Numbers::Rounded);
    mark_sensitive(&fields, &mut outputs);
    let expected = properties(
        r#"{"bucketId": "b", "sse": {}, "zones": [], "tags": {"a_b": null},
            "corsRules": [{"maxAge": 9007199254740992, "password": {"$": "p"}}]}"#,
    );
    assert_eq!(outputs, expected);
}

#[test]
fn a_decomposed_accent_does_not_spread_a_secret_over_its_set() {
    let inputs = properties(r#"{"zones": [{"$": "e\u0301-b"}, "e\u0301-a"]}"#);
    let mut outputs = properties(r#"{"zones": ["\u00e9-a", "\u00e9-b"]}"#);
    carry_secrets(&bucket().0.diff_shape(), &inputs, &mut outputs);
    let expected = properties(r#"{"zones": ["\u00e9-a", {"$": "\u00e9-b"}]}"#);
    assert_eq!(outputs, expected);
}

#[test]
fn paths_take_pulumis_names_and_stop_where_it_has_no_address() {
    let name = |name: &str| Step::Attribute(name.into());
    let check = |steps: Vec<Step>, expected| {
        assert_eq!(
            to_pulumi_path(&bucket().0, &steps.into_iter().collect()).to_string(),
            expected
        );
    };
    check(
        vec![name("cors_rule"), Step::Index(1), name("max_age")],
        "corsRules[1].maxAge",
    );
    check(vec![name("sse"), Step::Index(0), name("mode")], "sse.mode");
    check(
        vec![name("owner"), Step::Key("a b".into()), name("user_name")],
        r#"owner["a b"].userName"#,
    );
    check(vec![name("zone"), Step::Index(0)], "zones");
    check(vec![name("anything"), name("key")], "anything");
}

#[test]
fn a_number_that_is_too_long_is_told_the_limit() {
    let with_digits = |count| {
        let digits = "7".repeat(count);
        messages(&convert(&format!(r#"{{"corsRules": [{{"maxAge": "{digits}"}}]}}"#)).problems)
    };
    assert_eq!(with_digits(4096), [""; 0]);
    assert_eq!(
        with_digits(4097),
        [
            "'corsRules[0].maxAge' is a number of more than 4096 digits, which is the limit. Shorten it"
        ]
    );
}

/// Looking through all inputs for each output would take hours at this size.
#[test]
fn a_large_set_of_blocks_is_converted_in_linear_time() {
    const SIZE: usize = 100_000;

    let (fields, _) = with_block_maps(tf::Nesting::Set);
    let item = |n| format!(r#"{{"byKey": {{"{n}": {{}}}}}}"#);
    let items = Vec::from_iter((0..SIZE).map(item)).join(",");
    let inputs = properties(&format!(r#"{{"items": [{items}, {{}}]}}"#));
    let state = to_terraform(&fields, &inputs).value;
    let mut outputs = to_pulumi_map(&fields, &state, Numbers::Rounded);
    omit_absent_blocks(&fields, &inputs, &mut outputs);
    let items = outputs["items"].as_array().unwrap().iter();
    let with_map = items.filter(|item| item.as_object().unwrap().contains_key("byKey"));
    assert_eq!(with_map.count(), SIZE);
}
