use ferrospan_property::Value;
use ferrospan_provider::Severity;

use crate::support::{Deployment, assert_has, thing};

async fn marking(selection: &str) -> Deployment {
    Deployment::of(&format!(
        "[{{ match: {selection}, set: {{ marked: true }} }}]"
    ))
    .await
}

#[tokio::test]
async fn a_rule_is_limited_by_stack_and_by_value() {
    let properties =
        "{ size: large, open: true, tags: { a.b: x }, rules: [{ port: 22 }, { port: '443' }] }";
    for (selection, expected) in [
        ("{ stack: 'd*' }", true),
        ("{ stack: [prod, org/shop/dev] }", true),
        ("{ stack: prod }", false),
        ("{ exclude: { stack: dev } }", false),
        ("{ properties: { size: [small, 'l*'], open: true } }", true),
        ("{ properties: { size: large, open: false } }", false),
        (r#"{ properties: { 'tags["a.b"]': x } }"#, true),
        ("{ properties: { 'rules[*].port': 443 } }", true),
        ("{ properties: { 'rules[0].port': 443 } }", false),
        ("{ properties: { absent: null } }", true),
        ("{ properties: { absent: '*' } }", false),
        ("{ exclude: { properties: { size: large } } }", false),
    ] {
        let changed = marking(selection)
            .await
            .register(thing("it", properties))
            .await;
        assert_eq!(
            changed.properties.contains_key("marked"),
            expected,
            "{selection}"
        );
    }
}

#[tokio::test]
async fn a_secret_is_compared_and_an_unknown_draws_a_warning() {
    let deployment = marking("{ properties: { size: large } }").await;
    for (size, expected) in [(Value::secret("large"), true), (Value::Unknown, false)] {
        let mut resource = thing("it", "{}");
        resource.properties.insert("size".into(), size);
        let changed = deployment.register(resource).await;
        assert_eq!(changed.properties.contains_key("marked"), expected);
    }
    let warnings = deployment.messages(Severity::Warning);
    assert_eq!(warnings.len(), 1);
    assert_has(&warnings[0], "not known yet");
}
