//! Whole stacks, handed from one plugin to the other and back.

use ferrospan_tests::Op::{self, Replace, Update};
use ferrospan_tests::{
    Fixture, Moto, Plugin, Postgres, Project, Resource, State, Tool, is_conformance_run, is_secret,
    reveal, tools,
};
use serde_json::{Value, json};

use super::{assert_differ_only, declarations, members, remove};

/// The variables of the programs, before and after the update.
const VALUES: [&str; 2] = [
    "{ word: first, count: 2, port: 9000 }",
    "{ word: second, count: 3, port: 22 }",
];

/// A stack, and what the update does to some of its resources.
struct Scenario<'a> {
    packages: &'a [(&'a Tool, &'a [&'a str])],
    resources: String,
    configure: &'a dyn Fn(&mut Project),
    changes: &'a [(&'a str, Op)],
    /// Where the plugins' results are meant to differ.
    intended: &'a [&'a str],
}

#[test]
fn the_fixtures_and_the_small_providers_move_both_ways() {
    let server = Postgres::start();
    let fixture = include_str!("../../../programs/takeover/fixture.yaml");
    let scenario = Scenario {
        packages: &[
            (&tools::SDK_FIXTURE, &["--exclude", "sdk_retired"]),
            (&tools::FRAMEWORK_FIXTURE, &[]),
            (&tools::LOCAL, &[]),
            (&tools::NULL, &[]),
            (&tools::POSTGRESQL, &[]),
            (&tools::RANDOM, &["--provider-name", "dice"]),
            (&tools::TIME, &["--include", "time_static,time_offset"]),
            (&tools::TLS, &[]),
        ],
        resources: [
            &fixture.replace("PACKAGE", "sdk"),
            &fixture.replace("PACKAGE", "framework"),
            include_str!("../../../programs/takeover/others.yaml"),
        ]
        .concat(),
        configure: &|project| project.configure("postgresql", &server.settings()),
        changes: &[
            ("sdk-blocks", Update),
            ("framework-blocks", Update),
            ("sdk-named", Replace),
            ("role", Update),
            ("file", Replace),
        ],
        intended: &[
            // What SDKv2 leaves in a block with nothing set depends on how absent blocks are sent.
            // Our values are OpenTofu's.
            "/created/deep/outputs/levels/0/levels/1/levels: Go has nothing, we have []",
            r#"/created/deep/outputs/levels/0/levels/1/text: Go has nothing, we have """#,
            r#"/refreshed/deep/outputs/levels/0/levels/1/text: Go has "", we have nothing"#,
            "/refreshed/sdk-empty-blocks/outputs/settings/limits: Go has nothing, we have []",
            // The engine hides a whole array for the Go plugin if its inputs have a secret in it.
            "/refreshed/framework-write-only/secrets/logins: Go has true, we have nothing",
            "/refreshed/sdk-write-only/secrets/logins: Go has true, we have nothing",
            // The fixture keeps the empty map of blocks that we sent it, and the Go plugin's refresh
            // finds that.
            "/refreshed/no-rare-blocks/outputs/byKey: Go has {}, we have nothing",
            r#"/changes/no-rare-blocks: Go has "Update", we have nothing"#,
        ],
    };
    scenario.compare_both_orders();
}

/// The Go plugin reads the whole of this provider's schema at each start, so the sample is one way.
#[test]
fn conformance_of_moving_an_aws_stack() {
    let types = "aws_iam_role,aws_s3_bucket,aws_security_group,aws_ssm_parameter";
    let scenario = Scenario {
        packages: &[(&tools::AWS, &["--include", types])],
        resources: include_str!("../../../programs/takeover/aws.yaml").into(),
        configure: &|project| {
            let settings = Moto::shared().attach(project);
            project.configure("aws", &settings);
        },
        changes: &[("varying-group", Update), ("varying-role", Update)],
        intended: &[],
    };
    if is_conformance_run() {
        scenario.compare_both_orders();
    } else {
        scenario.hand_over(Plugin::Go, Plugin::DropIn);
    }
}

#[test]
fn a_data_sources_secret_costs_one_update_of_the_state_alone() {
    let mut project = Project::with(Plugin::Go);
    project.add(&tools::SDK_FIXTURE, &[]);
    project.program(
        "variables: { found: { fn::invoke: { function: sdk:getSecret, arguments: { name: db } } } }
resources: { user: { type: sdk:Thing, properties: { note: '${found.token}' } } }",
    );
    project.up().assert_says("token-for-db");

    project.switch_to(Plugin::DropIn);
    let fixture = Fixture::of(&project);
    fixture.take_calls();
    project.up().assert_changes(&[("user", Update)]);
    let calls = fixture.take_calls();
    assert!(calls.iter().all(|it| it["call"] != "ApplyResourceChange"));
    assert!(is_secret(&project.state()["user"].outputs["note"]));
    project.preview().assert_no_changes();

    project.switch_to(Plugin::Go);
    project.preview().assert_no_changes();
}

