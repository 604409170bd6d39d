//! Calls that fail or take too long. `fault_suite` has every fault at every call.

use std::thread;
use std::time::Duration;

use ferrospan_tests::Op::{Replace, Same};
use ferrospan_tests::{Client, Fixture, Plugin, Sandbox, reveal, tools};
use serde_json::json;

use super::driver::Driver;
use super::{FIXTURES, project_on, requests};

const UP_TO_THE_END: [&str; 3] = ["up", "--skip-preview", "--continue-on-error"];

#[test]
fn what_a_failed_apply_leaves_is_recorded_and_then_mended() {
    let (project, fixture) = project_on(&tools::FRAMEWORK_FIXTURE);
    let declare = |revision: &str, with_new: bool| {
        let mut resources = json!({
            "updated": { "type": "framework:Thing", "properties": { "note": revision } },
            "swapped": {
                "type": "framework:Identified",
                "properties": { "key": revision },
                "options": { "deleteBeforeReplace": true },
            },
        });
        if with_new {
            resources["created"] = json!({ "type": "framework:Private" });
        }
        project.program(json!({ "resources": resources }));
    };
    declare("old", false);
    project.up();

    declare("new", true);
    let fail = |call, ty| json!({ "call": call, "type": ty, "action": "error", "after": true });
    fixture.inject(&json!([
        fail("Update", "framework_thing"),
        fail("Create", "framework_identified"),
        fail("Create", "framework_private"),
    ]));
    let failure = project.pulumi(&UP_TO_THE_END).failed();
    failure.assert_never_says("still exists");
    let errors = failure.messages("error").concat();
    assert_eq!(errors.matches("injected error").count(), 3, "{failure}");
    let state = project.state();
    assert_eq!(state.names(), ["created", "swapped", "updated"]);
    assert_eq!(state["created"].id, "private-1");
    assert_eq!(state["swapped"].id, "identified-2");
    assert_eq!(fixture.ids("framework_identified"), ["identified-2"]);
    assert_eq!(state["updated"].outputs["note"], "new");

    // A taint is no drift, and outlasts a refresh.
    fixture.inject(&json!([]));
    let refresh = project.refresh();
    assert_eq!(refresh.step("created").op, Same);
    let mending = project.up();
    mending.assert_says("failed part-way");
    for name in ["created", "swapped"] {
        assert_eq!(mending.step(name).op, Replace);
    }
    assert_eq!(fixture.ids("framework_private"), ["private-2"]);

    project.destroy();
    for kind in ["thing", "identified", "private"] {
        assert_eq!(fixture.ids(&format!("framework_{kind}")), [""; 0]);
    }
}

#[test]
fn an_update_that_fails_beside_a_delete_is_not_undone_as_its_damage() {
    let driver = Driver::new(&tools::FRAMEWORK_FIXTURE);
    let inputs = |note| json!({ "name": "in-common", "note": note });
    let kept = driver.create("Thing", inputs("old"));
    let doomed = driver.create("Slow", json!({ "note": "in-common" }));
    let fault = json!({ "call": "Update", "action": "error", "after": true, "times": 1 });
    driver.fixture.inject(&json!([fault]));
    let wait_for = |call: &str| {
        let mut calls = (0..6000).flat_map(|_| {
            thread::sleep(Duration::from_millis(10));
            fs_err::read_to_string(driver.sandbox.path("fixtures/calls.jsonl"))
        });
        assert!(calls.any(|log| log.contains(call)), "no {call}");
    };
    driver.fixture.take_calls();

    // The delete reads `kept`, and then waits for the slow create, which it may affect too.
    thread::scope(|scope| {
        scope.spawn(|| driver.create("Slow", json!({ "seconds": 3, "note": "in-common" })));
        wait_for("ApplyResourceChange");
        scope.spawn(|| driver.delete(&doomed).unwrap());
        wait_for("ReadResource");
        driver.update(&kept, inputs("new")).unwrap_err();
    });
    assert_eq!(
        driver.fixture.object("framework_thing", "thing-1")["note"],
        "new"
    );
}

#[test]
fn a_grpc_error_is_never_an_empty_success() {
    for provider in FIXTURES {
        let driver = Driver::new(provider);
        let thing = driver.create("Thing", json!({}));
        driver.fixture.inject(&json!([
            { "call": "ReadResource", "action": "grpc_error" },
            { "call": "Delete", "action": "grpc_error" },
            { "call": "Create", "action": "grpc_error" },
        ]));
        let refresh = driver.refresh(&thing).unwrap_err();
        assert!(refresh.message().contains("injected"), "{refresh}");
        let delete = driver.delete(&thing).unwrap_err();
        assert!(delete.message().contains("injected"), "{delete}");
        let create = driver.try_create(&thing.token, json!({})).unwrap_err();
        assert!(create.message().contains("may exist"), "{create}");
    }
}

