//! Which resources are changed: scopes, the handle and `match`.

use ferrospan_property::{Urn, Value};
use ferrospan_provider::Severity;
use ferrospan_transforms::{ProviderReference, Registration, Transform};

use crate::support::{Deployment, THING, assert_has, bag, policy, thing, urn, yaml};

const MARK: &str = "[{ set: { marked: true } }]";

async fn is_marked(deployment: &Deployment, resource: Registration) -> bool {
    deployment
        .register(resource)
        .await
        .properties
        .contains_key("marked")
}

fn after(mut resource: Registration, dependency: Urn) -> Registration {
    resource.options.depends_on.push(dependency);
    resource
}

fn site(name: &str) -> Registration {
    Registration::component("acme:index:Site", name, bag("{}"))
}

#[tokio::test]
async fn the_stack_scope_follows_every_kind_of_edge_and_nothing_else() {
    let deployment = Deployment::with("scope: stack", yaml(MARK)).await;
    let provider = Registration::custom("pulumi:providers:acme", "own", bag("{}"));
    assert!(!is_marked(&deployment, after(provider, policy())).await);

    let (mut provided, mut fed) = (thing("provided", "{}"), thing("fed", "{}"));
    provided.options.provider = Some(ProviderReference::new(
        urn("pulumi:providers:acme", "own"),
        "id",
    ));
    fed.properties.insert(
        "list".into(),
        vec![Value::from("x").depending_on([urn(THING, "provided")])].into(),
    );
    let child = thing("child", "{}").with_parent(urn(THING, "fed"));
    for resource in [after(thing("direct", "{}"), policy()), provided, fed, child] {
        assert!(
            is_marked(&deployment, resource.clone()).await,
            "{}",
            resource.name()
        );
    }
    assert!(deployment.messages(Severity::Warning).is_empty());

    assert!(!is_marked(&deployment, thing("loose", "{}")).await);
    assert!(
        !is_marked(
            &deployment,
            after(thing("follower", "{}"), urn(THING, "loose"))
        )
        .await
    );
    let warnings = deployment.messages(Severity::Warning);
    assert_eq!(warnings.len(), 2);
    assert_has(&warnings[0], r#"not applied to "loose""#);
}

#[tokio::test]
async fn the_children_scope_reaches_descendants_and_the_handle_what_it_is_given() {
    let deployment = Deployment::with("scope: children", yaml(MARK)).await;
    let site = deployment
        .register(site("site").with_parent(policy()))
        .await;
    assert!(
        is_marked(
            &deployment,
            thing("grandchild", "{}").with_parent(site.urn().unwrap())
        )
        .await
    );
    assert!(!is_marked(&deployment, after(thing("dependent", "{}"), policy())).await);
    assert!(deployment.messages(Severity::Warning).is_empty());

    let attached = deployment
        .handle
        .transform(thing("foreign", "{}"))
        .await
        .unwrap();
    assert_eq!(attached.properties, bag("marked: true"));
}

#[tokio::test]
async fn a_match_is_all_of_its_conditions_and_none_of_its_exclusions() {
    #[rustfmt::skip]
    let cases = [
        ("{}", "web db api-db"),
        ("{ type: '*' }", "web db api-db"),
        ("{ type: 'acme:index/thing:Thing' }", "web"),
        ("{ type: ['acme:Thing', 'acme:sql:Database'] }", "web db api-db"),
        ("{ type: 'acme:*', name: [api, web] }", "api web"),
        ("{ type: 'pulumi:providers:*' }", "provider"),
        ("{ under: { name: api } }", "api-db"),
        ("{ under: { type: 'acme:Site', name: inner } }", "api-db"),
        ("{ under: { name: api-db } }", ""),
        ("{ exclude: { name: '*db', under: { name: api } } }", "web db"),
        ("{ exclude: [{ name: web }, { under: { type: '*' } }] }", "db"),
    ];
    let database = |name| Registration::custom("acme:sql/database:Database", name, bag("{}"));
    let root = urn("pulumi:pulumi:Stack", "shop-dev");
    let api = site("api").with_parent(root.clone());
    let inner = site("inner").with_parent(api.urn().unwrap());
    let resources = [
        Registration::custom("pulumi:providers:acme", "provider", bag("{}")),
        api,
        inner.clone(),
        thing("web", "{}"),
        database("db").with_parent(root),
        database("api-db").with_parent(inner.urn().unwrap()),
    ];
    for (selector, expected) in cases {
        let deployment = Deployment::of(&format!(
            "[{{ match: {selector}, set: {{ marked: true }} }}]"
        ))
        .await;
        let mut marked = Vec::new();
        for resource in &resources {
            if is_marked(&deployment, resource.clone()).await {
                marked.push(resource.name());
            }
        }
        assert_eq!(marked.join(" "), expected, "{selector}");
    }
}

#[tokio::test]
async fn an_ancestor_that_was_only_seen_by_chance_decides_nothing() {
    let rules = "
        - { match: { exclude: { under: { name: outer } } }, set: { byName: true } }
        - { match: { under: { type: 'acme:Site' } }, set: { byType: true } }";
    let inner = Registration::component("acme:index:Part", "inner", bag("{}"))
        .with_parent(urn("acme:index:Site", "other"));
    for is_seen in [false, true] {
        let deployment = Deployment::with("scope: stack", yaml(rules)).await;
        if is_seen {
            deployment.register(inner.clone()).await;
        }
        let leaf = after(
            thing("leaf", "{}").with_parent(inner.urn().unwrap()),
            policy(),
        );
        assert_eq!(
            deployment.register(leaf).await.properties,
            bag("byType: true")
        );
        assert_has(
            &deployment.messages(Severity::Warning).concat(),
            r#"rule 1 was not applied to "leaf""#,
        );
    }
}
