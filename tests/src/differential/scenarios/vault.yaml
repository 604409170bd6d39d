# Against a server in development mode. `mod.rs` has the form.

- title: a policy's text changes
  type: policy
  before: { name: <name>, policy: 'path "secret/*" { capabilities = ["read"] }' }
  edit: { /policy: 'path "secret/*" { capabilities = ["read", "list"] }' }
- title: a capability is inserted in a policy written as JSON
  type: policy
  before: { name: <name>, policy: '{"path": {"secret": {"capabilities": ["list", "read"]}}}' }
  edit: { /policy: '{"path": {"secret": {"capabilities": ["create", "list", "read"]}}}' }

- title: a description and an option change
  type: mount
  before: &mount { path: <name>, type: kv, description: first, options: { version: "1" } }
  edit: { /description: second, /defaultLeaseTtlSeconds: 600 }
- { title: another type, type: mount, before: *mount, edit: { /type: transit, /options: null } }
- title: tuned by hand, where the program says nothing
  type: mount
  before: *mount
  drift: { vault: [sys/mounts/<name>/tune, { max_lease_ttl: 7200 }] }

- title: policies reordered, one added and one removed
  type: token_auth_backend_role
  before: &role { roleName: <name>, allowedPolicies: [audit, dev, ops], tokenPeriod: 60 }
  edit: { /allowedPolicies: [ops, web, audit] }
- { title: a value falls to its default, type: token_auth_backend_role, before: *role, edit: { /tokenPeriod: null } }
- title: a policy allowed by hand
  type: token_auth_backend_role
  before: *role
  drift: { vault: [auth/token/roles/<name>, { allowed_policies: [admin, audit, dev, ops], orphan: true }] }

- title: a secret's data changes
  type: generic_secret
  before: { path: secret/<name>, dataJson: '{"password":"first-password"}', deleteAllVersions: true }
  edit: { /dataJson: '{"password":"second-password"}' }
