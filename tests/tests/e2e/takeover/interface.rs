//! The Go plugin's arguments, variables and methods.

use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};

use ferrospan_proto::pulumirpc as rpc;
use ferrospan_tests::registry::Registry;
use ferrospan_tests::{Client, Fixture, Package, Plugin, Sandbox, from_struct, to_struct, tools};
use fs_err as fs;
use serde_json::{Value, json};

use super::assert_alike;
use super::schema::compare;

fn framework() -> Package {
    Package::local(&tools::FRAMEWORK_FIXTURE.path().unwrap(), &[])
}

/// What `ask` finds out from the Go plugin, and from ours in its place.
fn from_both<T>(ask: impl Fn(Plugin, &Sandbox) -> T) -> [T; 2] {
    [Plugin::Go, Plugin::DropIn].map(|plugin| ask(plugin, &Sandbox::new()))
}

/// The schema holds the parameter value, so this compares that too, byte for byte.
#[test]
fn arguments_select_and_rename_as_in_the_go_plugin() {
    for flags in [
        "--include sdk_thing,sdk_securitypolicy --include=sdk_2fa,sdk_thing,<unknown&>",
        "--exclude sdk_deep,sdk_thing --provider-name other-name",
    ] {
        let flags = Vec::from_iter(flags.split(' '));
        compare(&Sandbox::new(), &tools::SDK_FIXTURE, &flags);
    }
}

#[test]
fn the_flags_for_documentation_are_accepted_and_not_stored() {
    let sandbox = Sandbox::new();
    let provider = tools::NULL.path().unwrap();
    let plugin = Client::launch(Plugin::DropIn, &sandbox);
    let path = provider.to_str().unwrap();
    let flags = ["--upstreamRepoPath", "docs", "--indexDocOutDir=out"];
    plugin
        .parameterize_args(&[&[path], &flags[..]].concat())
        .unwrap();
    // A process takes a second parameter only if it equals the first.
    plugin
        .parameterize_value(&Package::local(&provider, &[]))
        .unwrap();
}

#[test]
fn settings_are_stored_as_the_go_plugin_stores_them() {
    let typed = json!({
        "version": "0.0.0", "region": "<north>", "insecure": false, "maxRetries": 1e6, "token": "t",
        "defaultTags": { "b": "<&>\u{2028}\u{7f}\u{8}\u{c}\"", "a": "é😀", "Z": "" },
        "retry": { "mode": "m", "maxAttempts": 2 },
        "endpoints": [{ "service": "s", "url": null }],
    });
    let textual = json!({
        "insecure": "true", "maxRetries": "3.0", "defaultTags": "{ \"b\": \"1\", \"a\": \"<\" }",
        "retry": "{\"mode\": \"m\"}", "endpoints": "[{\"service\": \"s\", \"apiKey\": \"k\"}]",
    });
    let empty = json!({ "region": "", "insecure": "", "maxRetries": "", "defaultTags": "", "endpoints": "" });
    let nulls = json!({ "region": null, "insecure": null, "retry": null });
    let [go, ours] = from_both(|plugin, sandbox| {
        let client = Client::launch(plugin, sandbox);
        client.handshake();
        client.parameterize_value(&framework()).unwrap();
        let stored = [&typed, &textual, &empty, &nulls].map(|settings| {
            let checked = client.check_config("framework", settings).unwrap();
            assert_eq!(checked.failures, []);
            from_struct(&checked.inputs.unwrap())
        });
        json!(stored)
    });
    assert_alike("the checked settings", &go, &ours);
}

#[test]
fn a_seed_gives_the_name_that_the_go_plugin_generates() {
    let [go, ours] = from_both(|plugin, sandbox| {
        let client = Client::configured(plugin, sandbox, &framework(), &json!({}));
        ["a", "web", "wëb 2"].map(|name| {
            let checked = client.check("framework:index/thing:Thing", name, &json!({}));
            from_struct(&checked.unwrap().inputs.unwrap())["name"].take()
        })
    });
    assert!(ours[1].as_str().unwrap().starts_with("web-"));
    assert_eq!(go, ours);
}

