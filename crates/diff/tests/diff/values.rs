//! Awkward values: numbers, nulls, drift, normalised inputs and upgraded state.

use ferrospan_diff::{Action, Member, Shape, diff};
use ferrospan_property::{Asset, AssetSource, Map, Value};

use crate::support::{check, list_of, map, number, plan, set_of, tags, text, with};

#[test]
fn the_simple_call_needs_no_shape() {
    let old = map(
        "{'a': 1, 'gone': true, 'nil': null, 'deep': {'xs': [1, 2], 'n': '5'}, 'key': {'$': {'k': 1}}}",
    );
    let new = map(
        "{'a': '?', 'came': [], 'deep': {'xs': [0, 1, 2], 'n': 5, 'nil': null}, 'key': {'$': {'j': 1}}}",
    );
    let entries = [
        "a UPDATE",
        "came ADD",
        "deep.n UPDATE",
        "deep.xs[0] ADD",
        "gone DELETE",
        "key UPDATE",
    ];
    check(&diff(&old, &new), &entries, &[]);
    assert_eq!(
        diff(&map("{'nil': null}"), &map("{}")).action(),
        Action::Same
    );
    check(
        &diff(&map("{'a': '?'}"), &map("{'a': '?'}")),
        &["a UPDATE"],
        &[],
    );
}

#[test]
fn assets_are_compared_by_hash() {
    let file = |hash: &str, source| {
        let mut asset = Asset::default();
        (asset.hash, asset.source) = (Some(hash.to_owned()), source);
        Map::from([("code".to_owned(), Value::Asset(asset))])
    };
    let source = || Some(AssetSource::Path("main.py".to_owned()));
    check(&diff(&file("1", None), &file("1", source())), &[], &[]);
    check(
        &diff(&file("1", None), &file("2", source())),
        &["code UPDATE"],
        &[],
    );
}

#[test]
fn numbers_are_exact_beyond_a_double() {
    let shape = with("n", number());
    let action = |old, new| {
        plan(
            &shape,
            &format!("{{'n': {old}}}"),
            &format!("{{'n': {new}}}"),
        )
        .change()
        .diff()
        .action()
    };
    assert_eq!(
        action("'9007199254740993'", "9007199254740992"),
        Action::Update
    );
    assert_eq!(action("'0.10000000000000000001'", "0.1"), Action::Update);
    assert_eq!(action("'1e400'", "'2e400'"), Action::Update);
    assert_eq!(
        action("'9007199254740993'", "'9.0071992547409930e15'"),
        Action::Same
    );
    assert_eq!(action("'05.50'", "5.5"), Action::Same);
    assert_eq!(action("-0.0", "'0'"), Action::Same);
}

#[test]
fn a_number_that_the_outputs_rounded_is_shown_from_the_inputs() {
    plan(
        &with("n", number()),
        "{'n': '9007199254740993'}",
        "{'n': '9007199254740992'}",
    )
    .old_outputs("{'n': 9007199254740992}")
    .gives(&["n UPDATE (in)"], &[]);
}

#[test]
fn inputs_of_another_scalar_type_still_match() {
    let shape = set_of([
        ("port", number()),
        ("tag", text()),
        ("on", Member::new(Shape::Bool)),
    ]);
    plan(
        &shape,
        "{'rs': [{'port': '5', 'tag': 1, 'on': 'true'}, {'port': '6'}]}",
        "{'rs': [{'port': '6'}]}",
    )
    .prior("{'rs': [{'port': 6}, {'port': 5, 'tag': '1', 'on': true}]}")
    .planned("{'rs': [{'port': 6}]}")
    .gives(&["rs[0] DELETE (in)"], &[]);
}

#[test]
fn strings_that_spell_one_number_stay_distinct() {
    plan(
        &with("xs", Shape::set(Shape::String)),
        "{'xs': ['1', '1.0']}",
        "{'xs': ['1']}",
    )
    .gives(&["xs[1] DELETE (in)"], &[]);
}

#[test]
fn null_differs_from_empty_unless_the_provider_is_legacy() {
    let shape = Shape::object([("tags", tags()), ("name", text())]);
    let flip =
        || plan(&shape, "{'name': 'a'}", "{'name': 'b'}").planned("{'name': 'b', 'tags': {}}");
    flip().gives(&["name UPDATE", "tags ADD"], &["tags: added {}"]);
    flip().legacy().gives(&["name UPDATE"], &[]);
    assert_eq!(
        flip().legacy().change().diff().held_back(),
        ["tags".parse().unwrap()]
    );
    plan(&shape, "{'name': 'a'}", "{'name': 'b', 'tags': {}}")
        .legacy()
        .gives(&["name UPDATE", "tags ADD"], &[]);
}

