//! `dependsOn` as a wait and an edge that need no `via`.

use ferrospan_tests::Op::{Create, Update};
use ferrospan_tests::{Fixture, Postgres, Project, is_conformance_run, tools};
use serde_json::json;

use super::*;

const RULE: &str = "- match: { name: waiter }\n  dependsOn: { name: target, timeout: 1m }";

/// The target is slow enough that a waiter which did not wait would come first.
fn declare_pair(project: &Project, target: &str, waiter: &str) {
    let slow = json!({ "type": "sdk:Slow", "properties": { "note": target, "seconds": 1 } });
    declare(project, json!({ "waiter": thing(waiter), "target": slow }));
}

/// The types of the objects that were changed since the last look, in order.
fn applied(project: &Project) -> Vec<String> {
    let calls = Fixture::of(project).take_calls();
    let applies = calls
        .iter()
        .filter(|it| it["call"] == "ApplyResourceChange");
    applies
        .map(|it| it["type"].as_str().unwrap().to_owned())
        .collect()
}

#[track_caller]
fn assert_has_edge(project: &Project) {
    let state = project.state();
    assert_eq!(state["waiter"].dependencies, [state["target"].urn.clone()]);
}

in_each_language!(the_order_holds_under_each_flag_conformance);
fn the_order_holds_under_each_flag_conformance(language: Language) {
    let project = project_in(language);
    turn_on(&project, RULE);
    let up = |flags: &[&str]| project.pulumi(&[&["up", "--skip-preview"], flags].concat());
    let (target, waiter) = ("--target=**::target", "--target=**::waiter");

    declare_pair(&project, "first", "first");
    up(&[])
        .succeeded()
        .assert_changes(&[("target", Create), ("waiter", Create)]);
    assert_eq!(applied(&project), ["sdk_slow", "sdk_thing"]);

    let all_flags: [&[&str]; 5] = [
        &["--refresh", target, waiter],
        &["--refresh"],
        &["--refresh", "--run-program"],
        &["--parallel=1"],
        &["--target-dependents", target],
    ];
    let sampled = if is_conformance_run() {
        all_flags.len()
    } else {
        1
    };
    for (round, flags) in all_flags[..sampled].iter().enumerate() {
        declare_pair(&project, &format!("t{round}"), &format!("w{round}"));
        up(flags)
            .succeeded()
            .assert_changes(&[("target", Update), ("waiter", Update)]);
        assert_eq!(applied(&project), ["sdk_slow", "sdk_thing"], "{flags:?}");
        assert_has_edge(&project);
    }

    let fault = json!([{ "call": "ApplyResourceChange", "match": "doomed", "action": "error" }]);
    Fixture::of(&project).inject(&fault);
    declare_pair(&project, "doomed", "too early");
    up(&["--continue-on-error"])
        .failed()
        .assert_says("injected error");
    assert_eq!(applied(&project), ["sdk_slow"]);
    assert_has_edge(&project);

    Fixture::of(&project).inject(&json!([]));
    project.destroy();
    assert_eq!(applied(&project), ["sdk_thing", "sdk_slow"]);
}

in_each_language!(a_target_that_never_comes_fails_at_the_timeout);
fn a_target_that_never_comes_fails_at_the_timeout(language: Language) {
    let project = project_in(language);
    turn_on(&project, &RULE.replace("1m", "1s"));
    declare(&project, json!({ "waiter": thing("") }));
    let up = project.try_up().failed();
    up.assert_says("rule 1 (rules.yaml:1)")
        .assert_says("1s")
        .assert_no_changes();
}

/// Only a string links the two, and PostgreSQL refuses either order but the right one.
#[test]
fn a_database_follows_the_role_that_owns_it() {
    let (project, postgres) = (Project::new(), Postgres::start());
    project.add(&tools::POSTGRESQL, &[]);
    project.configure("postgresql", &postgres.settings());
    declare(
        &project,
        json!({
            "orders": { "type": "postgresql:Database", "properties": { "owner": "test_shop" } },
            "shop": { "type": "postgresql:Role", "properties": { "skipReassignOwned": true } },
        }),
    );
    turn_on(
        &project,
        "
- name: { template: '{stack}_{name}' }
- match: { type: postgresql:Database }
  dependsOn: { name: shop }",
    );
    let owners = "select datname, datdba::regrole from pg_database where datname like 'test%'";
    project.up();
    assert_eq!(postgres.query(owners), ["test_orders|test_shop"]);
    let state = project.state();
    assert_eq!(state["orders"].dependencies, [state["shop"].urn.clone()]);
    project.destroy();
    assert_eq!(
        postgres.query("select rolname from pg_roles where rolname like 'test%'"),
        [""; 0]
    );
}
