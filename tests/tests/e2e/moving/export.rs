//! The way out, and the way to read what has stayed behind.

use std::os::unix::fs::PermissionsExt;

use ferrospan_tests::{Fixture, Plugin, Project, TerraformFolder, is_secret, reveal, tools};
use fs_err as fs;
use serde_json::json;

use super::applied_on_fixtures;

#[test]
fn tofu_destroys_what_either_plugin_made() {
    for plugin in [Plugin::Ferrospan, Plugin::Go] {
        let mut project = Project::with(plugin);
        TerraformFolder::offer(&mut project, &[], &[&tools::SDK_FIXTURE]);
        project.add(&tools::SDK_FIXTURE, &["--include", "sdk_thing"]);
        project.program(json!({ "resources": {
            "far": { "type": "pulumi:providers:sdk", "properties": { "region": "far" } },
            "one": { "type": "sdk:Thing", "name": "my thing", "properties": { "name": "a" } },
            "two": {
                "type": "sdk:Thing", "name": "my/thing",
                "properties": { "name": "b", "note": "${one.arn}" }, "options": { "provider": "${far}" },
            },
        }}));
        project.up();
        let before = project.state();
        let folder =
            TerraformFolder(&project).write("main.tf", "provider \"sdk\" {\nalias = \"far\"\n}");
        let command = ["export-tfstate", "--out", "../terraform/terraform.tfstate"];
        project
            .ferrospan(&command)
            .succeeded()
            .assert_says("Wrote 2 objects");
        project
            .ferrospan(&command)
            .failed()
            .assert_says("never overwritten");
        assert_eq!(project.state(), before);
        assert_eq!(
            fs::metadata(folder.state_file())
                .unwrap()
                .permissions()
                .mode()
                & 0o777,
            0o600
        );

        let second = &folder.state()["resources"][1];
        assert_eq!(second["name"], "my_thing_2");
        assert_eq!(
            second["instances"][0]["dependencies"],
            json!(["sdk_thing.my_thing"])
        );
        assert!(
            second["provider"]
                .as_str()
                .unwrap()
                .ends_with("/sdk\"].far")
        );
        folder.apply();
        assert_eq!(Fixture::of(&project).ids("sdk_thing"), [""; 0]);
    }
}

#[test]
fn a_program_reads_a_states_outputs_and_keeps_their_secrets() {
    let project = applied_on_fixtures(
        r#"
        resource "sdk_thing" "it" {}
        output "site" { value = { id = sdk_thing.it.id, ports = [80] } }
        output "token" {
          value     = sdk_thing.it.token
          sensitive = true
        }"#,
    );
    let program = |path: &str| {
        let call = json!({ "function": "ferrospan:index:getTerraformOutputs", "arguments": { "path": path }, "return": "outputs" });
        json!({ "variables": { "old": { "fn::invoke": call } }, "outputs": { "token": "${old.token}", "site": "${old.site}" } })
    };
    project.program(program("../terraform"));
    project.up().assert_never_says("token-for-");
    let state = project.state();
    assert!(is_secret(&state.outputs()["token"]));
    assert_eq!(
        reveal(state.outputs()),
        json!({ "token": "token-for-thing-1", "site": { "id": "thing-1", "ports": [80] } })
    );

    project.program(program("../terraform/main.tf"));
    project
        .try_up()
        .failed()
        .assert_says("main.tf: cannot read the state");
}
