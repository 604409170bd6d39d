//! More than one version of a provider in one stack. `sdks` has two under one name in one program.

use ferrospan_tests::Op::{Create, Delete};
use ferrospan_tests::{Fixture, Project, Tool, tools};
use fs_err as fs;
use serde_json::json;

/// Makes the package `provider` at `version`, in the place of any other version.
fn use_version(project: &Project, provider: &Tool, name: &str, version: &str) {
    let declarations = project.path(format!("project/sdks/{name}"));
    if declarations.exists() {
        fs::remove_dir_all(declarations).unwrap();
    }
    let file = format!("providers/terraform-provider-{name}_v{version}");
    project.add_path(&project.link(file, &provider.path().unwrap()), &[]);
}

#[test]
fn two_releases_run_side_by_side_under_two_names() {
    let project = Project::new();
    project.add(&tools::RANDOM, &[]);
    project.add(&tools::RANDOM_EARLIER, &["--provider-name", "earlier"]);
    project.program(json!({ "resources": {
        "old": { "type": "earlier:Pet" },
        "new": { "type": "random:Pet", "properties": { "prefix": "${old.id}" } },
    }}));
    project
        .up()
        .assert_changes(&[("old", Create), ("new", Create)]);
    let state = project.state();
    assert!(state["new"].id.starts_with(&state["old"].id));
    assert!(state["old"].provider.contains("pulumi:providers:earlier"));
    project.preview().assert_no_changes();
    project
        .destroy()
        .assert_changes(&[("old", Delete), ("new", Delete)]);
}

#[test]
fn a_new_release_takes_over_without_a_change() {
    let project = Project::new();
    project
        .program("resources: { password: { type: random:Password, properties: { length: 9 } } }");
    let [before, after] = [&tools::RANDOM_EARLIER, &tools::RANDOM].map(|release| {
        let version = release.version().unwrap();
        use_version(&project, release, "random", version);
        project.up();
        let password = &project.state()["password"];
        assert!(
            password
                .provider
                .contains(&format!("default_{}", version.replace('.', "_")))
        );
        password.text("result")
    });
    assert_eq!(before, after);
}

#[test]
fn one_update_upgrades_with_the_new_version_and_deletes_with_the_old() {
    let project = Project::new();
    let fixture = Fixture::of(&project);
    use_version(&project, &tools::SDK_FIXTURE, "sdk", "1.0.0");
    project.program(json!({ "resources": {
        "kept": { "type": "sdk:Upgraded", "properties": { "a": "value" } },
        "dropped": { "type": "sdk:Thing" },
    }}));
    project.up();

    use_version(&project, &tools::SDK_FIXTURE, "sdk", "2.0.0");
    project.program(json!({ "resources": {
        "kept": { "type": "sdk:Upgraded", "properties": { "b": "value" } },
        "added": { "type": "sdk:Thing" },
    }}));
    fixture.take_calls();
    project
        .up()
        .assert_changes(&[("added", Create), ("dropped", Delete)]);
    let calls = fixture.take_calls();
    let applied = calls
        .iter()
        .filter(|call| call["call"] == "ApplyResourceChange");
    let applied: Vec<_> = applied
        .map(|call| [&call["operation"], &call["version"]])
        .collect();
    assert_eq!(applied, [["Create", "2.0.0"], ["Delete", "1.0.0"]]);
}
