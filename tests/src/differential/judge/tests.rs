//! The judge must find fault where there is some, or its agreement means nothing.

use serde_json::json;

use super::*;
use crate::UNKNOWN;
use crate::differential::generate;
use crate::differential::outcome::{Change, Entry};
use crate::differential::schema::{Field, Kind, Mode};

/// A case on the framework whose `rules` are objects with a `port` and a computed `arn`.
fn case(kind: Kind, before: &[u8], after: &[u8]) -> (Case, Expected) {
    let mut rule = Field::new(Kind::Object);
    rule.fields.insert("port".into(), Field::new(Kind::Int));
    rule.fields.insert(
        "arn".into(),
        Field {
            mode: Some(Mode::Computed),
            ..Field::default()
        },
    );
    let mut schema = Field::new(Kind::Object);
    schema
        .fields
        .insert("rule".into(), Field::collection(kind, rule));
    schema.fields.insert("note".into(), Field::default());

    let value = |ports: &[u8], arn: Value| {
        let rules: Value = ports
            .iter()
            .map(|port| json!({"port": port, "arn": arn}))
            .collect();
        json!({"note": "n", "rules": rules})
    };
    let expected = Expected {
        created: schema.canonical(&value(before, json!("arn"))),
        action: Action::Update,
        replace_paths: Vec::new(),
        planned: schema.canonical(&value(after, json!(UNKNOWN))),
        applied: schema.canonical(&value(after, json!("arn"))),
        next: Action::Same,
    };
    let (before, after) = (value(before, Value::Null), value(after, Value::Null));
    (
        Case {
            schema,
            before,
            after,
            ..generate::case(0, 1)
        },
        expected,
    )
}

fn holds(check: Check, (case, expected): &(Case, Expected), entries: &[(Change, &str)]) -> bool {
    let entry = |&(change, path): &(Change, &str)| Entry {
        path: path.parse().unwrap(),
        change,
        in_inputs: true,
    };
    let entries: Vec<_> = entries.iter().map(entry).collect();
    let replace_paths = entries.iter().map(|entry| entry.path.clone()).collect();
    let diff = Some(Diff {
        action: Action::Update,
        entries,
        replace_paths,
    });
    check.holds(
        case,
        expected,
        &Actual {
            created: Some(expected.created.clone()),
            diff,
            ..Actual::default()
        },
    )
}

#[test]
fn only_the_set_elements_that_came_or_went_may_be_named() {
    let case = case(Kind::Set, &[1, 2, 3], &[3, 1, 9]);
    assert!(holds(
        Check::Sound,
        &case,
        &[(Change::Delete, "rules[1]"), (Change::Add, "rules[2]")]
    ));
    for wrong in [
        (Change::Delete, "rules[0]"),
        (Change::Add, "rules[1]"),
        (Change::Update, "rules[2].port"),
        (Change::Update, "note"),
        (Change::Update, "__meta"),
    ] {
        assert!(!holds(Check::Sound, &case, &[wrong]), "{wrong:?}");
    }
}

#[test]
fn a_change_needs_an_entry_that_touches_it() {
    let case = case(Kind::List, &[1, 2], &[1, 3]);
    assert!(holds(
        Check::Complete,
        &case,
        &[(Change::Update, "rules[1].port")]
    ));
    assert!(!holds(Check::Complete, &case, &[(Change::Update, "note")]));
    assert!(!holds(
        Check::Sound,
        &case,
        &[(Change::Update, "rules[0].port")]
    ));
}

#[test]
fn a_cause_must_have_the_right_index_unless_the_list_shifted() {
    let blames_the_first = |after| {
        let mut case = case(Kind::List, &[1, 2], after);
        case.1.replace_paths = vec!["rules[1].port".parse().unwrap()];
        holds(Check::ReplacePaths, &case, &[(Change::Add, "rules[0]")])
    };
    assert!(!blames_the_first(&[1, 3]));
    assert!(blames_the_first(&[9, 1, 2]));
}

#[test]
fn null_and_empty_attributes_differ_but_set_order_does_not() {
    let (case, expected) = case(Kind::Set, &[1, 2], &[]);
    let planned = |value| {
        Check::Planned.holds(
            &case,
            &expected,
            &Actual {
                planned: Some(value),
                ..Actual::default()
            },
        )
    };
    assert!(planned(json!({"note": "n", "rules": []})));
    assert!(!planned(json!({"note": "n"})));
    assert_eq!(
        case.schema
            .canonical(&json!({"rules": [{"port": 2}, {"port": 1}]})),
        case.schema
            .canonical(&json!({"rules": [{"port": 1}, {"port": 2}]}))
    );
}

#[test]
fn a_plugin_that_gave_no_answer_agrees_in_nothing() {
    let (case, expected) = case(Kind::List, &[1], &[2]);
    assert!(
        !Check::ALL
            .iter()
            .any(|check| check.holds(&case, &expected, &Actual::default()))
    );
}

#[test]
fn only_a_cause_that_the_plan_leaves_unchanged_may_go_unmarked() {
    let mut case = case(Kind::List, &[1], &[2]);
    case.1.replace_paths = vec!["note".parse().unwrap(), "rules".parse().unwrap()];
    assert!(holds(
        Check::ReplacePaths,
        &case,
        &[(Change::Update, "rules[0].port")]
    ));
    assert!(!holds(
        Check::ReplacePaths,
        &case,
        &[(Change::Update, "note")]
    ));
}

#[test]
fn noise_in_a_set_is_a_change_only_where_it_alone_forces_replacement() {
    let entries = [(Change::Update, "rules[0].arn")];
    let mut case = case(Kind::Set, &[1], &[1]);
    case.1.planned["note"] = json!("edited");
    assert!(!holds(Check::Sound, &case, &entries));
    case.1.replace_paths = vec!["rules".parse().unwrap()];
    assert!(holds(Check::Sound, &case, &entries));
}

#[test]
fn an_entry_with_nothing_to_display_names_the_element_that_moved_to_its_index() {
    let mut case = case(Kind::Set, &[1, 2], &[2, 1]);
    let rules = json!([{"port": 1, "arn": "arn"}, {"port": 2, "arn": "other"}]);
    case.1.planned = case
        .0
        .schema
        .canonical(&json!({"note": "n", "rules": rules}));
    let names = |path| holds(Check::Sound, &case, &[(Change::Update, path)]);
    assert!(names("rules[0].arn"));
    assert!(!names("rules[1].arn"));
    assert!(!names("rules[0].port"));
}