#[test]
fn terraform_config_returns_what_the_go_plugin_does() {
    let settings = json!({
        "region": "north", "maxRetries": 2, "token": "t", "defaultTags": { "camelKey": "v" },
        "retry": { "maxAttempts": 3 }, "endpoints": [{ "service": "s", "apiKey": "k" }],
    });
    let [go, ours] = from_both(|plugin, sandbox| {
        let client = Client::configured(plugin, sandbox, &framework(), &settings);
        let request = rpc::CallRequest {
            tok: "pulumi:providers:framework/terraformConfig".into(),
            args: Some(to_struct(&json!({}))),
            ..Default::default()
        };
        let reply = client.call(async |rpc| rpc.call(request).await).unwrap();
        from_struct(&reply.r#return.unwrap())
    });
    assert_eq!(ours["result"]["max_retries"]["value"], 2);
    assert_alike("terraformConfig", &go, &ours);
}

#[test]
fn only_terraforms_mapping_of_this_provider_is_offered() {
    let sandbox = Sandbox::new();
    let plugin = Client::launch(Plugin::DropIn, &sandbox);
    let mapping = |key: &str, provider: &str| {
        let request = rpc::GetMappingRequest {
            key: key.into(),
            provider: provider.into(),
        };
        plugin.call(async |rpc| rpc.get_mapping(request).await)
    };
    // The converter asks every installed plugin, parameterized or not.
    assert_eq!(mapping("terraform", "").unwrap().provider, "");
    plugin.parameterize_value(&framework()).unwrap();
    assert_eq!(mapping("helm", "").unwrap().provider, "");
    let refusal = mapping("terraform", "aws").unwrap_err();
    assert!(refusal.message().contains("framework, not aws"));

    let mapped: Value = serde_json::from_slice(&mapping("tf", "").unwrap().data).unwrap();
    assert_eq!(
        mapped["functions"]["parse_arn"]["tok"],
        "framework:index/parseArn:parseArn"
    );
}

#[test]
fn calls_to_the_provider_are_logged_on_request() {
    let mut sandbox = Sandbox::new();
    let log = sandbox.path("calls.log");
    sandbox.set_env("PULUMI_TF_DEBUG_GRPC", &log);
    let plugin = Client::configured(Plugin::DropIn, &sandbox, &framework(), &json!({}));
    let inputs = json!({ "password": "hunter2-hunter2" });
    plugin
        .create("framework:index/thing:Thing", "it", &inputs, false)
        .unwrap();
    let log = fs::read_to_string(log).unwrap();
    assert!(log.contains("ApplyResourceChange"), "{log}");
    assert!(!log.contains("hunter2"), "{log}");
}

#[test]
fn a_provider_that_is_running_already_is_attached_to() {
    const COOKIE: &str = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2";
    let mut sandbox = Sandbox::new();
    let mut command = sandbox.command(tools::FRAMEWORK_FIXTURE.path().unwrap());
    command
        .env("TF_PLUGIN_MAGIC_COOKIE", COOKIE)
        .stderr(Stdio::null());
    let mut provider = Ended(command.stdout(Stdio::piped()).spawn().unwrap());
    let mut lines = BufReader::new(provider.0.stdout.as_mut().unwrap()).lines();
    let handshake = lines.next().unwrap().unwrap();
    let socket = handshake.split('|').nth(3).unwrap();

    // This registry has no such provider.
    let registry = Registry::new();
    registry.serve(&mut sandbox);
    let address = format!("{}/acme/framework", registry.host());
    let running = json!({ &address: {
        "Protocol": "grpc", "ProtocolVersion": 6, "Pid": provider.0.id(), "Test": true,
        "Addr": { "Network": "unix", "String": socket },
    }});
    sandbox.set_env("PULUMI_BRIDGE_REATTACH_PROVIDERS", running.to_string());
    let package = Package {
        value: json!({ "remote": { "url": address, "version": "0.0.0" } }),
        ..framework()
    };
    let plugin = Client::configured(Plugin::DropIn, &sandbox, &package, &json!({}));
    let created = plugin.create("framework:index/thing:Thing", "it", &json!({}), false);
    assert_eq!(created.unwrap().id, "thing-1");
    drop(plugin);

    let calls = Fixture::of(&sandbox).take_calls();
    assert!(calls.iter().all(|call| call["pid"] == provider.0.id()));
    assert!(provider.0.try_wait().unwrap().is_none(), "it was ended");
}

/// A process that ends with the test.
struct Ended(Child);

impl Drop for Ended {
    fn drop(&mut self) {
        let _ = self.0.kill();
        let _ = self.0.wait();
    }
}
