use ferrospan_provider::Severity;
use ferrospan_transforms::Registration;

use crate::support::{Deployment, THING, assert_has, bag, thing, urn};

/// A rule for each `(dependent, target)`. With the default deadline, a wrong wait hangs the test.
async fn edges(edges: &[(&str, &str)]) -> Deployment {
    let rule = |(from, to): &(&str, &str)| {
        format!("- {{ match: {{ name: {from} }}, dependsOn: {{ name: {to}, via: spec.link }} }}\n")
    };
    Deployment::of(&edges.iter().map(rule).collect::<String>()).await
}

fn linked(name: &str) -> Registration {
    thing(name, "spec: { link: text }")
}

#[tokio::test]
async fn a_dependent_waits_and_then_carries_the_edge() {
    let deployment = edges(&[("app", "config")]).await;
    let late_target = async {
        while deployment.messages(Severity::Info).is_empty() {
            tokio::task::yield_now().await;
        }
        assert!(
            !deployment
                .engine
                .existing
                .lock()
                .unwrap()
                .contains(&urn(THING, "app"))
        );
        deployment.register(linked("config")).await
    };
    let (app, _) = tokio::join!(deployment.register(linked("app")), late_target);
    assert_eq!(app.options.depends_on, [urn(THING, "config")]);
    assert_eq!(
        app.properties["spec"].dependencies(),
        [urn(THING, "config")].into()
    );
    assert_eq!(
        deployment.messages(Severity::Info)[0],
        r#"waiting for "config", for 10m at most"#
    );
}

#[tokio::test]
async fn a_cycle_fails_all_its_members_at_once() {
    let deployment = edges(&[("a", "absent"), ("a", "a")]).await;
    assert_has(
        &deployment.try_register(linked("a")).await.unwrap_err(),
        r#"rule 2: `dependsOn` makes a cycle: "a" -> "a""#,
    );

    let deployment = edges(&[("a", "b"), ("b", "c"), ("c", "a")]).await;
    let register = |name| deployment.try_register(linked(name));
    let outcomes: [_; 3] = tokio::join!(register("a"), register("b"), register("c")).into();
    let errors = outcomes.map(Result::unwrap_err).join("\n");
    assert_has(&errors, "makes a cycle");
    assert_has(&errors, "which failed");
}

#[tokio::test]
async fn a_resource_that_never_comes_fails_at_the_deadline() {
    let deployment =
        Deployment::of("[{ dependsOn: { name: absent, via: spec, timeout: 20ms } }]").await;
    assert_has(
        &deployment.try_register(linked("app")).await.unwrap_err(),
        r#"no resource "absent" came within 20ms"#,
    );
}

#[tokio::test]
async fn a_missing_carrier_fails_before_any_wait() {
    let error = edges(&[("app", "absent")])
        .await
        .try_register(thing("app", "spec: {}"))
        .await
        .unwrap_err();
    assert_has(&error, "it has no `spec.link` to carry the dependency");
}

#[tokio::test]
async fn two_targets_of_one_name_fail_in_any_order_unless_a_type_decides() {
    let other = || Registration::custom("acme:index:Other", "config", bag("{}"));
    for order in [
        [linked("config"), other(), linked("app")],
        [linked("config"), linked("app"), other()],
    ] {
        let deployment = edges(&[("app", "config")]).await;
        let [first, second, last] = order;
        deployment.register(first).await;
        deployment.register(second).await;
        assert_has(
            &deployment.try_register(last).await.unwrap_err(),
            "Give it a `type`",
        );
    }

    let deployment = Deployment::of("[{ match: { type: 'acme:Thing' }, dependsOn: { name: config, type: '*:Other', via: spec } }]").await;
    deployment.register(other()).await;
    assert_eq!(
        deployment
            .register(linked("config"))
            .await
            .options
            .depends_on,
        [urn("acme:index:Other", "config")]
    );
}