#[test]
fn noise_is_shown_when_there_is_nothing_else() {
    let shape = Shape::object([("arn", text().computed_only()), ("tags", tags())]);
    plan(&shape, "{'tags': {}}", "{'tags': {'a': null}}")
        .prior("{'arn': 'r', 'tags': {}}")
        .planned("{'arn': '?', 'tags': {'a': null}}")
        .gives(&["tags.a ADD"], &[]);
}

#[test]
fn a_null_element_holds_its_index() {
    plan(
        &with("xs", Shape::list(Shape::String)),
        "{'xs': [null, 'b']}",
        "{'xs': ['a', 'b', null]}",
    )
    .gives(&["xs[0] UPDATE", "xs[2] ADD"], &[]);
}

#[test]
fn an_unknown_input_shows_even_if_the_plan_overlooks_it() {
    plan(
        &with("tags", tags()),
        "{'tags': {'a': '1'}}",
        "{'tags': {'a': '?', 'b': '?'}}",
    )
    .planned("{'tags': {'a': '1'}}")
    .gives(&["tags.a UPDATE", "tags.b ADD"], &[]);
}

#[test]
fn blocks_survive_a_plan_that_gives_up_on_their_set() {
    let shape = set_of([("host", text()), ("port", number())]);
    plan(
        &shape,
        "{'rs': [{'host': 'a'}]}",
        "{'rs': [{'host': '?'}, {'host': 'a'}]}",
    )
    .prior("{'rs': [{'host': 'a', 'port': 443}]}")
    .planned("{'rs': '?'}")
    .legacy()
    .gives(&["rs[0] ADD (in)"], &[]);
}

#[test]
fn drift_in_an_unset_member_shows_its_values() {
    let drifted = plan(&with("createDatabase", Shape::Bool), "{}", "{}")
        .prior("{'createDatabase': true}")
        .planned("{'createDatabase': false}");
    drifted.legacy().gives(
        &["createDatabase UPDATE"],
        &["createDatabase: true => false"],
    );

    let drifted = plan(&with("limit", number()), "{}", "{}")
        .prior("{'limit': 5}")
        .planned("{'limit': -1}");
    drifted.gives(&["limit UPDATE (in)"], &["limit: 5 => -1"]);
}

#[test]
fn an_element_that_the_program_never_wrote_is_found_in_the_outputs() {
    let shape = with("xs", Shape::set(Shape::String));
    plan(&shape, "{'xs': ['a']}", "{'xs': ['a']}")
        .prior("{'xs': ['z', 'a']}")
        .gives(&["xs[0] DELETE"], &[]);
    plan(&shape, "{}", "{'xs': ['a']}")
        .prior("{'xs': ['a', 'z']}")
        .gives(&["xs[1] DELETE"], &[]);
    // Both are at index 0, of different arrays.
    plan(&shape, "{'xs': ['b', 'a']}", "{'xs': ['a']}")
        .prior("{'xs': ['z', 'a', 'b']}")
        .gives(&["xs[0] DELETE", "xs[2] DELETE"], &[]);
}

#[test]
fn drift_inside_a_set_element_is_not_read_from_stale_inputs() {
    let inputs = "{'rs': [{'n': 'a', 'mode': 'x'}]}";
    let drifted = plan(&set_of([("n", text()), ("mode", text())]), inputs, inputs)
        .prior("{'rs': [{'n': 'a', 'mode': 'y'}]}");
    let change = drifted.change();
    assert_eq!(
        change.render(&change.diff()),
        "~ rs[0].mode: \"y\" => \"x\"\n"
    );
}

#[test]
fn normalised_elements_keep_their_index() {
    plan(
        &with("xs", Shape::set(Shape::String)),
        "{'xs': ['A', 'B']}",
        "{'xs': ['A', 'C']}",
    )
    .prior("{'xs': ['b', 'a']}")
    .planned("{'xs': ['c', 'a']}")
    .gives(&["xs[1] UPDATE (in)"], &["xs[1]: 'b' => 'c'"]);
    plan(
        &with("xs", Shape::set(Shape::String)),
        "{'xs': ['A', 'B']}",
        "{'xs': ['A', 'C']}",
    )
    .prior("{'xs': ['h1', 'h2']}")
    .planned("{'xs': ['h3', 'h1']}")
    .gives(&["xs[1] UPDATE (in)"], &["xs[1]: 'h2' => 'h3'"]);
}

