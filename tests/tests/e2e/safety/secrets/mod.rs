//! Secrets stay secret, wherever a provider copies or quotes them.

mod sweep;
mod write_only;

use ferrospan_tests::Op::Update;
use ferrospan_tests::{Run, Sandbox, is_secret, reveal, tools};
use serde_json::{Value, json};

use super::driver::{Driver, secret};
use super::{FIXTURES, project_on, requests, wait_until};

/// Every planted secret has the first, and every sensitive output of the fixtures the second.
const MARKERS: [&str; 2] = ["planted", "token-for-"];

#[track_caller]
fn assert_discreet(run: &Run) {
    let events = format!("{:?}{:?}", run.steps, run.diagnostics);
    for marker in MARKERS {
        run.assert_never_says(marker);
        assert!(!events.contains(marker), "{events}");
    }
}

fn program_with_markers(revision: u32) -> Value {
    let plain = |place: &str| format!("planted-{place}-{revision}");
    let hidden = |place: &str| json!({ "fn::secret": plain(place) });
    let resource = |kind: &str, properties: Value| json!({ "type": format!("framework:{kind}"), "properties": properties });
    let invoke = |name: &str| json!({ "fn::invoke": { "function": format!("framework:{name}"), "arguments": { "name": "db" } } });
    json!({
        "variables": { "found": invoke("getSecret"), "lease": invoke("openLease") },
        "outputs": { "found": "${found.token}", "lease": "${lease.token}", "token": "${thing.token}" },
        "resources": {
            "thing": resource("Thing", json!({ "note": hidden("note"), "password": plain("password") })),
            "replaced": resource("Thing", json!({ "key": hidden("key"), "note": "${thing.token}" })),
            "tagged": resource("Tagged", json!({ "tags": { "own": hidden("tag"), "open": "plain" } })),
            "derived": resource("Planned", json!({ "note": hidden("source") })),
            "writeOnly": resource("WriteOnly", json!({ "pwWo": plain("write-only"), "pwVersion": revision })),
            "dynamic": resource("Dynamic", json!({ "value": { "deep": [hidden("dynamic")] } })),
            "map": resource("Collections", json!({ "secrets": { plain("map-key"): "value" } })),
            "nested": resource("Nested", json!({
                "single": { "secret": plain("member") },
                "byKey": { "fn::secret": { plain("nested-key"): { "text": "value" } } },
            })),
            "blocks": resource("Blocks", json!({
                "rules": [{ "port": 22, "password": plain("rule") }],
                "items": [{ "name": "z" }, { "name": hidden("item"), "cidrs": [hidden("cidr")] }],
            })),
        },
    })
}

