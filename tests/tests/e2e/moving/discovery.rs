//! Importing objects that no state holds, one by one or as the provider lists them.

use ferrospan_tests::{Fixture, Moto, Plugin, Project, Run, tools};
use serde_json::json;

use super::assert_nowhere;

fn with_objects(notes: &[&str]) -> Project {
    let project = Project::with(Plugin::Ferrospan);
    project.add(
        &tools::FRAMEWORK_FIXTURE,
        &["--include", "framework_identified,framework_thing"],
    );
    for (number, note) in notes.iter().enumerate() {
        let id = format!("found-{number}");
        Fixture::of(&project).put(
            "framework_identified",
            &id,
            &json!({ "id": id, "note": note }),
        );
    }
    project
}

fn import(project: &Project, arguments: &[&str]) -> Run {
    project.ferrospan(&[&["import", "--yes"], arguments].concat())
}

/// `pulumi do ... list`, which has no project to take its package from.
fn list(project: &Project, package: &str, arguments: &[&str]) -> Run {
    let package = format!("ferrospan@{} {package}", Plugin::Ferrospan.version());
    project.pulumi(&[&["do", "--package", &package], arguments].concat())
}

#[test]
fn one_object_comes_into_a_new_stack_by_its_id_or_its_identity() {
    let project = with_objects(&["one", "two"]);
    let thing = json!({ "id": "it", "note": "n", "password": "correct-horse-battery" });
    Fixture::of(&project).put("framework_thing", "it", &thing);
    project.program(
        import(&project, &["framework:Thing", "mine", "it"])
            .succeeded()
            .stdout,
    );
    assert_nowhere(&project, &["correct-horse-battery"]);
    project.preview().assert_no_changes();

    let by_identity = import(
        &project,
        &["framework_identified", "second", r#"{"id": "found-1"}"#],
    );
    assert!(by_identity.succeeded().stdout.contains("note: two"));
    for (arguments, cause) in [
        (
            ["Identified", "again", "found-1"],
            "has that object already",
        ),
        (["Identified", "second", "found-0"], "Choose another name"),
        (["Identified", "third", "found-9"], "with that ID"),
        (
            ["Identified", "third", r#"{"name": "x"}"#],
            r#"{"id":"string"}"#,
        ),
        (["framework:Thong", "third", "it"], "Did you mean Thing?"),
    ] {
        import(&project, &arguments).failed().assert_says(cause);
    }
    assert_eq!(project.state().names(), ["mine", "second"]);
}

#[test]
fn all_that_is_listed_and_lacking_is_imported() {
    let project = with_objects(&["web one", "web one", "db", ""]);
    let web = import(
        &project,
        &["framework:Identified", "--all", "--where", "notePrefix=web"],
    )
    .succeeded();
    assert_eq!(project.state().names(), ["web-one", "web-one-2"]);
    project.program(web.stdout);
    project.preview().assert_no_changes();

    import(&project, &["framework:Identified", "--all"]).succeeded();
    assert_eq!(
        project.state().names(),
        ["db", "identified", "web-one", "web-one-2"]
    );
    import(&project, &["framework:Identified", "--all"])
        .succeeded()
        .assert_says("nothing to import");
    import(
        &project,
        &["framework:Identified", "--all", "--where", "note_prefix=x"],
    )
    .failed()
    .assert_says("'notePrefix'");
    import(&project, &["framework:Thing", "--all"])
        .failed()
        .assert_says("cannot list");
}

#[test]
fn pulumi_lists_a_type_and_shows_a_failure_part_way() {
    let project = with_objects(&["one", "two", "unlistable"]);
    let fixture = tools::FRAMEWORK_FIXTURE.path().unwrap();
    let package = format!("{} --include framework_identified", fixture.display());
    let token = "framework:index:Identified";
    let found = list(&project, &package, &[token, "list", "--count", "2"]).succeeded();
    assert_eq!(
        found.json()[1],
        json!({ "id": r#"{"id":"found-1"}"#, "name": "two" })
    );
    list(&project, &package, &[token, "list", "--all"])
        .failed()
        .assert_says("cannot be listed");
    import(&project, &[token, "--all"]).failed();
    assert_eq!(project.state().names(), [""; 0]);
}

#[test]
fn aws_objects_are_found_by_a_filter() {
    let mut project = Project::with(Plugin::Ferrospan);
    let settings = Moto::shared().attach(&mut project);
    project.add(&tools::AWS, &["--include", "aws_security_group"]);
    project.configure("aws", &settings);
    for name in ["discovery-web", "discovery-db", "undiscovered"] {
        let request = json!({ "GroupName": name, "Description": "made by hand" });
        Moto::shared()
            .call("ec2", "create_security_group", request)
            .unwrap();
    }
    let filters =
        r#"filters=[{"name": "group-name", "values": ["discovery-web", "discovery-db"]}]"#;
    let search = ["aws:SecurityGroup", "--all", "--where", filters];
    let code = import(&project, &search)
        .succeeded()
        .assert_says("Imported 2 objects")
        .stdout
        .clone();
    assert!(code.contains("name: discovery-db"), "{code}");
    project.program(code);
    project.preview().assert_no_changes();
    import(&project, &search)
        .succeeded()
        .assert_says("nothing to import");
}
