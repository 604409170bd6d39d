//! What the state carries from one process, and one release of the provider, to the next.

use ferrospan_tests::{is_secret, tools};
use serde_json::{Value, json};

use super::driver::Driver;
use super::{FIXTURES, requests};

#[test]
fn state_with_no_version_is_upgraded_for_every_call() {
    for provider in FIXTURES {
        let mut driver = Driver::new(provider);
        let old = driver.create("Upgraded", json!({ "a": "value" }));
        assert!(!old.outputs.to_string().contains("schema_version"));

        driver.restart("2.0.0");
        driver.fixture.take_calls();
        assert_eq!(
            driver.diff(&old, &json!({ "b": "value" })).unwrap(),
            [""; 0]
        );
        assert_eq!(driver.refresh(&old).unwrap().outputs["b"], "value");
        driver.delete(&old).unwrap();
        let calls = driver.fixture.take_calls();
        for upgrade in requests(&calls, "UpgradeResourceState") {
            assert_eq!(upgrade.get("version"), None, "zero is not logged");
        }
        assert_eq!(requests(&calls, "Delete")[0]["prior_state"]["b"], "value");
    }
}

#[test]
fn the_upgrader_gets_the_shape_that_the_old_release_wrote() {
    let mut driver = Driver::new(&tools::FRAMEWORK_FIXTURE);
    let old = driver.create("Upgraded", json!({ "options": { "flag": true } }));
    driver.restart("2.0.0");
    driver.assert_settled(&old);
    let upgrades = requests(&driver.fixture.take_calls(), "UpgradeResourceState");
    assert_eq!(upgrades[0]["raw_state"]["options"], json!({ "flag": true }));
}

#[test]
fn state_from_a_newer_release_is_refused() {
    for provider in FIXTURES {
        let mut driver = Driver::new(provider);
        driver.restart("3.0.0");
        let thing = driver.create("Thing", json!({}));
        driver.restart("2.0.0");
        driver.fixture.take_calls();
        for (refusal, carries_state) in [
            (driver.diff(&thing, &thing.inputs).unwrap_err(), false),
            (driver.refresh(&thing).unwrap_err(), false),
            (
                driver.update(&thing, json!({ "note": "n" })).unwrap_err(),
                true,
            ),
            (driver.delete(&thing).unwrap_err(), false),
        ] {
            let message = refusal.message();
            assert!(message.contains("version 2") && message.contains("up to 1"));
            assert_eq!(refusal.details().is_empty(), !carries_state);
        }
        assert!(requests(&driver.fixture.take_calls(), "ApplyResourceChange").is_empty());
    }
}

/// The fixture fails any call that comes without it.
#[test]
fn private_data_follows_the_object() {
    let mut driver = Driver::new(&tools::FRAMEWORK_FIXTURE);
    let created = driver.create("Private", json!({}));
    assert!(is_secret(&created.outputs["__meta"]));
    driver.restart("2.0.0");
    for stored in [driver.import("Private", &created.id), created] {
        let refreshed = driver.refresh(&stored).unwrap();
        let updated = driver.update(&refreshed, json!({ "note": "n" })).unwrap();
        driver.assert_settled(&driver.refresh(&updated).unwrap());
    }
    driver
        .delete(&driver.import("Private", "private-1"))
        .unwrap();
    assert!(driver.fixture.ids("framework_private").is_empty());
}

#[test]
fn an_identity_follows_the_object_and_is_upgraded() {
    for provider in FIXTURES {
        let mut driver = Driver::new(provider);
        let created = driver.create("Identified", json!({}));
        driver.restart("2.0.0");
        driver.fixture.take_calls();
        let refreshed = driver.refresh(&created).unwrap();
        let updated = driver.update(&refreshed, json!({ "note": "n" })).unwrap();
        driver.delete(&updated).unwrap();

        let calls = driver.fixture.take_calls();
        assert_eq!(requests(&calls, "UpgradeResourceIdentity").len(), 1);
        for (call, member) in [
            ("ReadResource", "current_identity"),
            ("PlanResourceChange", "prior_identity"),
            ("Update", "planned_identity"),
            ("Delete", "planned_identity"),
        ] {
            let identity = &requests(&calls, call)[0][member]["identity_data"];
            assert_eq!(*identity, json!({ "id": "identified-1" }), "{call}");
        }
    }
}

#[test]
fn numbers_beyond_a_float_go_back_exactly() {
    const EXACT: u64 = 9_007_199_254_740_993;
    for provider in FIXTURES {
        let mut driver = Driver::new(provider);
        let inputs = |note: &str| json!({ "note": note, "given": (EXACT + 2).to_string() });
        let created = driver.create("BigNumber", inputs("old"));
        driver.restart("1.0.0");
        driver.assert_settled(&created);
        assert_eq!(driver.diff(&created, &inputs("new")).unwrap(), ["note"]);

        let updated = driver.update(&created, inputs("new")).unwrap();
        let update = &requests(&driver.fixture.take_calls(), "Update")[0];
        for state in [&update["prior_state"], &update["planned_state"]] {
            assert_eq!([&state["chosen"], &state["given"]], [EXACT, EXACT + 2]);
        }
        driver.assert_settled(&driver.refresh(&updated).unwrap());
        driver.assert_settled(&driver.import("BigNumber", &created.id));
    }
}

#[test]
fn any_kind_of_id_lasts_a_whole_life() {
    let driver = Driver::new(&tools::FRAMEWORK_FIXTURE);
    let keyed = || json!({ "key": "k" });
    for (kind, folder, mut inputs) in [
        ("NumberId", "number_id", json!({})),
        (
            "RequiredId",
            "required_id",
            json!({ "requiredIdId": "mine" }),
        ),
        ("SensitiveId", "sensitive_id", json!({})),
        ("OptionalId", "optional_id", keyed()),
        ("NullId", "null_id", keyed()),
        ("EmptyId", "empty_id", keyed()),
        ("NoId", "no_id", keyed()),
    ] {
        let created = driver.create(kind, inputs.clone());
        assert!(!created.id.is_empty() && !created.id.contains("hidden"));
        let refreshed = driver.refresh(&created).unwrap();
        assert_eq!(refreshed.id, created.id);
        driver.assert_settled(&refreshed);

        inputs["note"] = Value::from("new");
        let updated = driver.update(&refreshed, inputs).unwrap();
        let folder = &driver.type_name(folder);
        let [id] = &driver.fixture.ids(folder)[..] else {
            panic!("there is not one {kind}")
        };
        assert_eq!(driver.fixture.object(folder, id)["note"], "new");
        driver.delete(&updated).unwrap();
        assert!(driver.fixture.ids(folder).is_empty(), "{kind}");
    }
}