#[test]
fn inputs_exchange_elements_so_that_each_has_one() {
    let shape = set_of([("a", number()), ("b", number()), ("c", number())]);
    for inputs in [
        "{'rs': [{'a': 1}, {'b': 1}]}",
        "{'rs': [{'b': 1}, {'a': 1}]}",
    ] {
        for other in ["'a': 1, 'b': 2", "'a': 2, 'b': 1"] {
            plan(&shape, "{'rs': []}", inputs)
                .planned(&format!(
                    "{{'rs': [{{'a': 1, 'b': 1}}, {{{other}, 'c': 3}}]}}"
                ))
                .gives(&["rs[0] ADD (in)", "rs[1] ADD (in)"], &[]);
        }
    }
}

#[test]
fn noise_in_a_moved_element_is_never_shown_against_another_element() {
    let shape = set_of([("n", text()), ("size", number().computed())]);
    let reordered = |first: &str| {
        plan(
            &shape,
            &format!("{{'rs': [{first}, {{'n': 'b'}}]}}"),
            &format!("{{'rs': [{{'n': 'b'}}, {first}]}}"),
        )
        .prior("{'rs': [{'n': 'a', 'size': 1}, {'n': 'b', 'size': 2}]}")
        .planned("{'rs': [{'n': 'a', 'size': 1}, {'n': 'b', 'size': '?'}]}")
    };
    let note = ["rs[0].size: 2 => [unknown]"];
    // The old `rs[0].size` is the other element's, and would print as removed.
    reordered("{'n': 'a', 'size': 1}").gives(&[], &note);
    reordered("{'n': 'a'}").gives(&[], &note);
}

#[test]
fn a_blank_block_from_the_legacy_sdk_is_noise() {
    plan(
        &set_of([("n", text())]),
        "{'rs': [{'n': 'a'}]}",
        "{'rs': [{'n': 'b'}]}",
    )
    .planned("{'rs': [{'n': ''}, {'n': 'b'}]}")
    .legacy()
    .gives(&["rs[0].n UPDATE (in)"], &[]);
}

#[test]
fn state_of_an_older_shape_is_reported_where_it_still_corresponds() {
    let shape = with("cfg", Shape::object([("size", number())]));
    plan(&shape, "{'cfg': [{'size': 1}]}", "{'cfg': {'size': 2}}")
        .prior("{'cfg': {'size': 1}}")
        .old_outputs("{'cfg': [{'size': 1}]}")
        .gives(&["cfg UPDATE"], &["cfg: {size: 1} => {size: 2}"]);
}

#[test]
fn bookkeeping_is_not_compared() {
    plan(
        &set_of([("n", text())]),
        "{'rs': [{'n': 'a', '__defaults': []}], '__defaults': []}",
        "{'rs': []}",
    )
    .gives(&["rs[0] DELETE (in)"], &[]);
}

#[test]
fn rendering_shows_what_the_engine_would_find() {
    let shape = Shape::object([
        ("xs", Shape::set(Shape::String).into()),
        ("pw", text().secret()),
        ("zone", text()),
    ]);
    let plan = plan(
        &shape,
        "{'xs': ['c', 'a', 'b'], 'pw': '1'}",
        "{'xs': ['c', 'a'], 'pw': '2', 'zone': 'b'}",
    )
    .replacing(&["zone"]);
    let expected = "~ pw: [secret] => [secret]\n- xs[2]: \"b\"\n+ zone: \"b\" (forces replacement)\n\nreplacement is forced by zone\n";
    assert_eq!(plan.change().render(&plan.change().diff()), expected);
}

#[test]
fn a_chosen_value_that_stays_behind_a_moved_element_is_a_change() {
    plan(
        &list_of([("n", text()), ("az", text().computed())]),
        "{'rs': [{'n': 'a'}]}",
        "{'rs': [{'n': 'z'}, {'n': 'a'}]}",
    )
    .prior("{'rs': [{'n': 'a', 'az': '1'}]}")
    .planned("{'rs': [{'n': 'z', 'az': '1'}, {'n': 'a', 'az': '2'}]}")
    .gives(&["rs[0].n UPDATE", "rs[1] ADD"], &[]);
}

