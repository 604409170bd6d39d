//! A Terraform provider wrapped as a plugin of its own.

use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use ferrospan_bridge::{AutoName, Kind, Plugin, ResourceCustomization, TypeName, Wrapper};
use ferrospan_property::{Map, Urn, Value};
use ferrospan_provider::testing::{Harness, Op};
use ferrospan_provider::{
    CheckFailure, CheckRequest, CheckResponse, ConfigureRequest, Context, CreateRequest,
    DiffRequest, GetSchemaRequest, Provider, Result, Version,
};
use ferrospan_terraform as tf;
use ferrospan_tests::{Fixture, Project, Sandbox, is_secret, reveal, tools};
use fs_err as fs;
use serde_json::json;
use xtask::{cargo, workspace_root};

const EXAMPLE: &str = "pulumi-resource-random";

fn project_with_the_example() -> Project {
    static PLUGIN: LazyLock<PathBuf> = LazyLock::new(|| {
        let mut build = cargo::build_beside_tests(EXAMPLE);
        build.env("TERRAFORM_PROVIDER_RANDOM", tools::RANDOM.path().unwrap());
        cargo::executable_of(&mut build, EXAMPLE).unwrap()
    });
    let project = Project::without_plugin();
    project.install_file("random", "4.21.4", &PLUGIN);
    project
}

#[test]
fn native_types_are_served_beside_bridged_ones() {
    let project = project_with_the_example();
    project.program(
        r"
resources:
  size: { type: random:RandomInteger, properties: { min: 14, max: 14 } }
  toss: { type: random:CoinToss }
  login: { type: random:Login, properties: { length: '${size.result}' } }
outputs: { heads: '${toss.heads}', user: '${login.user}', password: '${login.password}' }
",
    );
    project.preview();
    project.up();
    let state = project.state();
    let outputs = state.outputs();
    assert!(outputs["heads"].is_boolean() && is_secret(&outputs["password"]));
    assert_eq!(outputs["user"].as_str().unwrap().split('-').count(), 2);
    assert_eq!(reveal(&outputs["password"]).as_str().unwrap().len(), 14);
    project.preview().assert_no_changes();
    project.destroy();
}

/// The harness is as strict with a bridged provider as with a native one.
#[tokio::test]
async fn a_wrapped_provider_keeps_the_rules_of_the_test_harness() {
    let sandbox = Sandbox::new();
    let settings = json!({ "directory": sandbox.path("fixtures") });
    let bridge = Arc::new(wrapper().into_bridge(&[]).unwrap());
    let harness = Harness::start(bridge.clone(), settings).await.unwrap();
    let steps =
        [("a", "x"), ("b", "x"), ("b", "y")].map(|(note, key)| json!({ "note": note, "key": key }));
    let ops = harness.life_cycle("acme:index/thing:Thing", steps).await;
    assert_eq!(ops.unwrap(), [Op::Create, Op::Update, Op::Replace]);
    bridge.shutdown().await;
}

#[test]
fn the_published_random_sdk_drives_the_example() {
    let mut project = project_with_the_example();
    let calls = project.path("calls");
    project.set_env("PULUMI_TF_DEBUG_GRPC", &calls);

    let program = workspace_root().join("tests/programs/python/published_random.py");
    let run = project.run(
        tools::PULUMI_RANDOM.path().unwrap(),
        &[program.to_str().unwrap()],
    );
    assert_eq!(
        run.succeeded().json(),
        json!({ "up": { "create": 4 }, "preview": { "same": 4 }, "longer": { "replace": 1, "same": 3 } })
    );
    let state = project.state();
    let text = |name: &str| reveal(&state.outputs()[name]).as_str().unwrap().to_owned();
    assert_eq!(
        (
            text("pet").split('_').count(),
            text("text").len(),
            text("password").len()
        ),
        (3, 12, 20)
    );
    assert!(is_secret(&state.outputs()["password"]));
    project.destroy();

    let calls = fs::read_to_string(calls).unwrap();
    assert!(
        calls.contains("ApplyResourceChange") && !calls.contains("GetProviderSchema"),
        "{calls}"
    );
}

fn wrapper() -> Wrapper {
    let fixture = tools::SDK_FIXTURE.path().unwrap();
    Wrapper::new(
        Plugin::new("acme", Version::new(2, 0, 0)),
        [fixture.to_str().unwrap()],
    )
}

struct Renames(&'static str, &'static str);

impl ResourceCustomization for Renames {
    fn property_names(&self) -> Vec<(String, String)> {
        vec![(self.0.into(), self.1.into())]
    }
}

