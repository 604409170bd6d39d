//! `ferrospan rules init`, `remove`, `check` and `schema`.

use ferrospan_tests::Plugin;
use ferrospan_tests::{Fixture, Project};
use serde_json::json;

use super::*;

#[test]
fn init_keeps_the_project_files_layout_and_remove_undoes_it() {
    let project = Project::new();
    let before =
        "# Ours\r\nname:   app  # short\r\nruntime: yaml\r\n\r\n# Nothing yet\r\nresources: {}\r\n";
    project.write(FILE, before);
    rules(&project, &["check"])
        .failed()
        .assert_says("ferrospan rules init");

    rules(&project, &["init"])
        .succeeded()
        .assert_says("rules.yaml");
    let entry = "plugins:\r\n  languages:\r\n    - { name: yaml, path: .ferrospan }\r\n";
    let after = before.replace("yaml\r\n", &format!("yaml\r\n{entry}"));
    assert_eq!(read(&project, FILE), after);
    assert!(project.preview().messages("warning").is_empty());

    let own = "- tags: { team: data }\n";
    turn_on(&project, own);
    assert_eq!(
        [read(&project, FILE), read(&project, "project/rules.yaml")],
        [&after, own]
    );

    rules(&project, &["remove"]).succeeded();
    assert_eq!(
        [read(&project, FILE), read(&project, "project/rules.yaml")],
        [before, own]
    );
    assert!(!project.path("project/.ferrospan").exists());
}

#[test]
fn a_named_file_applies_from_any_folder_of_the_project() {
    let project = project_in(Language::Yaml);
    declare(&project, json!({ "it": thing("") }));
    project.write("team's policy/all.yaml", "- tags: { team: data }");
    rules(&project, &["init", "../team's policy/all.yaml"]).succeeded();
    assert!(!project.path("project/rules.yaml").exists());
    let preview = project.pulumi(&["preview", "--cwd=sdks"]).succeeded();
    assert_eq!(preview.step("it").inputs["tags"], json!({ "team": "data" }));
}

in_each_language!(a_run_that_cannot_have_its_rules_changes_nothing);
fn a_run_that_cannot_have_its_rules_changes_nothing(language: Language) {
    let project = project_in(language);
    declare(&project, json!({ "it": thing("") }));
    turn_on(&project, "- tags: { a: b }\n- options: { protekt: true }");
    project
        .try_up()
        .failed()
        .assert_says("rules.yaml:2")
        .assert_says("Did you mean `protect`?");

    fs::remove_file(project.path("project/rules.yaml")).unwrap();
    project
        .try_up()
        .failed()
        .assert_says("the project's rules cannot be read");

    turn_on(&project, "[]");
    fs::remove_file(Plugin::Ferrospan.installed_path(&project)).unwrap();
    project
        .try_up()
        .failed()
        .assert_says("this project's rules need Ferrospan");
    assert!(Fixture::of(&project).ids("sdk_thing").is_empty());
}

#[test]
fn check_shows_what_each_rule_would_change_and_runs_no_program() {
    let project = project_in(Language::Yaml);
    let mut hidden = thing("");
    hidden["properties"]["tags"] = json!({ "fn::secret": { "own": "hunter2" } });
    declare(&project, json!({ "plain": thing("a"), "hidden": hidden }));
    project.up();
    project.program("not a program");

    turn_on(
        &project,
        "
- match: { name: plain }
  tags: { team: data }
- match: { stack: prod }
  options: { protect: true }
- match: { type: sdk:Slow }
  options: { protect: true }
- default: { note: b }",
    );
    let check = rules(&project, &["check"]).succeeded();
    assert_eq!(
        check.stdout,
        "\
The rules are valid. In the stack test:
  rule 1 (rules.yaml:2) matches 1, and would change 1:
    plain (sdk:index/thing:Thing): tagged tags.team
  rule 2 (rules.yaml:4) is for other stacks
  rule 3 (rules.yaml:6) matches nothing
  rule 4 (rules.yaml:8) matches 2, and would change none
"
    );

    project.write(
        "project/rules.yaml",
        "- match: { type: sdk:Thign }\n  tags: { a: b }",
    );
    rules(&project, &["check"])
        .failed()
        .assert_says("Did you mean `sdk:Thing`?");
    project.write("project/rules.yaml", "- tags: { a: b }\n\n- tag: { a: b }");
    rules(&project, &["check"])
        .failed()
        .assert_says("rules.yaml:3");
}

#[test]
fn the_published_json_schema_is_the_generated_one() {
    let printed = rules(&Project::new(), &["schema"]).succeeded().stdout;
    assert!(
        printed == include_str!("../../../../../docs/rules.schema.json"),
        "run `ferrospan rules schema > docs/rules.schema.json`"
    );
}
