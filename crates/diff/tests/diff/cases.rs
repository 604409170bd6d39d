//! One small plan for each rule of the diff.

use ferrospan_diff::{Action, Member, Shape};

use crate::support::{Plan, list_of, number, plan, set_of, tags, text, with};

fn scalars() -> Shape {
    Shape::object([
        ("name", text()),
        ("desc", text()),
        ("mode", text()),
        ("zone", text()),
        ("size", number()),
        ("id", text().computed_only()),
        ("arn", text().computed_only()),
        ("rev", number().computed_only()),
        ("tags", tags()),
        ("tagsAll", tags().computed()),
        ("env", tags().secret()),
    ])
}

/// Each character of `old` and `new` is an element.
fn strings(collection: fn(Shape) -> Shape, old: &str, new: &str) -> Plan {
    let json = |letters: &str| format!("{{'xs': {:?}}}", letters.chars().collect::<Vec<_>>());
    plan(
        &with("xs", collection(Shape::String)),
        &json(old),
        &json(new),
    )
}

#[test]
fn a_legacy_flip_from_null_to_empty_is_noise() {
    plan(&scalars(), "{'name': 'a'}", "{'name': 'b'}")
        .planned("{'name': 'b', 'desc': ''}")
        .legacy()
        .gives(&["name UPDATE"], &[]);
}

#[test]
fn an_unchanged_path_forces_nothing() {
    plan(
        &scalars(),
        "{'name': 'a', 'size': 1}",
        "{'name': 'a', 'size': 2}",
    )
    .replacing(&["name", "size"])
    .gives(&["size UPDATE_REPLACE"], &["replacement is forced by size"]);
}

#[test]
fn the_id_is_no_cause_of_replacement() {
    plan(&scalars(), "{'name': 'a'}", "{'name': 'b'}")
        .prior("{'name': 'a', 'id': 'i', 'arn': 'r'}")
        .planned("{'name': 'b', 'id': '?', 'arn': '?'}")
        .replacing(&["name", "id"])
        .gives(&["name UPDATE_REPLACE"], &["replacement is forced by name"]);
}

#[test]
fn overriding_a_default_is_an_update() {
    plan(&scalars(), "{}", "{'mode': 'fast'}")
        .prior("{'mode': 'std'}")
        .gives(&["mode UPDATE"], &[]);
}

#[test]
fn falling_back_to_a_default_notes_the_value() {
    plan(&scalars(), "{'mode': 'fast'}", "{}")
        .planned("{'mode': 'std'}")
        .gives(&["mode UPDATE"], &["mode: 'fast' => 'std'"]);
}

#[test]
fn a_suppressed_edit_is_no_change() {
    let plan = plan(&scalars(), "{'name': 'A'}", "{'name': 'a'}").planned("{'name': 'A'}");
    plan.gives(&[], &[]);
    assert_eq!(plan.change().diff().action(), Action::Same);
}

#[test]
fn an_unknown_input_may_force_replacement() {
    plan(&scalars(), "{'zone': 'x'}", "{'zone': '?'}")
        .replacing(&["zone"])
        .gives(&["zone UPDATE_REPLACE"], &["replacement is forced by zone"]);
}

#[test]
fn maps_differ_key_by_key() {
    plan(
        &scalars(),
        "{'tags': {'a': 1, 'k.8': 1, '': 1}}",
        "{'tags': {'a': null, 'k.8': 2, '': 2, 'c': 1}}",
    )
    .gives(
        &[
            r#"tags[""] UPDATE"#,
            "tags.a DELETE",
            "tags.c ADD",
            r#"tags["k.8"] UPDATE"#,
        ],
        &[],
    );
}

#[test]
fn a_key_that_cannot_be_quoted_is_reported_on_its_map() {
    plan(
        &scalars(),
        r"{'tags': {'a.b\\': 1}}",
        r"{'tags': {'a.b\\': 2}}",
    )
    .gives(&["tags UPDATE"], &[]);
}

