//! The `ignoreChanges` option.

use ferrospan_diff::{Member, Shape, ignore_changes};

use crate::support::{list_of, map, number, paths, set_of, tags, text, with};

/// Checks the inputs to plan with, taking the state for the old inputs, and returns the warnings.
#[track_caller]
fn ignoring(
    shape: &Shape,
    ignored: &[&str],
    state: &str,
    inputs: &str,
    expected: &str,
) -> Vec<String> {
    let result = ignore_changes(
        shape,
        &paths(ignored),
        &map(state),
        &map(state),
        &map(inputs),
    );
    assert_eq!(result.inputs, map(expected));
    result.warnings
}

#[track_caller]
fn quietly(shape: &Shape, ignored: &[&str], state: &str, inputs: &str, expected: &str) {
    assert_eq!(ignoring(shape, ignored, state, inputs, expected), [""; 0]);
}

fn members() -> [(&'static str, Member); 4] {
    [
        ("n", text()),
        ("mode", text()),
        ("port", number()),
        ("id", text().computed_only()),
    ]
}

#[test]
fn a_member_takes_the_states_value_or_goes() {
    let shape = with("cfg", Shape::object(members()));
    let state = "{'cfg': {'n': 'a', 'id': 'i'}}";
    quietly(
        &shape,
        &["cfg.n", "cfg.mode"],
        state,
        "{'cfg': {'n': '?', 'mode': 'y', 'port': 1}}",
        "{'cfg': {'n': 'a', 'port': 1}}",
    );
    quietly(&shape, &["cfg"], state, "{}", state);
    quietly(&shape, &["*"], state, "{}", "{'cfg': {'n': 'a'}}");
}

#[test]
fn a_block_that_comes_or_goes_is_left_alone() {
    let (shape, block) = (with("cfg", Shape::object(members())), "{'cfg': {'n': 'a'}}");
    quietly(&shape, &["cfg.n"], "{}", block, block);
    quietly(&shape, &["cfg.n"], block, "{}", "{}");
    quietly(&shape, &["cfg.n"], block, "{'cfg': '?'}", "{'cfg': '?'}");
}

#[test]
fn a_map_key_is_ignored_even_where_the_map_is_missing() {
    let (shape, state) = (with("tags", tags()), "{'tags': {'a.b': '1', 'c': '2'}}");
    quietly(
        &shape,
        &[r#"tags["a.b"]"#],
        state,
        "{}",
        "{'tags': {'a.b': '1'}}",
    );
    quietly(
        &shape,
        &["tags.x"],
        "{}",
        "{'tags': {'x': '1', 'y': '2'}}",
        "{'tags': {'y': '2'}}",
    );
    quietly(&shape, &["tags.x"], state, "{}", "{}");
    quietly(&shape, &["tags.x"], state, "{'tags': {}}", "{'tags': {}}");
    quietly(&shape, &["tags.*"], state, "{'tags': {'x': '1'}}", state);
    quietly(&shape, &["tags.*"], "{}", "{'tags': {'x': '1'}}", "{}");
}

#[test]
fn ignoring_everything_sets_nothing_that_the_provider_would() {
    let shape = Shape::object([
        ("name", text()),
        ("az", text().computed()),
        ("arn", text().computed_only()),
        ("pw", text().write_only()),
    ]);
    let state = "{'name': 'a', 'az': 'z', 'arn': 'r'}";
    quietly(
        &shape,
        &["*"],
        state,
        "{'name': 'b', 'pw': 'p'}",
        "{'name': 'a', 'pw': 'p'}",
    );
    quietly(&shape, &["az", "arn"], state, "{}", "{'az': 'z'}");
}

#[test]
fn a_set_element_takes_the_values_of_the_one_that_it_is() {
    quietly(
        &set_of(members()),
        &["rs[*].mode"],
        "{'rs': [{'n': 'a', 'mode': 'x', 'id': 'i'}, {'n': 'b', 'mode': 'w', 'id': 'j'}]}",
        "{'rs': [{'n': 'c', 'mode': 'y'}, {'n': 'b'}, {'n': 'a', 'mode': 'y'}]}",
        "{'rs': [{'n': 'c', 'mode': 'y'}, {'n': 'b', 'mode': 'w'}, {'n': 'a', 'mode': 'x'}]}",
    );
}

#[test]
fn an_index_in_a_set_is_the_programs() {
    let state = "{'rs': [{'n': 'b', 'mode': 'w'}, {'n': 'a', 'mode': 'x'}]}";
    let inputs = "{'rs': [{'n': 'a', 'mode': 'y'}, {'n': 'b', 'mode': 'y'}]}";
    quietly(
        &set_of(members()),
        &["rs[0].mode"],
        state,
        inputs,
        "{'rs': [{'n': 'a', 'mode': 'x'}, {'n': 'b', 'mode': 'y'}]}",
    );

    let shape = with("xs", Shape::set(Shape::String));
    let [state, old, new] = [
        "{'xs': ['b', 'a']}",
        "{'xs': ['a', 'b']}",
        "{'xs': ['z', 'b']}",
    ]
    .map(map);
    assert_eq!(
        ignore_changes(&shape, &paths(&["xs[0]"]), &state, &old, &new).inputs,
        old
    );
}

#[test]
fn a_guess_draws_a_warning() {
    let twins = "{'rs': [{'n': 'a', 'mode': 'x'}, {'n': 'a', 'mode': 'w'}]}";
    let shape = set_of(members());
    let warnings = ignoring(
        &shape,
        &["rs[*].mode"],
        twins,
        "{'rs': [{'n': 'a', 'mode': 'y'}]}",
        "{'rs': [{'n': 'a', 'mode': 'x'}]}",
    );
    assert!(
        matches!(&warnings[..], [warning] if warning.contains("the elements of rs cannot")),
        "{warnings:?}"
    );

    let edited = |mode, port| format!("{{'rs': [{{'n': 'a', 'mode': '{mode}', 'port': {port}}}]}}");
    assert_eq!(
        ignoring(
            &shape,
            &["rs[*].mode"],
            &edited("x", 1),
            &edited("y", 2),
            &edited("x", 2)
        )
        .len(),
        1
    );
    quietly(
        &shape,
        &["rs[*].mode"],
        &edited("x", 1),
        &edited("x", 2),
        &edited("x", 2),
    );
    quietly(
        &shape,
        &["rs[*].mode"],
        twins,
        "{'rs': [{'n': 'a', 'mode': 'y'}, {'n': 'a', 'mode': 'w'}]}",
        twins,
    );
}

#[test]
fn a_normalised_element_is_known_by_its_old_input() {
    let [state, inputs] = [
        "{'rs': [{'n': 'tcp', 'mode': 'drifted'}]}",
        "{'rs': [{'n': 'TCP', 'mode': 'x'}]}",
    ]
    .map(map);
    let hashed = map("{'rs': [{'n': '6', 'mode': 'drifted'}]}");
    for state in [state, hashed] {
        let result = ignore_changes(
            &set_of(members()),
            &paths(&["rs[*].mode"]),
            &state,
            &inputs,
            &inputs,
        );
        assert_eq!(
            result.inputs,
            map("{'rs': [{'n': 'TCP', 'mode': 'drifted'}]}")
        );
        assert_eq!(result.warnings, [""; 0]);
    }
}

#[test]
fn a_new_list_element_keeps_what_the_program_wrote() {
    let (shape, state) = (list_of(members()), "{'rs': [{'n': 'a', 'mode': 'x'}]}");
    let inputs = "{'rs': [{'n': 'z', 'mode': 'y'}, {'n': 'a', 'mode': 'y'}]}";
    quietly(
        &shape,
        &["rs[*].mode"],
        state,
        inputs,
        "{'rs': [{'n': 'z', 'mode': 'y'}, {'n': 'a', 'mode': 'x'}]}",
    );
    quietly(
        &shape,
        &["rs[0].mode", "rs[1].mode"],
        state,
        inputs,
        "{'rs': [{'n': 'z', 'mode': 'x'}, {'n': 'a', 'mode': 'y'}]}",
    );
    quietly(
        &shape,
        &["rs[*].mode"],
        state,
        "{'rs': [{'n': 'z', 'mode': 'y'}]}",
        "{'rs': [{'n': 'z', 'mode': 'x'}]}",
    );
    quietly(&shape, &["rs[*]"], state, inputs, state);
}

#[test]
fn nested_collections_are_matched_at_each_level() {
    let inner = Member::new(Shape::set(Shape::object(members())));
    quietly(
        &set_of([("n", text()), ("in", inner), ("tags", tags())]),
        &["rs[*].in[*].mode", "rs[*].tags.env"],
        "{'rs': [{'n': 'a', 'tags': {'env': 'p'}, 'in': [{'n': 'q', 'mode': '2'}, {'n': 'p', 'mode': '1'}]}]}",
        "{'rs': [{'n': 'a', 'in': [{'n': 'p', 'mode': 'y'}, {'n': 'q'}]}]}",
        "{'rs': [{'n': 'a', 'tags': {'env': 'p'}, 'in': [{'n': 'p', 'mode': '1'}, {'n': 'q', 'mode': '2'}]}]}",
    );
}

#[test]
fn secrets_and_write_only_values_are_kept() {
    let shape = with(
        "cfg",
        Shape::object([("n", text()), ("pw", text().write_only())]),
    );
    quietly(
        &shape,
        &["cfg"],
        "{'cfg': {'n': 'a'}}",
        "{'cfg': {'n': {'$': 'b'}, 'pw': 'p'}}",
        "{'cfg': {'n': {'$': 'a'}, 'pw': 'p'}}",
    );
    quietly(
        &shape,
        &["cfg.n"],
        "{'cfg': {'$': {'n': 'a'}}}",
        "{'cfg': {'n': 'b'}}",
        "{'cfg': {'n': {'$': 'a'}}}",
    );
    quietly(
        &shape,
        &["cfg.n"],
        "{'cfg': {'n': 'a'}}",
        "{'cfg': {'$': {'n': 'b'}}}",
        "{'cfg': {'$': {'n': 'a'}}}",
    );
}

#[test]
fn a_new_element_that_the_engine_has_overwritten_draws_a_warning() {
    let state = "{'rs': [{'n': 'a', 'mode': 'x'}]}";
    let first = "{'rs': [{'n': 'z', 'mode': 'x'}, {'n': 'a', 'mode': 'x'}]}";
    let last = "{'rs': [{'n': 'a', 'mode': 'x'}, {'n': 'z', 'mode': 'x'}]}";
    for shape in [list_of(members()), set_of(members())] {
        let warnings = ignoring(&shape, &["rs[*].mode"], state, first, first);
        assert!(
            matches!(&warnings[..], [warning] if warning.contains("gave a new element of rs")),
            "{warnings:?}"
        );
        quietly(&shape, &["rs[*].mode"], state, last, last);
    }
}
