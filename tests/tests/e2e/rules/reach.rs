//! Scopes, order and the handle, on an ordinary package.

use ferrospan_tests::Run;
use serde_json::{Value, json};

use super::shop::Shop;
use super::{after, repetitions, transforms};

fn thing(options: Value) -> Value {
    json!({ "type": "shop:Thing", "options": options })
}

fn service() -> Value {
    json!({ "type": "shop:Service" })
}

/// The sorted names of the resources whose inputs have `key`.
fn having<'a>(run: &'a Run, key: &str) -> Vec<&'a str> {
    let steps = run
        .steps
        .iter()
        .filter(|step| step.inputs.get(key).is_some());
    let mut names: Vec<_> = steps.map(|step| step.name.as_str()).collect();
    names.sort_unstable();
    names
}

#[test]
fn each_scope_reaches_the_same_resources_in_every_run_conformance() {
    let shop = Shop::new();
    let mark = |key: &str| json!([{ "match": { "type": "shop:Thing" }, "set": { key: true } }]);
    shop.project.program(json!({ "resources": {
        "loose": thing(json!({})),
        "wide": transforms("stack", mark("wide")),
        "narrow": after("wide", transforms("children", mark("narrow"))),
        "direct": after("wide", thing(json!({}))),
        "fed": { "type": "shop:Thing", "properties": { "note": "${direct.id}" } },
        "dependent": after("narrow", thing(json!({}))),
        "child": thing(json!({ "parent": "${narrow}" })),
        "api": { "type": "shop:Service", "options": { "parent": "${narrow}" } },
        // Behind a slow create, and so nearly always seen.
        "loose-config": thing(json!({})),
        "late": after("loose-config", thing(json!({}))),
    }}));
    let descendants = ["api-config", "api-deployment", "api-route", "child"];
    let followers = [&descendants[..], &["dependent", "direct", "fed"]].concat();
    let previews = (0..repetitions()).map(|_| shop.project.preview());
    for run in previews.chain(std::iter::once_with(|| shop.project.up())) {
        assert_eq!(having(&run, "narrow"), descendants, "{run}");
        assert_eq!(having(&run, "wide"), followers, "{run}");
        let loose = [r#""loose""#, r#""loose-config""#, r#""late""#];
        let warnings = run.messages("warning");
        assert!(
            warnings
                .iter()
                .all(|it| loose.iter().any(|name| it.contains(name))),
            "{run}"
        );
    }
    shop.project.preview().assert_no_changes();
}

#[test]
fn a_packaged_childs_tags_are_added_to_and_explained() {
    let shop = Shop::new();
    let mut policy = transforms("stack", json!([{ "tags": { "a": "rule", "b": "2" } }]));
    policy["properties"]["explain"] = json!(true);
    shop.project
        .program(json!({ "resources": { "policy": policy, "api": after("policy", service()) } }));
    let up = shop.project.up();
    assert_eq!(
        up.step("api-config").inputs["tags"],
        json!({ "a": "1", "b": "2" })
    );
    let about_config = up
        .diagnostics
        .iter()
        .filter(|it| it.urn.ends_with("::api-config"));
    let explanations: Vec<_> = about_config.map(|it| it.message.trim_end()).collect();
    assert_eq!(explanations, ["policy, rule 1: tagged tags.b"]);
    assert!(up.messages("warning").is_empty(), "{up}");
}

#[test]
fn a_handle_runs_first_and_the_widest_rules_last_conformance() {
    let shop = Shop::new();
    let sign =
        |name: &str| json!([{ "match": { "type": "shop:Thing" }, "merge": { "trail": [name] } }]);
    shop.project.program(json!({ "resources": {
        "own": transforms("children", sign("handle")),
        "first": after("own", transforms("stack", sign("first"))),
        "second": after("first", transforms("stack", sign("second"))),
        "api": after("second", json!({ "type": "shop:Service", "properties": { "binding": "${own.handle}" } })),
        "web": after("second", service()),
    }}));
    shop.project.up();
    for _ in 0..repetitions() {
        let preview = shop.project.preview();
        preview.assert_no_changes();
        assert_eq!(
            preview.step("api-route").inputs["trail"],
            json!(["handle", "first", "second"])
        );
        assert_eq!(
            preview.step("web-route").inputs["trail"],
            json!(["first", "second"])
        );
    }
}

#[test]
fn a_rule_that_fails_on_a_child_with_dependents_is_named() {
    let shop = Shop::new();
    let rules = json!([{ "tags": { "b": "2" } }, { "match": { "name": "*-deployment" }, "set": { "spec.configName.x": 1 } }]);
    shop.project.program(json!({ "resources": {
        "policy": transforms("stack", rules),
        "api": after("policy", service()),
        "follower": after("api", thing(json!({}))),
    }}));
    let up = shop.project.try_up().failed();
    up.assert_says(
        r#""api-deployment" (shop:index:Thing): rule 2: cannot change `spec.configName.x`"#,
    );
    assert!(["", "+api-config"].contains(&&*shop.take_log()));
}

#[test]
fn a_mistake_in_the_file_stops_the_run_before_anything_is_made() {
    let shop = Shop::new();
    shop.project.write(
        "project/rules.yaml",
        "\u{feff}- tags: { a: b }\r\n# lasting\r\n- options: { protekt: true }\r\n",
    );
    shop.project.program(json!({ "resources": {
        "policy": { "type": "ferrospan:index:Transforms", "properties": { "scope": "stack", "file": "rules.yaml" } },
        "api": after("policy", service()),
    }}));
    let up = shop.project.try_up().failed();
    up.assert_says(
        "rule 2 (rules.yaml:3), at options: there is no key `protekt`. Did you mean `protect`?",
    );
    up.assert_changes(&[]);
}