#[test]
fn a_cause_that_is_only_pending_is_named_and_an_appended_element_is_not() {
    let shape = list_of([("n", text()), ("arn", text().computed_only())]);
    let appended = || {
        plan(
            &shape,
            "{'rs': [{'n': 'a'}]}",
            "{'rs': [{'n': 'a'}, {'n': 'b'}]}",
        )
        .prior("{'rs': [{'n': 'a', 'arn': 'r'}]}")
        .planned("{'rs': [{'n': 'a', 'arn': '?'}, {'n': 'b', 'arn': '?'}]}")
    };
    let arn = "rs[0].arn: 'r' => [unknown]";
    appended()
        .replacing(&["rs[0]"])
        .gives(&["rs[1] ADD"], &["replacement is forced by rs[0].arn", arn]);
    appended().replacing(&["rs[0]", "rs[1]"]).gives(
        &["rs[1] ADD_REPLACE"],
        &["replacement is forced by rs[1], rs[0].arn", arn],
    );
}

#[test]
fn a_default_is_no_removal_in_a_block_that_the_program_takes_over() {
    let block = Shape::object([("n", text()), ("mode", text())]);
    plan(
        &with("cfg", Member::new(block).computed()),
        "{}",
        "{'cfg': {'n': 'b'}}",
    )
    .prior("{'cfg': {'n': 'a', 'mode': 'auto'}}")
    .planned("{'cfg': {'n': 'b', 'mode': 'std'}}")
    .gives(&["cfg.n UPDATE"], &["cfg.mode: 'auto' => 'std'"]);
}

#[test]
fn only_the_unknown_part_shows_of_a_collection_that_the_plan_drops() {
    let shape = Shape::object([("xs", Shape::set(Shape::String).into()), ("tags", tags())]);
    let inputs = |last| format!("{{'xs': ['a', '{last}'], 'tags': {{'a': '1', 'b': '{last}'}}}}");
    plan(&shape, &inputs("b"), &inputs("?"))
        .prior("{'xs': [], 'tags': {}}")
        .planned("{}")
        .legacy()
        .gives(&["tags.b ADD", "xs[1] ADD (in)"], &[]);
}

#[test]
fn one_pending_value_is_enough_to_name_a_cause() {
    let inputs = "{'rs': [{'n': 'a'}, {'n': 'b'}]}";
    plan(
        &list_of([("n", text()), ("arn", text().computed_only())]),
        inputs,
        inputs,
    )
    .prior("{'rs': [{'n': 'a', 'arn': 'p'}, {'n': 'b', 'arn': 'q'}]}")
    .planned("{'rs': [{'n': 'a', 'arn': '?'}, {'n': 'b', 'arn': '?'}]}")
    .replacing(&["rs"])
    .gives(
        &[],
        &[
            "replacement is forced by rs[0].arn",
            "rs[0].arn: 'p' => [unknown]",
        ],
    );
}

#[test]
fn a_cause_is_named_in_an_element_that_the_engine_can_find() {
    let shape = set_of([
        ("n", text()),
        ("size", number()),
        ("arn", text().computed_only()),
    ]);
    // The provider respells the first input beyond recognition.
    let inputs = "{'rs': [{'n': 'tcp'}, {'n': 'b'}]}";
    plan(&shape, inputs, inputs)
        .prior("{'rs': [{'n': '6', 'size': 0, 'arn': 'p'}, {'n': 'b', 'arn': 'q'}]}")
        .planned("{'rs': [{'n': '6', 'arn': '?'}, {'n': 'b', 'arn': '?'}]}")
        .legacy()
        .replacing(&["rs"])
        .gives(
            &[],
            &[
                "replacement is forced by rs[1].arn",
                "rs[1].arn: 'q' => [unknown]",
            ],
        );
}

#[test]
fn an_empty_string_that_the_legacy_sdk_stored_as_null_is_no_edit() {
    let shape = set_of([("xs", Member::new(Shape::list(Shape::String)))]);
    plan(
        &shape,
        "{'rs': [{'xs': ['a', '']}]}",
        "{'rs': [{'xs': ['b']}, {'xs': ['a', '']}]}",
    )
    .prior("{'rs': [{'xs': ['a', null]}]}")
    .legacy()
    .gives(&["rs[0] ADD (in)"], &[]);
}

