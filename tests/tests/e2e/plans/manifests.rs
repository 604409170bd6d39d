//! Custom resources on a real Kubernetes, whose provider types their values by the cluster's schema.

use ferrospan_terraform::{self as tf, Action, Deferral};
use ferrospan_tests::Op::Update;
use ferrospan_tests::{Kubernetes, Plugin, Project, Sandbox, is_conformance_run, tools};
use serde_json::{Value, json};

/// Defines `kind`, whose `spec` has a `note` and the `fields`.
fn define(cluster: &Kubernetes, kind: &str, mut fields: Value) {
    fields["note"] = json!({ "type": "string" });
    let plural = kind.to_lowercase() + "s";
    let spec = json!({ "type": "object", "properties": fields });
    let schema = json!({ "openAPIV3Schema": { "type": "object", "properties": { "spec": spec } } });
    cluster.apply(json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": { "name": format!("{plural}.example.test") },
        "spec": {
            "group": "example.test",
            "scope": "Cluster",
            "names": { "kind": kind, "plural": plural },
            "versions": [{ "name": "v1", "served": true, "storage": true, "schema": schema }],
        },
    }));
    let definition = format!("crd/{plural}.example.test");
    cluster.kubectl(&["wait", "--for=condition=Established", &definition]);
}

fn manifest(kind: &str, name: &str, spec: Value) -> Value {
    json!({ "apiVersion": "example.test/v1", "kind": kind, "metadata": { "name": name }, "spec": spec })
}

/// Each resource's kind and name, and its free-form field before and after an update.
const CASES: &str = r#"[
    ["Gadget", "defaulted",  {},                                         {}],
    ["Widget", "empty",      {"free": []},                               {"free": []}],
    ["Widget", "filled",     {"free": []},                               {"free": ["a"]}],
    ["Widget", "inner-list", {"free": {"a": ["a"], "b": [], "c": [{}]}}, {"free": {"a": [], "b": [1, "b"], "c": [{}]}}],
    ["Widget", "null",       {"free": null},                             {"free": null}],
    ["Widget", "objects",    {"free": [{"a": 1}, {"a": 2}]},             {"free": [{"a": 1}, {"b": 2}]}],
    ["Widget", "strings",    {"free": ["a"]},                            {"free": ["a", "b"]}]
]"#;

/// The manifests of one step by name, each in the form that `declare` gives it.
fn manifests(prefix: &str, step: usize, declare: impl Fn(Value) -> Value) -> Value {
    let cases: Vec<(String, String, Value, Value)> = serde_json::from_str(CASES).unwrap();
    let resource = |(kind, name, before, after): (String, String, Value, Value)| {
        let mut spec = [before, after][step].take();
        spec["note"] = json!(format!("step {step}"));
        let manifest = manifest(&kind, &format!("{prefix}{name}"), spec);
        (name, declare(json!({ "manifest": manifest })))
    };
    cases.into_iter().map(resource).collect()
}

/// The `spec` of each live object whose name has the prefix.
fn live_specs(cluster: &Kubernetes, prefix: &str) -> Value {
    let live = cluster.get(&["widgets,gadgets"]).unwrap();
    let spec = |object: &Value| {
        let name = object["metadata"]["name"].as_str()?.strip_prefix(prefix)?;
        Some((name.to_owned(), object["spec"].clone()))
    };
    let objects = live["items"].as_array().unwrap().iter();
    objects.filter_map(spec).collect()
}

/// Takes OpenTofu through the same steps.
fn apply_with_tofu(cluster: &Kubernetes, prefix: &str) {
    let mut sandbox = Sandbox::new();
    let folder = tools::KUBERNETES.bin().unwrap();
    let overrides = format!("dev_overrides {{\n\"hashicorp/kubernetes\" = {folder:?}\n}}");
    let settings = sandbox.write(
        "tofurc",
        format!("provider_installation {{\n{overrides}\n}}\n"),
    );
    sandbox.set_env("TF_CLI_CONFIG_FILE", settings);
    sandbox.set_env("KUBE_CONFIG_PATH", cluster.kubeconfig());
    for step in 0..2 {
        let resources = json!({ "kubernetes_manifest": manifests(prefix, step, |it| it) });
        let config = json!({ "resource": resources });
        sandbox.write("project/main.tf.json", config.to_string());
        let apply = ["apply", "-auto-approve", "-no-color"];
        sandbox.run(tools::TOFU.path().unwrap(), &apply).succeeded();
    }
}

