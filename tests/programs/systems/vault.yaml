create:
  apps:
    type: vault:Mount
    properties: { path: apps, type: kv, options: { version: "2" }, description: Applications }
  flat:
    type: vault:Mount
    properties: { path: flat, type: kv, description: Unversioned }
  transit:
    type: vault:Mount
    properties: { path: transit, type: transit }
  pki:
    type: vault:Mount
    properties: { path: pki, type: pki, maxLeaseTtlSeconds: 86400 }
  versions:
    type: vault:KvSecretBackendV2
    properties: { mount: "${apps.path}", maxVersions: 5 }
  web:
    type: vault:KvSecretV2
    properties:
      mount: ${apps.path}
      name: web
      dataJson: '{"password": "first-password"}'
      customMetadata: { data: { owner: web } }
    options: { dependsOn: ["${versions}"] }
  database:
    type: vault:KvSecretV2
    properties: { mount: "${apps.path}", name: database, dataJsonWo: '{"password": "never-stored"}', dataJsonWoVersion: 1 }
    options: { dependsOn: ["${versions}"] }
  legacy:
    type: vault:KvSecret
    properties: { path: "${flat.path}/legacy", dataJson: '{"key": "flat-password"}' }
  reader:
    type: vault:Policy
    properties: { name: reader, policy: 'path "apps/*" { capabilities = ["read"] }' }
  writer:
    type: vault:Policy
    properties: { name: writer, policy: 'path "apps/*" { capabilities = ["create", "update"] }' }
  strong:
    type: vault:PasswordPolicy
    properties: { name: strong, policy: "length = 20\nrule \"charset\" { charset = \"abcdef0123\" }\n" }
  approle:
    type: vault:AuthBackend
    properties: { type: approle }
  people:
    type: vault:AuthBackend
    properties: { type: userpass, path: people, description: People }
  role:
    type: vault:ApproleAuthBackendRole
    properties: { backend: "${approle.path}", roleName: web, tokenPolicies: ["${reader.name}"], tokenTtl: 600 }
  batch:
    type: vault:TokenAuthBackendRole
    properties: { roleName: batch, allowedPolicies: ["${writer.name}"], orphan: true }
  orders:
    type: vault:TransitSecretBackendKey
    properties: { backend: "${transit.path}", name: orders, deletionAllowed: true }
  servers:
    type: vault:PkiSecretBackendRole
    properties: { backend: "${pki.path}", name: servers, allowedDomains: [example.test], allowSubdomains: true }
  alice:
    type: vault:IdentityEntity
    properties: { name: alice, policies: ["${reader.name}"], metadata: { desk: "7" } }
  team:
    type: vault:IdentityGroup
    properties: { name: team, policies: ["${reader.name}"] }

edit:
  auditor:
    type: vault:Policy
    properties: { name: auditor, policy: 'path "sys/audit" { capabilities = ["read"] }' }
  batch: null
  apps: { properties: { description: All applications } }
  web: { properties: { dataJson: '{"password": "second-password"}' } }
  legacy: { properties: { path: "${flat.path}/moved" } }
  reader: { properties: { policy: 'path "apps/*" { capabilities = ["read", "list"] }' } }
  role: { properties: { tokenPolicies: ["${writer.name}", "${reader.name}"], tokenTtl: 1200 } }
  orders: { properties: { exportable: true } }
  servers: { properties: { allowedDomains: [example.test, other.test], allowSubdomains: null } }
  team: { properties: { policies: ["${auditor.name}"], metadata: { floor: "2" } } }

import:
  foundPolicy:
    type: vault:Policy
    properties: { name: found, policy: "# found" }
    options: { import: found }
  foundMount:
    type: vault:Mount
    properties: { path: found, type: kv, description: Found }
    options: { import: found }
  foundRole:
    type: vault:ApproleAuthBackendRole
    properties: { backend: "${approle.path}", roleName: found, tokenTtl: 120 }
    options: { import: auth/approle/role/found }