#[test]
fn an_empty_string_that_the_legacy_sdk_dropped_from_a_set_is_no_edit() {
    let shape = set_of([("xs", Member::new(Shape::set(Shape::String)))]);
    plan(
        &shape,
        "{'rs': [{'xs': ['a', '']}]}",
        "{'rs': [{'xs': ['b']}, {'xs': ['a', '']}]}",
    )
    .prior("{'rs': [{'xs': ['a']}]}")
    .legacy()
    .gives(&["rs[0] ADD (in)"], &[]);
}

#[test]
fn elements_that_differ_only_in_nulls_and_blanks_stay_distinct() {
    let shape = with("xs", Shape::set(Shape::list(Shape::String)));
    let before = "{'xs': [[''], [null]]}";
    plan(&shape, before, "{'xs': [[null], [''], [null]]}").gives(&[], &[]);
    plan(&shape, before, "{'xs': [[null]]}").gives(&["xs[0] DELETE (in)"], &[]);
    plan(&shape, before, "{'xs': [['']]}").gives(&["xs[1] DELETE (in)"], &[]);
}

#[test]
fn a_vaguer_input_does_not_take_the_element_of_a_normalised_one() {
    let shape = set_of([("a", text()), ("b", text()), ("c", text()), ("d", text())]);
    let (decomposed, composed) = ("{'a': 'x', 'b': 'e\u{301}'}", "{'a': 'x', 'b': '\u{e9}'}");
    let filled = "{'a': 'x', 'c': 'default', 'd': 'default'}";
    plan(
        &shape,
        &format!("{{'rs': [{decomposed}, {{'a': 'x'}}]}}"),
        "{'rs': [{'a': 'x'}]}",
    )
    .prior(&format!("{{'rs': [{composed}, {filled}]}}"))
    .planned(&format!("{{'rs': [{filled}]}}"))
    .gives(
        &["rs[0] DELETE (in)"],
        &["rs[0]: removed {a: 'x', b: '\u{e9}'}"],
    );
}

#[test]
fn a_blank_leaves_a_member_to_the_legacy_sdk() {
    let shape = set_of([("n", text()), ("zone", text())]);
    let (blank, given) = ("{'zone': ''}", "{'n': 'b', 'zone': 'z'}");
    for zone in ["chosen", "?"] {
        plan(
            &shape,
            &format!("{{'rs': [{blank}]}}"),
            &format!("{{'rs': [{given}, {blank}]}}"),
        )
        .prior("{'rs': [{'zone': 'chosen'}]}")
        .planned(&format!("{{'rs': [{{'zone': '{zone}'}}, {given}]}}"))
        .legacy()
        .gives(&["rs[0] ADD (in)"], &[]);
    }
}

#[test]
fn an_emptied_set_shows_its_element_though_the_legacy_sdk_plans_a_blank_one() {
    let shape = list_of([("xs", Member::new(Shape::set(Shape::list(Shape::Number))))]);
    plan(&shape, "{'rs': [{'xs': [[2]]}]}", "{'rs': [{'xs': []}]}")
        .planned("{'rs': [{'xs': [[]]}]}")
        .legacy()
        .gives(&["rs[0].xs[0] DELETE (in)"], &[]);
}

#[test]
fn a_blank_entry_that_the_legacy_sdk_plans_as_unknown_is_added() {
    let shape = with("m", tags().computed());
    plan(&shape, "{'m': {'a': ''}}", "{'m': {'a': '', 'b': 'x'}}")
        .prior("{'m': {}}")
        .planned("{'m': {'a': '?', 'b': 'x'}}")
        .legacy()
        .gives(&["m.a ADD", "m.b ADD"], &[]);
}

#[test]
fn a_vaguer_input_makes_way_for_one_that_the_provider_rewrote() {
    let shape = set_of([
        ("a", text()),
        ("b", text().computed()),
        ("c", text().computed()),
    ]);
    for kept in ["p", "q", "r", "s"] {
        let [vague, filled] = ["", ", 'c': 'x'"].map(|c| format!("{{'b': '{kept}'{c}}}"));
        let rs = |first: &str, second: &str| format!("{{'rs': [{first}, {second}]}}");
        plan(
            &shape,
            &rs("{'a': 'y'}", &vague),
            &rs("{'a': 'y', 'b': 'z'}", &vague),
        )
        .prior(&rs("{'a': 'y', 'b': 'x'}", &filled))
        .planned(&rs(&format!("{{'a': 'y', 'b': '{kept}'}}"), &filled))
        .gives(
            &["rs[0].b UPDATE (in)"],
            &[&format!("rs[0].b: 'x' => '{kept}'")],
        );
    }
}

