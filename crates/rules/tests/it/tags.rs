use ferrospan_provider::Severity;
use ferrospan_transforms::Registration;

use crate::support::{Deployment, assert_has, bag, thing};

async fn tagged(deployment: &Deployment, token: &str) -> ferrospan_property::Map {
    deployment
        .register(Registration::custom(token, "it", bag("{}")))
        .await
        .properties
}

#[tokio::test]
async fn only_an_input_that_is_a_map_of_strings_is_tagged() {
    let deployment = Deployment::of("[{ tags: { a.b: x } }]").await;
    for (token, expected) in [
        ("acme:index/thing:Thing", "{ tags: { a.b: x } }"),
        ("acme:index:Both", "{ labels: { a.b: x } }"),
        ("acme:index:Listed", "{}"),
        ("acme:index:Loose", "{}"),
        ("acme:index:Output", "{}"),
        ("acme:index:Site", "{}"),
        ("pulumi:providers:acme", "{}"),
        ("pulumi-python:dynamic:Resource", "{}"),
    ] {
        assert_eq!(tagged(&deployment, token).await, bag(expected), "{token}");
    }
    assert_eq!(*deployment.engine.loads.lock().unwrap(), ["acme"]);
    assert!(deployment.messages(Severity::Warning).is_empty());
}

#[tokio::test]
async fn the_resources_own_tag_wins_unless_the_rule_overrides() {
    let deployment =
        Deployment::of("[{ tags: { a: rule, b: rule } }, { tags: { c: rule }, override: true }]")
            .await;
    let changed = deployment
        .register(thing("it", "tags: { a: own, c: own }"))
        .await;
    assert_eq!(
        changed.properties,
        bag("tags: { a: own, b: rule, c: rule }")
    );
}

#[tokio::test]
async fn a_missing_schema_is_told_once_and_a_list_takes_its_place() {
    let rules =
        "[{ tags: { a: x }, taggable: [{ type: 'k8s:*:Pod', property: metadata.labels }] }]";
    let deployment = Deployment::of(rules).await;
    assert_eq!(
        tagged(&deployment, "k8s:core/v1:Pod").await,
        bag("metadata: { labels: { a: x } }")
    );
    for token in ["k8s:core/v1:Other", "lost:index:A", "lost:index:B"] {
        assert!(tagged(&deployment, token).await.is_empty());
    }
    let [warning] = &deployment.messages(Severity::Warning)[..] else {
        panic!("expected one warning")
    };
    assert_has(
        warning,
        "the package lost take tags, so they get none: no such plugin",
    );
    assert_has(
        warning,
        r#"taggable: [{ type: "lost:index:A", property: tags }]"#,
    );
}
