//! Transforms among the children of one component.

use std::time::Duration;

use ferrospan_property::{Map, Value};
use ferrospan_provider::{ComponentContext, ConstructRequest, Error, Result};
use ferrospan_tests::{Op, is_secret, reveal};
use ferrospan_transforms::{Registration, Transform, named};
use serde_json::json;

use super::kit::{Kit, THING, thing};
use super::{repetitions, stored};

const SITE: &str = "resources: { site: { type: kit:Site } }";

/// Gives `app` the token of its sibling `source`.
fn connect(site: &ComponentContext, source: &str, timeout: Duration) -> impl Transform + use<> {
    let (site, source) = (site.clone(), site.urn().child(THING, source));
    named("connect", move |mut resource: Registration| {
        let (site, source) = (site.clone(), source.clone());
        async move {
            if resource.name() == "app" {
                let token = site.wait_for(&source, timeout).await?.output("token");
                resource.properties.insert("password".into(), token);
            }
            Ok(resource)
        }
    })
}

/// Declares `app` first, so that its transform has to wait.
async fn app_and_database(site: ComponentContext, as_own: bool) -> Result<Map> {
    let transform = connect(&site, "database", Duration::from_secs(60));
    let mut app = thing("app");
    if as_own {
        app = app.with_transform(site.handle(transform)?);
    } else {
        site.add_stack_transform(transform).await?;
    }
    let database = async {
        tokio::time::sleep(Duration::from_millis(50)).await;
        site.register(thing("database")).await
    };
    tokio::try_join!(site.register(app), database)?;
    Ok(Map::new())
}

#[test]
fn a_transform_gives_a_child_its_siblings_output_conformance() {
    for round in 0..repetitions() {
        let as_own = round % 2 == 0;
        let parallel = if round % 4 < 2 {
            "--parallel=1"
        } else {
            "--parallel=16"
        };
        let kit = Kit::serve(move |site, _| app_and_database(site, as_own));
        kit.program(SITE);
        assert_ne!(kit.preview().step("app").inputs["password"], json!(null));

        kit.pulumi(&["up", "--skip-preview", "--diff", parallel])
            .succeeded()
            .assert_never_says("token-for");
        let app = stored(&kit, "app");
        assert!(is_secret(&app["inputs"]["password"]));
        assert_eq!(reveal(&app["inputs"]["password"]), "token-for-database");
        let database = json!(["urn:pulumi:test::app::kit:index:Site$kit:index:Thing::database"]);
        assert_eq!(app["propertyDependencies"]["password"], database);
        kit.preview().assert_no_changes();

        kit.destroy();
        assert_eq!(kit.take_log(), ["+database", "+app", "-app", "-database"]);
    }
}

/// The input `note` says how to fail.
async fn failing(site: ComponentContext, request: ConstructRequest) -> Result<Map> {
    let transform = match request.inputs["note"].as_str().unwrap() {
        "error" => site.handle(named("strict", |_: Registration| async {
            Err(ferrospan_transforms::Error::new("no apps today"))
        }))?,
        "panic" => site.handle(named("careless", |app: Registration| async move {
            assert!(app.name() != "app", "no apps ever");
            Ok(app)
        }))?,
        "wait" => site.handle(connect(&site, "absent", Duration::from_millis(100)))?,
        _ => return Err(Error::invalid_argument("refused at once")),
    };
    let app = site
        .register(thing("app").with_transform(transform))
        .await?;
    site.register(thing("dependent").with_property("note", app.id_output()))
        .await?;
    Ok(Map::from([("token".into(), Value::Null)]))
}

#[test]
fn a_failure_ends_the_run_and_names_the_transform_and_the_resource() {
    let kit = Kit::serve(failing);
    let attempt = |how: &str| {
        kit.program(json!({ "resources": {
            "site": { "type": "kit:Site", "properties": { "note": how } },
            "later": { "type": "kit:Thing", "properties": { "note": "${site.token}" } },
        }}));
        kit.try_up().failed()
    };
    attempt("early")
        .assert_says("refused at once")
        .assert_changes(&[]);

    let on_app = r#"failed on the resource "app" (kit:index:Thing)"#;
    attempt("error")
        .assert_says(&format!("the transform `strict` {on_app}: no apps today"))
        .assert_changes(&[("site", Op::Create)]);
    attempt("panic").assert_says(&format!(
        "the transform `careless` {on_app}: it panicked: no apps ever"
    ));
    attempt("wait")
        .assert_says(&format!("the transform `connect` {on_app}"))
        .assert_says("kit:index:Thing::absent did not appear within 100ms");
    assert!(kit.take_log().is_empty());
}
