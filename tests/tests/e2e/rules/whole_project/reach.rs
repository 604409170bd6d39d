//! What project rules reach, and what they say of rules that reach nothing.

use ferrospan_property::Map;
use ferrospan_provider::ComponentContext;
use ferrospan_tests::Op::{Create, Update};
use ferrospan_tests::{Fixture, Project, is_conformance_run};
use serde_json::{Value, json};

use super::*;
use crate::components::kit::{self, Kit};

in_each_language!(no_resource_escapes_conformance);
fn no_resource_escapes_conformance(language: Language) {
    let (count, runs) = if is_conformance_run() {
        (200, 20)
    } else {
        (20, 1)
    };
    let mut project = project_in(language);
    project.set_env("FIXTURE_NO_LOG", "1");
    project.set_env("PULUMI_SKIP_CHECKPOINTS", "true");
    declare(
        &project,
        Value::from_iter((0..count).map(|it| (format!("r{it}"), thing("own")))),
    );
    for run in 0..runs {
        turn_on(
            &project,
            &format!(
                "- tags: {{ run: '{run}', stack: '{{stack}}' }}
  name: {{ template: '{{project}}-{{name}}' }}
  options: {{ protect: true }}"
            ),
        );
        let up = project.up();
        assert_eq!(
            (up.changes().len(), up.messages("warning")),
            (count, vec![]),
            "{up}"
        );
        for (name, _) in up.changes() {
            let inputs = &up.step(name).inputs;
            assert_eq!(
                inputs["tags"],
                json!({ "run": run.to_string(), "stack": "test" })
            );
            assert_eq!(inputs["name"], format!("app-{name}"));
        }
    }
    let state = project.state();
    assert_eq!(
        state.resources.iter().filter(|it| it.protect).count(),
        count
    );
}

#[test]
fn a_rule_is_limited_by_stack_and_value_and_may_come_from_another_file() {
    let project = project_in(Language::Yaml);
    declare(
        &project,
        json!({ "public": thing("open to all"), "private": thing("closed") }),
    );
    project.write(
        "shared/rules.yaml",
        "
- match: { stack: 'prod*' }
  tags: { tier: gold }
- match: { stack: [te*], properties: { note: 'open *' } }
  tags: { exposed: 'yes' }
- match: { name: renamed-long-ago }
  options: { protect: true }
",
    );
    let text = "- include: ../shared/rules.yaml\n- match: { name: private }\n  options: { hideDiffs: [note] }\n";
    turn_on(&project, text);
    let up = project.up();
    assert_eq!(
        up.step("public").inputs["tags"],
        json!({ "exposed": "yes" })
    );
    assert_eq!(up.step("private").inputs["tags"], Value::Null);
    assert_eq!(
        up.messages("warning"),
        ["no resource matched rule 3 (../shared/rules.yaml:6)"]
    );

    declare(
        &project,
        json!({ "public": thing("open to some"), "private": thing("locked") }),
    );
    let preview = project.preview();
    preview.assert_changes(&[("private", Update), ("public", Update)]);
    preview
        .assert_says("open to some")
        .assert_never_says("locked");
}

#[test]
fn a_type_that_no_package_has_stops_the_run_before_any_change() {
    let project = project_in(Language::Yaml);
    declare(&project, json!({ "it": thing("") }));
    turn_on(
        &project,
        "- match: { type: sdk:Slow }\n  tags: { a: b }\n- match: { type: sdk:Thnig }\n  options: { protect: true }",
    );
    let up = project.try_up().failed();
    up.assert_says(
        "rule 2 (rules.yaml:3): no package has the type `sdk:Thnig`. Did you mean `sdk:Thing`?",
    );
    up.assert_never_says("sdk:Slow").assert_no_changes();
}

#[test]
fn a_child_of_a_read_is_reached() {
    let project = project_in(Language::Yaml);
    Fixture::of(&project).put("sdk_thing", "found", &json!({ "id": "found" }));
    let mut child = thing("");
    child["options"]["parent"] = json!("${read}");
    declare(
        &project,
        json!({
            "sdk": { "type": "pulumi:providers:sdk", "defaultProvider": true },
            "read": { "type": "sdk:Thing", "get": { "id": "found" } },
            "child": child,
        }),
    );
    turn_on(&project, "- tags: { team: data }");
    assert_eq!(
        project.preview().step("child").inputs["tags"],
        json!({ "team": "data" })
    );
}

#[test]
fn a_packaged_components_children_are_reached_and_need_via() {
    let kit = Kit::serve(|site: ComponentContext, _| async move {
        let (first, second) = tokio::join!(
            site.register(kit::thing("first").with_property("note", "own")),
            site.register(kit::thing("second").with_property("note", "own")),
        );
        first.and(second).map(|_| Map::new())
    });
    let project: &Project = &kit;
    declare(project, json!({ "site": { "type": "kit:Site" } }));
    let rules = |via| {
        format!(
            "- match: {{ under: {{ name: site }}, name: first }}\n  set: {{ note: ruled }}\n  dependsOn: {{ name: second{via} }}"
        )
    };

    turn_on(project, &rules(""));
    let preview = project.pulumi(&["preview"]).failed();
    preview
        .assert_says("rule 1 (rules.yaml:1)")
        .assert_says("`via`");

    turn_on(project, &rules(", via: note"));
    project
        .up()
        .assert_changes(&[("site", Create), ("first", Create), ("second", Create)]);
    let state = project.state();
    assert_eq!(state["first"].inputs["note"], "ruled");
    assert_eq!(
        state["first"].property_dependencies["note"],
        json!([state["second"].urn])
    );
}
