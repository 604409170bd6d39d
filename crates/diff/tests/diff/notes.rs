//! A note says what the entries cannot, and nothing else.

use ferrospan_diff::{Action, Change, Shape};
use ferrospan_property::{Map, Value};

use crate::support::{check, map, number, plan, tags, text};

fn tagged() -> Shape {
    Shape::object([
        ("tags", tags()),
        ("labels", tags()),
        ("tagsAll", tags().computed()),
    ])
}

#[test]
fn a_change_that_follows_the_programs_own_shows_once() {
    let plan = plan(
        &tagged(),
        "{'tags': {'a': '1', 'b': '1'}}",
        "{'tags': {'b': '2', 'c': '1'}}",
    )
    .prior("{'tags': {'a': '1', 'b': '1'}, 'tagsAll': {'a': '1', 'b': '1', 'env': 'x'}}")
    .planned("{'tags': {'b': '2', 'c': '1'}, 'tagsAll': {'b': '2', 'c': '1', 'env': 'x'}}");
    plan.gives(&["tags.a DELETE", "tags.b UPDATE", "tags.c ADD"], &[]);
    assert_eq!(plan.change().diff().changed_keys(), ["tags", "tagsAll"]);
}

#[test]
fn a_change_that_only_resembles_the_programs_own_is_told() {
    plan(&tagged(), "{'tags': {'a': '1'}}", "{'tags': {}}")
        .prior("{'tags': {'a': '1'}, 'labels': {'a': '1'}, 'tagsAll': {'a': '1'}}")
        .planned("{'tags': {}, 'labels': {}, 'tagsAll': {'a': 'default'}}")
        .gives(
            &["labels.a DELETE", "tags.a DELETE", "tagsAll UPDATE (in)"],
            &["tagsAll.a: '1' => 'default'"],
        );
}

#[test]
fn a_replacement_with_nothing_to_print_keeps_its_cause() {
    let rule = Shape::object([("host", text()), ("port", number().computed())]);
    let inputs = "{'rules': [{'host': 'h'}]}";
    let plan = plan(
        &Shape::object([("rules", Shape::list(rule))]),
        inputs,
        inputs,
    )
    .prior("{'rules': [{'host': 'h', 'port': 80}]}")
    .planned("{'rules': [{'host': 'h', 'port': 443}]}")
    .replacing(&["rules[0].port"]);
    plan.gives(
        &[],
        &[
            "replacement is forced by rules[0].port",
            "rules[0].port: 80 => 443",
        ],
    );
    let diff = plan.change().diff();
    assert_eq!(
        (diff.action(), diff.replace_keys()),
        (Action::Replace, vec!["rules"])
    );
}

/// The note's lines for a text that the provider stores as `old` and plans as `new`.
fn note(old: &str, new: &str, input: Value, reveal: bool) -> Vec<String> {
    let [old, new, input] =
        [old.into(), new.into(), input].map(|it| Map::from([("policy".to_owned(), it)]));
    let shape = Shape::object([("policy", text())]);
    let diff = Change::new(&shape, &old, &new)
        .inputs(&old, &input)
        .reveal_values(reveal)
        .diff();
    assert_eq!(diff.to_string(), "policy UPDATE\n");
    let lines = diff.note().unwrap_or_default().lines().skip(1);
    lines.map(|line| line.trim().to_owned()).collect()
}

#[test]
fn a_document_is_compared_member_by_member() {
    let (old, new) = (
        r#"{"Action":["get"],"Sid":"a"}"#,
        r#"{"Action":["get","put"],"Sid":"b"}"#,
    );
    let respaced = || Value::from(new.replace(',', ", "));
    assert_eq!(
        note(old, new, respaced(), false),
        [
            r#"policy.Action[1]: added "put""#,
            r#"policy.Sid: changed to "b""#
        ]
    );
    assert_eq!(
        note(old, new, respaced(), true)[1],
        r#"policy.Sid: "a" => "b""#
    );
    assert_eq!(note(old, new, Value::secret(new), true), [""; 0]);
}

#[test]
fn the_engine_shows_a_document_alone_unless_its_elements_shift() {
    let old = "verbs:\n- get\n- list\n";
    let note = |new: &str| note(old, new, new.into(), false);
    assert_eq!(note("verbs:\n- get\n- list\n- watch\n"), [""; 0]);
    assert_eq!(
        note("verbs:\n- create\n- get\n- list\n"),
        [r#"policy.verbs[0]: added "create""#]
    );
    assert_eq!(note("verbs: [get\n  - no document"), [""; 0]);
}

#[test]
fn long_texts_are_quoted_from_where_they_differ() {
    let [old, new] = ["old", "new"].map(|end| format!("{} {end}", "x".repeat(200)));
    let kept = "x".repeat(19);
    assert_eq!(
        note(&old, &new, "other".into(), true),
        [format!(r#"policy: ..."{kept} old" => ..."{kept} new""#)]
    );
}

#[test]
fn drift_is_shown_or_else_told() {
    let shape = Shape::object([
        ("limit", number()),
        ("ports", Shape::set(Shape::Number).into()),
        ("tags", tags()),
    ]);
    let (before, inputs) = (map("{'limit': 1, 'ports': [80]}"), Map::new());
    let after = map("{'limit': 5, 'ports': [22, 80], 'tags': {}}");
    let drift = Change::drift(&shape, &before, &after)
        .inputs(&inputs, &inputs)
        .legacy_type_system(true);
    check(&drift.diff(), &["limit UPDATE", "ports[0] DELETE"], &[]);

    let unshown = drift.action(Action::Same);
    let heading = "changed outside Pulumi:";
    check(
        &unshown.diff(),
        &[],
        &[heading, "limit: changed", "ports[0]: added"],
    );
    check(
        &unshown.reveal_values(true).diff(),
        &[],
        &[heading, "limit: 1 => 5", "ports[0]: added 22"],
    );
}
