//! Mounts, secrets, policies, roles and keys.

use std::collections::BTreeMap;

use ferrospan_tests::Op::{Create, Delete, Replace, Update};
use ferrospan_tests::{Tool, Vault, tools, without_members};
use serde_json::{Value, json};

use super::job::{self, Expected, System};
use super::releases;

/// Where the program's objects are, at one step or another.
const PATHS: [&str; 24] = [
    "sys/mounts/apps/tune",
    "sys/mounts/flat/tune",
    "sys/mounts/transit/tune",
    "sys/mounts/pki/tune",
    "sys/mounts/found/tune",
    "sys/mounts/auth/approle/tune",
    "sys/mounts/auth/people/tune",
    "apps/config",
    "apps/data/web",
    "apps/data/database",
    "flat/legacy",
    "flat/moved",
    "sys/policies/acl/reader",
    "sys/policies/acl/writer",
    "sys/policies/acl/auditor",
    "sys/policies/acl/found",
    "sys/policies/password/strong",
    "auth/approle/role/web",
    "auth/approle/role/found",
    "auth/token/roles/batch",
    "transit/keys/orders",
    "pki/roles/servers",
    "identity/entity/name/alice",
    "identity/group/name/team",
];

/// What each server picks for itself.
const RANDOM: [&str; 7] = [
    "id",
    "keys",
    "creation_time",
    "created_time",
    "last_update_time",
    "deletion_time",
    "modify_index",
];

impl System for Vault {
    const PROVIDER: &Tool = &tools::VAULT_PROVIDER;
    const PACKAGE: &str = "vault";
    const TYPES: &str = "vault_mount,vault_kv_secret_backend_v2,vault_kv_secret_v2,vault_kv_secret,\
        vault_policy,vault_password_policy,vault_auth_backend,vault_approle_auth_backend_role,\
        vault_token_auth_backend_role,vault_transit_secret_backend_key,vault_pki_secret_backend_role,\
        vault_identity_entity,vault_identity_group";

    fn start() -> Self {
        Self::start()
    }

    fn settings(&self) -> Value {
        self.settings()
    }

    fn drift(&self) {
        self.write("auth/approle/role/web", json!({ "token_ttl": 5 }));
        self.write("sys/policies/acl/reader", json!({ "policy": "# nothing" }));
        self.write("sys/mounts/flat/tune", json!({ "description": "by hand" }));
        self.delete("pki/roles/servers");
        self.delete("flat/moved");
    }

    fn add_strays(&self) {
        self.write("sys/policies/acl/found", json!({ "policy": "# found" }));
        self.write(
            "sys/mounts/found",
            json!({ "type": "kv", "description": "Found" }),
        );
        self.write("auth/approle/role/found", json!({ "token_ttl": 60 }));
    }

    fn objects(&self) -> BTreeMap<String, Value> {
        let object =
            |path: &str| Some((path.to_owned(), without_members(self.read(path)?, &RANDOM)));
        PATHS.into_iter().filter_map(object).collect()
    }
}

#[test]
fn conformance_of_the_main_job() {
    let expected = Expected {
        edit: &[
            ("apps", Update),
            ("auditor", Create),
            ("batch", Delete),
            ("legacy", Replace),
            ("orders", Update),
            ("reader", Update),
            ("role", Update),
            ("servers", Update),
            ("team", Update),
            ("web", Update),
        ],
        drift: &[
            ("flat", Update),
            ("legacy", Delete),
            ("reader", Update),
            ("role", Update),
            ("servers", Delete),
        ],
    };
    for cli in releases() {
        job::run::<Vault>(cli, &expected);
    }
}