#[tokio::test]
async fn the_build_fails_with_every_customization_that_does_not_fit() {
    let wrapper = wrapper()
        .with_resource("sdk_blocks", Renames("rule.prot", "x"))
        .with_resource("sdk_thng", Renames("a", "b"));
    assert_eq!(
        wrapper.build().await.unwrap_err().message(),
        "the package acme has errors:\n  \
         sdk_blocks.rule.prot (acme:index/blocks:Blocks): it is customized, but there is no attribute prot. Did you mean port?\n  \
         sdk_thng (acme): it is customized, but there is no resource sdk_thng. Did you mean sdk_thing?"
    );
}

struct Thing;

impl ResourceCustomization for Thing {
    fn property_names(&self) -> Vec<(String, String)> {
        vec![("note".into(), "remark".into())]
    }

    fn auto_names(&self) -> Option<Vec<AutoName>> {
        let mut key = AutoName::new("key");
        (key.separator, key.random_digits) = (".".into(), 3);
        Some(vec![key])
    }

    fn id(&self, outputs: &Map) -> Option<String> {
        outputs["arn"].as_str().map(str::to_owned)
    }

    fn delete_before_replace(&self) -> bool {
        true
    }

    fn before_check(&self, request: &mut CheckRequest) -> Result<()> {
        request
            .inputs
            .entry("remark".into())
            .or_insert("default".into());
        Ok(())
    }

    fn after_check(&self, response: &mut CheckResponse) -> Result<()> {
        if response.inputs["remark"] == Value::from("forbidden") {
            response.failures.push(CheckFailure::new("not that remark"));
        }
        Ok(())
    }

    fn before_upgrade(&self, stored: &mut tf::StoredObject) -> Result<()> {
        append_to_note(&mut stored.state, "+before");
        Ok(())
    }

    fn after_upgrade(&self, object: &mut tf::Object) -> Result<()> {
        append_to_note(&mut object.state, "+after");
        Ok(())
    }
}

fn append_to_note(state: &mut tf::Value, suffix: &str) {
    if let tf::Value::Object(attributes) = state
        && let Some(tf::Value::String(note)) = attributes.get_mut("note")
    {
        note.push_str(suffix);
    }
}

#[tokio::test]
async fn every_customization_takes_effect() {
    let wrapper = wrapper()
        .with_resource("sdk_thing", Thing)
        .with_tokens(|ty: &mut TypeName| {
            if ty.kind == Kind::Resource {
                ty.module = "stuff".into();
            }
        });
    let built = wrapper.clone().build().await.unwrap();
    let (bridge, context) = (
        wrapper.into_bridge(built.leak()).unwrap(),
        &Context::default(),
    );

    let schema = bridge
        .get_schema(context, GetSchemaRequest::new())
        .await
        .unwrap()
        .schema;
    let schema: serde_json::Value = serde_json::from_str(&schema).unwrap();
    assert_eq!([&schema["name"], &schema["version"]], ["acme", "2.0.0"]);
    assert!(schema.get("parameterization").is_none());
    assert!(schema["resources"]["acme:stuff/thing:Thing"]["inputProperties"]["remark"].is_object());
    assert!(schema["types"]["acme:stuff/BlocksRule:BlocksRule"].is_object());
    assert!(schema["functions"]["acme:index/getInfo:getInfo"].is_object());

    let sandbox = Sandbox::new();
    let settings = Map::from([(
        "directory".into(),
        sandbox.path("fixtures").to_str().unwrap().into(),
    )]);
    bridge
        .configure(context, ConfigureRequest::new(settings))
        .await
        .unwrap();
    let urn = Urn::new("test", "app", "acme:stuff/thing:Thing", "web");
    let check = async |inputs| {
        bridge
            .check(context, CheckRequest::new(urn.clone(), inputs))
            .await
            .unwrap()
    };
    let refused = check(Map::from([("remark".into(), "forbidden".into())])).await;
    assert_eq!(refused.failures, [CheckFailure::new("not that remark")]);

    let mut inputs = check(Map::new()).await.inputs;
    let created = bridge
        .create(context, CreateRequest::new(urn.clone(), inputs.clone()))
        .await
        .unwrap();
    assert_eq!(created.id, "arn:fixture:thing-1");
    let object = Fixture::of(&sandbox).object("sdk_thing", "thing-1");
    let key = object["key"].as_str().unwrap();
    assert!(key.starts_with("web.") && key.len() == 7, "{key}");
    assert_eq!(
        (&object["note"], object.get("name")),
        (&json!("default"), None)
    );

    inputs.extend([
        ("remark".into(), "default+before+after".into()),
        ("key".into(), "other".into()),
    ]);
    let diff = bridge
        .diff(
            context,
            DiffRequest::new(urn, created.id, created.outputs, inputs),
        )
        .await
        .unwrap();
    assert_eq!(
        (diff.diffs(), diff.replaces(), diff.delete_before_replace),
        (vec!["key"], vec!["key"], true)
    );
    bridge.shutdown().await;
}
