//! Typed resources, and manifests with free-form fields.

use std::collections::BTreeMap;

use ferrospan_tests::Op::{Create, Delete, Replace, Update};
use ferrospan_tests::{Kubernetes, Tool, tools};
use serde_json::Value;

use super::job::{self, Expected, System};
use super::{program, releases};

const KINDS: &str = "configmaps,secrets,serviceaccounts,roles,rolebindings,services,deployments,\
    statefulsets,cronjobs,ingresses,networkpolicies,persistentvolumeclaims,poddisruptionbudgets,\
    horizontalpodautoscalers,storageclasses,priorityclasses,widgets";

impl System for Kubernetes {
    const PROVIDER: &Tool = &tools::KUBERNETES;
    const PACKAGE: &str = "kubernetes";
    const TYPES: &str = "kubernetes_config_map_v1,kubernetes_secret_v1,kubernetes_service_account_v1,\
        kubernetes_role_v1,kubernetes_role_binding_v1,kubernetes_service_v1,kubernetes_deployment_v1,\
        kubernetes_cron_job_v1,kubernetes_ingress_v1,kubernetes_network_policy_v1,\
        kubernetes_persistent_volume_claim_v1,kubernetes_pod_disruption_budget_v1,\
        kubernetes_horizontal_pod_autoscaler_v2,kubernetes_storage_class_v1,\
        kubernetes_priority_class_v1,kubernetes_manifest";

    /// OpenTofu cannot plan a custom resource in the run that creates its definition.
    fn start() -> Self {
        let cluster = Self::start();
        cluster.define(&program("widgets"));
        cluster
    }

    fn settings(&self) -> Value {
        self.settings()
    }

    fn drift(&self) {
        // Under the provider's own name, or its next apply would be refused as a conflict.
        let resized = r#"{apiVersion: example.test/v1, kind: Widget, metadata: {name: plain},
            spec: {size: 9, free: {words: [a]}}}"#;
        self.apply_as("Terraform", resized);
        self.kubectl(&["scale", "deployment/web", "--replicas=7"]);
        let patch = r#"{"data": {"mode": "by-hand", "extra": "1"}}"#;
        self.kubectl(&["patch", "configmap/settings", "--patch", patch]);
        self.kubectl(&["delete", "role/reader", "widget/objects"]);
    }

    fn add_strays(&self) {
        self.kubectl(&["create", "configmap", "found", "--from-literal=a=b"]);
        self.kubectl(&["create", "deployment", "found", "--image=nginx:1"]);
        self.apply(
            "{apiVersion: example.test/v1, kind: Widget, metadata: {name: found}, spec: {free: {a: [1]}}}",
        );
    }

    fn objects(&self) -> BTreeMap<String, Value> {
        self.objects(KINDS)
    }
}

#[test]
fn conformance_of_the_main_job() {
    let expected = Expected {
        edit: &[
            ("added", Create),
            ("budget", Delete),
            ("disks", Replace),
            ("empty", Update),
            ("login", Update),
            ("nightly", Update),
            ("objects", Update),
            ("reader", Update),
            ("renamed", Replace),
            ("settings", Update),
            ("web", Update),
            ("front", Update),
        ],
        drift: &[
            ("objects", Delete),
            ("plain", Update),
            ("reader", Delete),
            ("settings", Update),
            ("web", Update),
        ],
    };
    for cli in releases() {
        job::run::<Kubernetes>(cli, &expected);
    }
}
