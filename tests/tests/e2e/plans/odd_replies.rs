//! Replies that OpenTofu refuses, and some that it takes although they look wrong.

use ferrospan_tests::Op::Update;
use ferrospan_tests::{Fixture, Project, tools};
use serde_json::json;

use super::{declare_things, messages_about, raw_project};

const UP_TO_THE_END: [&str; 3] = ["up", "--skip-preview", "--continue-on-error"];

#[test]
fn what_opentofu_takes_draws_no_warning() {
    let project = raw_project();
    let names = ["bad-identity", "extra-item", "null-chosen", "telltale"];
    declare_things(&project, &names, &json!({ "items": [], "pwWo": "hunter2" }));
    let up = project.up();
    assert_eq!(up.messages("warning"), [""; 0]);
    let state = project.state();
    assert_eq!(state["extra-item"].outputs["items"][0]["text"], "default");
    assert_eq!(state["null-chosen"].outputs["chosen"], "x");
    assert!(!state["telltale"].outputs.to_string().contains("hunter2"));
    project.preview().assert_no_changes();
}

#[test]
fn a_value_that_opentofu_refuses_draws_one_warning_and_no_taint() {
    let project = raw_project();
    let cases = [
        ("other-plan", "'note'", "an invalid plan"),
        ("other-result", "'note'", "an inconsistent result"),
        ("unfinished", "'size'", "an inconsistent result"),
        ("phantom-cause", "'rules[7]'", "an invalid plan"),
    ];
    let names = cases.map(|(name, ..)| name);
    // Only a plan for an existing object can ask for a replacement, and a plan may keep a prior value.
    for (note, warned) in [("first", &cases[..3]), ("second", &cases[1..])] {
        declare_things(&project, &names, &json!({ "note": note }));
        let up = project.up();
        for (name, path, what) in warned {
            let warnings = messages_about(&up, "warning", name);
            assert_eq!(warnings.len(), 1, "{name}\n{up}");
            let expected = format!("{path}: The Terraform provider raw produced {what}");
            assert!(warnings[0].contains(&expected), "{up}");
        }
        if note == "second" {
            let changed = ["other-result", "phantom-cause", "unfinished"];
            up.assert_changes(&changed.map(|name| (name, Update)));
        }
    }
}

#[test]
fn a_framework_result_that_drops_an_empty_list_is_kept() {
    let project = Project::new();
    project.add(&tools::FRAMEWORK_FIXTURE, &[]);
    project
        .program("resources: { it: { type: framework:Inconsistent, properties: { cmds: [] } } }");
    let up = project.up();
    assert_eq!(up.messages("warning").len(), 1, "{up}");
    up.assert_says("'cmds': The Terraform provider framework produced an inconsistent result");
    project.preview().assert_changes(&[("it", Update)]);
}

#[test]
fn an_object_is_recorded_though_part_of_the_reply_is_unusable() {
    let project = raw_project();
    let cases = [
        ("extra-attribute", "an attribute that its schema lacks"),
        ("long-number", "a number of more than 4096 digits"),
        ("missing-attribute", "no value"),
        ("not-a-number", "something other than a number"),
        ("too-deep", "nesting deeper than 128 levels"),
        ("wrong-type", "something other than a string"),
    ];
    let names = cases.map(|(name, _)| name);
    declare_things(&project, &names, &json!({ "note": "mine" }));
    let up = project.pulumi(&UP_TO_THE_END).failed();
    let refresh = project.refresh();
    let state = project.state();
    for (name, found) in cases {
        for (run, severity) in [(&up, "error"), (&refresh, "warning")] {
            let said = messages_about(run, severity, name).concat();
            assert!(said.contains(&format!("It returned {found}")), "{run}");
        }
        assert_eq!(state[name].id, format!("id-of-{name}"));
        assert_eq!(state[name].outputs["note"], "mine");
    }
    project.up().assert_no_changes();
    project.destroy();
    assert_eq!(Fixture::of(&project).ids("raw_thing"), [""; 0]);
}

#[test]
fn no_object_and_an_object_that_outlives_its_delete_are_errors() {
    let project = raw_project();
    declare_things(
        &project,
        &["null-plan", "null-result", "undead"],
        &json!({}),
    );
    project
        .pulumi(&UP_TO_THE_END)
        .failed()
        .assert_says("It planned no object")
        .assert_says("It returned no object")
        .assert_says("may exist");
    let destroy = project.pulumi(&["destroy", "--skip-preview"]).failed();
    destroy.assert_says("It returned an object after deleting it");
    assert_eq!(project.state().names(), ["undead"]);
}
