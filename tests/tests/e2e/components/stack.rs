//! A component among the rest of a stack: its caller's options, and other packages.

use ferrospan_property::Map;
use ferrospan_provider::{
    ComponentContext, ConstructRequest, Declaration, FunctionCall, PackageSpec, Result,
};
use ferrospan_tests::{Fixture, Op, is_secret, reveal, tools};
use ferrospan_transforms::Invocation;
use serde_json::json;

use super::kit::{Kit, thing};
use super::{repetitions, stored};

#[test]
fn an_invoke_transform_changes_a_data_sources_arguments_conformance() {
    let kit = Kit::serve(|site: ComponentContext, _| async move {
        let redirect = |mut function: Invocation| async {
            if function.token() == "sdk:index/getSecret:getSecret" {
                function.args.insert("name".into(), "production".into());
            }
            Ok(function)
        };
        site.add_invoke_transform(redirect).await?;
        Ok(Map::from([("token".into(), "staging".into())]))
    });
    kit.add(&tools::SDK_FIXTURE, &[]);
    kit.program(json!({
        "resources": { "site": { "type": "kit:Site" } },
        "variables": { "found": { "fn::invoke": {
            "function": "sdk:getSecret",
            "arguments": { "name": "${site.token}" },
        }}},
        "outputs": { "token": "${found.token}" },
    }));
    for _ in 0..repetitions() {
        kit.up();
        assert_eq!(
            reveal(&kit.state().outputs()["token"]),
            "token-for-production"
        );
    }
}

/// Looks up a secret and makes a thing of it, both in a bridged package.
async fn bridged(site: ComponentContext, request: ConstructRequest) -> Result<Map> {
    let mut spec = PackageSpec::new("ferrospan");
    spec.parameters = vec![tools::SDK_FIXTURE.path().unwrap().display().to_string()];
    let package = site.resolve_package(spec).await?;
    assert!(
        site.load_schema(package.clone())
            .await?
            .contains("sdk:index/thing:Thing")
    );

    let args = Map::from([("name".into(), request.inputs["note"].clone())]);
    let mut lookup = FunctionCall::new("sdk:index/getSecret:getSecret", args);
    lookup.package = Some(package.clone());
    let found = site.invoke(lookup).await?;
    let name = found.map_or(ferrospan_property::Value::Unknown, |found| {
        found["name"].clone()
    });
    let child = Declaration::custom("sdk:index/thing:Thing", "child").with_package(package);
    site.register(child.with_property("note", name)).await?;
    Ok(Map::new())
}

#[test]
fn a_component_resolves_loads_and_uses_a_parameterized_package() {
    let kit = Kit::serve(bridged);
    kit.program(json!({ "resources": {
        "source": { "type": "kit:Thing" },
        "site": { "type": "kit:Site", "properties": { "note": "${source.token}" } },
    }}));
    assert_eq!(kit.preview().step("child").op, Op::Create);
    kit.up();
    assert_eq!(
        Fixture::of(&kit).object("sdk_thing", "thing-1")["note"],
        "token-for-source"
    );
    let state = kit.state();
    assert!(is_secret(&state["child"].inputs["note"]));
    assert_eq!(state["child"].dependencies, [state["source"].urn.clone()]);
}

#[test]
fn the_callers_options_reach_the_component_and_its_children() {
    let kit = Kit::serve(|site: ComponentContext, _| async move {
        let name = format!("{}-child", site.urn().name());
        site.register(thing(&name)).await?;
        Ok(Map::new())
    });
    let program = |name: &str, aliases: &[&str]| {
        kit.program(json!({ "resources": {
            "explicit": { "type": "pulumi:providers:kit" },
            "first": { "type": "kit:Thing" },
            name: { "type": "kit:Site", "options": {
                "protect": true, "providers": ["${explicit}"], "dependsOn": ["${first}"], "aliases": aliases,
            }},
        }}));
    };
    program("site", &[]);
    kit.up();
    let state = kit.state();
    assert_eq!(state["site"].dependencies, [state["first"].urn.clone()]);
    assert!(
        state["site-child"]
            .provider
            .starts_with(&state["explicit"].urn)
    );
    assert_eq!(stored(&kit, "site-child")["protect"], true);

    program("renamed", &[&state["site"].urn]);
    kit.up().assert_no_changes();
    assert_eq!(kit.state().names(), ["first", "renamed", "renamed-child"]);
}
