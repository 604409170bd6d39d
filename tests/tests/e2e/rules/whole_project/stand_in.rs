//! But for the rules, Pulumi behaves with the stand-in as it does without.

use std::os::unix::fs::PermissionsExt;

use ferrospan_tests::{Fixture, Project, tools};
use serde_json::json;

use super::*;
use crate::safety::processes::assert_nothing_is_left;
use crate::safety::wait_until;

/// What `work` yields, which must be the same once rules are on.
#[track_caller]
fn same_with_rules(project: &Project, work: impl Fn() -> String) -> String {
    let without = work();
    turn_on(project, "[]");
    assert_eq!(work(), without);
    rules(project, &["remove"]).succeeded();
    without
}

#[test]
fn other_commands_behave_as_without_it() {
    let project = project_in(Language::Yaml);
    project.write(
        "project/source/main.pp",
        "output greeting {\n  value = \"hello\"\n}\n",
    );
    let converted = same_with_rules(&project, || {
        let about = project.pulumi(&["about", "--json"]).succeeded().json();
        project.add(&tools::SDK_FIXTURE, &["--include", TYPES]);
        fs::remove_dir_all(project.path("project/sdks")).unwrap();
        project.pulumi(&["install"]).succeeded();
        let convert =
            "convert --cwd=source --from=pcl --language=yaml --out=../../out --generate-only";
        project
            .pulumi(&Vec::from_iter(convert.split(' ')))
            .succeeded();
        let mut sdk = fs::read_dir(project.path("project/sdks/sdk")).unwrap();
        let sdk = fs::read_to_string(sdk.next().unwrap().unwrap().path()).unwrap();
        format!(
            "{} {} {sdk} {}",
            about["runtime"],
            about["plugins"],
            read(&project, "out/Main.yaml")
        )
    });
    assert!(converted.contains("greeting: hello"), "{converted}");
}

#[test]
fn a_programs_output_and_failure_pass_through() {
    let project = project_in(Language::Python);
    let program =
        "import sys\nprint('to out')\nprint('to err', file=sys.stderr)\nraise SystemExit(3)";
    project.write("project/__main__.py", program);
    let said = same_with_rules(&project, || {
        let preview = project.pulumi(&["preview"]).failed();
        let mut messages = Vec::from_iter(preview.diagnostics.iter().map(|it| it.message.trim()));
        messages.sort_unstable();
        format!("{} {messages:?}", preview.status)
    });
    for part in ["to out", "to err", "exit code: 3"] {
        assert!(said.contains(part), "{said}");
    }
}

#[test]
fn a_hosts_own_output_and_exit_code_pass_through() {
    let mut project = Project::new();
    turn_on(&project, "[]");
    let host = project.write(
        "hosts/pulumi-language-yaml",
        "#!/bin/sh\necho \"$@\"\necho broken >&2\nexit 7",
    );
    fs::set_permissions(host, PermissionsExt::from_mode(0o755)).unwrap();
    let hosts = project.path("hosts");
    project.prepend_path(&hosts);
    let run = project.run(
        project.path("project/.ferrospan/pulumi-language-yaml"),
        &["-root=a b", "127.0.0.1:1"],
    );
    assert_eq!(
        (run.status.code(), &*run.stdout, &*run.stderr),
        (Some(7), "-root=a b 127.0.0.1:1\n", "broken\n")
    );
}

in_each_language!(ctrl_c_ends_a_wait_and_keeps_what_was_made);
fn ctrl_c_ends_a_wait_and_keeps_what_was_made(language: Language) {
    let project = project_in(language);
    turn_on(
        &project,
        "- match: { name: waiter }\n  dependsOn: { name: absent, timeout: 1h }",
    );
    declare(
        &project,
        json!({ "waiter": thing(""), "hanging": thing("") }),
    );
    let fixture = Fixture::of(&project);
    fixture.inject(&json!([{ "call": "Create", "action": "hang", "after": true }]));
    let up = project.start(&["up", "--skip-preview"]);
    wait_until("the provider hangs", || {
        project.path("fixtures/hanging").exists()
    });
    up.interrupt();
    up.wait().failed();
    assert_eq!(project.state().names(), ["hanging"]);
    assert_nothing_is_left(&project, &fixture.take_calls());
}
