//! What a preview or a refresh prints, read as a user reads it.

mod scenario;
mod screen;
mod services;
mod snapshots;

use std::path::{Path, PathBuf};

use ferrospan_tests::{Op, Project, tools};
use serde_json::json;

use self::scenario::Scenarios;

fn file(name: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/e2e/previews");
    folder.join(name)
}

#[test]
fn edits() {
    let mut scenarios = Scenarios::load("edits.yaml");
    scenarios.set_default_tags(&json!({ "kept": "same", "env": "test", "old": "gone" }));
    scenarios.create();
    scenarios.set_default_tags(&json!({ "kept": "same", "env": "live", "team": "data" }));
    let preview = scenarios.preview();
    let up = scenarios.finish();
    for run in [preview, up] {
        run.assert_never_says("hidden-");
    }
}

#[test]
fn drift_and_ignored_changes() {
    let mut scenarios = Scenarios::load("drift.yaml");
    scenarios.project.set_env("FERROSPAN_NOTES", "values");
    scenarios.create();
    let runs = [scenarios.refresh(), scenarios.preview(), scenarios.finish()];
    for run in runs {
        run.assert_never_says("hidden-");
    }
}

#[test]
fn the_note_names_its_resource_once_and_can_be_switched_off() {
    let mut project = Project::new();
    project.add(&tools::SDK_FIXTURE, &[]);
    let program = |key: &str| {
        let thing = json!({ "type": "sdk:Thing", "properties": { "key": key } });
        json!({ "resources": { "it": thing } })
    };
    project.program(program("a"));
    project.up();
    project.program(program("b"));

    let note = "it: replacement is forced by key";
    let json = project.pulumi(&["preview", "--json"]).succeeded().json();
    assert_eq!(json["diagnostics"][0]["message"], format!("{note}\n"));

    project.set_env("FERROSPAN_NOTES", "off");
    let quiet = project.preview();
    quiet.assert_changes(&[("it", Op::Replace)]);
    assert!(quiet.messages("info").is_empty(), "{quiet}");

    project.remove_env("FERROSPAN_NOTES");
    assert_eq!(project.up().messages("info"), [note]);
}

#[test]
fn a_note_gives_no_value_that_pulumi_may_have_been_told_to_hide() {
    let mut project = Project::new();
    project.add(&tools::LOCAL, &[]);
    let mut file = json!({
        "type": "local:File",
        "properties": { "filename": "it.txt", "content": "text", "filePermission": "0640" },
    });
    project.program(json!({ "resources": { "it": file } }));
    project.up();
    file["properties"]["filePermission"].take();
    file["options"] = json!({ "additionalSecretOutputs": ["filePermission"] });
    project.program(json!({ "resources": { "it": file } }));

    let note = |project: &Project| screen::messages(&project.preview(), "it", "info");
    let opening =
        "replacement is forced by filePermission planned by the provider: filePermission:";
    assert_eq!(note(&project), format!("{opening} changed"));
    project.set_env("FERROSPAN_NOTES", "values");
    assert_eq!(note(&project), format!(r#"{opening} "0640" => "0777""#));
}

#[test]
fn a_key_that_the_engine_cannot_parse_is_shown_through_its_map() {
    let project = Project::new();
    project.add(&tools::SDK_FIXTURE, &[]);
    let program = |value: &str| {
        let thing = json!({ "type": "sdk:Thing", "properties": { "tags": { "a.b\\": value } } });
        json!({ "resources": { "it": thing } })
    };
    // With `--diff`, the CLI panics when it prints outputs that hold such a key.
    project.program(program("one"));
    project.pulumi(&["up", "--skip-preview"]).succeeded();
    project.program(program("two"));
    let up = project.pulumi(&["up", "--skip-preview"]).succeeded();
    assert_eq!(up.step("it").diff(), [("tags", "update")]);
}

#[test]
fn a_structured_setting_shows_what_changed_inside_it() {
    let project = Project::new();
    project.add(&tools::SDK_FIXTURE, &[]);
    let program = |attempts: u8| {
        let retry = json!({ "maxAttempts": attempts, "mode": "standard" });
        let properties = json!({ "region": "north", "retry": retry });
        json!({ "resources": { "it": { "type": "pulumi:providers:sdk", "properties": properties } } })
    };
    project.program(program(1));
    project.up();
    project.program(program(2));
    let preview = project.preview();
    preview.assert_changes(&[("it", Op::Update)]);
    let setting = r#"~ retry: (json) { ~ maxAttempts: 1 => 2 mode: "standard" }"#;
    assert!(
        screen::changes(&preview, "it").contains(setting),
        "{preview}"
    );
    preview.assert_never_says("[unknown]");
}
