//! The life cycle on both fixtures, and so on both protocols and both of Terraform's SDKs.

use ferrospan_tests::Op::{Create, Delete, Import, Read, Replace, Update};
use ferrospan_tests::{Fixture, Project, Tool, UNKNOWN, is_secret, reveal, tools};
use serde_json::{Value, json};

/// Runs each function as two tests, one on each fixture.
macro_rules! on_both_fixtures {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            #[test]
            fn sdk() {
                super::$test(&super::Subject::new(&super::tools::SDK_FIXTURE));
            }

            #[test]
            fn framework() {
                super::$test(&super::Subject::new(&super::tools::FRAMEWORK_FIXTURE));
            }
        }
    )*};
}

on_both_fixtures!(
    from_creation_to_destruction,
    import_and_get,
    collections_and_blocks,
    unknown_inputs,
    data_sources,
    deep_nesting,
);

/// A project that has one fixture's package.
struct Subject {
    project: Project,
    fixture: Fixture,
    package: &'static str,
}

impl Subject {
    fn new(provider: &Tool) -> Self {
        let project = Project::new();
        project.add(provider, &[]);
        Self {
            fixture: Fixture::of(&project),
            project,
            package: provider.name(),
        }
    }

    fn resource(&self, kind: &str, properties: Value) -> Value {
        json!({ "type": format!("{}:{kind}", self.package), "properties": properties })
    }

    fn declare(&self, resources: Value) {
        self.project.program(json!({ "resources": resources }));
    }

    fn terraform_name(&self, kind: &str) -> String {
        format!("{}_{kind}", self.package)
    }
}

fn from_creation_to_destruction(subject: &Subject) {
    let Subject {
        project, fixture, ..
    } = subject;
    let things = &subject.terraform_name("thing");
    let declare = |key: &str, note: &str| {
        let properties =
            json!({ "name": "one", "key": key, "note": note, "tags": { "cost_centre": "7" } });
        subject.declare(json!({ "it": subject.resource("Thing", properties) }));
    };

    declare("a", "first");
    project.preview().assert_changes(&[("it", Create)]);
    assert!(fixture.ids(things).is_empty());
    project
        .up()
        .assert_changes(&[("it", Create)])
        .assert_never_says("token-for");
    assert_eq!(
        fixture.object(things, "thing-1")["tags"],
        json!({ "cost_centre": "7" })
    );
    let created = &project.state()["it"];
    assert_eq!(
        (created.id.as_str(), created.text("arn").as_str()),
        ("thing-1", "arn:fixture:thing-1")
    );
    assert!(is_secret(&created.outputs["token"]));
    project.preview().assert_no_changes();

    declare("a", "second");
    let update = project.up();
    update.assert_changes(&[("it", Update)]);
    assert_eq!(fixture.object(things, "thing-1")["note"], "second");
    assert_eq!(update.step("it").diff(), [("note", "update")]);

    declare("b", "second");
    let replacement = project.up();
    replacement.assert_changes(&[("it", Replace)]);
    assert_eq!(replacement.step("it").replaces, ["key"]);
    assert_eq!(fixture.ids(things), ["thing-2"]);

    project.refresh().assert_no_changes();
    fixture.set(things, "thing-2", "note", json!("drifted"));
    project.refresh().assert_changes(&[("it", Update)]);
    assert_eq!(project.state()["it"].outputs["note"], "drifted");
    project.up().assert_changes(&[("it", Update)]);
    assert_eq!(fixture.object(things, "thing-2")["note"], "second");

    fixture.remove(things, "thing-2");
    project.refresh().assert_changes(&[("it", Delete)]);
    project.up().assert_changes(&[("it", Create)]);
    assert_eq!(fixture.ids(things), ["thing-3"]);

    project.destroy().assert_changes(&[("it", Delete)]);
    assert!(fixture.ids(things).is_empty());
    assert_eq!(project.state().resources, []);
}

fn import_and_get(subject: &Subject) {
    let Subject {
        project,
        fixture,
        package,
    } = subject;
    let things = &subject.terraform_name("thing");
    let token = &format!("{package}:index/thing:Thing");
    for id in ["imported", "adopted", "foreign"] {
        fixture.put(
            things,
            id,
            &json!({ "id": id, "name": id, "note": format!("note of {id}") }),
        );
    }
    let properties = |id: &str| json!({ "name": id, "note": format!("note of {id}") });

    project
        .try_import(&[(token, "ghost", "no-such-thing")])
        .failed()
        .assert_says("no-such-thing");
    project
        .import(&[(token, "imported", "imported")])
        .assert_changes(&[("imported", Import)]);

    subject.declare(json!({
        "imported": { "type": token, "properties": properties("imported") },
        "adopted": { "type": token, "properties": properties("adopted"), "options": { "import": "adopted" } },
        // YAML's `get` names no package, so it works only once another resource has started the provider.
        "foreign": { "type": token, "get": { "id": "foreign" }, "options": { "dependsOn": ["${imported}"] } },
    }));
    project
        .up()
        .assert_changes(&[("adopted", Import), ("foreign", Read)]);
    let state = project.state();
    assert_eq!(state.names(), ["adopted", "foreign", "imported"]);
    assert_eq!(state["foreign"].outputs["note"], "note of foreign");
    assert!(
        fixture
            .take_calls()
            .iter()
            .all(|call| call["call"] != "ApplyResourceChange")
    );

    project.destroy();
    assert_eq!(fixture.ids(things), ["foreign"]);
}

