create:
  settings:
    type: kubernetes:ConfigMapV1
    properties:
      metadata: { name: settings, labels: { app.kubernetes.io/name: web } }
      data: { mode: first, config.yaml: "a: 1\n" }
  login:
    type: kubernetes:SecretV1
    properties:
      metadata: { name: login }
      data: { password: first-password }
  account:
    type: kubernetes:ServiceAccountV1
    properties:
      metadata: { name: web }
      automountServiceAccountToken: false
  reader:
    type: kubernetes:RoleV1
    properties:
      metadata: { name: reader }
      rules: [{ apiGroups: [""], resources: [pods, services], verbs: [get, list] }]
  binding:
    type: kubernetes:RoleBindingV1
    properties:
      metadata: { name: reader }
      roleRef: { apiGroup: rbac.authorization.k8s.io, kind: Role, name: reader }
      subjects: [{ kind: ServiceAccount, name: web, namespace: default }]
    options: { dependsOn: ["${reader}", "${account}"] }
  web:
    type: kubernetes:DeploymentV1
    properties:
      waitForRollout: false
      metadata: { name: web, annotations: { settings: "${settings.id}" } }
      spec:
        replicas: "2"
        selector: { matchLabels: { app: web } }
        template:
          metadata: { labels: { app: web } }
          spec:
            serviceAccountName: web
            volumes: [{ name: scratch, emptyDir: {} }]
            containers:
              - name: web
                image: nginx:1
                ports: [{ containerPort: 80 }]
                envs: [{ name: PASSWORD, valueFrom: { secretKeyRef: { name: login, key: password } } }]
                resources: { limits: { cpu: 500m, memory: 64Mi } }
  front:
    type: kubernetes:ServiceV1
    properties:
      metadata: { name: front }
      spec: { clusterIp: 10.96.0.80, selector: { app: web }, ports: [{ name: http, port: 80 }] }
  entrance:
    type: kubernetes:IngressV1
    properties:
      metadata: { name: entrance }
      spec:
        rules:
          - host: web.example.test
            http: { paths: [{ path: /, pathType: Prefix, backend: { service: { name: front, port: { number: 80 } } } }] }
  nightly:
    type: kubernetes:CronJobV1
    properties:
      metadata: { name: nightly }
      spec:
        schedule: 0 3 * * *
        jobTemplate:
          metadata: {}
          spec: { template: { metadata: {}, spec: { containers: [{ name: job, image: "busybox:1", commands: [date] }] } } }
  fence:
    type: kubernetes:NetworkPolicyV1
    properties:
      metadata: { name: fence }
      spec:
        podSelector: {}
        policyTypes: [Ingress]
        ingresses: [{ ports: [{ port: "80", protocol: TCP }] }]
  disks:
    type: kubernetes:StorageClassV1
    properties:
      metadata: { name: disks }
      storageProvisioner: example.test/disks
  claim:
    type: kubernetes:PersistentVolumeClaimV1
    properties:
      waitUntilBound: false
      metadata: { name: data }
      spec: { accessModes: [ReadWriteOnce], storageClassName: disks, resources: { requests: { storage: 1Gi } } }
  budget:
    type: kubernetes:PodDisruptionBudgetV1
    properties:
      metadata: { name: web }
      spec: { maxUnavailable: 50%, selector: { matchLabels: { app: web } } }
  scaler:
    type: kubernetes:HorizontalPodAutoscalerV2
    properties:
      metadata: { name: web }
      spec:
        maxReplicas: 5
        scaleTargetRef: { apiVersion: apps/v1, kind: Deployment, name: web }
        metrics: [{ type: Resource, resource: { name: cpu, target: { type: Utilization, averageUtilization: 70 } } }]
  renamed:
    type: kubernetes:Manifest
    properties:
      manifest: { apiVersion: v1, kind: ConfigMap, metadata: { name: before, namespace: default }, data: { a: b } }
  store:
    type: kubernetes:Manifest
    properties:
      manifest:
        apiVersion: apps/v1
        kind: StatefulSet
        metadata: { name: store, namespace: default }
        spec:
          serviceName: front
          selector: { matchLabels: { app: store } }
          template:
            metadata: { labels: { app: store } }
            spec: { containers: [{ name: a, image: "redis:7", args: [--save, ""] }, { name: b, image: "busybox:1" }] }
  plain:
    type: kubernetes:Manifest
    properties:
      manifest:
        apiVersion: example.test/v1
        kind: Widget
        metadata: { name: plain, namespace: default }
        spec: { size: 1, free: { words: [a] } }
  empty:
    type: kubernetes:Manifest
    properties:
      manifest:
        apiVersion: example.test/v1
        kind: Widget
        metadata: { name: empty, namespace: default }
        spec: { size: 1, free: { none: [], mixed: [1, two, true] } }
  objects:
    type: kubernetes:Manifest
    properties:
      manifest:
        apiVersion: example.test/v1
        kind: Widget
        metadata: { name: objects, namespace: default }
        spec: { free: { routes: [{ path: /a, weight: 1 }, { path: /b, weight: 2 }] } }

edit:
  added:
    type: kubernetes:PriorityClassV1
    properties: { metadata: { name: urgent }, value: 1000 }
  budget: null
  settings: { properties: { data: { mode: second, config.yaml: null } } }
  login: { properties: { data: { password: second-password } } }
  reader: { properties: { rules: [{ apiGroups: [""], resources: [pods], verbs: [get, list, watch] }] } }
  front: { properties: { spec: { ports: [{ name: https, port: 443 }, { name: http, port: 80 }] } } }
  nightly: { properties: { spec: { schedule: 0 4 * * *, suspend: true } } }
  disks: { properties: { metadata: { name: fast-disks } } }
  web:
    properties:
      spec:
        template:
          spec:
            containers:
              - { name: web, image: "nginx:2", ports: [{ containerPort: 80 }], resources: { limits: { cpu: "1" } } }
              - { name: logs, image: "busybox:1", args: [tail, -f, /log] }
  renamed: { properties: { manifest: { metadata: { name: after } } } }
  empty: { properties: { manifest: { spec: { size: 2 } } } }
  objects: { properties: { manifest: { spec: { free: { routes: [{ path: /a, weight: 3 }, { path: /c, weight: 2 }] } } } } }

import:
  foundMap:
    type: kubernetes:ConfigMapV1
    properties: { metadata: { name: found }, data: { a: b } }
    options: { import: default/found }
  foundApp:
    type: kubernetes:DeploymentV1
    properties:
      waitForRollout: false
      metadata: { name: found, labels: { app: found } }
      spec:
        replicas: "3"
        selector: { matchLabels: { app: found } }
        template: { metadata: { labels: { app: found } }, spec: { containers: [{ name: nginx, image: "nginx:1" }] } }
    options: { import: default/found }
  foundWidget:
    type: kubernetes:Manifest
    properties:
      manifest:
        apiVersion: example.test/v1
        kind: Widget
        metadata: { name: found, namespace: default }
        spec: { free: { a: [1] } }
    options: { import: "apiVersion=example.test/v1,kind=Widget,namespace=default,name=found" }