/// Both SDKs take null for an empty list of blocks. This provider does not.
#[test]
fn blocks_that_are_left_out_or_empty_are_no_change_to_the_go_plugin() {
    let mut project = Project::with(Plugin::Go);
    project.add(&tools::RAW_FIXTURE, &[]);
    let declare = |project: &Project, note: &str| {
        let thing = |name: &str, mut properties: Value| {
            (properties["name"], properties["note"]) = (json!(name), json!(note));
            json!({ "type": "raw:Thing", "properties": properties })
        };
        project.program(json!({ "resources": {
            "none": thing("none", json!({})),
            "empty": thing("empty", json!({ "rules": [], "items": [] })),
            "nested": thing("nested", json!({ "rules": [{ "text": "a" }, { "matches": [] }] })),
        }}));
    };
    declare(&project, "first");
    project.up();

    project.switch_to(Plugin::DropIn);
    declare(&project, "second");
    let updated = ["empty", "nested", "none"].map(|name| (name, Update));
    project.up().assert_changes(&updated);
    project.refresh().assert_no_changes();

    project.switch_to(Plugin::Go);
    project.preview().assert_no_changes();
}

impl Scenario<'_> {
    /// Each step is taken by one plugin in the first stack, and by the other in the second.
    fn compare_both_orders(&self) {
        let mut go = self.hand_over(Plugin::Go, Plugin::DropIn);
        let mut ours = self.hand_over(Plugin::DropIn, Plugin::Go);
        for second_plugins in ["refreshed", "changes", "updated"] {
            std::mem::swap(&mut go[second_plugins], &mut ours[second_plugins]);
        }
        assert_differ_only("what each plugin did", &go, &ours, self.intended);
    }

    /// `first` makes the stack, and `second` refreshes, updates and destroys it. Neither may see a
    /// change in what the other left. Returns what each of them did.
    fn hand_over(&self, first: Plugin, second: Plugin) -> Value {
        let mut project = Project::with(first);
        for (provider, flags) in self.packages {
            project.add(provider, flags);
        }
        (self.configure)(&mut project);
        let declare = |project: &Project, values| {
            project.program(format!(
                "variables: {values}\nresources:\n{}",
                self.resources
            ));
        };
        declare(&project, VALUES[0]);
        project.up();
        let created = comparable(&project.state());

        project.switch_to(second);
        project.preview().assert_no_changes();
        let refresh = project.refresh();
        let mut refreshed = comparable(&project.state());
        // The Go plugin's refresh rewrites inputs that have not drifted, and ours does not.
        members(&mut refreshed).for_each(|(_, resource)| drop(remove(resource, "inputs")));
        declare(&project, VALUES[1]);
        let update = project.up();
        for change in self.changes {
            assert!(update.changes().contains(change), "{change:?}\n{update}");
        }
        let updated = comparable(&project.state());

        project.switch_to(first);
        project.preview().assert_no_changes();

        project.switch_to(second);
        project.destroy();
        if second == Plugin::DropIn {
            refresh.assert_no_changes();
        }
        let changes = update.changes().into_iter();
        let changes: Value = changes
            .map(|(name, op)| (name, format!("{op:?}")))
            .collect();
        json!({
            "declared": declarations(&project),
            "created": created,
            "refreshed": refreshed,
            "changes": changes,
            "updated": updated,
        })
    }
}

/// All that programs and providers can see of a state, by resource.
fn comparable(state: &State) -> Value {
    let describe = |resource: &Resource| {
        let mut outputs = resource.outputs.clone();
        remove(&mut outputs, "__pulumi_raw_state_delta");
        let meta = remove(&mut outputs, "__meta").map(|meta| reveal(&meta));
        let mut meta = meta.map_or(json!({}), |it| it.as_str().unwrap().parse().unwrap());
        remove(&mut meta, "ferrospan");
        // By property, since the Go plugin's secrets are coarser than ours inside one.
        let secrets = members(&mut outputs).filter(|(_, value)| holds_secret(value));
        let secrets: Value = secrets.map(|(name, _)| (name.clone(), true)).collect();
        let is_provider = resource.token.starts_with("pulumi:providers:");
        let mut seen = json!({
            "id": if is_provider { "" } else { &resource.id },
            "inputs": reveal(&resource.inputs),
            "outputs": reveal(&outputs),
            "secrets": secrets,
            "meta": meta,
        });
        if resource.name().starts_with("varying-") {
            blank_text(&mut seen);
        }
        let name = match resource.name() {
            default if is_provider && default.starts_with("default") => &resource.token,
            name => name,
        };
        (name.to_owned(), seen)
    };
    state.resources.iter().map(describe).collect()
}

fn holds_secret(value: &Value) -> bool {
    match value {
        Value::Array(elements) => elements.iter().any(holds_secret),
        Value::Object(entries) => is_secret(value) || entries.values().any(holds_secret),
        _ => false,
    }
}

/// For resources with random text, of which only the presence can be compared.
fn blank_text(value: &mut Value) {
    match value {
        Value::String(text) if !text.is_empty() => *text = "some text".into(),
        Value::Array(elements) => elements.iter_mut().for_each(blank_text),
        _ => members(value).for_each(|(_, member)| blank_text(member)),
    }
}
