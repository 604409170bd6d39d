//! Write-only inputs, which no state holds and no plan shows.

use ferrospan_tests::Op::Update;
use ferrospan_tests::{Project, Run, Vault, is_secret, tools};
use fs_err as fs;
use serde_json::json;

use crate::safety::FIXTURES;
use crate::safety::driver::Driver;

/// The inputs that `run` says have changed in vain.
fn unsent(run: &Run) -> Vec<&str> {
    let warnings = run.messages("warning").into_iter();
    warnings
        .filter_map(|warning| warning.split_once("the write-only '")?.1.split('\'').next())
        .collect()
}

#[test]
fn a_write_only_value_is_applied_and_never_stored_as_an_output() {
    for provider in FIXTURES {
        let driver = Driver::new(provider);
        let inputs = |password: &str, version: u32| json!({ "pwWo": password, "pwVersion": version, "logins": [{ "user": "u", "pwWo": password }] });
        let applied = || {
            let type_name = driver.type_name("write_only");
            let object = driver.fixture.object(&type_name, "write_only-1");
            [object["pw_wo"].clone(), object["login"][0]["pw_wo"].clone()]
        };
        let created = driver.create("WriteOnly", inputs("hunter2", 1));
        assert_eq!(applied(), ["hunter2"; 2]);
        assert!(is_secret(&created.inputs["pwWo"]));

        let refreshed = driver.refresh(&created).unwrap();
        assert_eq!(refreshed.inputs, created.inputs);
        let updated = driver.update(&refreshed, inputs("hunter3", 2)).unwrap();
        assert_eq!(applied(), ["hunter3"; 2]);
        for stored in [created, refreshed, updated] {
            assert!(!stored.outputs.to_string().contains("hunter"));
        }
    }
}

#[test]
fn a_change_that_vault_never_gets_draws_a_warning_until_it_is_sent_or_undone() {
    let vault = Vault::start();
    let mut project = Project::new();
    project.add(&tools::VAULT_PROVIDER, &["--include", "vault_kv_secret_v2"]);
    project.configure("vault", &vault.settings());
    let log = project.path("provider.log");
    project.set_env("TF_LOG_PATH", &log);
    project.set_env("TF_LOG", "debug");
    project.set_env("TERRAFORM_VAULT_LOG_BODY", "true");
    let declare = |password: &str, version: u8| {
        let properties = json!({
            "mount": "secret",
            "name": "app",
            "dataJsonWo": json!({ "password": password }).to_string(),
            "dataJsonWoVersion": version,
        });
        let it = json!({ "type": "vault:KvSecretV2", "properties": properties });
        project.program(json!({ "resources": { "it": it } }));
    };
    let held = || vault.read("secret/data/app").unwrap()["data"]["password"].clone();
    declare("planted-1", 1);
    assert_eq!(unsent(&project.up()), [""; 0]);

    declare("planted-2", 1);
    let up = project.up();
    up.assert_no_changes().assert_says("'dataJsonWoVersion'");
    assert_eq!(unsent(&up), ["dataJsonWo"]);

    assert_eq!(held(), "planted-1");

    // The engine has stored the new input by now.
    assert_eq!(unsent(&project.preview()), ["dataJsonWo"]);
    declare("planted-1", 1);
    assert_eq!(unsent(&project.preview()), [""; 0]);

    declare("planted-2", 2);
    assert_eq!(unsent(&project.up()), [""; 0]);
    assert_eq!(held(), "planted-2");
    assert_eq!(unsent(project.preview().assert_no_changes()), [""; 0]);

    // The provider logs the secret as an indented part of a larger document.
    let log = fs::read_to_string(log).unwrap();
    assert!(
        log.contains("[secret]") && !log.contains("planted"),
        "{log}"
    );
}

#[test]
fn the_warning_outlasts_a_refresh_and_an_update_that_leaves_the_version_alone() {
    let mut project = Project::new();
    let write_only = json!({ "write_only": true });
    let login = json!({ "type": "list", "nesting": "block", "fields": { "user": {}, "pw_wo": write_only } });
    let fields = json!({ "note": {}, "pw_wo": write_only, "pw_wo_version": { "type": "int" }, "login": login });
    let types = json!({ "resources": { "account": { "fields": fields } } });
    let types = project.write("types.json", types.to_string());
    project.set_env("FIXTURE_TYPES", types);
    project.add(&tools::FRAMEWORK_FIXTURE, &[]);
    let declare = |password: &str, note: &str, ignored: &[&str]| {
        let logins = json!([{ "user": "u", "pwWo": password }]);
        project.program(json!({ "resources": { "it": {
            "type": "framework:Account",
            "properties": { "note": note, "pwWo": password, "pwWoVersion": 1, "logins": logins },
            "options": { "ignoreChanges": ignored },
        }}}));
    };
    declare("first", "a", &[]);
    project.up();
    declare("second", "a", &[]);
    assert_eq!(unsent(&project.up()), ["logins[*].pwWo", "pwWo"]);
    declare("second", "a", &["pwWo"]);
    let up = project.pulumi(&["up", "--refresh", "--skip-preview"]);
    assert_eq!(unsent(&up.succeeded()), ["logins[*].pwWo"]);

    // A value that has no version of its own goes with any update.
    declare("second", "b", &[]);
    assert_eq!(
        unsent(project.up().assert_changes(&[("it", Update)])),
        ["pwWo"]
    );
    assert_eq!(unsent(&project.preview()), ["pwWo"]);
}