#[test]
fn no_marker_reaches_the_output_the_state_or_a_cache() {
    let (project, fixture) = project_on(&tools::FRAMEWORK_FIXTURE);
    project.set_secret("framework:token", "planted-token");
    project.set_secret("framework:defaultTags", r#"{"owner": "planted-default"}"#);
    let quote = |call: &str, action: &str, secret: &str| json!({ "call": call, "action": action, "after": true, "match": secret, "message": format!("bad {secret}!") });
    let mut quote_of_result = quote("Create", "warning", "planted-note-1");
    quote_of_result["message"] = json!("made token-for-thing-1");
    fixture.inject(&json!([
        quote("ValidateProviderConfig", "warning", "planted-token"),
        quote("PlanResourceChange", "warning", "planted-password-1"),
        quote_of_result,
    ]));
    project.program(program_with_markers(1));
    let up = project.pulumi(&["up", "--diff"]).succeeded();
    assert_discreet(up.assert_says("bad [secret]!").assert_says("made [secret]"));

    fixture.inject(&json!([]));
    fixture.set("framework_thing", "thing-1", "note", json!("planted-drift"));
    assert_discreet(&project.refresh());
    project.program(program_with_markers(2));
    assert_discreet(&project.pulumi(&["up", "--diff"]).succeeded());

    project.program(program_with_markers(3));
    for (action, secret) in [("error", "planted-rule-3"), ("crash", "planted-note-3")] {
        fixture.inject(&json!([quote("Update", action, secret)]));
        assert_discreet(project.try_up().failed().assert_says("bad [secret]!"));
    }

    assert_discreet(&project.pulumi(&["stack", "export"]).succeeded());
    let state = project.state();
    let tags = reveal(&state["tagged"].outputs["tagsAll"]);
    assert_eq!(tags["owner"], "planted-default");
    let places = ["../state", "../pulumi/ferrospan", "../home", "../tmp"];
    let search = [
        &["-r", "-l", "-e", MARKERS[0], "-e", MARKERS[1]],
        &places[..],
    ]
    .concat();
    let search = project.run("grep", &search);
    assert_eq!(search.status.code(), Some(1), "{search}");
}

#[test]
fn a_value_that_becomes_secret_is_encrypted_and_nothing_is_replaced() {
    let (project, fixture) = project_on(&tools::SDK_FIXTURE);
    let declare = |text: Value| {
        project.program(json!({ "resources": {
            "it": { "type": "sdk:Thing", "properties": { "name": text, "key": text } },
        }}));
    };
    declare(json!("planted"));
    project.up();
    fixture.take_calls();

    declare(json!({ "fn::secret": "planted" }));
    let up = project.up();
    up.assert_changes(&[("it", Update)])
        .assert_never_says("planted");
    assert!(requests(&fixture.take_calls(), "ApplyResourceChange").is_empty());
    let it = &project.state()["it"];
    for properties in [&it.inputs, &it.outputs] {
        assert!(is_secret(&properties["name"]) && is_secret(&properties["key"]));
    }
}

#[test]
fn a_failed_update_does_not_expose_the_secret_that_it_was_to_replace() {
    let (project, fixture) = project_on(&tools::FRAMEWORK_FIXTURE);
    let declare = |note: &str| {
        let properties = json!({ "note": { "fn::secret": note } });
        let it = json!({ "type": "framework:Planned", "properties": properties });
        project.program(json!({ "resources": { "it": it } }));
    };
    declare("planted-old");
    project.up();
    // The provider's own update fails, and returns the prior state with the error.
    fixture.remove("framework_planned", "planned-1");
    declare("planted-new");
    assert_discreet(&project.try_up().failed());
    assert_discreet(&project.pulumi(&["stack", "export"]).succeeded());
}

#[test]
fn a_secret_that_becomes_the_id_draws_a_warning() {
    let (project, _) = project_on(&tools::SDK_FIXTURE);
    project.program(
        "resources: { it: { type: sdk:Named, properties: { name: { fn::secret: hunter2 } } } }",
    );
    let up = project.up();
    let warnings = up.messages("warning");
    assert!(warnings.concat().contains("ID holds a secret"), "{up}");
}

#[test]
fn an_import_shows_a_secret_input_only_before_the_plugin_is_shown_the_program() {
    let (project, fixture) = project_on(&tools::SDK_FIXTURE);
    let object = json!({ "id": "old", "name": "n", "note": "planted-note", "key": "planted-key", "password": "planted-password" });
    fixture.put("sdk_thing", "old", &object);
    project.set_secret("note", "planted-note");
    let properties = json!({ "name": "n", "note": "${note}", "key": { "fn::secret": "planted-key" }, "password": "planted-password" });
    project.program(json!({
        "configuration": { "note": { "type": "String", "secret": true } },
        "resources": { "it": { "type": "sdk:Thing", "properties": properties, "options": { "import": "old" } } },
    }));
    for run in [project.preview(), project.up()] {
        // The engine prints the import step from a `Read` that brings nothing but the ID.
        let (import, update) = run.stdout.split_once("(update)").expect("an update");
        assert!(
            !update.contains("planted") && update.contains("[secret]"),
            "{run}"
        );
        assert_eq!(import.matches("planted").count(), 1, "{run}");
        assert!(import.contains("planted-key"), "{run}");
    }
    assert_discreet(&project.pulumi(&["stack", "export"]).succeeded());
}

#[test]
fn what_the_program_gave_in_the_clear_does_not_tell_a_password() {
    for provider in FIXTURES {
        for password in ["admin", "administrator"] {
            let driver =
                Driver::in_sandbox(Sandbox::new(), provider, &json!({ "token": password }));
            let tagged = driver.create("Tagged", json!({ "tags": { "owner": password } }));
            assert_eq!(tagged.outputs["tagsAll"], json!({ "owner": password }));
            let planned = driver.create("Planned", json!({ "note": password }));
            assert_eq!(
                planned.outputs["revision"],
                format!("revision-of-{password}")
            );

            // Where the program did not give it, it is a copy.
            let tags = json!({ "owner": password });
            let untagged = driver.create("Tagged", json!({}));
            let type_name = driver.type_name("tagged");
            driver
                .fixture
                .set(&type_name, &untagged.id, "tags_all", tags);
            let refreshed = driver.refresh(&untagged).unwrap();
            assert_eq!(refreshed.outputs["tagsAll"]["owner"], secret(password));
        }
    }
}

#[test]
fn a_crash_does_not_quote_the_secret_of_another_call() {
    let driver = Driver::new(&tools::SDK_FIXTURE);
    driver.create("Thing", json!({ "password": "hunter2" }));
    let crash = json!({ "call": "Create", "action": "crash", "message": "bad hunter2!" });
    driver.fixture.inject(&json!([crash]));
    let error = driver
        .try_create(&driver.token("Thing"), json!({}))
        .unwrap_err();
    assert!(error.message().contains("panic: bad [secret]!"), "{error}");
}

#[test]
fn a_copy_is_recognised_after_terraform_has_normalised_it() {
    let driver = Driver::new(&tools::FRAMEWORK_FIXTURE);
    let planned = driver.create("Planned", json!({ "note": secret("cafe\u{301}-password") }));
    assert_eq!(
        planned.outputs["revision"],
        secret("revision-of-caf\u{e9}-password")
    );
}

#[test]
fn an_ephemeral_resource_is_secret_renewed_and_closed() {
    let driver = Driver::new(&tools::FRAMEWORK_FIXTURE);
    let lease = driver.invoke("openLease", json!({ "name": "db", "renewSeconds": 0.2 }));
    assert_eq!(lease["token"], secret("lease-token-for-db"));
    wait_until("the lease has been renewed twice", || {
        let lease = driver.fixture.object("framework_lease", "lease-1");
        lease["renewals"].as_u64().unwrap() >= 2
    });
    drop(driver.client);
    assert_eq!(driver.fixture.ids("framework_lease"), [""; 0]);
}

#[test]
fn an_overlooked_edit_beside_a_sensitive_value_is_no_change() {
    let secrets = json!({ "type": "map", "of": {}, "sensitive": true });
    let login = json!({ "user": {}, "host": {}, "keys": secrets });
    let members =
        json!({ "name": {}, "login": { "type": "set", "nesting": "block", "fields": login } });
    let rule = json!({ "type": "set", "nesting": "block", "hash_by": "name", "fields": members });
    let resource = json!({ "fields": { "rule": rule } });
    let driver = Driver::with_type(&tools::SDK_FIXTURE, "gate", resource);
    let rules = |logins: Value| json!({ "rules": [{ "name": "a", "logins": logins }] });
    let logins = json!([{ "host": "h" }, { "user": "u", "keys": {} }]);
    let created = driver.create("Gate", rules(logins));
    // The set's hash covers only `name`, so the provider sees no edit.
    let edited = rules(json!([{ "host": "h", "keys": { "k": "v" } }, { "user": "v", "keys": {} }]));
    assert_eq!(driver.diff(&created, &edited).unwrap(), [""; 0]);
}
