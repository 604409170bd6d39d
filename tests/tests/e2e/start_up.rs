//! What a start asks of the provider, as the fixture's own log counts it.

use std::io::Write;
use std::path::PathBuf;
use std::time::SystemTime;

use ferrospan_tests::{
    Client, Fixture, Package, Plugin, Project, Sandbox, Tool, from_struct, tools,
};
use fs_err as fs;
use fs_err::os::unix::fs::OpenOptionsExt;
use serde_json::{Value, json};

use crate::safety::wait_until;

const SCHEMA: &str = "GetProviderSchema";
const VALIDATE: &str = "ValidateProviderConfig";
const THING: &str = "sdk:index/thing:Thing";

struct Machine {
    sandbox: Sandbox,
    package: Package,
}

impl Machine {
    fn new() -> Self {
        let sandbox = Sandbox::new();
        Plugin::Ferrospan.install(&sandbox);
        let provider = sandbox.link(
            "terraform-provider-sdk",
            &tools::SDK_FIXTURE.path().unwrap(),
        );
        let package = Package::local(&provider, &[]);
        Self { sandbox, package }
    }

    fn start(&self, settings: &Value) -> Client {
        Client::configured(Plugin::Ferrospan, &self.sandbox, &self.package, settings)
    }

    /// Starts the plugin, plans a thing, and returns the calls that the provider saw.
    fn plan(&self, settings: &Value) -> Vec<String> {
        assert_plans_a_thing(&self.start(settings));
        self.calls()
    }

    fn calls(&self) -> Vec<String> {
        names(&Fixture::of(&self.sandbox).take_calls())
    }

    fn index(&self) -> PathBuf {
        let folder = fs::read_dir(self.sandbox.path("pulumi/ferrospan/schemas-v3")).unwrap();
        let [index] = Vec::from_iter(folder).try_into().unwrap();
        index.unwrap().path()
    }
}

fn assert_plans_a_thing(client: &Client) {
    let planned = client
        .create(THING, "it", &json!({ "note": "hello" }), true)
        .unwrap();
    assert_eq!(from_struct(&planned.properties.unwrap())["note"], "hello");
}

fn names(calls: &[Value]) -> Vec<String> {
    let name = |call: &Value| call["call"].as_str().unwrap().to_owned();
    calls.iter().map(name).collect()
}

fn count(calls: &[String], call: &str) -> usize {
    calls.iter().filter(|made| *made == call).count()
}

#[test]
fn a_warm_start_only_configures_and_plans() {
    let machine = Machine::new();
    let cold = machine.plan(&json!({}));
    assert_eq!((count(&cold, SCHEMA), count(&cold, VALIDATE)), (1, 1));
    let mut warm = machine.plan(&json!({}));
    warm.retain(|call| call != "StopProvider");
    assert_eq!(
        warm,
        [
            "ConfigureProvider",
            "ValidateResourceConfig",
            "PlanResourceChange"
        ]
    );
}

/// Damage is noticed only in what is decoded, and is then repaired with a schema call.
#[test]
fn a_warm_start_decodes_only_the_types_that_it_uses() {
    let machine = Machine::new();
    machine.plan(&json!({}));
    let mut index = fs::read(machine.index()).unwrap();
    let text = b"What the thing is called";
    let in_thing = index
        .windows(text.len())
        .position(|bytes| bytes == text)
        .unwrap();
    index[in_thing] ^= 1;
    fs::write(machine.index(), index).unwrap();

    let client = machine.start(&json!({}));
    client
        .create("sdk:index/named:Named", "it", &json!({}), true)
        .unwrap();
    assert_eq!(count(&machine.calls(), SCHEMA), 0);
    assert_plans_a_thing(&client);
    assert_eq!(count(&machine.calls(), SCHEMA), 1);
    assert_eq!(count(&machine.plan(&json!({})), SCHEMA), 0);
}

#[test]
fn a_changed_configuration_is_validated_and_an_invalid_one_always_reported() {
    let machine = Machine::new();
    machine.plan(&json!({ "maxRetries": 1 }));
    assert_eq!(
        count(&machine.plan(&json!({ "maxRetries": 2 })), VALIDATE),
        1
    );
    for _ in 0..2 {
        let client = Client::launch(Plugin::Ferrospan, &machine.sandbox);
        client.parameterize_value(&machine.package).unwrap();
        let checked = client
            .check_config("sdk", &json!({ "maxRetries": -1 }))
            .unwrap();
        assert!(
            checked.failures[0].reason.contains("'maxRetries'"),
            "{:?}",
            checked.failures
        );
    }
}

#[test]
fn nothing_changes_before_the_provider_has_validated_its_configuration() {
    let mut machine = Machine::new();
    machine.plan(&json!({}));
    machine.sandbox.set_env("CLOUD_TOKEN", "another");
    let fixture = Fixture::of(&machine.sandbox);
    fixture.inject(&json!([{ "call": VALIDATE, "action": "error", "message": "token expired" }]));

    // The second start shows that a failure is not remembered as a success.
    for _ in 0..2 {
        let client = machine.start(&json!({}));
        assert_plans_a_thing(&client);
        let refused = client.create(THING, "it", &json!({}), false).unwrap_err();
        assert!(refused.message().contains("token expired"), "{refused}");
    }
    assert_eq!(count(&machine.calls(), "ApplyResourceChange"), 0);

    fixture.inject(&json!([]));
    let client = machine.start(&json!({}));
    for name in ["first", "second"] {
        client.create(THING, name, &json!({}), false).unwrap();
    }
    assert_eq!(count(&machine.calls(), VALIDATE), 1);
    assert_eq!(fixture.ids("sdk_thing").len(), 2);
}

