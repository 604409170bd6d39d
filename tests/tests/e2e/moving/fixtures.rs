//! What only a fixture can show: each call, and objects in odd states.

use ferrospan_tests::{Fixture, Op, TerraformFolder, is_secret};
use serde_json::json;

use super::{
    PROGRAM, adopt, adopt_piped, applied_on_fixtures, assert_nowhere, read, replace_in, try_adopt,
};

const CHAIN: &str = r#"
    resource "sdk_thing" "base" {
      count = 2
      note  = "a note that is the same everywhere"
    }
    resource "sdk_thing" "middle" {
      count = 2
      note  = sdk_thing.base[count.index].arn
    }
    resource "sdk_thing" "top" {
      key  = "a note that is the same everywhere"
      note = "after ${sdk_thing.middle[0].id}"
    }
    resource "sdk_thing" "stranger" {
      note       = "arn:fixture:thing-1"
      depends_on = [sdk_named.first]
    }
    resource "sdk_named" "first" {
      name = "first"
    }"#;

#[test]
fn objects_come_and_go_exactly_as_stored_and_none_is_read() {
    let project = applied_on_fixtures(
        r#"
        resource "framework_private" "private" {}
        resource "framework_identified" "identified" { note = "n" }
        resource "framework_big_number" "big" {}
        resource "framework_thing" "nameless" { password = "hunter2-hunter2" }
        resource "framework_sensitive_id" "hidden" {}
        resource "sdk_thing" "marked" { tags = { open = "a", closed = sensitive("sensitive-by-choice") } }
        resource "sdk_slow" "slow" {
          timeouts { create = "1m" }
        }"#,
    );
    let (folder, fixture) = (TerraformFolder(&project), Fixture::of(&project));
    let before = folder.state();
    fixture.take_calls();
    adopt(&project).assert_never_says("warning");
    for call in fixture.take_calls() {
        let touches = [
            "ReadResource",
            "ImportResourceState",
            "ApplyResourceChange",
            "PlanResourceChange",
        ]
        .map(|it| call["call"] == it);
        assert_eq!(touches, [false; 4], "{call}");
    }
    assert_nowhere(
        &project,
        &["hunter2-hunter2", "sensitive-by-choice", "token-for-"],
    );
    assert!(is_secret(
        &project.state()["marked"].outputs["tags"]["closed"]
    ));
    project.preview().assert_no_changes();
    project.up().assert_no_changes();

    folder.assert_takes_the_stack_back();
    let (before, after) = (before["resources"].as_array().unwrap(), folder.state());
    for (old, new) in before.iter().zip(after["resources"].as_array().unwrap()) {
        for part in [
            "schema_version",
            "attributes",
            "private",
            "identity",
            "identity_schema_version",
        ] {
            assert_eq!(
                old["instances"][0][part], new["instances"][0][part],
                "{part} of {}",
                old["name"]
            );
        }
    }
    project.destroy();
}

#[test]
fn the_preview_shows_what_tofu_would_plan() {
    let project = applied_on_fixtures(
        r#"
        resource "sdk_named" "tainted" { name = "only-one" }
        resource "sdk_thing" "edited" { note = "applied" }
        resource "sdk_thing" "ignored" {
          note = "applied"
          lifecycle { ignore_changes = [note] }
        }"#,
    );
    TerraformFolder(&project)
        .tofu(&["taint", "sdk_named.tainted"])
        .succeeded();
    replace_in(&project, "terraform/main.tf", "applied", "pending");
    adopt(&project);
    let changes = [("edited", Op::Update), ("tainted", Op::Replace)];
    project.preview().assert_changes(&changes);
    project.up().assert_changes(&changes);
    assert_eq!(Fixture::of(&project).ids("sdk_named"), ["only-one"]);
}

#[test]
fn references_follow_only_the_states_dependencies_and_order_a_destroy() {
    let project = applied_on_fixtures(CHAIN);
    project.program(
        adopt_piped(&project, "cat ../terraform/terraform.tfstate", "--yes")
            .succeeded()
            .stdout,
    );
    let program = read(&project, PROGRAM);
    let references = program
        .lines()
        .filter(|it| it.contains("${"))
        .map(str::trim);
    assert_eq!(
        Vec::from_iter(references),
        [
            "note: ${thingBase0.arn}",
            "note: ${thingBase1.arn}",
            "- ${namedFirst}",
            "- ${thingMiddle0}",
            "- ${thingMiddle1}"
        ]
    );
    project
        .pulumi(&["destroy", "--skip-preview"])
        .failed()
        .assert_says("protect");
    project.up().assert_no_changes();
    let order = project.destroy().steps;
    let place = |name| order.iter().position(|it| it.name == name).unwrap();
    assert!(place("top") < place("middle[1]") && place("middle[1]") < place("base[1]"));
}

