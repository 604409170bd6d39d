//! Objects that `kubectl` made.

use ferrospan_tests::Op::{Replace, Update};
use ferrospan_tests::{Kubernetes, Project, differences, tools};
use serde_json::json;

use super::Imported;
use crate::systems::program;

const TYPES: &str = "kubernetes_deployment_v1,kubernetes_cron_job_v1,kubernetes_service_v1,\
    kubernetes_config_map_v1,kubernetes_secret_v1,kubernetes_manifest";
const KINDS: &str = "deployments,cronjobs,services,configmaps,secrets,widgets,statefulsets";

const STATEFUL_SET: &str = "{apiVersion: apps/v1, kind: StatefulSet, metadata: {name: store}, spec: {
    serviceName: front, selector: {matchLabels: {app: store}},
    template: {metadata: {labels: {app: store}}, spec: {containers: [{name: a, image: 'redis:7'}]}}}}";
const WIDGET: &str = "{apiVersion: example.test/v1, kind: Widget, metadata: {name: it},
    spec: {free: {words: [a], routes: [{path: /a}]}}}";

/// The provider's typed resources read these unset fields as zero, and always send a value.
const CANNOT_BE_UNSET: [&str; 11] = [
    "ConfigMap/settings/immutable: null -> false",
    "CronJob/nightly/spec/jobTemplate/spec/backoffLimit: null -> 0",
    "CronJob/nightly/spec/jobTemplate/spec/completions: null -> 1",
    "CronJob/nightly/spec/jobTemplate/spec/manualSelector: null -> false",
    "CronJob/nightly/spec/jobTemplate/spec/parallelism: null -> 0",
    "CronJob/nightly/spec/jobTemplate/spec/template/spec/automountServiceAccountToken: null -> false",
    "CronJob/nightly/spec/jobTemplate/spec/template/spec/enableServiceLinks: null -> false",
    "CronJob/nightly/spec/jobTemplate/spec/template/spec/shareProcessNamespace: null -> false",
    "Deployment/web/spec/template/spec/automountServiceAccountToken: null -> false",
    "Deployment/web/spec/template/spec/enableServiceLinks: null -> false",
    "Deployment/web/spec/template/spec/shareProcessNamespace: null -> false",
];

#[test]
fn imported_code_describes_its_objects() {
    let cluster = Kubernetes::start();
    cluster.define(&program("widgets"));
    cluster.apply(format!("{STATEFUL_SET}\n---\n{WIDGET}"));
    for command in [
        "create deployment web --image=nginx:1 --replicas=2 --port=80",
        "create cronjob nightly --image=busybox:1 --schedule=@daily -- date",
        "create service clusterip front --tcp=80:8080",
        "create configmap settings --from-literal=mode=first",
        "create secret generic login --from-literal=password=hunter2-hunter2",
    ] {
        cluster.kubectl(&Vec::from_iter(command.split(' ')));
    }
    let project = Project::new();
    project.add(&tools::KUBERNETES, &["--include", TYPES]);
    project.configure("kubernetes", &cluster.settings());

    let store = "apiVersion=apps/v1,kind=StatefulSet,namespace=default,name=store";
    let widget = "apiVersion=example.test/v1,kind=Widget,namespace=default,name=it";
    let imported = Imported::new(
        &project,
        &[
            ("kubernetes:DeploymentV1", "web", "default/web"),
            ("kubernetes:CronJobV1", "nightly", "default/nightly"),
            ("kubernetes:ServiceV1", "front", "default/front"),
            ("kubernetes:ConfigMapV1", "settings", "default/settings"),
            ("kubernetes:SecretV1", "login", "default/login"),
            ("kubernetes:Manifest", "store", store),
            ("kubernetes:Manifest", "widget", widget),
        ],
    );
    let pod = &imported.properties("web")["spec"]["template"]["spec"];
    assert_eq!(pod["containers"][0]["image"], "nginx:1");
    assert_eq!(
        imported.properties("nightly")["metadata"]["name"],
        "nightly"
    );
    assert_eq!(
        imported.properties("widget")["manifest"]["spec"]["free"],
        json!({ "words": ["a"], "routes": [{ "path": "/a" }] })
    );
    imported.assert_secret("login", "data");
    let required = "nightly.spec.jobTemplate.spec.template.metadata";
    assert_eq!(imported.filler(), [required]);

    // No code avoids these. The provider's import leaves each null, but for `completions`, which it
    // reads as a 0 that it does not accept.
    let completions = "spec.jobTemplate.spec.completions";
    imported.assert_previews(&[
        ("front", Update, "waitForLoadBalancer"),
        ("login", Update, "waitForServiceAccountToken"),
        ("nightly", Replace, completions),
        ("store", Update, "manifest"),
        ("web", Update, "waitForRollout"),
        ("widget", Update, "manifest"),
    ]);
    let mut resources = imported.resources.clone();
    resources["nightly"]["options"] = json!({ "ignoreChanges": [completions] });
    // Nothing rolls out in this cluster.
    resources["web"]["properties"]["waitForRollout"] = json!(false);
    project.program(json!({ "resources": resources }));
    let before = json!(cluster.objects(KINDS));
    project.up();
    assert_eq!(
        differences(&before, &json!(cluster.objects(KINDS))),
        [""; 0]
    );
    project.preview().assert_no_changes();

    let remade = imported.differences_when_made_anew(|| cluster.objects(KINDS));
    assert_eq!(remade, CANNOT_BE_UNSET);
}
