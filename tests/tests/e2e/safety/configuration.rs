//! Settings in each form that they come in, and the mistakes that `bad_input` does not make.

use ferrospan_tests::{Client, Package, Plugin, Sandbox, tools};
use serde_json::{Value, json};

use super::driver::{Driver, secret};
use super::{project_on, requests};

#[test]
fn every_form_of_a_setting_configures_the_provider_alike() {
    let native = json!({
        "region": "true", "insecure": true, "maxRetries": 3,
        "retry": { "maxAttempts": 2 }, "endpoints": [{ "service": "queue" }],
    });
    let each = |settings: &Value, change: fn(Value) -> Value| -> Value {
        let settings = settings.as_object().unwrap().clone().into_iter();
        settings.map(|(key, value)| (key, change(value))).collect()
    };
    let text = each(&native, |value| match value {
        Value::String(_) => value,
        _ => value.to_string().into(),
    });
    for settings in [each(&native, secret), each(&text, secret), text, native] {
        let driver = Driver::in_sandbox(Sandbox::new(), &tools::FRAMEWORK_FIXTURE, &settings);
        let config = &requests(&driver.fixture.take_calls(), "ConfigureProvider")[0]["config"];
        let arrived = json!([
            config["region"],
            config["insecure"],
            config["max_retries"],
            config["retry"]["max_attempts"],
            config["endpoint"][0]["service"],
        ]);
        assert_eq!(arrived, json!(["true", true, 3, 2, "queue"]), "{settings}");
    }
}

#[test]
fn a_snake_case_key_in_the_stacks_configuration_is_named_with_the_right_one() {
    let (project, fixture) = project_on(&tools::SDK_FIXTURE);
    project.configure("sdk", &json!({ "max_retries": 1 }));
    project.program("resources: { it: { type: sdk:Thing } }");
    let up = project.try_up().failed();
    up.assert_says("'max_retries'").assert_says("'maxRetries'");
    assert!(fixture.ids("sdk_thing").is_empty());
}

#[test]
fn a_misspelt_input_and_a_conflict_are_each_told_once() {
    let sandbox = Sandbox::new();
    let package = Package::local(&tools::LOCAL.path().unwrap(), &[]);
    let plugin = Client::configured(Plugin::under_test(), &sandbox, &package, &json!({}));
    let only_failure = |inputs: Value| {
        let checked = plugin.check("local:index/file:File", "it", &inputs);
        let mut failures = checked.unwrap().failures;
        assert_eq!(failures.len(), 1, "{failures:#?}");
        failures.remove(0).reason
    };
    let typo = only_failure(json!({ "filename": "f", "contnet": "a" }));
    assert!(
        typo.contains("'contnet'") && typo.contains("'content'"),
        "{typo}"
    );
    let conflict =
        only_failure(json!({ "filename": "f", "content": "a", "contentBase64": "Yg==" }));
    assert!(
        conflict.contains("contentBase64") && !conflict.contains('_'),
        "{conflict}"
    );
}
