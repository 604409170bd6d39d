//! What a provider's process is given, what it may tell the user, and how it ends.

use std::os::unix::fs::{FileTypeExt, PermissionsExt};
use std::path::PathBuf;

use ferrospan_tests::{Fixture, Project, Sandbox, tools};
use fs_err as fs;
use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use super::driver::Driver;
use super::{project_on, wait_until};

/// Asserts that no plugin of `sandbox` runs, nor any provider that logged one of `calls`, and that
/// their sockets are gone.
#[track_caller]
pub(super) fn assert_nothing_is_left(sandbox: &Sandbox, calls: &[Value]) {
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
    let mode = fs::metadata(folder).unwrap().permissions().mode();
    assert_eq!(mode & 0o777, 0o700);
    let mut entries = fs::read_dir(folder).unwrap().flatten();
    assert!(entries.any(|entry| entry.file_type().unwrap().is_socket()));

    let plugin = Pid::from_raw(driver.client.pid().try_into().unwrap()).unwrap();
    kill_process(plugin, Signal::KILL).unwrap();
    assert_nothing_is_left(&driver.sandbox, &driver.fixture.take_calls());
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
    let wrapper = format!(
        "#!/bin/sh\nenv > \"$FIXTURE_DIR/environment\"\necho 'a line of noise' >&2\nexec '{}'\n",
        tools::SDK_FIXTURE.path().unwrap().display()
    );
    let wrapper = project.write("bin/terraform-provider-sdk", wrapper);
    fs::set_permissions(&wrapper, std::fs::Permissions::from_mode(0o755)).unwrap();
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
