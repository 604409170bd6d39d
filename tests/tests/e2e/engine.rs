//! The engine's features that ask something particular of a provider.

use ferrospan_tests::Op::{Create, Delete, Replace, Update};
use ferrospan_tests::{Client, Fixture, Project, Sandbox, is_secret, reveal, tools};
use fs_err as fs;
use serde_json::{Value, json};

const THING: &str = "framework_thing";

fn project() -> (Project, Fixture) {
    let project = Project::new();
    project.add(&tools::FRAMEWORK_FIXTURE, &[]);
    let fixture = Fixture::of(&project);
    (project, fixture)
}

fn thing(properties: Value) -> Value {
    json!({ "type": "framework:Thing", "properties": properties })
}

#[test]
fn a_targeted_update_changes_only_its_target() {
    let (project, fixture) = project();
    let declare = |note: &str| {
        let resource = thing(json!({ "note": note }));
        project.program(json!({ "resources": { "left": resource, "right": resource } }));
    };
    declare("old");
    project.up();
    let state = project.state();
    let (left, right) = (&state["left"], &state["right"]);

    declare("new");
    project
        .pulumi(&["up", "--target", &left.urn])
        .succeeded()
        .assert_changes(&[("left", Update)]);
    assert_eq!(fixture.object(THING, &left.id)["note"], "new");
    assert_eq!(fixture.object(THING, &right.id)["note"], "old");

    project
        .pulumi(&["destroy", "--skip-preview", "--target", &right.urn])
        .succeeded();
    assert_eq!(fixture.ids(THING), [left.id.as_str()]);
}

#[test]
fn a_saved_plan_is_carried_out_as_previewed() {
    let (mut project, fixture) = project();
    project.set_env("PULUMI_EXPERIMENTAL", "true");
    let declare = |key: &str, note: &str| {
        project.program(json!({ "resources": {
            "first": thing(json!({ "key": key })),
            "second": thing(json!({ "note": format!("{note} ${{first.arn}}") })),
            "third": thing(json!({ "note": note })),
        }}));
    };
    let save = || {
        project
            .pulumi(&["preview", "--save-plan=plan.json"])
            .succeeded()
    };
    let apply = || project.pulumi(&["up", "--skip-preview", "--plan=plan.json"]);

    declare("a", "one");
    let preview = save();
    apply().succeeded();
    let third = project.state()["third"].id.clone();
    assert_eq!(
        fixture.object(THING, &third)["name"],
        preview.step("third").inputs["name"]
    );

    declare("b", "two");
    save();
    apply().succeeded().assert_changes(&[
        ("first", Replace),
        ("second", Update),
        ("third", Update),
    ]);

    save();
    declare("b", "unplanned");
    apply().failed().assert_says("violates plan");
    assert_eq!(fixture.object(THING, &third)["note"], "two");
}

#[test]
fn refresh_and_destroy_need_only_the_state() {
    let (project, fixture) = project();
    let elsewhere = project.path("elsewhere");
    project.configure("framework", &json!({ "directory": elsewhere }));
    project.program(json!({ "resources": { "it": thing(json!({ "note": "old" })) } }));
    project.up();
    let object = elsewhere.join("framework_thing/thing-1.json");
    fs::write(
        &object,
        fs::read_to_string(&object)
            .unwrap()
            .replace("old", "drifted"),
    )
    .unwrap();

    // As on another machine: no program, package, configuration or cache.
    fs::remove_file(project.path("project/Main.yaml")).unwrap();
    project.write("project/Pulumi.yaml", "name: app\nruntime: yaml\n");
    project.configure("framework", &json!({}));
    for folder in ["project/sdks", "pulumi/schemas", "pulumi/ferrospan"] {
        fs::remove_dir_all(project.path(folder)).unwrap();
    }

    project.refresh().assert_changes(&[("it", Update)]);
    assert_eq!(project.state()["it"].outputs["note"], "drifted");
    project.destroy().assert_changes(&[("it", Delete)]);
    assert!(!object.exists());
    assert!(fixture.ids(THING).is_empty());
}

#[test]
fn names_are_generated_kept_and_renewed() {
    let (project, fixture) = project();
    let declare = |key: &str, note: &str| {
        let web = json!({ "type": "framework:Named", "properties": { "key": key, "note": note } });
        project.program(json!({ "resources": { "web": web } }));
        project.up();
        let [name] = fixture.ids("framework_named").try_into().unwrap();
        name
    };

    let first = declare("a", "one");
    let suffix = first.strip_prefix("web-").unwrap();
    assert!(
        suffix.len() == 7 && suffix.chars().all(|digit| digit.is_ascii_hexdigit()),
        "{first}"
    );
    assert_eq!(declare("a", "two"), first);
    assert_ne!(declare("b", "two"), first);

    project.configure(
        "pulumi",
        &json!({ "autonaming": { "pattern": "${project}-${stack}-${name}" } }),
    );
    assert_eq!(declare("c", "two"), "app-test-web");
}

