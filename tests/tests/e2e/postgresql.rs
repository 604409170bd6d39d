//! The postgresql provider against a real server.

use ferrospan_tests::Op::{Create, Delete, Import, Replace, Update};
use ferrospan_tests::{Postgres, Project, tools};
use serde_json::json;

#[test]
fn life_cycle() {
    let server = Postgres::start();
    let project = Project::new();
    project.add(&tools::POSTGRESQL, &[]);
    project.configure("postgresql", &server.settings());
    let program = |connections: i32, database: &str, encoding: &str| {
        json!({ "resources": {
            "role": { "type": "postgresql:Role", "properties": {
                "name": "app", "login": true, "password": "hunter2", "connectionLimit": connections,
            }},
            "database": { "type": "postgresql:Database", "properties": {
                "name": database, "owner": "${role.name}", "encoding": encoding,
            }},
        }})
    };
    let roles = || {
        server
            .query("SELECT rolname, rolconnlimit FROM pg_roles WHERE rolcanlogin AND NOT rolsuper")
    };
    let databases = || {
        server.query("SELECT datname, pg_encoding_to_char(encoding) FROM pg_database WHERE datname LIKE 'shop%' ORDER BY 1")
    };

    project.program(program(5, "shop", "UTF8"));
    project
        .up()
        .assert_changes(&[("role", Create), ("database", Create)])
        .assert_never_says("hunter2");
    assert_eq!(roles(), ["app|5"]);
    assert_eq!(databases(), ["shop|UTF8"]);
    project.preview().assert_no_changes();

    let mut changed = program(7, "shop_latin", "LATIN1");
    project.program(&changed);
    project
        .up()
        .assert_changes(&[("role", Update), ("database", Replace)]);
    assert_eq!(roles(), ["app|7"]);
    assert_eq!(databases(), ["shop_latin|LATIN1"]);

    server.query("ALTER ROLE app CONNECTION LIMIT 99");
    project.refresh().assert_changes(&[("role", Update)]);
    assert_eq!(project.state()["role"].outputs["connectionLimit"], 99);

    server.query("CREATE DATABASE shop_legacy");
    project
        .import(&[(
            "postgresql:index/database:Database",
            "legacy",
            "shop_legacy",
        )])
        .assert_changes(&[("legacy", Import)]);
    changed["resources"]["legacy"] =
        json!({ "type": "postgresql:Database", "properties": { "name": "shop_legacy" } });
    project.program(&changed);
    project.up().assert_changes(&[("role", Update)]);
    assert_eq!(roles(), ["app|7"]);

    project
        .destroy()
        .assert_changes(&[("role", Delete), ("database", Delete), ("legacy", Delete)]);
    assert!(roles().is_empty() && databases().is_empty());
}