#[test]
fn a_default_tag_is_added() {
    plan(&scalars(), "{'tags': {'a': '1'}}", "{'tags': {'a': '1'}}")
        .prior("{'tags': {'a': '1'}, 'tagsAll': {'a': '1'}}")
        .planned("{'tags': {'a': '1'}, 'tagsAll': {'a': '1', 'env': 'p'}}")
        .gives(&["tagsAll.env ADD (in)"], &["tagsAll.env: added 'p'"]);
}

#[test]
fn a_default_tag_changes() {
    plan(&scalars(), "{}", "{}")
        .prior("{'tagsAll': {'env': 'p'}}")
        .planned("{'tagsAll': {'env': 'q'}}")
        .gives(&["tagsAll UPDATE (in)"], &["tagsAll.env: 'p' => 'q'"]);
}

#[test]
fn a_computed_member_is_named_when_it_is_the_only_cause() {
    plan(&scalars(), "{}", "{}")
        .prior("{'rev': 1, 'id': 'i'}")
        .planned("{'rev': '?', 'id': '?'}")
        .replacing(&["id", "rev"])
        .gives(
            &["rev UPDATE_REPLACE (in)"],
            &["replacement is forced by rev", "rev: 1 => [unknown]"],
        );
}

#[test]
fn a_sensitive_map_keeps_its_keys() {
    plan(&scalars(), "{'env': {'k1': 'x'}}", "{'env': {'k2': 'y'}}").gives(&["env UPDATE"], &[]);
}

#[test]
fn a_list_insertion_shifts_nothing() {
    strings(Shape::list, "abc", "zabc").gives(&["xs[0] ADD"], &[]);
}

#[test]
fn deletions_index_the_old_list_and_additions_the_new() {
    strings(Shape::list, "abcd", "bced").gives(&["xs[0] DELETE", "xs[2] ADD"], &[]);
}

#[test]
fn the_later_of_two_equal_elements_goes() {
    strings(Shape::list, "aab", "ab").gives(&["xs[1] DELETE"], &[]);
}

#[test]
fn an_element_that_holds_its_index_is_pinned() {
    strings(Shape::list, "pqstu", "vwspq").gives(
        &[
            "xs[0] UPDATE",
            "xs[1] UPDATE",
            "xs[3] UPDATE",
            "xs[4] UPDATE",
        ],
        &[],
    );
}

fn insertion_before_blocks() -> Plan {
    let shape = list_of([("name", text()), ("id", number().computed_only())]);
    plan(
        &shape,
        "{'rs': [{'name': 'a'}, {'name': 'b'}]}",
        "{'rs': [{'name': 'z'}, {'name': 'a'}, {'name': 'b'}]}",
    )
    .prior("{'rs': [{'name': 'a', 'id': 1}, {'name': 'b', 'id': 2}]}")
    .planned("{'rs': [{'name': 'z', 'id': 1}, {'name': 'a', 'id': 2}, {'name': 'b', 'id': '?'}]}")
}

#[test]
fn blocks_are_aligned_without_their_computed_members() {
    insertion_before_blocks().gives(&["rs[0] ADD"], &[]);
}

#[test]
fn an_insertion_takes_the_blame_for_the_shift() {
    let note = ["replacement is forced by rs[0]"];
    insertion_before_blocks()
        .replacing(&["rs[0].name", "rs[1].name", "rs[2].name"])
        .gives(&["rs[0] ADD_REPLACE"], &note);
    insertion_before_blocks()
        .replacing(&["rs[2].name"])
        .gives(&["rs[0] ADD_REPLACE"], &note);
}

fn block() -> Shape {
    with("cfg", Shape::object([("size", number()), ("tier", text())]))
}

#[test]
fn a_flattened_block_has_no_index() {
    plan(
        &block(),
        "{'cfg': {'size': 1, 'tier': 'x'}}",
        "{'cfg': {'size': 2, 'tier': 'y'}}",
    )
    .replacing(&["cfg.tier"])
    .gives(
        &["cfg.size UPDATE", "cfg.tier UPDATE_REPLACE"],
        &["replacement is forced by cfg.tier"],
    );
}

