//! No delete erases an object that the run keeps, and none that is due is skipped.

use ferrospan_tests::Op::{Create, Delete, Replace};
use ferrospan_tests::{Moto, Postgres, Project, Vault, is_conformance_run, tools};
use fs_err as fs;
use serde_json::{Map, Value, json};

use super::processes::assert_nothing_is_left;
use super::{file_type, project_on, project_with_types, requests, urn};

fn file(path: &str, content: &str, options: Value) -> Value {
    let properties = json!({ "filename": path, "content": content });
    json!({ "type": "local:File", "properties": properties, "options": options })
}

/// The text files in the project's folder, with their contents.
fn files(project: &Project) -> Value {
    let entries = fs::read_dir(project.path("project")).unwrap().flatten();
    let names = entries.map(|entry| entry.file_name().into_string().unwrap());
    let content = |name: &str| fs::read_to_string(project.path("project").join(name)).unwrap();
    let texts = names.filter(|name| name.ends_with(".txt"));
    Value::from_iter(texts.map(|name| (name.clone(), content(&name))))
}

#[test]
fn files_are_as_the_program_says_whatever_becomes_of_their_names() {
    let project = Project::new();
    project.add(&tools::LOCAL, &[]);
    let names = [
        "renamed", "edited", "aliased", "adopted", "vacated", "respelt", "removed",
    ];
    let old = |name: &str| {
        (
            name.to_owned(),
            file(&format!("{name}.txt"), "old", json!({})),
        )
    };
    project.program(json!({ "resources": Map::from_iter(names.map(old)) }));
    project.up();

    let alias = |name| [urn("local:File", name)];
    project.program(json!({ "resources": {
        "a": file("renamed.txt", "old", json!({})),
        "b": file("edited.txt", "new", json!({})),
        "c": file("aliased.txt", "new", json!({ "aliases": alias("aliased") })),
        "d": file("adopted.txt", "new", json!({ "aliases": alias("adopted"), "parent": "${a}" })),
        "vacated": file("elsewhere.txt", "old", json!({})),
        "heir": file("vacated.txt", "new", json!({})),
        "e": file("./respelt.txt", "new", json!({})),
    }}));
    let up = project.up();
    up.assert_says("The stack keeps this object as 'a', so it was not deleted");
    up.assert_says("Deleting 'edited' undid 'b', so that was applied again");
    let expected = json!({
        "renamed.txt": "old", "edited.txt": "new", "aliased.txt": "new", "adopted.txt": "new",
        "elsewhere.txt": "old", "vacated.txt": "new", "respelt.txt": "new",
    });
    assert_eq!(files(&project), expected);
    project.refresh().assert_no_changes();
    project.destroy();
    assert_eq!(files(&project), json!({}));
}

#[test]
fn an_early_delete_spares_a_file_that_has_taken_its_path() {
    let project = Project::new();
    project.add(&tools::LOCAL, &[]);
    project.program(json!({ "resources": { "it": file("first.txt", "old", json!({})) } }));
    project.up();
    let options = json!({ "deleteBeforeReplace": true, "dependsOn": ["${heir}"] });
    project.program(json!({ "resources": {
        "heir": file("first.txt", "new", json!({})),
        "it": file("second.txt", "old", options),
    }}));
    project.up();
    assert_eq!(
        files(&project),
        json!({ "first.txt": "new", "second.txt": "old" })
    );
}

#[test]
fn conformance_of_the_calls_that_a_mass_rename_makes() {
    let count = if is_conformance_run() { 1000 } else { 30 };
    let mut project = Project::new();
    project.add(&tools::LOCAL, &[]);
    let log = project.path("calls.log");
    project.set_env("PULUMI_TF_DEBUG_GRPC", &log);
    project.set_env("PULUMI_SKIP_CHECKPOINTS", "true");
    let declare = |version: &str| {
        let one = |n| {
            (
                format!("{version}{n}"),
                file(&format!("{n}.txt"), version, json!({})),
            )
        };
        project.program(json!({ "resources": Map::from_iter((0..count).map(one)) }));
    };
    let take_calls_per_file = || {
        let calls = fs::read_to_string(&log).unwrap();
        fs::remove_file(&log).unwrap();
        calls.lines().count() / count
    };
    declare("old");
    project.up();
    take_calls_per_file();

    declare("new");
    project.up();
    // Three to create, three to delete, and the rest to look at the new file and restore it.
    assert_eq!(take_calls_per_file(), 13);
    let contents = files(&project);
    let contents = contents.as_object().unwrap().values();
    assert_eq!(contents.filter(|content| *content == "new").count(), count);
    project.destroy();
    assert_eq!(take_calls_per_file(), 3, "an upgrade, a plan and an apply");
}

