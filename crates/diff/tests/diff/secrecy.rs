//! Secrets in paths, in the note and in outputs.

use ferrospan_diff::{Member, Shape, carry_secrets};
use ferrospan_property::{Secrets, Value};

use crate::support::{check, list_of, map, number, plan, set_of, tags, text, with};

fn tagged() -> Shape {
    Shape::object([
        ("tags", tags()),
        ("tagsAll", tags().computed()),
        ("password", text().secret()),
    ])
}

#[test]
fn by_default_a_note_gives_only_new_values_that_are_in_the_clear_anyway() {
    let mut settings = Secrets::default();
    settings.allow(map("{'defaultTags': {'env': 'live'}}").values());
    let shape = with("all", Member::new(Shape::Dynamic).computed());
    let inputs = "{'name': 'mine', 'port': 80}";
    let plan = plan(&shape, inputs, inputs)
        .prior("{'all': {'a': 'mine', 'b': 'x', 'c': 1, 'd': true, 'e': 'mine', 'f': 'x'}}")
        .planned(
            "{'all': {'a': 'new', 'b': 'live', 'c': 80, 'd': false, 'f': '?', 'g': ['mine'], 'h': ['mine', 'y']}}",
        );
    let diff = plan.change().secrets(&settings).diff();
    let note = diff.note().unwrap();
    let lines = note.lines().filter_map(|line| line.strip_prefix("  all."));
    assert_eq!(
        lines.collect::<Vec<_>>(),
        [
            "a: changed",
            r#"b: changed to "live""#,
            "c: changed to 80",
            "d: changed to false",
            r#"g: added ["mine"]"#,
        ]
    );
    // With no value to give, a line would only repeat these.
    assert!(
        diff.to_string()
            .contains("all.e DELETE (in)\nall.g ADD (in)\nall.h ADD (in)")
    );
}

#[test]
fn revealed_values_hold_no_secret_and_no_copy() {
    let default_tag = |inputs, new: &str| {
        plan(&tagged(), inputs, inputs)
            .prior("{'tagsAll': {'env': 'p'}}")
            .planned(&format!("{{'tagsAll': {{'env': '{new}'}}}}"))
    };
    let (entries, hidden) = (["tagsAll UPDATE (in)"], ["tagsAll.env: changed"]);
    default_tag("{'password': 'x'}", "q").gives(&entries, &["tagsAll.env: 'p' => 'q'"]);
    default_tag("{'password': 'p'}", "q").gives(&entries, &hidden);
    default_tag("{'tags': {'a': {'$': 'p@ss'}}}", "?pw=p%40ss").gives(&entries, &hidden);

    let plan = default_tag("{}", "q");
    let revealed = || plan.change().reveal_values(true);
    let settings = Secrets::of([&Value::secret("q")]);
    check(&revealed().secrets(&settings).diff(), &entries, &hidden);
    check(&revealed().hide_values(true).diff(), &entries, &hidden);
}

#[test]
fn a_value_that_turns_secret_is_not_printed_as_it_was() {
    let edit = |new| plan(&tagged(), "{'tags': {'a': 'x', 'b': 'y'}}", new);
    edit("{'tags': {'$': {'a': 'x', 'b': 'z'}}}").gives(&["tags ADD"], &[]);
    edit("{'tags': {'a': 'x', 'b': {'$': 'z'}}}").gives(&["tags.b UPDATE"], &[]);
}

#[test]
fn a_secret_key_stays_hidden_where_the_provider_copies_it() {
    plan(
        &tagged(),
        "{'tags': {'$': {}}}",
        "{'tags': {'$': {'merger': '1'}}}",
    )
    .prior("{'tags': {}, 'tagsAll': {}}")
    .planned("{'tags': {'merger': '1'}, 'tagsAll': {'merger': '2'}}")
    .gives(
        &["tags UPDATE", "tagsAll UPDATE (in)"],
        &["tagsAll: changed"],
    );
}

