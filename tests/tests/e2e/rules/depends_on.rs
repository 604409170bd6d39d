//! `dependsOn` between the children of a packaged component.

use serde_json::{Value, json};

use super::shop::Shop;
use super::{after, repetitions, transforms};

fn shop_with(rules: Value) -> Shop {
    let shop = Shop::new();
    let api = after("policy", json!({ "type": "shop:Service" }));
    shop.project
        .program(json!({ "resources": { "policy": transforms("stack", rules), "api": api } }));
    shop
}

fn edge() -> Value {
    json!({
        "match": { "under": { "name": "api" }, "name": "*-deployment" },
        "dependsOn": { "name": "api-config", "via": "spec.configName" },
    })
}

#[test]
fn it_orders_creation_and_deletion_at_any_parallelism_conformance() {
    let shop = shop_with(json!([edge()]));
    for parallel in ["--parallel=1", "--parallel=16"]
        .into_iter()
        .cycle()
        .take(repetitions())
    {
        let run = |command| {
            shop.project
                .pulumi(&[command, "--skip-preview", parallel])
                .succeeded()
        };
        run("up").assert_says(r#"waiting for "api-config""#);
        assert_eq!(shop.take_log(), "+api-config +api-deployment +api-route");
        shop.project
            .pulumi(&["preview", parallel])
            .succeeded()
            .assert_no_changes();
        run("destroy");
        assert_eq!(shop.take_log(), "-api-route -api-deployment -api-config");
    }
}

/// Here and below, a needless wait would last the default ten minutes.
#[test]
fn a_cycle_fails_at_once() {
    let back = json!({ "match": { "name": "api-config" }, "dependsOn": { "name": "api-deployment", "via": "tags" } });
    let shop = shop_with(json!([edge(), back]));
    let up = shop
        .project
        .pulumi(&["up", "--skip-preview", "--parallel=1"])
        .failed();
    up.assert_says("`dependsOn` makes a cycle");
    assert_eq!(shop.take_log(), "");
}

#[test]
fn a_target_that_fails_takes_its_dependent_with_it() {
    let shop = shop_with(
        json!([edge(), { "match": { "name": "api-config" }, "set": { "broken": true } }]),
    );
    for carry_on in ["--continue-on-error=false", "--continue-on-error"] {
        let up = shop
            .project
            .pulumi(&["up", "--skip-preview", carry_on])
            .failed();
        up.assert_says("it is broken");
        assert_eq!(shop.take_log(), "", "{up}");
    }
}

#[test]
fn a_resource_that_never_comes_fails_at_the_deadline() {
    let mut rule = edge();
    rule["dependsOn"] = json!({ "name": "api-secrets", "via": "spec", "timeout": "300ms" });
    let preview = shop_with(json!([rule]))
        .project
        .pulumi(&["preview"])
        .failed();
    preview.assert_says(r#"rule 1: no resource "api-secrets" came within 300ms"#);
}
