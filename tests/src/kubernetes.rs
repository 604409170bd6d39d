//! A real Kubernetes API server on loopback.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::{Value, json};
use tempfile::NamedTempFile;

use crate::daemon::{Daemon, free_ports, is_listening};
use crate::{Run, Sandbox, tools};

const TOKEN: &str = "admin-token";
const WRITTEN_BY_THE_SERVER: [&str; 4] =
    ["uid", "resourceVersion", "generation", "creationTimestamp"];

/// A fresh cluster, stopped and erased when this is dropped.
///
/// It has no controllers and no nodes, so nothing becomes ready, and a namespace never finishes
/// deleting. Turn off whatever makes a resource wait, such as `waitForRollout`.
pub struct Kubernetes {
    api_server: Daemon,
    _etcd: Daemon,
    sandbox: Sandbox,
}

impl Kubernetes {
    /// Starts etcd and the API server, and waits until the namespace `default` takes objects.
    pub fn start() -> Self {
        let sandbox = Sandbox::new();
        let [store_port, peer_port, port] = free_ports();
        let [store, peer] = [store_port, peer_port].map(|port| format!("http://127.0.0.1:{port}"));
        let etcd_flags = [
            "--data-dir=etcd".into(),
            format!("--listen-client-urls={store}"),
            format!("--advertise-client-urls={store}"),
            format!("--listen-peer-urls={peer}"),
            format!("--initial-advertise-peer-urls={peer}"),
            format!("--initial-cluster=default={peer}"),
        ];
        let mut etcd = Daemon::start(&sandbox, &tools::ETCD, &etcd_flags);
        etcd.wait_until(|| is_listening(store_port));

        let key = rcgen::KeyPair::generate().unwrap();
        sandbox.write("project/accounts.key", key.serialize_pem());
        sandbox.write("project/accounts.pub", key.public_key_pem());
        sandbox.write("project/tokens", format!("{TOKEN},admin,1,system:masters"));
        sandbox.write("kubeconfig", kubeconfig(port).to_string());
        let flags = [
            &format!("--etcd-servers={store}"),
            &format!("--secure-port={port}"),
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            "--cert-dir=.",
            "--token-auth-file=tokens",
            "--service-account-issuer=https://kubernetes.test",
            "--service-account-key-file=accounts.pub",
            "--service-account-signing-key-file=accounts.key",
            "--service-cluster-ip-range=10.96.0.0/16",
            // These count on a controller to make accounts and to remove finalizers.
            "--disable-admission-plugins=ServiceAccount,StorageObjectInUseProtection",
        ];
        let mut cluster = Self {
            api_server: Daemon::start(&sandbox, &tools::KUBE_APISERVER, &flags.map(String::from)),
            _etcd: etcd,
            sandbox,
        };
        let serves = |path| kubectl(&cluster.sandbox, &["get", "--raw", path]).status;
        cluster.api_server.wait_until(|| {
            is_listening(port)
                && serves("/readyz").success()
                && serves("/api/v1/namespaces/default").success()
        });
        cluster
    }

    /// The kubernetes provider's settings for this cluster, for [`configure`](crate::Project::configure).
    pub fn settings(&self) -> Value {
        json!({ "configPath": self.kubeconfig() })
    }

    /// The file that names this cluster and its administrator.
    pub fn kubeconfig(&self) -> PathBuf {
        self.sandbox.path("kubeconfig")
    }

    /// Runs `kubectl`, which must succeed.
    #[track_caller]
    pub fn kubectl(&self, args: &[&str]) -> Run {
        kubectl(&self.sandbox, args).succeeded()
    }

    /// A server-side `kubectl apply` of a manifest in YAML or JSON.
    #[track_caller]
    pub fn apply(&self, manifest: impl ToString) {
        self.apply_as("kubectl", manifest);
    }

    /// [`apply`](Self::apply) under the name of another field manager. The provider's is `Terraform`.
    #[track_caller]
    pub fn apply_as(&self, manager: &str, manifest: impl ToString) {
        let file = NamedTempFile::new().unwrap();
        // kubectl takes whatever starts with a brace for JSON.
        fs_err::write(file.path(), format!("---\n{}", manifest.to_string())).unwrap();
        let file = file.path().to_str().unwrap();
        let manager = format!("--field-manager={manager}");
        self.kubectl(&["apply", "--server-side", &manager, "--filename", file]);
    }

    /// Applies a custom resource definition, and waits until its kind is served.
    #[track_caller]
    pub fn define(&self, definition: &str) {
        self.apply(definition);
        let established =
            r#"--for=jsonpath={.status.conditions[?(@.type=="Established")].status}=True"#;
        self.kubectl(&["wait", established, "customresourcedefinitions", "--all"]);
    }

    /// The objects of these `kinds`, such as `configmaps,secrets`, by kind and name. They lack their
    /// status and the metadata that the server writes, so those of two clusters can be compared.
    #[track_caller]
    pub fn objects(&self, kinds: &str) -> BTreeMap<String, Value> {
        // The API server's own service has its port.
        let others = "--field-selector=metadata.name!=kubernetes";
        let mut list = self
            .kubectl(&["get", "--output=json", others, kinds])
            .json();
        let entry = |object: &mut Value| {
            object.as_object_mut().unwrap().remove("status");
            let metadata = object["metadata"].as_object_mut().unwrap();
            metadata.retain(|key, _| !WRITTEN_BY_THE_SERVER.contains(&key.as_str()));
            let [kind, name] = [&object["kind"], &object["metadata"]["name"]].map(Value::as_str);
            (
                format!("{}/{}", kind.unwrap(), name.unwrap()),
                object.take(),
            )
        };
        let items = list["items"].as_array_mut().unwrap();
        items.iter_mut().map(entry).collect()
    }

    /// The object that `kubectl get` finds with `args`, such as `["configmap/settings"]`, if any.
    #[track_caller]
    pub fn get(&self, args: &[&str]) -> Option<Value> {
        let run = self.kubectl(&[&["get", "--ignore-not-found", "--output=json"], args].concat());
        (!run.stdout.is_empty()).then(|| run.json())
    }
}

fn kubectl(sandbox: &Sandbox, args: &[&str]) -> Run {
    let args = [&["--kubeconfig=../kubeconfig"], args].concat();
    sandbox.run(tools::KUBECTL.path().unwrap(), &args)
}

fn kubeconfig(port: u16) -> Value {
    let cluster = json!({
        "server": format!("https://127.0.0.1:{port}"),
        "certificate-authority": "project/apiserver.crt",
    });
    json!({
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{ "name": "test", "cluster": cluster }],
        "users": [{ "name": "admin", "user": { "token": TOKEN } }],
        "contexts": [{ "name": "test", "context": { "cluster": "test", "user": "admin" } }],
        "current-context": "test",
    })
}
