//! No replacement ends with the new object erased, and one that collides changes nothing.

use ferrospan_tests::Op::Replace;
use ferrospan_tests::{Fixture, Moto, Postgres, Project, Run, tools};
use fs_err as fs;
use serde_json::{Value, json};

use super::driver::Driver;
use super::{project_on, requests};

const REPAIRED: &str = "was applied again";

fn up_replacing(project: &Project, name: &str) -> Run {
    let urn = format!("**::{name}");
    project.pulumi(&["up", "--skip-preview", "--replace", &urn])
}

fn declare_upsert(project: &Project, key: &str, options: Value) {
    project.program(json!({ "resources": { "it": {
        "type": "sdk:Upsert", "properties": { "name": "one", "key": key }, "options": options,
    }}}));
}

/// Runs `up` with every delete failing as it looks at the new object, so that the old one is left
/// for a later run.
fn leave_delete_pending(fixture: &Fixture, up: impl FnOnce() -> Run) {
    fixture.inject(&json!([{ "call": "ReadResource", "action": "error" }]));
    up().failed().assert_says("the old object was not deleted");
    fixture.inject(&json!([]));
}

#[test]
fn a_file_survives_a_forced_replacement() {
    let project = Project::new();
    project.add(&tools::LOCAL, &[]);
    let properties = json!({ "filename": "same.txt", "content": "kept" });
    project.program(
        json!({ "resources": { "file": { "type": "local:File", "properties": properties } } }),
    );
    project.up();
    up_replacing(&project, "file")
        .succeeded()
        .assert_changes(&[("file", Replace)]);
    let file = project.path("project/same.txt");
    assert_eq!(fs::read_to_string(&file).unwrap(), "kept");
    project.destroy();
    assert!(!file.exists());
}

#[test]
fn deletes_left_by_earlier_runs_spare_the_successor() {
    let (project, fixture) = project_on(&tools::SDK_FIXTURE);
    declare_upsert(&project, "first", json!({}));
    project.up();
    for key in ["second", "third"] {
        declare_upsert(&project, key, json!({}));
        leave_delete_pending(&fixture, || project.try_up());
    }
    // As if an earlier delete had erased the object, and its repair had failed.
    fixture.remove("sdk_upsert", "one");
    project.up().assert_says(REPAIRED);
    assert_eq!(fixture.object("sdk_upsert", "one")["key"], "third");
    assert_eq!(project.state().names(), ["it"]);
}

#[test]
fn a_pending_delete_of_the_very_same_object_deletes_nothing() {
    let (project, fixture) = project_on(&tools::SDK_FIXTURE);
    declare_upsert(&project, "same", json!({}));
    project.up();
    // The run that would delete the old object fails first, as it loads it.
    fixture.inject(&json!([{ "call": "UpgradeResourceState", "action": "error" }]));
    up_replacing(&project, "it").failed();
    fixture.inject(&json!([]));
    assert_eq!(project.state().names(), ["it", "it"]);

    project.up();
    assert_eq!(requests(&fixture.take_calls(), "Delete"), [Value::Null; 0]);
    assert_eq!(project.state().names(), ["it"]);

    // Here too a `Diff` finds no change and a `Delete` of the same outputs follows, but it is meant.
    for trigger in ["one", "two"] {
        let options = json!({ "deleteBeforeReplace": true, "replacementTrigger": trigger });
        declare_upsert(&project, "same", options);
        project.up();
    }
    let calls = fixture.take_calls();
    let operations = calls.iter().filter_map(|call| call["operation"].as_str());
    assert_eq!(Vec::from_iter(operations), ["Delete", "Create"]);
}

#[test]
fn an_old_object_is_kept_while_its_successor_is_missing() {
    let (project, fixture) = project_on(&tools::SDK_FIXTURE);
    let declare = |key: &str| {
        let thing = json!({ "type": "sdk:Thing", "properties": { "key": key } });
        project.program(json!({ "resources": { "it": thing } }));
    };
    declare("old");
    project.up();
    declare("new");
    leave_delete_pending(&fixture, || project.try_up());

    fixture.remove("sdk_thing", "thing-2");
    project.try_up().failed().assert_says("pulumi refresh");
    assert_eq!(fixture.ids("sdk_thing"), ["thing-1"]);
    project.refresh();
    project.up();
    assert_eq!(fixture.ids("sdk_thing"), ["thing-3"]);
}

