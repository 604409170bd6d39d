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
        ("acme:index:Both", "{ tags: { a.b: x } }"),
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
async fn a_missing_schema_fails_the_resource_unless_a_list_takes_its_place() {
    let rules =
        "[{ tags: { a: x }, taggable: [{ type: 'k8s:*:Pod', property: metadata.labels }] }]";
    let deployment = Deployment::of(rules).await;
    assert_eq!(
        tagged(&deployment, "k8s:core/v1:Pod").await,
        bag("metadata: { labels: { a: x } }")
    );
    assert!(tagged(&deployment, "k8s:core/v1:Other").await.is_empty());
    for (token, cause) in [
        ("lost:index:A", "the package lost: no such plugin"),
        ("lost:index:B", "the package lost: no such plugin"),
        ("acme:index:Newer", "has no type acme:index:Newer"),
    ] {
        let resource = Registration::custom(token, "it", bag("{}"));
        let error = deployment.try_register(resource).await.unwrap_err();
        assert_has(&error, cause);
        assert_has(
            &error,
            &format!(r#"taggable: [{{ type: "{token}", property: tags }}]"#),
        );
    }
}

#[tokio::test]
async fn googles_tags_are_its_labels() {
    let deployment = Deployment::of("[{ tags: { a: x } }]").await;
    assert_eq!(
        tagged(&deployment, "google:index:Both").await,
        bag("labels: { a: x }")
    );
}

#[tokio::test]
async fn a_value_takes_placeholders_and_keeps_other_braces() {
    for (given, expected) in [
        ("{project}/{stack}/{type}/{name}", "shop/dev/thing/it"),
        ("{{stack}}", "{stack}"),
        ("${name} {other} {", "${name} {other} {"),
        (r#"{"a":{"b":"{stack}"}}"#, r#"{"a":{"b":"dev"}}"#),
    ] {
        let deployment = Deployment::of(&format!("[{{ tags: {{ a: '{given}' }} }}]")).await;
        let changed = deployment.register(thing("it", "{}")).await;
        assert_eq!(
            changed.properties,
            bag(&format!("tags: {{ a: '{expected}' }}"))
        );
    }
}