#[test]
fn conformance_of_free_form_fields_through_a_create_and_an_update() {
    let cluster = Kubernetes::start();
    let free = json!({ "x-kubernetes-preserve-unknown-fields": true, "nullable": true });
    let mut defaulted = free.clone();
    defaulted["default"] = json!({ "modes": ["fast"], "size": 1 });
    define(&cluster, "Widget", json!({ "free": free }));
    define(&cluster, "Gadget", json!({ "free": defaulted }));
    let mut project = Project::with(Plugin::DropIn);
    project.add(&tools::KUBERNETES, &["--include", "kubernetes_manifest"]);
    project.configure("kubernetes", &cluster.settings());
    let declare = |step| {
        let resource = |inputs| json!({ "type": "kubernetes:Manifest", "properties": inputs });
        project.program(json!({ "resources": manifests("ours-", step, resource) }));
    };
    declare(0);
    project.up().assert_never_says("bug in the provider");
    project.preview().assert_no_changes();

    declare(1);
    let update = project.up();
    update.assert_never_says("bug in the provider");
    let mut expected = manifests("", 1, |inputs| inputs["manifest"]["spec"].clone());
    let names = expected.as_object().unwrap().keys();
    update.assert_changes(&Vec::from_iter(names.map(|name| (name.as_str(), Update))));
    let refreshed = project.pulumi(&["preview", "--refresh"]).succeeded();
    refreshed.assert_no_changes();

    expected["defaulted"]["free"] = defaulted["default"].take();
    // A member that is null never reaches the cluster.
    expected["null"] = json!({ "note": "step 1" });
    assert_eq!(live_specs(&cluster, "ours-"), expected);

    if is_conformance_run() {
        project.switch_to(Plugin::Go);
        project.preview().assert_no_changes();
        apply_with_tofu(&cluster, "tofu-");
        assert_eq!(live_specs(&cluster, "tofu-"), expected);
    }
}

/// A dynamic value with the type that HCL gives it, as state JSON.
fn typed(value: Value) -> Value {
    fn type_of(value: &Value) -> Value {
        match value.as_object() {
            Some(entries) => {
                let types = entries.iter().map(|(key, entry)| (key, type_of(entry)));
                json!(["object", Value::from_iter(types)])
            }
            None => json!("string"),
        }
    }
    json!({ "type": type_of(&value), "value": value })
}

/// The provider remembers which kinds the cluster had when it first looked.
#[tokio::test]
async fn each_kind_that_is_defined_late_gets_a_process_that_knows_it() {
    let cluster = Kubernetes::start();
    let options = tf::Options::new(tools::KUBERNETES.path().unwrap(), "kubernetes");
    let provider = tf::Provider::open(options).await.unwrap();
    let warnings = &mut Vec::new();
    let read = |block: &tf::Block, name: &str, value: Value| {
        let json = json!({ name: value }).to_string();
        let given = tf::Value::from_json(&json, &block.implied_type()).unwrap();
        let mut entries = block.empty_value().entries().unwrap().clone();
        entries.insert(name.into(), given.member(name).clone());
        tf::Value::Object(entries)
    };
    let settings = provider.configuration().await.unwrap();
    let config = read(settings.block(), "config_path", json!(cluster.kubeconfig()));
    settings.apply(&config, warnings).await.unwrap();
    let resource = provider.resource("kubernetes_manifest").await.unwrap();

    let mut objects = Vec::new();
    for kind in ["Widget", "Gadget"] {
        let manifest = typed(manifest(kind, "late", json!({ "note": "n" })));
        let config = read(resource.block(), "manifest", manifest);
        let early = resource.plan(None, config.clone(), warnings).await.unwrap();
        assert_eq!(early.deferred, Some(Deferral::ResourceConfigUnknown));
        assert_eq!(early.action, Action::Create);
        assert!(early.planned.member("object").is_unknown());
        let refusal = resource.apply(early, warnings).await.unwrap_err();
        assert!(matches!(refusal.error, tf::Error::Deferred { .. }));
        if objects.is_empty() {
            let hopeless = resource.plan_to_apply(None, config.clone(), warnings).await;
            assert!(matches!(hopeless, Err(tf::Error::Deferred { .. })));
        }

        define(&cluster, kind, json!({}));
        warnings.clear();
        let plan = resource
            .plan_to_apply(None, config, warnings)
            .await
            .unwrap();
        objects.push(resource.apply(plan, warnings).await.unwrap());
        assert_eq!(*warnings, []);
        assert!(cluster.get(&[&format!("{kind}/late")]).is_some());
    }
    for object in &objects {
        let loaded = resource.upgrade(resource.stored(object), warnings).await;
        let live = resource.read(&loaded.unwrap(), warnings).await.unwrap();
        resource.destroy(&live.unwrap(), warnings).await.unwrap();
    }
    assert_eq!(cluster.get(&["widget/late", "gadget/late"]), None);
    provider.shut_down().await;
}