#[test]
fn each_process_of_a_run_guards_its_own_objects() {
    let (project, fixture) = project_with_types(&tools::FRAMEWORK_FIXTURE, file_type());
    let elsewhere = project.path("elsewhere");
    let declare = |key: &str, [moved, emigrated]: [&str; 2]| {
        let resource = |kind: &str, mut properties: Value, provider: Option<&str>| {
            properties["key"] = json!(key);
            let options =
                provider.map_or(json!({}), |it| json!({ "provider": format!("${{{it}}}") }));
            json!({ "type": format!("framework:{kind}"), "properties": properties, "options": options })
        };
        let provider =
            |settings| json!({ "type": "pulumi:providers:framework", "properties": settings });
        project.program(json!({ "resources": {
            "east": provider(json!({ "region": "east" })),
            "west": provider(json!({ "region": "west" })),
            "abroad": provider(json!({ "directory": elsewhere })),
            "upgraded": resource("File", json!({ "name": "upgraded" }), None),
            "alike": resource("Upsert", json!({ "name": "alike" }), None),
            "moved": resource("Upsert", json!({ "name": "moved" }), Some(moved)),
            "emigrated": resource("Upsert", json!({ "name": "emigrated" }), Some(emigrated)),
        }}));
    };
    declare("old", ["east", "east"]);
    project.up();

    fs::remove_dir_all(project.path("project/sdks/framework")).unwrap();
    let release = "providers/terraform-provider-framework_v2.0.0";
    project.add_path(
        &project.link(release, &tools::FRAMEWORK_FIXTURE.path().unwrap()),
        &[],
    );
    declare("new", ["west", "abroad"]);
    fixture.take_calls();
    project.up();

    assert_eq!(fixture.object("framework_file", "upgraded")["key"], "new");
    assert_eq!(fixture.ids("framework_upsert"), ["alike", "moved"]);
    assert_eq!(fixture.object("framework_upsert", "moved")["key"], "new");
    assert!(elsewhere.join("framework_upsert/emigrated.json").exists());
    let calls = fixture.take_calls();
    let is_create = |call: &&Value| call["operation"] == "Create";
    assert!(
        calls
            .iter()
            .filter(is_create)
            .all(|call| call["version"] == "2.0.0")
    );
    let deletes = Value::from(requests(&calls, "Delete")).to_string();
    assert!(
        !deletes.contains("alike"),
        "the new release reads both alike: {deletes}"
    );
    assert_nothing_is_left(&project, &calls);
    project.refresh().assert_no_changes();
}

/// In a container, as under an init that starts no session, Linux gives the session's ID as 0.
#[test]
fn conformance_of_a_rename_across_processes_wherever_the_engine_runs() {
    // A namespace takes a privilege that not every contributor has.
    let container = "unshare --map-root-user --pid --fork --mount-proc";
    let container = (is_conformance_run() && cfg!(target_os = "linux")).then_some(container);
    for launcher in ["exec"].into_iter().chain(container) {
        let project = Project::new();
        project.add(&tools::LOCAL, &[]);
        let [_, renamed] = ["east", "west"].map(|provider| {
            let options = json!({ "provider": format!("${{{provider}}}") });
            project.program(json!({ "resources": {
                "east": { "type": "pulumi:providers:local" },
                "west": { "type": "pulumi:providers:local" },
                format!("{provider}File"): file("kept.txt", "same", options),
            }}));
            let up = format!("{launcher} pulumi up --yes --skip-preview");
            project.run("sh", &["-c", &up]).succeeded()
        });
        renamed.assert_says("The stack keeps this object as 'westFile', so it was not deleted");
        assert_eq!(files(&project), json!({ "kept.txt": "same" }));

        if Some(launcher) == container {
            let destroy = "mount --bind /dev/null /bin/sh && exec pulumi destroy --yes";
            let without_shell =
                project.run("sh", &["-c", &format!("{launcher} sh -c '{destroy}'")]);
            without_shell.failed().assert_says("cannot start /bin/sh");
            assert_eq!(files(&project), json!({ "kept.txt": "same" }));
        }
    }
}