fn collections_and_blocks(subject: &Subject) {
    let Subject {
        project, fixture, ..
    } = subject;
    let collections = json!({
        "flag": false, "ratio": 0.1, "words": ["b", "a", "b"], "ports": [443, 80],
        "rows": [[1, 2], [3]], "records": [{ "snake_key": "kept" }],
    });
    let mut blocks = json!({
        "rules": [{ "port": 22 }, { "port": 53, "protocol": "udp" }],
        "items": [{ "name": "z", "cidrs": ["10.0.0.0/8"] }, { "name": "a" }],
        "settings": { "size": 1, "tier": "gold" },
    });
    let declare = |blocks: &Value| {
        subject.declare(json!({
            "collections": subject.resource("Collections", collections.clone()),
            "blocks": subject.resource("Blocks", blocks.clone()),
        }));
    };
    let stored_blocks = || fixture.object(&subject.terraform_name("blocks"), "blocks-1");

    declare(&blocks);
    project.up();
    let stored = fixture.object(&subject.terraform_name("collections"), "collections-1");
    assert_eq!(
        [&stored["word"], &stored["row"]],
        [&collections["words"], &collections["rows"]]
    );
    assert_eq!(
        [&stored["record"], &stored["ratio"]],
        [&collections["records"], &collections["ratio"]]
    );
    assert_eq!(stored_blocks()["settings"][0]["tier"], "gold");
    let state = project.state();
    assert_eq!(state["collections"].outputs["ports"], json!([80, 443]));
    assert_eq!(state["blocks"].outputs["settings"]["size"], 1);
    assert_eq!(state["blocks"].outputs["rules"][0]["protocol"], "tcp");
    assert_eq!(state["blocks"].outputs["rules"][1]["ruleId"], "rule-53");
    project.refresh().assert_no_changes();

    blocks["items"].as_array_mut().unwrap().reverse();
    declare(&blocks);
    project.preview().assert_no_changes();

    blocks["settings"]["size"] = json!(2);
    declare(&blocks);
    let update = project.up();
    update.assert_changes(&[("blocks", Update)]);
    assert_eq!(stored_blocks()["settings"][0]["size"], 2);
    assert_eq!(update.step("blocks").diff(), [("settings.size", "update")]);
}

fn unknown_inputs(subject: &Subject) {
    let Subject {
        project, fixture, ..
    } = subject;
    let declare = |key: &str| {
        subject.declare(json!({
            "source": subject.resource("Thing", json!({ "key": key })),
            "noted": subject.resource("Thing", json!({ "name": "known", "note": "${source.arn}" })),
            "keyed": subject.resource("Thing", json!({ "key": "${source.arn}" })),
            "nested": subject.resource("Blocks", json!({ "items": [{ "name": "${source.arn}" }] })),
        }));
    };

    declare("a");
    let preview = project.preview();
    let planned = &preview.step("noted").outputs;
    assert_eq!(
        [&planned["name"], &planned["note"], &planned["arn"]],
        ["known", UNKNOWN, UNKNOWN]
    );
    project.up();

    declare("b");
    let expected = [
        ("source", Replace),
        ("noted", Update),
        ("keyed", Replace),
        ("nested", Update),
    ];
    project.preview().assert_changes(&expected);
    project.up().assert_changes(&expected);
    let state = project.state();
    let noted = fixture.object(&subject.terraform_name("thing"), &state["noted"].id);
    assert_eq!(noted["note"], state["source"].outputs["arn"]);
}

fn data_sources(subject: &Subject) {
    let Subject {
        project, package, ..
    } = subject;
    let invoke = |name: &str, arguments: Value| json!({ "fn::invoke": { "function": format!("{package}:{name}"), "arguments": arguments } });
    project.program(json!({
        "resources": { "it": subject.resource("Thing", json!({ "note": "found" })) },
        "variables": {
            "thing": invoke("getThing", json!({ "id": "${it.id}" })),
            "secret": invoke("getSecret", json!({ "name": "db" })),
        },
        "outputs": { "note": "${thing.note}", "token": "${secret.token}" },
    }));
    project.preview().assert_changes(&[("it", Create)]);
    let up = project.up();
    let state = project.state();
    assert_eq!(
        reveal(state.outputs()),
        json!({ "note": "found", "token": "token-for-db" })
    );
    assert!(is_secret(&state.outputs()["token"]));
    up.assert_never_says("token-for-db");
}

fn deep_nesting(subject: &Subject) {
    const DEPTH: usize = 24;
    let Subject {
        project, fixture, ..
    } = subject;
    let declare = |text: &str| {
        let properties = (0..DEPTH).fold(
            json!({ "text": text }),
            |inner, _| json!({ "levels": [inner] }),
        );
        subject.declare(json!({ "deep": subject.resource("Deep", properties) }));
    };

    declare("bottom");
    project.up().assert_changes(&[("deep", Create)]);
    project.refresh().assert_no_changes();

    declare("changed");
    let update = project.up();
    let stored = fixture.object(&subject.terraform_name("deep"), "deep-1");
    assert_eq!(
        stored
            .pointer(&("/level/0".repeat(DEPTH) + "/text"))
            .unwrap(),
        "changed"
    );
    project.destroy().assert_changes(&[("deep", Delete)]);
    let path = "levels[0].".repeat(DEPTH) + "text";
    assert_eq!(update.step("deep").diff(), [(path.as_str(), "update")]);
}
