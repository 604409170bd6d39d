//! Each mistake gets one message that names it, in Pulumi's names, and changes nothing.

use std::os::unix::fs::PermissionsExt;

use ferrospan_tests::{Client, Fixture, Package, Plugin, Project, Sandbox, tools};
use fs_err as fs;
use serde_json::{Value, json};

/// Asserts that `pulumi package add` fails with one error that has all of `words`, and adds nothing.
#[track_caller]
fn assert_not_added(project: &Project, parameters: &[&str], words: &[&str]) {
    let manifest = || fs::read_to_string(project.path("project/Pulumi.yaml")).unwrap();
    let before = manifest();
    let run = project.package("add", parameters).failed();
    let errors = run.stderr.lines().filter(|line| line.starts_with("error:"));
    assert_eq!(errors.count(), 1, "{run}");
    for word in words {
        run.assert_says(word);
    }
    run.assert_never_says("panic");
    assert_eq!(manifest(), before);
    assert!(!project.path("project/sdks").exists());
}

#[test]
fn a_path_that_is_no_provider() {
    let project = Project::new();
    let program = |name: &str, mode: u32, text: &str| {
        let path = project.write(format!("project/terraform-provider-{name}"), text);
        fs::set_permissions(path, std::fs::Permissions::from_mode(mode)).unwrap();
    };
    program("plain", 0o644, "text");
    program("chatty", 0o755, "#!/bin/sh\necho 'Usage: chatty FILE'\n");
    program(
        "failing",
        0o755,
        "#!/bin/sh\necho 'libfoo is missing' >&2\nexit 3\n",
    );

    for (name, cause) in [
        ("absent", "No such file"),
        ("plain", "executable"),
        ("chatty", "not a Terraform provider"),
        ("failing", "libfoo is missing"),
    ] {
        let file = format!("terraform-provider-{name}");
        assert_not_added(&project, &[&format!("./{file}")], &[&file, cause]);
    }
}

#[test]
fn bad_arguments() {
    let project = Project::new();
    let random = tools::RANDOM.path().unwrap();
    let random = random.to_str().unwrap();
    assert_not_added(
        &project,
        &[random, "--inclde", "random_pet"],
        &["--inclde", "--include"],
    );
    assert_not_added(&project, &[random, "--include"], &["--include"]);
    assert_not_added(&project, &[random, "3.9.0"], &["3.9.0"]);
    assert_not_added(
        &project,
        &[random, "--include=random_pet", "--exclude=random_pet"],
        &["random_pet"],
    );
    assert_not_added(
        &project,
        &[random, "--provider-name", "no spaces"],
        &["no spaces"],
    );
    assert_not_added(
        &project,
        &["--include=random_pet"],
        &["required", "<PROVIDER>"],
    );
}

#[test]
fn a_provider_that_has_gone_missing() {
    let project = Project::new();
    let provider = project.link(
        "bin/terraform-provider-sdk",
        &tools::SDK_FIXTURE.path().unwrap(),
    );
    project.add_path(&provider, &[]);
    project.program("resources: { it: { type: sdk:Thing } }");
    project.up();
    let before = project.state();

    fs::remove_file(&provider).unwrap();
    for command in ["refresh", "destroy"] {
        let run = project.pulumi(&[command, "--skip-preview"]).failed();
        run.assert_says(provider.to_str().unwrap());
    }
    assert_eq!(project.state(), before);
    assert_eq!(Fixture::of(&project).ids("sdk_thing"), ["thing-1"]);
}

#[test]
fn bad_provider_settings() {
    let project = Project::new();
    project.add(&tools::FRAMEWORK_FIXTURE, &[]);
    project.program("resources: { it: { type: framework:Thing } }");
    for (settings, word) in [
        (json!({ "maxRetries": -1 }), "maxRetries"),
        (json!({ "maxRetries": "many" }), "maxRetries"),
        (json!({ "regoin": "north" }), "region"),
        (
            json!({ "endpoints": [{ "url": "here" }] }),
            "endpoints[0].service",
        ),
    ] {
        project.configure("framework", &settings);
        let run = project.try_up().failed();
        let errors = run.messages("error");
        assert_eq!(
            errors.iter().filter(|error| error.contains(word)).count(),
            1,
            "{run}"
        );
    }
    assert!(Fixture::of(&project).ids("framework_thing").is_empty());
}

