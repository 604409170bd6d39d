//! The inputs that a refresh returns.

use ferrospan_diff::{Shape, refresh_inputs};

use crate::support::{list_of, map, number, set_of, tags, text, with};

#[track_caller]
fn refreshes(shape: &Shape, [inputs, old, new]: [&str; 3], expected: &str) {
    assert_eq!(
        refresh_inputs(shape, &map(inputs), &map(old), &map(new)),
        map(expected)
    );
}

#[test]
fn only_what_drifted_is_rewritten() {
    let shape = Shape::object([
        ("size", number()),
        ("name", text()),
        ("desc", text()),
        ("mode", text()),
    ]);
    refreshes(
        &shape,
        [
            "{'size': '5', 'name': 'A', 'desc': 'd'}",
            "{'size': 5, 'name': 'a', 'desc': 'd', 'mode': 'x'}",
            "{'size': 5, 'name': 'b', 'mode': 'y'}",
        ],
        "{'size': '5', 'name': 'b'}",
    );
}

#[test]
fn keys_come_and_go_but_the_providers_own_stay_out() {
    refreshes(
        &with("tags", tags()),
        [
            "{'tags': {'a': '1', 'b': '2'}}",
            "{'tags': {'a': '1', 'b': '2', 'sys': 's'}}",
            "{'tags': {'a': '9', 'c': '3', 'sys': 's'}}",
        ],
        "{'tags': {'a': '9', 'c': '3'}}",
    );
}

#[test]
fn a_list_gains_an_element_where_it_appeared() {
    refreshes(
        &list_of([
            ("n", text()),
            ("port", number()),
            ("id", text().computed_only()),
        ]),
        [
            "{'rs': [{'n': 'a'}]}",
            "{'rs': [{'n': 'a', 'port': 443, 'id': 'i'}]}",
            "{'rs': [{'n': 'z', 'port': 1, 'id': 'i'}, {'n': 'a', 'port': 443, 'id': 'j'}]}",
        ],
        "{'rs': [{'n': 'z', 'port': 1}, {'n': 'a'}]}",
    );
}

#[test]
fn a_set_keeps_its_order_and_appends() {
    let (shape, inputs, old) = (
        with("xs", Shape::set(Shape::String)),
        "{'xs': ['c', 'b', 'a', 'b']}",
        "{'xs': ['a', 'b', 'c']}",
    );
    refreshes(&shape, [inputs, old, "{'xs': ['b', 'c', 'a']}"], inputs);
    refreshes(
        &shape,
        [inputs, old, "{'xs': ['0', 'a', 'c']}"],
        "{'xs': ['c', 'a', '0']}",
    );
    refreshes(&shape, [inputs, "{'xs': ['a', 'b']}", old], inputs);
}

#[test]
fn a_drifted_set_element_stays_at_its_index() {
    refreshes(
        &set_of([("n", text()), ("port", number()), ("mode", text())]),
        [
            "{'rs': [{'n': 'b', 'port': 2}, {'n': 'a', 'port': 1}]}",
            "{'rs': [{'n': 'a', 'port': 1, 'mode': 'd'}, {'n': 'b', 'port': 2, 'mode': 'd'}]}",
            "{'rs': [{'n': 'a', 'port': 1, 'mode': 'd'}, {'n': 'b', 'port': 9, 'mode': 'd'}]}",
        ],
        "{'rs': [{'n': 'b', 'port': 9}, {'n': 'a', 'port': 1}]}",
    );
}

#[test]
fn write_only_and_unread_secret_inputs_stay() {
    let shape = Shape::object([
        ("wo", text().write_only()),
        ("pw", text().secret()),
        ("token", text()),
        ("name", text()),
    ]);
    refreshes(
        &shape,
        [
            "{'wo': 'w', 'pw': 'p', 'token': {'$': 't'}, 'name': {'$': 'a'}}",
            "{'pw': 'p', 'token': 't', 'name': 'a'}",
            "{'pw': '', 'name': 'b'}",
        ],
        "{'wo': 'w', 'pw': 'p', 'token': {'$': 't'}, 'name': {'$': 'b'}}",
    );
}

#[test]
fn an_element_that_may_be_a_changed_secret_is_secret() {
    refreshes(
        &with("xs", Shape::set(Shape::String)),
        [
            "{'xs': [{'$': 'a'}, 'b']}",
            "{'xs': ['a', 'b']}",
            "{'xs': ['b', 'z']}",
        ],
        "{'xs': ['b', {'$': 'z'}]}",
    );
}

#[test]
fn a_set_element_adopts_the_unset_members_that_drifted() {
    let shape = set_of([
        ("n", text()),
        ("mode", text()),
        ("desc", text()),
        ("az", text().computed()),
        ("ports", Shape::list(Shape::Number).into()),
        ("pw", text().secret()),
        ("cfg", Shape::object([("size", number())]).into()),
    ]);
    refreshes(
        &shape,
        [
            "{'rs': [{'n': 'a', 'ports': [1, 2], 'cfg': {}}]}",
            "{'rs': [{'n': 'a', 'ports': [1, 2], 'az': '1', 'cfg': {'size': 1}}]}",
            "{'rs': [{'n': 'a', 'ports': [1, 2], 'az': '2', 'cfg': {'size': 0}, 'mode': 'w', 'desc': ''}]}",
        ],
        "{'rs': [{'n': 'a', 'ports': [1, 2], 'cfg': {'size': 0}, 'mode': 'w'}]}",
    );
    refreshes(
        &shape,
        [
            "{'rs': [{'n': 'a'}]}",
            "{'rs': [{'n': 'a'}]}",
            "{'rs': [{'n': 'a', 'pw': 'p'}]}",
        ],
        "{'rs': [{'n': 'a', 'pw': {'$': 'p'}}]}",
    );
}