#[test]
fn a_validation_serves_changes_in_the_same_environment_and_folder() {
    let mut project = Project::with(Plugin::Ferrospan);
    project.add(&tools::SDK_FIXTURE, &[]);
    let fixture = Fixture::of(&project);
    let mut notes = 0..;
    let mut validations_for_a_change = |project: &Project, folder: &str| {
        let properties = json!({ "note": notes.next().unwrap().to_string() });
        let thing = json!({ "type": THING, "properties": properties });
        let program = json!({ "resources": { "it": thing } });
        project.write(format!("{folder}/Main.yaml"), program.to_string());
        fixture.take_calls();
        let folder = format!("--cwd=../{folder}");
        project
            .pulumi(&["up", "--skip-preview", "--stack=test", &folder])
            .succeeded();
        let calls = names(&fixture.take_calls());
        assert_eq!(count(&calls, "ApplyResourceChange"), 1);
        count(&calls, VALIDATE)
    };
    assert_eq!(validations_for_a_change(&project, "project"), 1);

    for name in ["_", "OLDPWD", "SHLVL"] {
        project.set_env(name, "2");
    }
    assert_eq!(validations_for_a_change(&project, "project"), 0);

    project.set_env("CLOUD_TOKEN", "another");
    assert_eq!(validations_for_a_change(&project, "project"), 1);
    assert_eq!(validations_for_a_change(&project, "project"), 0);

    project.run("cp", &["-R", ".", "../copy"]).succeeded();
    assert_eq!(validations_for_a_change(&project, "copy"), 1);
}

#[test]
fn a_new_environment_is_validated_unasked_and_a_plan_does_not_wait_for_that() {
    let mut machine = Machine::new();
    machine.plan(&json!({}));
    machine.sandbox.set_env("CLOUD_TOKEN", "another");
    Fixture::of(&machine.sandbox).inject(&json!([{ "call": VALIDATE, "action": "hang" }]));

    let client = machine.start(&json!({}));
    let sign = machine.sandbox.path("fixtures/hanging");
    wait_until("the provider validates", || sign.exists());
    assert_plans_a_thing(&client);
    assert_eq!(count(&machine.calls(), VALIDATE), 1);
}

#[test]
fn a_provider_that_needs_its_schema_call_always_gets_it() {
    let mut machine = Machine::new();
    machine.sandbox.set_env("FIXTURE_NEEDS_SCHEMA", "1");
    machine.plan(&json!({}));
    assert_eq!(machine.plan(&json!({}))[0], SCHEMA);
}

#[test]
fn a_changed_binary_is_asked_again() {
    let machine = Machine::new();
    machine.plan(&json!({}));
    machine.sandbox.link(
        "terraform-provider-sdk",
        &tools::FRAMEWORK_FIXTURE.path().unwrap(),
    );
    let client = machine.start(&json!({}));
    client
        .create("sdk:index/nested:Nested", "it", &json!({}), true)
        .unwrap();
    assert_eq!(count(&machine.calls(), SCHEMA), 1);
}

#[test]
fn a_binary_that_is_rebuilt_with_the_same_size_and_time_is_asked_again() {
    let machine = Machine::new();
    let build = |fixture: &Tool| {
        let script = format!("#!/bin/sh\nexec {:?}\n", fixture.path().unwrap());
        let path = machine.sandbox.path("terraform-provider-sdk");
        let mut options = fs::File::options();
        let mut file = options
            .create(true)
            .write(true)
            .mode(0o755)
            .open(path)
            .unwrap();
        file.write_all(format!("{script:1000}").as_bytes()).unwrap();
        file.set_modified(SystemTime::UNIX_EPOCH).unwrap();
    };
    fs::remove_file(machine.sandbox.path("terraform-provider-sdk")).unwrap();
    build(&tools::SDK_FIXTURE);
    machine.plan(&json!({}));
    assert_eq!(count(&machine.plan(&json!({})), SCHEMA), 0);

    build(&tools::FRAMEWORK_FIXTURE);
    let client = machine.start(&json!({}));
    client
        .create("sdk:index/nested:Nested", "it", &json!({}), true)
        .unwrap();
    assert_eq!(count(&machine.calls(), SCHEMA), 1);
}

#[test]
fn a_truncated_or_unwritable_cache_costs_only_time() {
    let mut machine = Machine::new();
    machine.plan(&json!({}));
    fs::write(machine.index(), "short").unwrap();
    assert_eq!(count(&machine.plan(&json!({})), SCHEMA), 1);

    // Permissions would not stop root, but nobody can make a folder inside a file.
    let file = machine.sandbox.write("file", "");
    machine
        .sandbox
        .set_env("FERROSPAN_CACHE_DIR", file.join("cache"));
    for _ in 0..2 {
        let calls = machine.plan(&json!({}));
        assert_eq!((count(&calls, SCHEMA), count(&calls, VALIDATE)), (1, 1));
    }
}

#[test]
fn eight_racing_processes_leave_one_good_index() {
    let machine = Machine::new();
    std::thread::scope(|threads| {
        for _ in 0..8 {
            threads.spawn(|| assert_plans_a_thing(&machine.start(&json!({}))));
        }
    });
    machine.calls();
    assert!(machine.index().is_file());
    assert_eq!(count(&machine.plan(&json!({})), SCHEMA), 0);
}
