//! A provider that cannot plan yet is asked again when it can, and is never taken at its placeholder.

use ferrospan_tests::Op::{Create, Update};
use ferrospan_tests::{Kubernetes, Project, UNKNOWN, tools};
use serde_json::{Value, json};

use super::{project_on, requests, urn};

const NOTE: &str = "The provider cannot plan this yet";

#[test]
fn a_deferred_plan_is_never_unchanged_and_no_other_deferred_call_succeeds() {
    let (project, fixture) = project_on(&tools::FRAMEWORK_FIXTURE);
    let declare = |key: &str| {
        let it = json!({ "type": "framework:Thing", "properties": { "name": "n", "key": key } });
        project.program(json!({ "resources": { "it": it } }));
    };
    // Each list of faults is counted from nothing if its message is new.
    let defer = |call: &str, times: u32, message: &str| {
        fixture.inject(
            &json!([{ "call": call, "action": "defer", "times": times, "message": message }]),
        );
    };
    declare("old");
    defer("PlanResourceChange", 2, "create");
    let up = project.pulumi(&["up", "--diff"]).succeeded();
    up.assert_says(NOTE);
    let calls = fixture.take_calls();
    let last = |name: &str| calls.iter().rfind(|call| call["call"] == name).unwrap();
    assert_eq!(
        last("ApplyResourceChange")["pid"],
        last("ConfigureProvider")["pid"]
    );
    assert_eq!(
        requests(&calls, "ConfigureProvider").len(),
        3,
        "one extra process"
    );

    defer("PlanResourceChange", 0, "always");
    let preview = project.preview();
    preview.assert_changes(&[("it", Update)]).assert_says(NOTE);
    assert_eq!(preview.step("it").outputs["arn"], UNKNOWN);

    declare("new");
    defer("PlanResourceChange", 1, "replace");
    project
        .try_up()
        .failed()
        .assert_says("now requires a replacement");

    defer("ReadResource", 0, "always");
    let refresh = project.pulumi(&["refresh", "--skip-preview"]);
    refresh.failed().assert_says("put off");
    defer("ImportResourceState", 0, "always");
    let import = project.try_import(&[("framework:index/thing:Thing", "again", "thing-1")]);
    import.failed().assert_says("put off");
    defer("PlanResourceChange", 0, "always");
    let destroy = project.pulumi(&["destroy", "--skip-preview"]);
    destroy.failed().assert_says("put off");

    assert_eq!(
        requests(&fixture.take_calls(), "ApplyResourceChange"),
        [Value::Null; 0]
    );
    assert_eq!(project.state().names(), ["it"]);
}

/// One cluster for these, since it is slow to start.
#[test]
fn kubernetes_takes_a_definition_with_its_resource_and_a_config_map_under_its_other_type() {
    let cluster = Kubernetes::start();
    let project = Project::new();
    let types = "kubernetes_manifest,kubernetes_config_map,kubernetes_config_map_v1";
    project.add(&tools::KUBERNETES, &["--include", types]);
    project.configure("kubernetes", &cluster.settings());
    let size = json!({ "type": "object", "properties": { "size": { "type": "integer" } } });
    let schema = json!({ "openAPIV3Schema": { "type": "object", "properties": { "spec": size } } });
    let manifest = |manifest: Value, after: &[&str]| json!({ "type": "kubernetes:Manifest", "properties": { "manifest": manifest }, "options": { "dependsOn": after } });
    let config_map = |kind: &str, name: &str, options: Value| {
        let properties = json!({ "metadata": { "name": name }, "data": { "a": "b" } });
        json!({ "type": format!("kubernetes:{kind}"), "properties": properties, "options": options })
    };
    let mut resources = json!({
        // Planning this one makes the provider cache the kinds that it has seen.
        "account": manifest(json!({
            "apiVersion": "v1", "kind": "ServiceAccount",
            "metadata": { "name": "app", "namespace": "default" },
        }), &[]),
        "definition": manifest(json!({
            "apiVersion": "apiextensions.k8s.io/v1", "kind": "CustomResourceDefinition",
            "metadata": { "name": "widgets.example.com" },
            "spec": {
                "group": "example.com", "scope": "Namespaced",
                "names": { "kind": "Widget", "plural": "widgets" },
                "versions": [{ "name": "v1", "served": true, "storage": true, "schema": schema }],
            },
        }), &["${account}"]),
        "widget": manifest(json!({
            "apiVersion": "example.com/v1", "kind": "Widget",
            "metadata": { "name": "one", "namespace": "default" }, "spec": { "size": 3 },
        }), &["${definition}"]),
        "aliased": config_map("ConfigMap", "aliased", json!({})),
        "old": config_map("ConfigMap", "imported", json!({})),
    });
    project.program(json!({ "resources": resources }));
    let up = project.pulumi(&["up", "--diff"]).succeeded();
    up.assert_says(&format!("widget: {NOTE}"));
    assert!(up.changes().contains(&("widget", Create)), "{up}");
    assert_eq!(cluster.get(&["widget/one"]).unwrap()["spec"]["size"], 3);

    let uids = || {
        ["configmap/aliased", "configmap/imported"]
            .map(|it| cluster.get(&[it]).unwrap()["metadata"]["uid"].take())
    };
    let before = uids();
    let alias = json!({ "aliases": [urn("kubernetes:ConfigMap", "aliased")] });
    resources["aliased"] = config_map("ConfigMapV1", "aliased", alias);
    resources["new"] = config_map(
        "ConfigMapV1",
        "imported",
        json!({ "import": "default/imported" }),
    );
    resources.as_object_mut().unwrap().remove("old");
    project.program(json!({ "resources": resources }));
    let up = project.up();
    let changed = up.changes().into_iter().map(|(name, _)| name);
    assert!(
        changed
            .into_iter()
            .all(|name| ["new", "old"].contains(&name)),
        "{up}"
    );
    assert_eq!(uids(), before);

    project.destroy();
    assert_eq!(cluster.get(&["crd/widgets.example.com"]), None);
}