#[test]
fn a_delete_is_planned_where_the_provider_asks_for_that() {
    let driver = Driver::new(&tools::FRAMEWORK_FIXTURE);
    let thing = driver.create("Thing", json!({}));
    driver.fixture.take_calls();
    driver.fixture.inject(&json!([
        { "call": "PlanResourceChange", "action": "error", "message": "it is protected" },
    ]));
    let refusal = driver.delete(&thing).unwrap_err();
    assert_eq!(refusal.message(), "it is protected");
    assert_eq!(driver.fixture.ids("framework_thing"), ["thing-1"]);

    let plans = requests(&driver.fixture.take_calls(), "PlanResourceChange");
    assert_eq!(plans[0]["prior_state"]["id"], "thing-1");
    assert!(plans[0]["proposed_new_state"].is_null());
}

#[test]
fn an_error_in_the_place_of_the_schema_is_reported() {
    let sandbox = Sandbox::new();
    let fault = json!({ "call": "GetProviderSchema", "action": "error" });
    Fixture::of(&sandbox).inject(&json!([fault]));
    let plugin = Client::launch(Plugin::under_test(), &sandbox);
    let provider = tools::SDK_FIXTURE.path().unwrap();
    let refusal = plugin.parameterize_args(&[provider.to_str().unwrap()]);
    assert!(refusal.unwrap_err().message().contains("injected error"));
}

#[test]
fn a_warning_fails_no_call() {
    let driver = Driver::new(&tools::SDK_FIXTURE);
    let calls = ["ValidateDataResourceConfig", "ReadDataSource", "Create"];
    let warnings =
        calls.map(|call| json!({ "call": call, "action": "warning", "attribute": "name" }));
    driver.fixture.inject(&json!(warnings));
    let found = driver.invoke("getSecret", json!({ "name": "db" }));
    assert_eq!(reveal(&found)["token"], "token-for-db");
    assert_eq!(driver.create("Thing", json!({})).id, "thing-1");
}

#[test]
fn custom_timeouts_reach_the_provider_and_leave_no_diff() {
    for provider in FIXTURES {
        let mut driver = Driver::new(provider);
        let token = &driver.token("Slow");
        driver.timeout = 1.0;
        let late = driver.try_create(token, json!({ "seconds": 5 }));
        let late = late.unwrap_err();
        assert!(late.message().contains("timed out after 1s"), "{late}");

        let created = driver.create("Slow", json!({ "timeouts": { "update": "9m" } }));
        assert_eq!(created.outputs["seenTimeout"], "1s");
        driver.assert_settled(&created);

        driver.timeout = 90.0;
        let updated = driver.update(&created, json!({ "note": "new" })).unwrap();
        assert_eq!(updated.outputs["seenTimeout"], "1m30s");
        driver.assert_settled(&updated);

        driver.timeout = 0.0;
        let updated = driver.update(&updated, json!({ "note": "newer" })).unwrap();
        assert_eq!(updated.outputs["seenTimeout"], "20m0s");

        driver.timeout = 7.0;
        driver.delete(&updated).unwrap();
        let delete = &requests(&driver.fixture.take_calls(), "Delete")[0];
        assert_eq!(delete["prior_state"]["timeouts"]["delete"], "7s");
        // SDKv2 reads a delete's limit from the private state alone.
        if let Some(private) = delete["planned_private"].as_str() {
            assert!(private.contains(r#""delete":7000000000"#), "{private}");
        }
    }
}

#[test]
fn a_custom_timeout_that_cannot_apply_draws_a_warning() {
    let (project, _) = project_on(&tools::SDK_FIXTURE);
    let options = json!({ "customTimeouts": { "create": "1s" } });
    project.program(json!({ "resources": {
        "slow": { "type": "sdk:Slow", "options": options },
        "plain": { "type": "sdk:Thing", "options": options },
    }}));
    let up = project.up();
    assert_eq!(up.step("slow").outputs["seenTimeout"], "1s");
    let warnings = up.messages("warning");
    assert_eq!(warnings.len(), 1, "{up}");
    assert!(warnings[0].contains("customTimeouts.create has no effect"));
    project.preview().assert_no_changes();
}