#[test]
fn a_repair_that_cannot_leave_the_state_true_fails_and_names_what_it_made() {
    let fields = json!({
        "id": { "mode": "computed", "keep": true, "value": "made-{serial}" },
        "path": { "mode": "required", "force_new": true },
        "note": {},
    });
    let driver = Driver::with_type(
        &tools::FRAMEWORK_FIXTURE,
        "file",
        json!({ "upsert": true, "handle": "path", "fields": fields }),
    );
    let create = |note: &str| driver.create("File", json!({ "path": "same", "note": note }));
    let failing = json!([{ "call": "Create", "action": "error", "after": true }]);
    for (faults, made) in [(json!([]), "'made-3'"), (failing, "'made-6'")] {
        let [old, _] = ["old", "new"].map(create);
        driver.fixture.inject(&faults);
        let failure = driver.delete(&old).unwrap_err();
        for words in [made, "`import` option", "pulumi refresh"] {
            assert!(failure.message().contains(words), "{failure}");
        }
        assert_eq!(driver.fixture.ids("framework_file"), ["same"]);
        driver.fixture.inject(&json!([]));
    }
}

#[test]
fn postgresql_grants_stay_in_force() {
    let server = Postgres::start();
    server.query("CREATE ROLE reader; CREATE ROLE team; CREATE TABLE orders ()");
    let project = Project::new();
    project.add(&tools::POSTGRESQL, &[]);
    project.configure("postgresql", &server.settings());
    let declare = |may_pass_on: bool| {
        project.program(json!({ "resources": {
            "grant": { "type": "postgresql:Grant", "properties": {
                "role": "reader", "database": "postgres", "schema": "public", "objectType": "table",
                "privileges": ["SELECT"], "withGrantOption": may_pass_on,
            }},
            "membership": { "type": "postgresql:GrantRole", "properties": {
                "role": "reader", "grantRole": "team", "withAdminOption": may_pass_on,
            }},
        }}));
    };
    declare(false);
    project.up();
    declare(true);
    project
        .up()
        .assert_changes(&[("grant", Replace), ("membership", Replace)]);
    let in_force = server.query(
        "SELECT has_table_privilege('reader', 'orders', 'SELECT WITH GRANT OPTION'), \
         pg_has_role('reader', 'team', 'MEMBER WITH ADMIN OPTION')",
    );
    assert_eq!(in_force, ["t|t"]);
    project.refresh().assert_no_changes();
}

/// One stack for three promises, since aws is slow to start.
#[test]
fn aws_keeps_its_policy_its_table_and_its_secret_tag() {
    const TAG: &str = "marker-in-a-default-tag";
    let mut project = Project::new();
    let moto = Moto::shared();
    let mut settings = moto.attach(&mut project);
    settings["defaultTags"] = json!([{ "tags": { "owner": { "fn::secret": TAG } } }]);
    let types = "aws_iam_role,aws_iam_role_policy,aws_dynamodb_table";
    project.add(&tools::AWS, &["--include", types]);
    let document = |statement: Value| json!({ "Version": "2012-10-17", "Statement": [statement] });
    let principal = json!({ "Service": "ec2.amazonaws.com" });
    let trust = json!({ "Effect": "Allow", "Action": "sts:AssumeRole", "Principal": principal });
    let allow = json!({ "Effect": "Allow", "Action": "s3:GetObject", "Resource": "*" });
    let declare = |path: &str| {
        project.program(json!({ "resources": {
            "aws": { "type": "pulumi:providers:aws", "defaultProvider": true, "properties": settings },
            "role": { "type": "aws:IamRole", "properties": {
                "name": "fixed", "path": path, "assumeRolePolicy": document(trust.clone()).to_string(),
            }},
            "policy": { "type": "aws:IamRolePolicy", "properties": {
                "name": "inline", "role": "${role.name}", "policy": document(allow.clone()).to_string(),
            }},
            "table": { "type": "aws:DynamodbTable", "properties": {
                "name": "${role.name}", "hashKey": "id", "billingMode": "PAY_PER_REQUEST",
                "attributes": [{ "name": "id", "type": "S" }],
            }},
        }}));
    };
    declare("/old/");
    project.up().assert_never_says(TAG);
    let role = moto.call("iam", "get_role", json!({ "RoleName": "fixed" }));
    assert_eq!(role.unwrap()["Role"]["Tags"][0]["Value"], TAG);
    let row = json!({ "id": { "S": "row" } });
    let item = json!({ "TableName": "fixed", "Item": row });
    moto.call("dynamodb", "put_item", item).unwrap();

    up_replacing(&project, "policy")
        .succeeded()
        .assert_changes(&[("policy", Replace)]);
    let policy = json!({ "RoleName": "fixed", "PolicyName": "inline" });
    moto.call("iam", "get_role_policy", policy).unwrap();

    declare("/new/");
    let collision = project.pulumi(&["up", "--diff"]).failed();
    collision.assert_says("the replacement keeps the 'name'");
    let errors = collision.messages("error").concat();
    for cure in ["still exists", "another name", "deleteBeforeReplace"] {
        assert!(errors.contains(cure), "{collision}");
    }
    collision.assert_never_says(TAG);
    let rows = moto.call("dynamodb", "scan", json!({ "TableName": "fixed" }));
    assert_eq!(rows.unwrap()["Items"], json!([row]));
    let export = project.pulumi(&["stack", "export"]).succeeded();
    export.assert_says("tagsAll").assert_never_says(TAG);
}