#[test]
fn an_import_of_a_resources_own_object_deletes_nothing_and_one_of_another_deletes_the_old() {
    let (project, fixture) = project_on(&tools::FRAMEWORK_FIXTURE);
    let declare = |[own, other, adopter]: [Value; 3], last_name: &str| {
        project.program(json!({ "resources": {
            "own": { "type": "framework:NoId", "properties": { "key": "own" }, "options": own },
            "other": { "type": "framework:Thing", "properties": { "name": "same" }, "options": other },
            last_name: { "type": "framework:Named", "properties": { "name": "kept" }, "options": adopter },
        }}));
    };
    declare([json!({}), json!({}), json!({})], "first");
    project.up();
    let twin = json!({ "id": "twin", "name": "same", "arn": "arn:fixture:twin", "token": "t" });
    fixture.put("framework_thing", "twin", &twin);

    fixture.take_calls();
    declare(
        ["own", "twin", "kept"].map(|id| json!({ "import": id })),
        "second",
    );
    project.up();
    let deletes = requests(&fixture.take_calls(), "Delete");
    let deleted = deletes.iter().map(|it| &it["prior_state"]["id"]);
    assert_eq!(Vec::from_iter(deleted), ["thing-1"]);
    assert_eq!(project.state().names(), ["other", "own", "second"]);
}

#[test]
fn an_import_through_other_settings_deletes_the_old_object_only_on_another_server() {
    let (project, fixture) = project_on(&tools::FRAMEWORK_FIXTURE);
    let abroad = json!({ "id": "far", "name": "far", "note": "abroad" });
    project.write("elsewhere/framework_named/far.json", abroad.to_string());
    let declare = |[far, near]: [(&str, Value); 2]| {
        let provider =
            |settings| json!({ "type": "pulumi:providers:framework", "properties": settings });
        let named = |name, note, options| json!({ "type": "framework:Named", "properties": { "name": name, "note": note }, "options": options });
        project.program(json!({ "resources": {
            "abroad": provider(json!({ "directory": project.path("elsewhere") })),
            "patient": provider(json!({ "maxRetries": 9 })),
            format!("far{}", far.0): named("far", if far.0.is_empty() { "home" } else { "abroad" }, far.1),
            format!("near{}", near.0): named("near", "home", near.1),
        }}));
    };
    declare([("", json!({})), ("", json!({}))]);
    project.up();
    declare([
        ("2", json!({ "provider": "${abroad}", "import": "far" })),
        ("2", json!({ "provider": "${patient}", "import": "near" })),
    ]);
    let up = project
        .pulumi(&["up", "--skip-preview", "--continue-on-error"])
        .failed();
    up.assert_says("it may be the very one that 'near2' imported");
    assert_eq!(fixture.ids("framework_named"), ["near"]);
    assert_eq!(project.state().names(), ["far2", "near", "near2"]);
}

#[test]
fn a_neighbours_drift_is_left_alone() {
    let (project, fixture) = project_on(&tools::SDK_FIXTURE);
    let thing =
        |name| json!({ "type": "sdk:Named", "properties": { "name": name, "key": "shared" } });
    project.program(json!({ "resources": { "a": thing("a"), "b": thing("b") } }));
    project.up();
    fixture.set("sdk_named", "a", "note", json!("by hand"));
    project.program(json!({ "resources": { "a": thing("a") } }));
    project.up().assert_changes(&[("b", Delete)]);
    assert_eq!(fixture.ids("sdk_named"), ["a"]);
    assert_eq!(fixture.object("sdk_named", "a")["note"], "by hand");
}

#[test]
fn a_narrowed_postgresql_grant_loses_what_it_gave_up() {
    let server = Postgres::start();
    server.query("CREATE ROLE reader; CREATE TABLE orders ()");
    let project = Project::new();
    project.add(&tools::POSTGRESQL, &[]);
    project.configure("postgresql", &server.settings());
    let privileges_after = |name: &str, privileges: &[&str], may_pass_on: bool| {
        project.program(
            json!({ "resources": { name: { "type": "postgresql:Grant", "properties": {
                "role": "reader", "database": "postgres", "schema": "public", "objectType": "table",
                "privileges": privileges, "withGrantOption": may_pass_on,
            }}}}),
        );
        project.up();
        server.query(
            "SELECT privilege_type, is_grantable FROM information_schema.table_privileges \
             WHERE grantee = 'reader' ORDER BY 1",
        )
    };
    let wide = ["INSERT", "SELECT", "UPDATE"];
    assert_eq!(privileges_after("first", &wide, true).len(), 3);
    assert_eq!(
        privileges_after("first", &wide[..2], false),
        ["INSERT|NO", "SELECT|NO"]
    );
    assert_eq!(
        privileges_after("second", &wide[1..2], false),
        ["SELECT|NO"]
    );
}

