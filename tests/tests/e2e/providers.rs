//! The life cycle on HashiCorp's small providers, as far as each one has it: `random` has nothing
//! that can drift, `tls` and `local` import nothing, and `local` updates nothing in place.

use ferrospan_tests::Op::{Create, Delete, Import, Replace, Update};
use ferrospan_tests::{Project, is_secret, tools};
use fs_err as fs;
use serde_json::json;

#[test]
fn random() {
    let project = Project::new();
    project.add(&tools::RANDOM, &[]);
    let mut program = json!({ "resources": {
        "pet": { "type": "random:Pet", "properties": { "length": 2 } },
        "password": { "type": "random:Password", "properties": { "length": 12 } },
    }});
    project.program(&program);
    project
        .up()
        .assert_changes(&[("pet", Create), ("password", Create)]);
    let created = project.state();
    assert_eq!(created["pet"].id.split('-').count(), 2);
    assert!(is_secret(&created["password"].outputs["result"]));
    assert_eq!(created["password"].text("result").len(), 12);
    project.preview().assert_no_changes();

    // Empty keepers are the one change that this provider makes in place.
    program["resources"]["password"]["properties"]["keepers"] = json!({});
    program["resources"]["pet"]["properties"]["length"] = json!(3);
    project.program(&program);
    let up = project.up();
    up.assert_changes(&[("password", Update), ("pet", Replace)]);
    assert_eq!(up.step("pet").replaces, ["length"]);
    project.refresh().assert_no_changes();

    project
        .import(&[("random:index/integer:Integer", "die", "4,1,6")])
        .assert_changes(&[("die", Import)]);
    program["resources"]["die"] =
        json!({ "type": "random:Integer", "properties": { "min": 1, "max": 6 } });
    project.program(&program);
    project.preview().assert_no_changes();
    let changed = project.state();
    assert_eq!(changed["pet"].id.split('-').count(), 3);
    assert_eq!(
        changed["password"].text("result"),
        created["password"].text("result")
    );
    assert_eq!(changed["die"].outputs["result"], 4);

    project
        .destroy()
        .assert_changes(&[("die", Delete), ("password", Delete), ("pet", Delete)]);
    assert_eq!(project.state().resources, []);
}

#[test]
fn tls() {
    let project = Project::new();
    project.add(&tools::TLS, &[]);
    let program = |name: &str, validity: u32, early_renewal: u32| {
        json!({ "resources": {
            "key": { "type": "tls:PrivateKey", "properties": { "algorithm": "ED25519" } },
            "certificate": { "type": "tls:SelfSignedCert", "properties": {
                "privateKeyPem": "${key.privateKeyPem}",
                "subjects": [{ "commonName": name }],
                "allowedUses": ["server_auth"],
                "validityPeriodHours": validity,
                "earlyRenewalHours": early_renewal,
            }},
        }})
    };
    let pem = || project.state()["certificate"].text("certPem");

    project.program(program("a.example.test", 24, 1));
    project
        .up()
        .assert_changes(&[("key", Create), ("certificate", Create)])
        .assert_never_says("PRIVATE KEY");
    let created = project.state();
    assert!(is_secret(&created["key"].outputs["privateKeyPem"]));
    assert!(
        created["certificate"]
            .text("certPem")
            .starts_with("-----BEGIN CERTIFICATE-----")
    );
    project.preview().assert_no_changes();

    project.program(program("a.example.test", 24, 2));
    project.up().assert_changes(&[("certificate", Update)]);
    assert_eq!(pem(), created["certificate"].text("certPem"));

    // This one expires at once, which only a refresh notices.
    project.program(program("b.example.test", 0, 0));
    project.up().assert_changes(&[("certificate", Replace)]);
    assert_ne!(pem(), created["certificate"].text("certPem"));
    project.refresh();
    assert_eq!(
        project.state()["certificate"].outputs["readyForRenewal"],
        true
    );

    let import = project
        .try_import(&[("tls:index/privateKey:PrivateKey", "other", "any")])
        .failed();
    import.assert_says("does not support import");

    project
        .destroy()
        .assert_changes(&[("key", Delete), ("certificate", Delete)]);
    assert_eq!(project.state().resources, []);
}

