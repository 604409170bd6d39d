//! What a provider's process is given, what it may tell the user, and how it ends.

use std::os::unix::fs::{FileTypeExt, PermissionsExt};
use std::path::{Path, PathBuf};

use ferrospan_tests::{Client, Fixture, Package, Plugin, Project, Sandbox, tools};
use fs_err as fs;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use super::driver::Driver;
use super::{project_on, wait_until};

/// Asserts that no plugin of `sandbox` runs, nor any provider that logged one of `calls`, and that
/// their sockets are gone.
#[track_caller]
pub(crate) fn assert_nothing_is_left(sandbox: &Sandbox, calls: &[Value]) {
    let providers = Vec::from_iter(calls.iter().map(|call| call["pid"].to_string()));
    assert!(!providers.is_empty());
    let root = sandbox.path("").display().to_string();
    wait_until("every process has ended", || {
        let listing = sandbox.run("ps", &["-Aww", "-o", "pid=,stat=,args="]);
        listing.succeeded().stdout.lines().all(|line| {
            let mut fields = line.split_whitespace();
            let (pid, state) = (fields.next().unwrap(), fields.next().unwrap());
            let is_ours = line.contains(&root) || providers.iter().any(|it| it == pid);
            !is_ours || state.starts_with('Z')
        })
    });
    assert_eq!(socket_folders(sandbox), Vec::<PathBuf>::new());
}

fn socket_folders(sandbox: &Sandbox) -> Vec<PathBuf> {
    let entries = fs::read_dir(sandbox.path("tmp")).unwrap().flatten();
    let ours = entries.filter(|it| it.file_name().to_string_lossy().starts_with("ferrospan-"));
    ours.map(|entry| entry.path()).collect()
}

#[test]
fn the_socket_is_private_and_ends_with_a_killed_plugin_as_the_provider_does() {
    let driver = Driver::new(&tools::SDK_FIXTURE);
    let [folder] = &socket_folders(&driver.sandbox)[..] else {
        panic!("there is not one folder for the socket")
    };
    assert_eq!(mode(folder), 0o700);
    let mut entries = fs::read_dir(folder).unwrap().flatten();
    assert!(entries.any(|entry| entry.file_type().unwrap().is_socket()));

    let plugin = Pid::from_raw(driver.client.pid().try_into().unwrap()).unwrap();
    kill_process(plugin, Signal::KILL).unwrap();
    assert_nothing_is_left(&driver.sandbox, &driver.fixture.take_calls());
}

fn mode(path: &Path) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

/// The SDK fixture, run by a script that first does `before`.
fn wrapped_fixture(sandbox: &Sandbox, before: &str) -> PathBuf {
    let fixture = tools::SDK_FIXTURE.path().unwrap();
    let script = format!("#!/bin/sh\n{before}\nexec '{}'\n", fixture.display());
    let wrapper = sandbox.write("bin/terraform-provider-sdk", script);
    fs::set_permissions(&wrapper, std::fs::Permissions::from_mode(0o755)).unwrap();
    wrapper
}

#[test]
fn a_socket_in_the_temporary_folder_is_private_too_and_goes_alone() {
    for signal in [Signal::KILL, Signal::TERM] {
        let sandbox = Sandbox::new();
        let old_sdk = "unset PLUGIN_UNIX_SOCKET_DIR\numask 0\necho kept > \"$TMPDIR/artifact\"";
        let package = Package::local(&wrapped_fixture(&sandbox, old_sdk), &[]);
        let client = Client::configured(Plugin::under_test(), &sandbox, &package, &json!({}));
        client
            .create("sdk:index/thing:Thing", "it", &json!({}), false)
            .unwrap();
        let entries = fs::read_dir(sandbox.path("tmp")).unwrap().flatten();
        let sockets = entries.filter(|entry| entry.file_type().unwrap().is_socket());
        let [socket] = Vec::from_iter(sockets.map(|it| it.path()))
            .try_into()
            .unwrap();
        assert_eq!(mode(&socket), 0o600);

        let plugin = Pid::from_raw(client.pid().try_into().unwrap()).unwrap();
        kill_process(plugin, signal).unwrap();
        assert_nothing_is_left(&sandbox, &Fixture::of(&sandbox).take_calls());
        assert!(!socket.exists());
        assert!(sandbox.path("tmp/artifact").exists());
    }
}

#[test]
fn only_the_user_can_read_a_log() {
    let mut sandbox = Sandbox::new();
    let logs = [
        ("TF_LOG_PATH", "provider.log"),
        ("PULUMI_TF_DEBUG_GRPC", "calls.log"),
    ];
    let logs = logs.map(|(variable, name)| {
        sandbox.set_env(variable, sandbox.path(name));
        sandbox.path(name)
    });
    sandbox.set_env("TF_LOG", "trace");
    let provider = tools::SDK_FIXTURE.path().unwrap();
    // The second run finds files that everyone can read.
    for _ in 0..2 {
        sandbox
            .run(
                Plugin::Ferrospan.executable(),
                &["cache", "warm", provider.to_str().unwrap()],
            )
            .succeeded();
        for log in &logs {
            assert_ne!(fs::metadata(log).unwrap().len(), 0);
            assert_eq!(mode(log), 0o600);
            fs::set_permissions(log, std::fs::Permissions::from_mode(0o644)).unwrap();
        }
    }
}

#[test]
fn a_crash_under_many_calls_shows_its_trace_once() {
    let (project, fixture) = project_on(&tools::FRAMEWORK_FIXTURE);
    let slow = json!({ "type": "framework:Slow", "properties": { "seconds": 60 } });
    project.program(json!({ "resources": { "a": slow, "b": slow, "c": slow } }));
    fixture.inject(&json!([{ "call": "Create", "skip": 2, "action": "crash" }]));
    let up = project.try_up().failed();
    let errors = up.messages("error").concat();
    assert_eq!(errors.matches("provider crashed").count(), 3, "{up}");
    assert_eq!(up.text().matches("panic: injected").count(), 1, "{up}");
    up.assert_says("fault.go");
}

#[test]
fn the_provider_gets_no_credentials_of_pulumi_and_is_heard_only_under_tf_log() {
    let mut project = Project::new();
    let wrapper = wrapped_fixture(
        &project,
        "env > \"$FIXTURE_DIR/environment\"\necho 'a line of noise' >&2",
    );
    project.set_env("PULUMI_ACCESS_TOKEN", "an-access-token");
    project.set_env("CLOUD_SETTING", "inherited");
    project.add_path(&wrapper, &[]);
    project.configure("sdk", &json!({ "region": "a-stack-setting" }));
    project.program("resources: { it: { type: sdk:Thing } }");

    let up = project.pulumi(&["up", "--skip-preview", "--debug"]);
    let up = up.succeeded();
    up.assert_never_says("noise").assert_never_says("tf_rpc");
    assert_nothing_is_left(&project, &Fixture::of(&project).take_calls());
    let environment = fs::read_to_string(project.path("fixtures/environment")).unwrap();
    assert!(environment.contains("CLOUD_SETTING=inherited"));
    for hidden in ["an-access-token", "PASSPHRASE", "a-stack-setting"] {
        assert!(!environment.contains(hidden), "{environment}");
    }

    project.set_env("TF_LOG", "trace");
    let preview = project.pulumi(&["preview", "--debug"]).succeeded();
    preview.assert_says("noise").assert_says("tf_rpc");
}