#[test]
fn vault_keeps_a_renamed_policy_and_every_version_of_a_renamed_secret() {
    let vault = Vault::start();
    let project = Project::new();
    project.add(
        &tools::VAULT_PROVIDER,
        &["--include", "vault_policy,vault_kv_secret_v2"],
    );
    project.configure("vault", &vault.settings());
    let rules = |path: &str| format!("path \"{path}\" {{ capabilities = [\"read\"] }}");
    for version in ["old", "new"] {
        project.program(json!({ "resources": {
            format!("{version}Policy"): { "type": "vault:Policy", "properties": {
                "name": "app", "policy": rules(version),
            }},
            format!("{version}Secret"): { "type": "vault:KvSecretV2", "properties": {
                "mount": "secret", "name": "app", "deleteAllVersions": true,
                "dataJson": json!({ "is": version }).to_string(),
            }},
        }}));
        project.up();
    }
    assert_eq!(
        vault.read("sys/policies/acl/app").unwrap()["policy"],
        rules("new")
    );
    for (number, version) in [(1, "old"), (2, "new")] {
        let secret = vault.read(&format!("secret/data/app?version={number}"));
        assert_eq!(secret.unwrap()["data"]["is"], version);
    }
}

/// One stack for several promises, since aws is slow to start.
#[test]
fn aws_keeps_renamed_policies_and_the_contents_of_a_bucket_that_is_imported_again() {
    let mut project = Project::new();
    let moto = Moto::shared();
    let settings = moto.attach(&mut project);
    project.add(
        &tools::AWS,
        &["--include", "aws_s3_bucket,aws_s3_bucket_policy"],
    );
    project.configure("aws", &settings);
    let [full, second] = ["kept-objects-full", "kept-objects-second"];
    moto.call("s3", "create_bucket", json!({ "Bucket": second }))
        .unwrap();
    let policy = |bucket: &str, action: &str, options: Value| {
        let statement = json!({
            "Effect": "Allow", "Principal": "*", "Action": ["s3:*Object", action],
            "Resource": format!("arn:aws:s3:::{bucket}/*"),
        });
        let document = json!({ "Version": "2012-10-17", "Statement": [statement] });
        let properties = json!({ "bucket": bucket, "policy": document.to_string() });
        json!({ "type": "aws:S3BucketPolicy", "properties": properties, "options": options })
    };
    let bucket = |options: Value| {
        let properties = json!({ "bucket": full, "forceDestroy": true });
        json!({ "type": "aws:S3Bucket", "properties": properties, "options": options })
    };
    let after_bucket = json!({ "dependsOn": ["${bucket}"] });
    project.program(json!({ "resources": {
        "bucket": bucket(json!({})),
        "policy": policy(full, "s3:GetObjectAcl", after_bucket.clone()),
        "other": policy(second, "s3:GetObjectAcl", json!({})),
    }}));
    project.up();
    let item = json!({ "Bucket": full, "Key": "precious" });
    moto.call("s3", "put_object", item).unwrap();

    let replaced =
        json!({ "aliases": [urn("aws:S3BucketPolicy", "other")], "replaceOnChanges": ["policy"] });
    project.program(json!({ "resources": {
        "bucket": bucket(json!({ "import": format!("{full}@us-east-1") })),
        "renamed": policy(full, "s3:GetObjectAcl", after_bucket),
        "aliased": policy(second, "s3:GetObjectTagging", replaced),
    }}));
    let up = project.up();
    for change in [
        ("policy", Delete),
        ("renamed", Create),
        ("aliased", Replace),
        ("bucket", Replace),
    ] {
        assert!(up.changes().contains(&change), "{up}");
    }
    let listing = moto.call("s3", "list_objects_v2", json!({ "Bucket": full }));
    assert_eq!(listing.unwrap()["Contents"][0]["Key"], "precious");
    for (bucket, action) in [(full, "GetObjectAcl"), (second, "GetObjectTagging")] {
        let stored = moto.call("s3", "get_bucket_policy", json!({ "Bucket": bucket }));
        assert!(stored.unwrap()["Policy"].as_str().unwrap().contains(action));
    }
}