#[test]
fn coarser_secrecy_in_the_old_outputs_is_no_change() {
    let inputs = "{'tags': {'a': {'$': '1'}}}";
    plan(&tagged(), inputs, inputs)
        .old_outputs("{'tags': {'$': {'a': '1'}}}")
        .gives(&[], &[]);
}

#[test]
fn the_note_is_short_and_inert() {
    let keys: Vec<_> = (10..60)
        .map(|key| format!(r"'{key}\n': '<{{%fg 1%}}>\u001b{}'", "x".repeat(500)))
        .collect();
    let planned = format!("{{'tagsAll': {{{}}}}}", keys.join(","));
    let diff = plan(&tagged(), "{}", "{}")
        .prior("{'tagsAll': {}}")
        .planned(&planned)
        .replacing(&["tagsAll"])
        .change()
        .reveal_values(true)
        .diff();
    let note = diff.note().unwrap();
    assert_eq!(note.lines().count(), 20);
    assert!(note.lines().all(|line| line.len() < 150), "{note}");
    assert!(
        note.lines().next().unwrap().ends_with("and 45 more") && note.ends_with("and 33 more"),
        "{note}"
    );
    assert!(!note.contains("<{%") && !note.contains('\u{1b}'), "{note}");
}

#[track_caller]
fn carries(shape: &Shape, inputs: &str, expected: &str) {
    let plain = |(key, value): (String, Value)| (key, value.strip_secrets());
    let mut outputs = map(expected).into_iter().map(plain).collect();
    carry_secrets(shape, &map(inputs), &mut outputs);
    assert_eq!(outputs, map(expected));
}

#[test]
fn secrecy_follows_a_member_through_a_reordered_set() {
    carries(
        &set_of([
            ("user", text()),
            ("pin", number()),
            ("id", text().computed_only()),
        ]),
        "{'rs': [{'user': 'a', 'pin': {'$': '1'}}, {'user': 'b', 'pin': 2}]}",
        "{'rs': [{'user': 'b', 'pin': 2, 'id': 'j'}, {'user': 'a', 'pin': {'$': 1}, 'id': 'i'}]}",
    );
}

#[test]
fn secrecy_follows_a_list_by_position_or_else_by_content() {
    let shape = with("xs", Shape::list(Shape::String));
    carries(
        &shape,
        "{'xs': ['a', {'$': 'a'}]}",
        "{'xs': ['a', {'$': 'a'}]}",
    );
    carries(
        &shape,
        "{'xs': [{'$': 'z'}, 'a']}",
        "{'xs': ['a', {'$': 'z'}]}",
    );
    carries(
        &list_of([("pw", text()), ("n", text())]),
        "{'rs': [{'pw': {'$': 'A'}, 'n': 'n'}]}",
        "{'rs': [{'pw': {'$': 'a'}, 'n': 'n'}]}",
    );
}

#[test]
fn secrecy_errs_towards_secret() {
    let shape = with("xs", Shape::set(Shape::String));
    carries(
        &shape,
        "{'xs': ['a', {'$': 'a'}, 'b']}",
        "{'xs': [{'$': 'a'}, 'b']}",
    );
    carries(
        &shape,
        "{'xs': ['a', {'$': 'B'}, 'C']}",
        "{'xs': ['a', {'$': 'h1'}, {'$': 'h2'}]}",
    );
    carries(&shape, "{'xs': ['a', {'$': 'A'}]}", "{'xs': [{'$': 'a'}]}");
    carries(&shape, "{'xs': [{'$': 'a'}]}", "{'xs': {'$': '?'}}");
    carries(
        &tagged(),
        "{'tags': {'a': '1', 'B': {'$': '2'}}}",
        "{'tags': {'a': '1', 'b': {'$': '2'}}}",
    );
    carries(
        &tagged(),
        "{'tags': {'a': {'$': '1'}}}",
        "{'tags': {'a': null}}",
    );
}
