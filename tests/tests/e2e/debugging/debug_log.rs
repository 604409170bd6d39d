//! What `pulumi --debug` and `FERROSPAN_LOG` show. The sweep of secrets covers what they must not.

use std::os::unix::fs::PermissionsExt;

use ferrospan_tests::registry::{PLATFORM, Registry, Zip};
use ferrospan_tests::{Fixture, Plugin, Project, Run, Sandbox, Vault, tools};
use fs_err as fs;
use serde_json::json;

use super::assert_in_order;

fn up(project: &Project) -> Run {
    project
        .pulumi(&["up", "--skip-preview", "--debug"])
        .succeeded()
}

#[test]
fn each_resource_shows_its_provider_its_calls_and_the_plans_verdict() {
    let mut project = Project::new();
    project.add(&tools::SDK_FIXTURE, &[]);
    let declare = |project: &Project, text: &str| {
        project.program(json!({ "resources": {
            "same": { "type": "sdk:Thing" },
            "edited": { "type": "sdk:Thing", "properties": { "note": text } },
            "replaced": { "type": "sdk:Thing", "properties": { "key": text } },
        }}));
    };
    declare(&project, "first");
    let first = up(&project);
    let path = tools::SDK_FIXTURE.path().unwrap();
    let provider = format!("sdk 0.0.0 at {} (a local file)", path.display());
    assert_in_order(
        &first.debug_of("same"),
        &[
            &format!("Check: the type is sdk_thing, of the provider {provider}"),
            "Check: the provider's ValidateResourceConfig took ",
            "Create: the plan creates the object",
            "Create: the provider's ApplyResourceChange took ",
            "Create: the ledger keeps this object",
            "Create: answered after ",
        ],
    );

    // Asking for a log does not cost the remembered validation.
    project.set_env("FERROSPAN_LOG", "./ferrospan.log");
    declare(&project, "second");
    let second = up(&project);
    second
        .assert_says("Parameterize: the schema's index is in the cache")
        .assert_says("CheckConfig: the cache remembers that these settings are valid")
        .assert_never_says("ValidateProviderConfig");
    for (name, plan, answer) in [
        ("same", "changes nothing", "that nothing changes"),
        (
            "edited",
            "updates the object in place",
            "to update it, for note",
        ),
        (
            "replaced",
            "replaces the object, for key",
            "to replace it, for key",
        ),
    ] {
        let (plan, answer) = (
            format!("Diff: the plan {plan}\n"),
            format!("Diff: tells Pulumi {answer}\n"),
        );
        assert_in_order(&second.debug_of(name), &[&plan, &answer]);
    }
    for data in ["thing-1", "first", "second"] {
        assert!(
            second.debug.iter().all(|it| !it.message.contains(data)),
            "{data} in {second}"
        );
    }

    Fixture::of(&project).remove(
        "sdk_thing",
        second.step("same").outputs["thingId"].as_str().unwrap(),
    );
    let refresh = project.pulumi(&["refresh", "--skip-preview", "--debug"]);
    let gone = "Read: tells Pulumi that there is no such object";
    assert_in_order(&refresh.debug_of("same"), &[gone]);
    assert!(!refresh.debug_of("edited").contains(gone));
}

#[test]
fn the_guide_shows_what_a_preview_prints() {
    let mut registry = Registry::new();
    registry.publish("3.9.0", &[(PLATFORM, &Zip::random(&tools::RANDOM))]);
    let mut project = Project::new();
    registry.serve(&mut project);
    project.package("add", &["hashicorp/random"]).succeeded();
    let pet = |length| json!({ "resources": { "pet": { "type": "random:Pet", "properties": { "length": length } } } });
    project.program(pet(2));
    project.up();
    project.program(pet(3));
    let preview = project.pulumi(&["preview", "--debug"]).succeeded();

    let guide = include_str!("../../../../docs/guides/debugging.md");
    let shown = guide.lines().filter(|line| line.starts_with("    debug: "));
    let shown = Vec::from_iter(shown);
    assert!(!shown.is_empty());
    for line in shown {
        let duration = |it: char| it.is_ascii_digit() || it == '.';
        let timeless = line
            .strip_suffix("ms")
            .map_or(line, |it| it.trim_end_matches(duration));
        assert_in_order(&preview.stdout, &Vec::from_iter(timeless.split('…')));
    }
}

#[test]
fn a_delete_shows_what_the_ledger_decided() {
    let project = Project::new();
    project.add(&tools::LOCAL, &[]);
    let file = |path: &str, content: &str| json!({ "type": "local:File", "properties": { "filename": path, "content": content } });
    project.program(json!({ "resources": {
        "renamed": file("a.txt", "one"), "rewritten": file("b.txt", "two"), "removed": file("c.txt", "three"),
    }}));
    project.up();
    project
        .program(json!({ "resources": { "a": file("a.txt", "one"), "b": file("b.txt", "new") } }));
    let run = up(&project);
    let expected: [(_, &[_]); 4] = [
        (
            "renamed",
            &["the ledger keeps this very object as 'a', so it is not deleted"],
        ),
        (
            "removed",
            &["the ledger keeps no object that this may affect, so it is deleted"],
        ),
        (
            "rewritten",
            &[
                "the ledger keeps 'b', which this may affect",
                "so it is deleted",
            ],
        ),
        (
            "b",
            &[
                "Guard: deleting the old object of 'rewritten' may affect this one",
                "the delete undid this object",
                "ApplyResourceChange",
            ],
        ),
    ];
    for (name, parts) in expected {
        assert_in_order(&run.debug_of(name), parts);
    }
}