#[test]
fn a_part_moves_and_terraform_forgets_it_without_deleting() {
    let project = applied_on_fixtures(CHAIN);
    let flags = [
        "--yes",
        "--only",
        "sdk_n*",
        "--only",
        "sdk_thing.stranger",
        "--only",
        "sdk_thing.middle[1]",
    ];
    let run = try_adopt(&project, &flags).succeeded();
    run.assert_says("tofu state rm 'sdk_thing.middle[1]'")
        .assert_says("sdk_thing.base is not selected");
    assert_eq!(project.state().names(), ["first", "middle[1]", "stranger"]);

    let removals = run
        .stderr
        .split_once("apply it:")
        .unwrap()
        .1
        .split_once("Take these")
        .unwrap()
        .0;
    let kept = CHAIN
        .split_once(r#"resource "sdk_thing" "stranger""#)
        .unwrap()
        .0;
    let (folder, fixture) = (TerraformFolder(&project), Fixture::of(&project));
    folder.write("main.tf", format!("{kept}{removals}")).apply();
    assert_eq!(folder.state()["resources"].as_array().unwrap().len(), 3);
    assert_eq!(
        (
            fixture.ids("sdk_named").len(),
            fixture.ids("sdk_thing").len()
        ),
        (1, 6)
    );

    project
        .pulumi(&[
            "state",
            "rename",
            &project.state()["middle[1]"].urn,
            "renamed",
            "--yes",
        ])
        .succeeded();
    adopt(&project)
        .assert_says("Skipping 1 object,")
        .assert_says("Imported 4 objects");
    assert!(read(&project, PROGRAM).contains("name: renamed"));
}

#[test]
fn a_state_of_an_older_schema_is_upgraded_and_a_deposed_object_is_named() {
    let project = applied_on_fixtures(r#"resource "sdk_upgraded" "it" { a = "kept" }"#);
    let folder = TerraformFolder(&project);
    let mut state = folder.state();
    let instances = state["resources"][0]["instances"].as_array_mut().unwrap();
    instances.push(instances[0].clone());
    instances[1]["deposed"] = json!("0a1b2c3d");
    project.write("old.tfstate", state.to_string());
    let fixture = ferrospan_tests::tools::SDK_FIXTURE.path().unwrap();
    project.add_path(
        &project.link("terraform-provider-sdk_v2.0.0", &fixture),
        &[],
    );

    let run = project
        .ferrospan(&["adopt", "../old.tfstate", "--yes", "--out", "Main.yaml"])
        .succeeded();
    run.assert_says("sdk_upgraded.it has a deposed object");
    assert_eq!(project.state()["it"].inputs["b"], "kept");
    project.preview().assert_no_changes();
}

#[test]
fn a_provider_that_cannot_plan_does_not_hold_a_state_up() {
    let project = applied_on_fixtures(r#"resource "sdk_thing" "it" { note = "kept" }"#);
    let fixture = Fixture::of(&project);
    fixture.inject(&json!([{ "call": "PlanResourceChange", "action": "hang" }]));
    let run = adopt_piped(&project, "cat ../terraform/terraform.tfstate", "--yes").succeeded();
    project.program(&run.assert_says("cannot be planned").stdout);
    fixture.inject(&json!([]));
    project.preview().assert_no_changes();
}

/// A move and an update between them open each of our sockets, whose paths have a limit.
#[test]
fn a_move_works_however_long_the_temporary_folders_path_is() {
    // The longest that sockets are put in, and one too long for any.
    for length in [56, 120] {
        let mut project = applied_on_fixtures(r#"resource "sdk_thing" "it" { note = "kept" }"#);
        let padding = usize::saturating_sub(length, project.path("tmp/").as_os_str().len());
        let temporary = project.path("tmp").join("t".repeat(padding));
        fs_err::create_dir_all(&temporary).unwrap();
        project.set_env("TMPDIR", temporary);
        adopt(&project);
        project.up().assert_no_changes();
    }
}
