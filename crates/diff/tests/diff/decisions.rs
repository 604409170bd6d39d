//! A caller that knows the action better than the values show it.

use ferrospan_diff::{Action, Shape};

use crate::support::{check, paths, plan, tags, text};

fn shape() -> Shape {
    let login = Shape::object([("password", text().write_only())]);
    Shape::object([
        ("key", text()),
        ("note", text()),
        ("tags", tags()),
        ("login", login.into()),
    ])
}

#[test]
fn the_cause_of_a_replacement_is_told_from_other_changes() {
    let plan = plan(
        &shape(),
        "{'key': 'a', 'note': 'a'}",
        "{'key': 'b', 'note': 'b'}",
    )
    .replacing(&["key"]);
    plan.gives(
        &["key UPDATE_REPLACE", "note UPDATE"],
        &["replacement is forced by key"],
    );
    assert_eq!(plan.change().diff().changed_keys(), ["key", "note"]);
    assert_eq!(plan.change().diff().replace_keys(), ["key"]);
}

#[test]
fn the_caller_can_overrule_a_change_or_a_replacement() {
    let plan = plan(&shape(), "{'key': 'a'}", "{'key': 'b'}").replacing(&["key"]);
    assert_eq!(
        plan.change().action(Action::Same).diff().action(),
        Action::Same
    );
    check(
        &plan.change().action(Action::Update).diff(),
        &["key UPDATE"],
        &[],
    );
}

#[test]
fn an_unseen_change_is_put_down_to_the_inputs_that_differ() {
    let update = |old, new| {
        plan(&shape(), old, new)
            .prior("{}")
            .planned("{}")
            .change()
            .action(Action::Update)
            .diff()
    };
    check(&update("{}", "{'tags': {}}"), &["tags ADD (in)"], &[]);
    check(
        &update("{'key': 'x'}", "{'key': {'$': 'x'}}"),
        &["key ADD (in)"],
        &[],
    );

    let nothing = update("{'key': 'x'}", "{'key': 'x'}");
    check(&nothing, &[], &[]);
    assert_eq!(nothing.action(), Action::Update);
}

#[test]
fn the_caller_can_say_where_but_not_name_a_map_key() {
    let plan = plan(&shape(), "{}", "{}");
    check(
        &plan
            .change()
            .action(Action::Update)
            .changed_at(paths(&["tags.private"]))
            .diff(),
        &["tags UPDATE (in)"],
        &[],
    );
}

#[test]
fn a_write_only_value_counts_only_if_the_caller_insists() {
    let plan = plan(
        &shape(),
        "{'login': {'password': 'a'}}",
        "{'login': {'password': 'b'}}",
    )
    .replacing(&["key", "login.password"]);
    plan.gives(&[], &[]);
    let replaced = plan.change().action(Action::Replace).diff();
    check(
        &replaced,
        &["login.password UPDATE_REPLACE (in)"],
        &["replacement is forced by login.password"],
    );
}

#[test]
fn a_replacement_with_no_cause_blames_no_change() {
    let tainted = plan(&shape(), "{'note': 'a'}", "{'note': 'b'}");
    check(
        &tainted.change().action(Action::Replace).diff(),
        &["id UPDATE_REPLACE (in)", "note UPDATE"],
        &[],
    );
    let listed = tainted
        .replacing(&["id", "key"])
        .change()
        .action(Action::Replace)
        .diff();
    check(
        &listed,
        &["key UPDATE_REPLACE (in)", "note UPDATE"],
        &["replacement is forced by key"],
    );
}

#[test]
fn a_top_level_key_that_cannot_be_named_still_changes() {
    let diff = plan(&Shape::Dynamic, r"{'a\\': 1}", r"{'a\\': 2}")
        .change()
        .diff();
    check(&diff, &[], &[]);
    assert_eq!(diff.action(), Action::Update);
}