#[test]
fn the_engine_is_sent_nothing_unless_it_will_show_it() {
    let mut project = Project::new();
    project.add(&tools::FRAMEWORK_FIXTURE, &[]);
    project.program("resources: { it: { type: framework:Thing } }");
    let is_sent = |project: &Project, flags: &[&str]| {
        let run = project.pulumi(&[&["preview"], flags].concat()).succeeded();
        let is_sent = run
            .debug
            .iter()
            .any(|it| it.message.contains("answered after"));
        assert_eq!(is_sent, run.text().contains("answered after"), "{run}");
        is_sent
    };
    assert!(!is_sent(&project, &[]));
    assert!(is_sent(&project, &["-d"]));
    project.set_env("PULUMI_OPTION_DEBUG", "true");
    assert!(is_sent(&project, &[]));
}

#[test]
fn a_file_gets_the_log_of_every_process_with_times_and_resources() {
    let mut project = Project::new();
    let log = project.path("ferrospan.log");
    project.set_env("FERROSPAN_LOG", &log);
    project.add(&tools::FRAMEWORK_FIXTURE, &[]);
    project.program(
        "
variables: { info: { fn::invoke: { function: framework:getInfo } } }
resources: { it: { type: framework:Slow, properties: { seconds: 3 } } }",
    );
    Fixture::of(&project).inject(&json!([{ "call": "Delete", "action": "grpc_error" }]));
    assert_eq!(project.up().debug_of("it"), "");
    project.pulumi(&["destroy", "--skip-preview"]).failed();

    let text = fs::read_to_string(&log).unwrap();
    let urn = "urn:pulumi:test::app::framework:index/slow:Slow::it";
    assert_in_order(
        &text,
        &[
            "the schema is to be read afresh",
            &format!(
                "call{{method=Create urn={urn}}}: the provider's ApplyResourceChange is still running"
            ),
            "the provider's ApplyResourceChange took ",
            &format!(
                "call{{method=Delete urn={urn}}}: the provider's ApplyResourceChange failed (Internal)"
            ),
            "failed after ",
        ],
    );
    assert_in_order(
        &text,
        &["function=framework:index/getInfo:getInfo}: the provider's ReadDataSource took "],
    );
    for line in text.lines() {
        assert!(
            humantime::parse_rfc3339(line.split(' ').next().unwrap()).is_ok(),
            "{line}"
        );
    }
    assert_eq!(
        fs::metadata(log).unwrap().permissions().mode() & 0o777,
        0o600
    );
}

#[test]
fn a_command_shows_where_a_provider_came_from() {
    let mut registry = Registry::new();
    registry.publish("3.9.0", &[(PLATFORM, &Zip::random(&tools::RANDOM))]);
    let mut sandbox = Sandbox::new();
    registry.serve(&mut sandbox);
    let schema = |sandbox: &Sandbox| {
        let arguments = ["schema", "random", "random_pet"];
        sandbox
            .run(Plugin::Ferrospan.executable(), &arguments)
            .succeeded()
    };
    sandbox.set_env("FERROSPAN_LOG", "stderr");
    let (cold, warm) = (schema(&sandbox), schema(&sandbox));
    assert_in_order(
        &cold.stderr,
        &[
            "is 3.9.0, the newest that is allowed",
            "is not in the download cache",
            "comes from its registry",
            "the provider is random 3.9.0 at /",
            "(installed from registry.opentofu.org/hashicorp/random)",
            "started the provider in ",
            "the provider's GetProviderSchema took ",
        ],
    );
    warm.assert_says("is in the download cache")
        .assert_never_says("comes from");

    sandbox.remove_env("FERROSPAN_LOG");
    let quiet = schema(&sandbox);
    assert_eq!((&*quiet.stderr, quiet.stdout), ("", warm.stdout));
}

#[test]
fn a_log_that_cannot_be_written_fails_a_command_and_only_warns_in_a_run() {
    let mut project = Project::new();
    project.add(&tools::RANDOM, &[]);
    project.program("resources: { it: { type: random:Pet } }");
    for (value, complaint) in [
        (
            "debug",
            "FERROSPAN_LOG is 'debug'. Set it to stderr, or to a file",
        ),
        (
            "absent/x.log",
            "FERROSPAN_LOG names absent/x.log, which cannot be written",
        ),
    ] {
        project.set_env("FERROSPAN_LOG", value);
        project
            .ferrospan(&["cache", "list"])
            .failed()
            .assert_says(complaint);
        project
            .preview()
            .assert_says(&format!("warning: {complaint}"));
    }
}

#[test]
fn a_real_servers_paths_and_secrets_stay_out() {
    let vault = Vault::start();
    let mut project = Project::new();
    project.add(&tools::VAULT_PROVIDER, &["--include", "vault_kv_secret_v2"]);
    project.configure("vault", &vault.settings());
    let log = project.path("ferrospan.log");
    project.set_env("FERROSPAN_LOG", &log);
    let mut sent = String::new();
    for (name, text) in [
        ("planted-a", "planted-1"),
        ("planted-a", "planted-2"),
        ("planted-b", "planted-2"),
    ] {
        let properties = json!({
            "mount": "secret",
            "name": name,
            "dataJson": json!({ "password": text }).to_string(),
            "customMetadata": { "data": { text: "planted-value" } },
        });
        project.program(json!({ "resources": { "it": { "type": "vault:KvSecretV2", "properties": properties } } }));
        sent += &up(&project).debug_of("it");
    }
    for text in [sent, fs::read_to_string(log).unwrap()] {
        assert_in_order(
            &text,
            &[
                "the plan creates",
                "to update it, for customMetadata, dataJson",
                "to replace it, for name",
                "so it is deleted",
            ],
        );
        assert!(
            !text.contains("planted") && !text.contains("root-token"),
            "{text}"
        );
    }
}