#[test]
fn a_note_does_not_quote_what_stands_in_for_a_value_that_the_plan_lacks() {
    let shape = with("xs", Shape::set(Shape::String));
    plan(&shape, "{'xs': ['a']}", "{'xs': ['a', '?']}")
        .prior("{}")
        .planned("{}")
        .legacy()
        .gives(&["xs ADD"], &[]);
}

#[test]
fn a_computed_member_that_the_program_blanks_is_a_change() {
    let shape = Shape::object([("n", text()), ("zone", text().computed())]);
    plan(&shape, "{'zone': 'z'}", "{'n': 'b', 'zone': ''}")
        .planned("{'n': 'b', 'zone': '?'}")
        .legacy()
        .gives(&["n ADD", "zone UPDATE"], &["zone: 'z' => [unknown]"]);
}

#[test]
fn noise_in_a_moved_element_is_not_shown_below_a_block_that_only_it_has() {
    let block = Shape::object([("k", text()), ("arn", text().computed_only())]);
    let shape = set_of([("n", text()), ("block", Member::new(block))]);
    let with_block = |arn: &str| format!("{{'n': 'b', 'block': {{'k': 'v'{arn}}}}}");
    let rs = |first: &str, second: &str| format!("{{'rs': [{first}, {second}]}}");
    let (plain, given) = ("{'n': 'a'}", with_block(""));
    // The engine would print the whole of `rs[0].block` as added.
    plan(&shape, &rs(plain, &given), &rs(&given, plain))
        .prior(&rs(plain, &with_block(", 'arn': 'x'")))
        .planned(&rs(plain, &with_block(", 'arn': '?'")))
        .gives(&[], &["rs[0].block.arn: 'x' => [unknown]"]);
}

#[test]
fn reordering_inputs_that_a_custom_hash_merges_is_no_edit() {
    let shape = Shape::object([
        ("n", text()),
        (
            "rs",
            Member::new(Shape::set(Shape::object([
                ("a", number()),
                ("b", number()),
            ]))),
        ),
    ]);
    plan(
        &shape,
        "{'rs': [{'a': 0}, {'b': 0}]}",
        "{'n': 'x', 'rs': [{'b': 0}, {'a': 0}]}",
    )
    .prior("{'rs': [{'a': 0, 'b': 0}]}")
    .planned("{'n': 'x', 'rs': [{'b': 0}]}")
    .legacy()
    .gives(&["n ADD"], &[]);
}

#[test]
fn an_empty_secret_block_that_the_provider_fills_never_prints_as_removed() {
    let block = Shape::object([("arn", text().computed_only())]);
    let shape = Shape::object([("block", Member::new(block).secret())]);
    plan(&shape, "{'block': {}}", "{'block': {}}")
        .prior("{'block': {'arn': 'x'}}")
        .planned("{'block': {'arn': '?'}}")
        .gives(&["block UPDATE (in)"], &["block: changed"]);
}

#[test]
fn a_blank_is_found_at_the_bottom_of_deeply_nested_sets() {
    const DEPTH: usize = 40;
    let shape = with(
        "xs",
        (0..DEPTH).fold(Shape::String, |shape, _| Shape::set(shape)),
    );
    let nested = |items| {
        format!(
            "{{'xs': {}{items}{}}}",
            "[".repeat(DEPTH),
            "]".repeat(DEPTH)
        )
    };
    let added = format!("xs{}[1] ADD (in)", "[0]".repeat(DEPTH - 1));
    plan(&shape, &nested("'a'"), &nested("'a', ''")).gives(&[&added], &[]);
}

#[test]
fn a_blank_list_element_that_shifts_and_is_planned_as_null_is_kept() {
    let shape = with("xs", Shape::list(Shape::String));
    plan(&shape, "{'xs': ['a', '']}", "{'xs': ['b', 'a', '']}")
        .planned("{'xs': ['b', 'a', null]}")
        .legacy()
        .gives(&["xs[0] ADD"], &[]);
    plan(&shape, "{'xs': ['b', 'a', '']}", "{'xs': ['a', '']}")
        .prior("{'xs': ['b', 'a', null]}")
        .legacy()
        .gives(&["xs[0] DELETE"], &[]);
}
