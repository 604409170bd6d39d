//! Objects made by hand in Vault and in PostgreSQL, and some that live only in the state.

use ferrospan_tests::{Postgres, Project, Vault, tools};
use serde_json::json;

use super::Imported;

#[test]
fn imported_code_describes_vaults_objects() {
    let vault = Vault::start();
    let config = json!({ "default_lease_ttl": "1h" });
    let mount = json!({ "type": "kv", "description": "Found", "config": config });
    vault.write("sys/mounts/found", mount);
    vault.write("sys/policies/acl/reader", json!({ "policy": "# nothing" }));
    vault.write("sys/auth/approle", json!({ "type": "approle" }));
    let role = json!({ "token_ttl": 60, "token_policies": ["a", "b"], "secret_id_num_uses": 3 });
    vault.write("auth/approle/role/web", role);

    let project = Project::new();
    let types = "vault_mount,vault_policy,vault_approle_auth_backend_role";
    project.add(&tools::VAULT_PROVIDER, &["--include", types]);
    project.configure("vault", &vault.settings());
    let imported = Imported::new(
        &project,
        &[
            ("vault:Mount", "mount", "found"),
            ("vault:Policy", "policy", "reader"),
            (
                "vault:ApproleAuthBackendRole",
                "role",
                "auth/approle/role/web",
            ),
        ],
    );
    assert_eq!(imported.filler(), [""; 0]);
    imported.assert_previews(&[]);
    imported.assert_makes_equal(|| {
        let paths = [
            "sys/mounts/found/tune",
            "sys/policies/acl/reader",
            "auth/approle/role/web",
        ];
        let object = |path: &str| Some((path.to_owned(), vault.read(path)?));
        paths.into_iter().filter_map(object).collect()
    });
}

#[test]
fn imported_code_describes_a_role_and_a_database() {
    let server = Postgres::start();
    server.query("CREATE ROLE legacy NOINHERIT CONNECTION LIMIT 0 VALID UNTIL 'infinity'");
    server.query("CREATE DATABASE shop ENCODING 'LATIN1' TEMPLATE template0");
    let project = Project::new();
    project.add(&tools::POSTGRESQL, &[]);
    project.configure("postgresql", &server.settings());
    let objects = [
        ("postgresql:Role", "legacy", "legacy"),
        ("postgresql:Database", "shop", "shop"),
    ];
    let imported = Imported::new(&project, &objects);
    assert_eq!(
        *imported.properties("legacy"),
        json!({ "name": "legacy", "inherit": false, "connectionLimit": 0 })
    );
    assert_eq!(imported.filler(), [""; 0]);
    imported.assert_previews(&[]);
    imported.assert_makes_equal(|| {
        let rows = server.query(
            "SELECT rolname, to_jsonb(r) - 'oid' FROM pg_roles r WHERE rolname = 'legacy' UNION \
             SELECT datname, to_jsonb(d) - 'oid' FROM pg_database d WHERE datname = 'shop'",
        );
        let rows = rows.iter().map(|row| row.split_once('|').unwrap());
        rows.map(|(name, row)| (name.to_owned(), row.parse().unwrap()))
            .collect()
    });
}

#[test]
fn imported_code_describes_a_time_and_a_range() {
    let project = Project::new();
    project.add(&tools::TIME, &[]);
    project.add(&tools::RANDOM, &[]);
    let objects = [
        ("time:Static", "epoch", "1970-01-02T00:00:00Z"),
        ("random:Integer", "die", "4,4,4"),
    ];
    let imported = Imported::new(&project, &objects);
    imported.assert_previews(&[]);
    imported.assert_makes_equal(|| {
        let state = project.state();
        let id = |name: &str| (name.to_owned(), json!(state[name].id));
        state.names().into_iter().map(id).collect()
    });
}
