# Against an API server. `mod.rs` has the form.

- title: keys added, changed and removed
  type: config_map_v1
  before: &map { metadata: { name: <name>, labels: { app: shop } }, data: { a: "1", b: "2", c: "3" } }
  edit: { /data: { b: "2", c: "4", d: "5" } }
- { title: a new name, type: config_map_v1, before: *map, edit: { /metadata/name: <name>-new } }
- title: a key changed and a label added by hand
  type: config_map_v1
  before: *map
  drift: { kubectl: [patch, configmap/<name>, --patch, '{"data": {"a": "9"}, "metadata": {"labels": {"by": "hand"}}}'] }
- title: a secret's key changes
  type: secret_v1
  before: { metadata: { name: <name> }, data: { user: app, password: first-password } }
  edit: { /data/password: second-password }

- title: a rule inserted first
  type: role_v1
  before: &role
    metadata: { name: <name> }
    rules:
      - &pods { apiGroups: [""], resources: [pods], verbs: [get, list] }
      - &jobs { apiGroups: [batch], resources: [jobs], verbs: [get] }
  edit: { /rules: [{ apiGroups: [apps], resources: [deployments], verbs: [watch] }, *pods, *jobs] }
- { title: a verb added and the rest reordered, type: role_v1, before: *role, edit: { /rules/0/verbs: [list, watch, get] } }

- title: an image changes, and a variable is inserted
  type: deployment_v1
  before: &deployment
    metadata: { name: <name> }
    waitForRollout: false
    spec:
      replicas: "2"
      selector: { matchLabels: { app: shop } }
      template:
        metadata: { labels: { app: shop } }
        spec:
          containers:
            - { name: app, image: "shop:1", envs: [&mode { name: MODE, value: live }, &zone { name: ZONE, value: north }] }
  edit:
    /spec/template/spec/containers/0/image: "shop:2"
    /spec/template/spec/containers/0/envs: [{ name: DEBUG, value: "no" }, *mode, *zone]
- title: scaled by hand
  type: deployment_v1
  before: *deployment
  drift: { kubectl: [scale, deployment/<name>, --replicas=5] }

- title: a key changes and another is added
  type: manifest
  before: &manifest
    manifest: { apiVersion: v1, kind: ConfigMap, metadata: { name: <name>, namespace: default }, data: { a: "1", b: "2" } }
  edit: { /manifest/data: { a: "1", b: "3", c: "4" } }
- title: a port is inserted
  type: manifest
  before: &policy
    manifest:
      apiVersion: networking.k8s.io/v1
      kind: NetworkPolicy
      metadata: { name: <name>, namespace: default }
      spec:
        podSelector: { matchLabels: { app: shop } }
        policyTypes: [Ingress]
        ingress: [{ ports: [&web { protocol: TCP, port: 80 }, &tls { protocol: TCP, port: 443 }] }]
    fieldManager: { forceConflicts: true }
  edit: { /manifest/spec/ingress/0/ports: [{ protocol: TCP, port: 22 }, *web, *tls] }
- title: its selector is changed by hand
  type: manifest
  before: *policy
  drift: { kubectl: [patch, networkpolicy/<name>, --patch, '{"spec": {"podSelector": {"matchLabels": {"app": "other"}}}}'] }