/// Over gRPC, since the YAML host and the generated SDKs catch most of these themselves.
#[test]
fn bad_resource_inputs() {
    for provider in [&tools::SDK_FIXTURE, &tools::FRAMEWORK_FIXTURE] {
        let sandbox = Sandbox::new();
        let package = Package::local(&provider.path().unwrap(), &[]);
        let plugin = Client::configured(Plugin::under_test(), &sandbox, &package, &json!({}));
        let refuses = |kind: &str, inputs: Value, words: &[&str]| {
            let token = format!("{}:index/{}:{kind}", package.name, kind.to_lowercase());
            let failures = plugin.check(&token, "it", &inputs).unwrap().failures;
            let [failure] = failures.as_slice() else {
                panic!("{token} {inputs}: {failures:#?}")
            };
            let message = format!("{}: {}", failure.property, failure.reason);
            assert!(
                words.iter().all(|word| message.contains(word)),
                "{token} {inputs}: {message}"
            );
        };

        let part = json!({ "size": 1 });
        refuses(
            "Required",
            json!({ "parts": [part] }),
            &["text", "required"],
        );
        refuses("Required", json!({ "text": "t" }), &["parts"]);
        refuses(
            "Required",
            json!({ "text": "t", "parts": [part, part, part] }),
            &["parts", "2"],
        );
        refuses(
            "Required",
            json!({ "text": "t", "parts": [part, {}] }),
            &["parts[1].size", "required"],
        );
        refuses(
            "Importable",
            json!({ "connectionLimit": "many" }),
            &["connectionLimit", "number"],
        );
        refuses(
            "Blocks",
            json!({ "rules": [{ "port": [22] }] }),
            &["rules[0].port", "number"],
        );
        refuses(
            "Blocks",
            json!({ "settings": "large" }),
            &["settings", "object"],
        );
        refuses(
            "Importable",
            json!({ "connection_limit": 1 }),
            &["connection_limit", "connectionLimit"],
        );

        let unknown = format!("{}:index/thong:Thong", package.name);
        assert!(
            plugin
                .check(&unknown, "it", &json!({}))
                .unwrap_err()
                .message()
                .contains(&unknown)
        );
    }
}

#[test]
fn a_second_parameterize_with_other_arguments() {
    let sandbox = Sandbox::new();
    let plugin = Client::launch(Plugin::under_test(), &sandbox);
    plugin.handshake();
    let [random, time] = [&tools::RANDOM, &tools::TIME].map(|tool| tool.path().unwrap());
    assert_eq!(
        plugin
            .parameterize_args(&[random.to_str().unwrap()])
            .unwrap()
            .name,
        "random"
    );

    let refusal = plugin
        .parameterize_args(&[time.to_str().unwrap()])
        .unwrap_err();
    assert!(refusal.message().contains("random"), "{refusal}");

    // The first package is untouched, and may be asked for again in either form.
    assert_eq!(
        plugin
            .parameterize_args(&[random.to_str().unwrap()])
            .unwrap()
            .name,
        "random"
    );
    assert_eq!(
        plugin
            .parameterize_value(&Package::local(&random, &[]))
            .unwrap()
            .name,
        "random"
    );
    plugin.configure(&json!({})).unwrap();
    let pet = plugin
        .create(
            "random:index/pet:Pet",
            "pet",
            &json!({ "length": 4 }),
            false,
        )
        .unwrap();
    assert_eq!(pet.id.split('-').count(), 4);
}

/// A Pulumi from before parameterized packages starts the plugin, and never calls `Parameterize`.
#[test]
fn the_calls_of_a_pulumi_that_is_too_old() {
    let sandbox = Sandbox::new();
    let plugin = Client::launch(Plugin::under_test(), &sandbox);
    plugin.configure(&json!({})).unwrap();
    let checked = plugin.check("random:index/pet:Pet", "pet", &json!({}));
    let refusal = checked.unwrap_err();
    assert!(refusal.message().contains("Pulumi 3.248.0"), "{refusal}");
}
