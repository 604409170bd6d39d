//! Import and refresh tell the truth about an object, in as few inputs as it takes.

use ferrospan_tests::{Op, Postgres, Project, tools};
use fs_err as fs;
use serde_json::json;

use super::driver::Driver;
use super::{FIXTURES, project_on};

#[test]
fn imported_inputs_are_the_fewest_that_plan_no_change() {
    for provider in FIXTURES {
        let driver = Driver::new(provider);
        for (id, inherit, limit, expected) in [
            ("usual", true, -1, json!({ "name": "usual" })),
            (
                "odd",
                false,
                0,
                json!({ "name": "odd", "inherit": false, "connectionLimit": 0 }),
            ),
        ] {
            let object = json!({
                "id": id, "name": id, "az": "zone-b", "az_id": "zb1",
                "inherit": inherit, "connection_limit": limit,
            });
            driver
                .fixture
                .put(&driver.type_name("importable"), id, &object);
            let imported = driver.import("Importable", id);
            assert_eq!(imported.inputs, expected);
            driver.assert_settled(&imported);
        }

        let rules = json!([{ "port": 22 }, { "port": 53, "protocol": "udp" }]);
        let created = driver.create("Blocks", json!({ "rules": rules }));
        let imported = driver.import("Blocks", &created.id);
        assert_eq!(imported.inputs["rules"][1], rules[1]);
        assert_eq!(imported.inputs.as_object().unwrap().len(), 1);
        driver.assert_settled(&imported);
    }
}

#[test]
fn an_imported_input_that_is_the_id_stays() {
    let fields = json!({
        "id": { "mode": "computed", "keep": true, "value": "{bucket}" },
        "bucket": { "mode": "optional_computed", "keep": true },
        "region": { "mode": "optional_computed", "keep": true },
    });
    let driver = Driver::with_type(
        &tools::FRAMEWORK_FIXTURE,
        "bucket",
        json!({ "fields": fields }),
    );
    driver.create("Bucket", json!({ "bucket": "logs", "region": "north" }));
    let imported = driver.import("Bucket", "logs");
    assert_eq!(imported.inputs, json!({ "bucket": "logs" }));
}

#[test]
fn an_imported_role_keeps_false_and_zero_and_its_code_previews_empty() {
    let server = Postgres::start();
    server.query("CREATE ROLE legacy NOINHERIT CONNECTION LIMIT 0");
    let project = Project::new();
    project.add(&tools::POSTGRESQL, &[]);
    project.configure("postgresql", &server.settings());
    let role = [("postgresql:index/role:Role", "legacy", "legacy")];
    project.import(&role);
    assert_eq!(
        project.state()["legacy"].inputs,
        json!({ "name": "legacy", "inherit": false, "connectionLimit": 0 })
    );

    // Once more from the same file, and this time for the code.
    project.pulumi(&["state", "delete", "--all"]).succeeded();
    let import = [
        "import",
        "--file=import.json",
        "--skip-preview",
        "--out=code",
    ];
    project.pulumi(&import).succeeded();
    let code = fs::read_to_string(project.path("project/code")).unwrap();
    assert!(
        code.contains("inherit: false") && !code.contains("roleId"),
        "{code}"
    );
    project.program(code);
    let up = project.up();
    assert_eq!(up.step("legacy").op, Op::Same, "{up}");
}

/// `life_cycle` tries the command.
#[test]
fn the_import_option_fails_on_an_id_that_does_not_exist() {
    let (project, fixture) = project_on(&tools::SDK_FIXTURE);
    project.program("resources: { it: { type: sdk:Thing, options: { import: no-such-thing } } }");
    project.try_up().failed().assert_says("no-such-thing");
    assert!(project.state().names().is_empty());
    assert!(fixture.ids("sdk_thing").is_empty());
}

#[test]
fn a_refresh_shows_an_added_key_and_an_appended_element() {
    let (project, fixture) = project_on(&tools::SDK_FIXTURE);
    let properties = json!({ "labels": { "a": "1" }, "words": ["x"] });
    project.program(
        json!({ "resources": { "it": { "type": "sdk:Collections", "properties": properties } } }),
    );
    project.up();
    let drift =
        |attribute, value| fixture.set("sdk_collections", "collections-1", attribute, value);
    drift("labels", json!({ "a": "1", "b": "2" }));
    drift("word", json!(["x", "y"]));

    let refresh = project.refresh();
    let expected = [("labels.b", "add"), ("words[1]", "add")];
    assert_eq!(refresh.step("it").diff(), expected, "{refresh}");
    assert_eq!(
        project.state()["it"].inputs,
        json!({ "labels": { "a": "1", "b": "2" }, "words": ["x", "y"] })
    );
}