#[test]
fn default_and_explicit_providers_keep_their_own_settings() {
    let (project, fixture) = project();
    project.configure(
        "framework",
        &json!({ "defaultTags": { "from": "default" }, "maxRetries": 2 }),
    );
    let declare = |origin: &str| {
        project.program(json!({ "resources": {
            "other": { "type": "pulumi:providers:framework", "properties": {
                "defaultTags": { "from": origin },
                "token": "hunter2",
                "insecure": true,
                "retry": { "maxAttempts": 3 },
                "endpoints": [{ "service": "queue", "apiKey": "hunter3" }],
            }},
            "plain": { "type": "framework:Tagged" },
            "special": { "type": "framework:Tagged", "options": { "provider": "${other}" } },
        }}));
    };

    declare("explicit");
    project.up().assert_never_says("hunter");
    let state = project.state();
    assert_eq!(
        state["plain"].outputs["tagsAll"],
        json!({ "from": "default" })
    );
    assert_eq!(
        state["special"].outputs["tagsAll"],
        json!({ "from": "explicit" })
    );
    assert!(is_secret(&state["other"].inputs["token"]));
    let calls = fixture.take_calls();
    let configurations = calls
        .iter()
        .filter(|call| call["call"] == "ConfigureProvider");
    let mut settings = configurations.map(|call| &call["request"]["config"]);
    let explicit = settings
        .find(|config| config["token"] == "hunter2")
        .unwrap();
    assert_eq!(explicit["insecure"], true);
    assert_eq!(explicit["retry"]["max_attempts"], 3);
    assert_eq!(explicit["endpoint"][0]["api_key"], "hunter3");
    project.preview().assert_no_changes();

    declare("changed");
    project
        .up()
        .assert_changes(&[("other", Update), ("special", Update)]);
    assert_eq!(
        fixture.object("framework_tagged", &state["special"].id)["tags_all"]["from"],
        "changed"
    );
}

#[test]
fn a_provider_may_be_configured_by_another_resource() {
    let (project, _) = project();
    project.program(json!({ "resources": {
        "first": thing(json!({})),
        "late": { "type": "pulumi:providers:framework", "properties": { "defaultTags": { "arn": "${first.arn}" } } },
        "second": { "type": "framework:Tagged", "options": { "provider": "${late}" } },
    }}));
    let expected = [("first", Create), ("late", Create), ("second", Create)];
    project.preview().assert_changes(&expected);
    project.up().assert_changes(&expected);
    assert_eq!(
        project.state()["second"].outputs["tagsAll"],
        json!({ "arn": "arn:fixture:thing-1" })
    );
}

#[test]
fn a_secret_input_stays_secret_in_the_outputs() {
    let (project, fixture) = project();
    let tags = json!({ "open": "plain", "closed": { "fn::secret": "hunter2" } });
    project.program(
        json!({ "resources": { "it": thing(json!({ "tags": tags, "password": "hunter3" })) } }),
    );
    project.up().assert_never_says("hunter");
    project.refresh().assert_no_changes();

    assert_eq!(
        fixture.object(THING, "thing-1")["tags"]["closed"],
        "hunter2"
    );
    let tags = &project.state()["it"].outputs["tags"];
    assert_eq!(
        reveal(tags),
        json!({ "open": "plain", "closed": "hunter2" })
    );
    project
        .pulumi(&["stack", "export"])
        .succeeded()
        .assert_never_says("hunter");
}

#[test]
fn the_engine_attaches_to_a_running_plugin() {
    let (mut project, unused) = project();
    // The plugin's own sandbox has another fixture folder, which shows who did the work.
    let debugged = Sandbox::new();
    let plugin = Client::launch(project.plugin(), &debugged);
    let target = format!("{}:{}", project.plugin().name(), plugin.port());
    project.set_env("PULUMI_DEBUG_PROVIDERS", target);
    let fixture = Fixture::of(&debugged);

    project.program(json!({ "resources": { "it": thing(json!({ "note": "attached" })) } }));
    project.up().assert_changes(&[("it", Create)]);
    assert_eq!(fixture.object(THING, "thing-1")["note"], "attached");
    assert!(unused.ids(THING).is_empty());

    // The same process serves later commands, although each ended with `Cancel`.
    project.preview().assert_no_changes();
    project.destroy().assert_changes(&[("it", Delete)]);
    assert!(fixture.ids(THING).is_empty());
}