fn file_program(filename: &str, content: &str) -> serde_json::Value {
    json!({ "resources": {
        "file": { "type": "local:File", "properties": { "filename": filename, "content": content } },
    }})
}

#[test]
fn local() {
    let project = Project::new();
    project.add(&tools::LOCAL, &[]);
    let (first, second) = (
        project.path("project/first.txt"),
        project.path("project/second.txt"),
    );

    project.program(file_program("first.txt", "héllo\n"));
    project.preview().assert_changes(&[("file", Create)]);
    assert!(!first.exists());
    project.up().assert_changes(&[("file", Create)]);
    assert_eq!(fs::read_to_string(&first).unwrap(), "héllo\n");
    project.preview().assert_no_changes();

    project.program(file_program("second.txt", "goodbye"));
    project.up().assert_changes(&[("file", Replace)]);
    assert!(!first.exists());
    assert_eq!(fs::read_to_string(&second).unwrap(), "goodbye");

    // The provider takes a file with other content for one that is gone.
    fs::write(&second, "edited").unwrap();
    project.refresh().assert_changes(&[("file", Delete)]);
    project.up().assert_changes(&[("file", Create)]);
    assert_eq!(fs::read_to_string(&second).unwrap(), "goodbye");

    project.destroy().assert_changes(&[("file", Delete)]);
    assert!(!second.exists());
}

#[test]
fn a_replaced_file_survives_the_deletion_of_the_old_one() {
    let project = Project::new();
    project.add(&tools::LOCAL, &[]);
    project.program(file_program("same.txt", "old"));
    project.up();

    project.program(file_program("same.txt", "new"));
    project.up().assert_changes(&[("file", Replace)]);
    assert_eq!(
        fs::read_to_string(project.path("project/same.txt")).unwrap(),
        "new"
    );
    project.refresh().assert_no_changes();
}

#[test]
fn time() {
    let project = Project::new();
    project.add(&tools::TIME, &[]);
    let mut program = json!({ "resources": {
        "later": { "type": "time:Offset", "properties": { "baseRfc3339": "2020-02-27T00:00:00Z", "offsetDays": 1 } },
        "stamp": { "type": "time:Static", "properties": { "rfc3339": "2001-01-01T00:00:00Z" } },
    }});
    project.program(&program);
    project
        .up()
        .assert_changes(&[("later", Create), ("stamp", Create)]);
    assert_eq!(
        project.state()["later"].outputs["rfc3339"],
        "2020-02-28T00:00:00Z"
    );
    project.preview().assert_no_changes();

    let resources = &mut program["resources"];
    resources["later"]["properties"]["offsetDays"] = json!(2);
    resources["stamp"]["properties"]["rfc3339"] = json!("2002-02-02T00:00:00Z");
    resources["overdue"] = json!({
        "type": "time:Rotating",
        "properties": { "rfc3339": "2001-01-01T00:00:00Z", "rotationDays": 1 },
    });
    project.program(&program);
    project
        .up()
        .assert_changes(&[("later", Update), ("stamp", Replace), ("overdue", Create)]);

    // A rotation whose time has passed is gone.
    project.refresh().assert_changes(&[("overdue", Delete)]);

    project.import(&[("time:index/static:Static", "epoch", "1970-01-02T00:00:00Z")]);
    let state = project.state();
    assert_eq!(state.names(), ["epoch", "later", "stamp"]);
    assert_eq!(state["later"].outputs["rfc3339"], "2020-02-29T00:00:00Z");
    assert_eq!(state["stamp"].outputs["year"], 2002);
    assert_eq!(state["epoch"].outputs["unix"], 86_400);

    project
        .destroy()
        .assert_changes(&[("epoch", Delete), ("later", Delete), ("stamp", Delete)]);
    assert_eq!(project.state().resources, []);
}
