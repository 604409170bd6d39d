//! `--modules`.

use ferrospan_tests::Op::{Delete, Update};
use ferrospan_tests::{Fixture, Plugin, Project, tools};
use serde_json::json;

#[test]
fn modules_go_on_and_off_and_nothing_is_replaced() {
    let project = Project::with(Plugin::Ferrospan);
    let fixture = Fixture::of(&project);
    let declare = |flags: &[&str], token: &str, names: &[&str]| {
        project.add(&tools::FRAMEWORK_FIXTURE, flags);
        let resources = names
            .iter()
            .map(|name| ((*name).to_owned(), json!({ "type": token })));
        project.program(json!({ "resources": serde_json::Map::from_iter(resources) }));
    };
    declare(&[], "framework:RareBlocks", &["kept", "second", "third"]);
    project.up();
    let id = project.state()["kept"].id.clone();

    declare(&["--modules"], "framework:rare:Blocks", &["kept", "second"]);
    project.up().assert_changes(&[("third", Delete)]);
    assert!(
        project.state()["kept"]
            .urn
            .contains("::framework:rare/blocks:Blocks::")
    );
    project.refresh().assert_no_changes();

    declare(&[], "framework:RareBlocks", &["kept"]);
    project.up().assert_changes(&[("second", Delete)]);
    assert_eq!(fixture.ids("framework_rare_blocks"), [id]);
}

#[test]
fn rules_for_flat_tokens_still_match() {
    let project = Project::with(Plugin::Ferrospan);
    project.add(&tools::FRAMEWORK_FIXTURE, &["--modules"]);
    project.program(
        "resources: { it: { type: framework:required:Id, properties: { requiredIdId: a } } }",
    );
    project.up();
    project.write(
        "project/rules.yaml",
        "- match: { type: 'framework:RequiredI*' }\n  set: { note: ruled }\n",
    );
    project.ferrospan(&["rules", "init"]).succeeded();
    project.up().assert_changes(&[("it", Update)]);
    assert_eq!(project.state()["it"].text("note"), "ruled");
}

#[test]
fn the_schema_command_takes_either_form_of_a_token() {
    let (project, provider) = (Project::new(), tools::FRAMEWORK_FIXTURE.path().unwrap());
    for token in [
        "framework:rare:Blocks",
        "framework:rare/blocks:Blocks",
        "framework:RareBlocks",
    ] {
        let run = project.ferrospan(&["schema", provider.to_str().unwrap(), token, "--modules"]);
        run.succeeded()
            .assert_says("framework_rare_blocks is framework:rare/blocks:Blocks");
    }
}