#[test]
fn a_flattened_block_is_added_whole() {
    plan(&block(), "{}", "{'cfg': {'size': 1}}").gives(&["cfg ADD"], &[]);
}

#[test]
fn order_and_duplicates_mean_nothing_in_a_set() {
    let plan = strings(Shape::set, "abc", "caba");
    plan.gives(&[], &[]);
    assert_eq!(plan.change().diff().action(), Action::Same);
}

#[test]
fn set_elements_are_addressed_in_the_programs_order() {
    strings(Shape::set, "abc", "czb")
        .prior("{'xs': ['c', 'b', 'a']}")
        .planned("{'xs': ['b', 'c', 'z']}")
        .replacing(&["xs"])
        .gives(
            &["xs[0] DELETE_REPLACE (in)", "xs[1] ADD_REPLACE (in)"],
            &["replacement is forced by xs[0], xs[1]"],
        );
}

#[test]
fn one_unknown_element_does_not_hide_the_rest() {
    strings(Shape::set, "ab", "a?")
        .planned("{'xs': '?'}")
        .gives(&["xs[1] UPDATE (in)"], &[]);
}

#[test]
fn a_duplicate_is_added_once() {
    strings(Shape::set, "a", "azz")
        .planned("{'xs': ['z', 'a']}")
        .gives(&["xs[1] ADD (in)"], &[]);
}

fn ports(new_inputs: &str, planned: &str) -> Plan {
    let shape = set_of([("port", number()), ("id", text().computed_only())]);
    plan(&shape, "{'rs': [{'port': 80}, {'port': 443}]}", new_inputs)
        .prior("{'rs': [{'port': 443, 'id': 'j'}, {'port': 80, 'id': 'i'}]}")
        .planned(planned)
}

#[test]
fn set_elements_match_through_computed_members() {
    ports(
        "{'rs': [{'port': 22}, {'port': 80}, {'port': 443}]}",
        "{'rs': [{'port': 80, 'id': '?'}, {'port': 443, 'id': '?'}, {'port': 22, 'id': '?'}]}",
    )
    .gives(&["rs[0] ADD (in)"], &[]);
}

#[test]
fn an_edited_set_element_is_descended_into() {
    ports(
        "{'rs': [{'port': 80}, {'port': 8443}]}",
        "{'rs': [{'port': 8443, 'id': '?'}, {'port': 80, 'id': '?'}]}",
    )
    .gives(&["rs[1].port UPDATE (in)"], &[]);
}

#[test]
fn a_vague_input_leaves_the_element_that_a_specific_one_needs() {
    let shape = set_of([("host", text()), ("port", number())]);
    plan(
        &shape,
        "{'rs': [{'host': 'h', 'port': 80}]}",
        "{'rs': [{'host': 'h'}, {'host': 'h', 'port': 80}]}",
    )
    .planned("{'rs': [{'host': 'h', 'port': 80}, {'host': 'h', 'port': 443}]}")
    .gives(&["rs[0] ADD (in)"], &[]);
}

#[test]
fn a_nested_set_is_addressed_in_the_programs_order() {
    let shape = set_of([
        ("name", text()),
        ("cidrs", Member::new(Shape::set(Shape::String))),
    ]);
    plan(
        &shape,
        "{'rs': [{'name': 'n', 'cidrs': ['x', 'y']}]}",
        "{'rs': [{'name': 'n', 'cidrs': ['y', 'z', 'x']}]}",
    )
    .planned("{'rs': [{'name': 'n', 'cidrs': ['x', 'y', 'z']}]}")
    .gives(&["rs[0].cidrs[1] ADD (in)"], &[]);
}

#[test]
fn an_element_that_the_provider_adds_goes_past_the_end() {
    strings(Shape::set, "a", "ab")
        .planned("{'xs': ['sys', 'b', 'a']}")
        .legacy()
        .gives(
            &["xs[1] ADD (in)", "xs[2] ADD (in)"],
            &["xs[2]: added 'sys'"],
        );
}
