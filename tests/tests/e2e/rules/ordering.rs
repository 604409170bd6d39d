//! `dependsOn` in runs where the engine knows of the target before its step has finished.
//!
//! Pulumi checks the order of a state whenever it loads one, so each command judges the last.

use ferrospan_tests::Op::{Replace, Update};
use ferrospan_tests::{Fixture, Project, Run, is_conformance_run, tools};
use serde_json::{Value, json};

use super::{after, transforms};

/// A stack in which `waiter` follows `k` by a rule alone, and `k` follows `base`.
struct Stack {
    project: Project,
    resources: Value,
}

impl Stack {
    fn up() -> Self {
        let project = Project::new();
        project.add(&tools::SDK_FIXTURE, &["--include", "sdk_thing,sdk_slow"]);
        let thing = |note| json!({ "type": "sdk:Thing", "properties": { "note": note } });
        let rule = json!({ "match": { "name": "waiter" }, "dependsOn": { "name": "k", "via": "note", "timeout": "1m" } });
        let mut stack = Self {
            project,
            resources: json!({
                "policy": transforms("stack", json!([rule])),
                "base": after("policy", thing("of-base")),
                "k": after("base", thing("of-k")),
                "waiter": after("policy", thing("of-waiter")),
            }),
        };
        // Slow enough that a waiter which did not wait would come first.
        stack.resources["k"]["type"] = json!("sdk:Slow");
        stack.resources["k"]["properties"]["seconds"] = json!(1);
        stack.run(&["up"]).succeeded();
        stack
    }

    fn set(&mut self, name: &str, key: &str, value: &str) {
        self.resources[name]["properties"][key] = json!(value);
    }

    fn run(&self, command: &[&str]) -> Run {
        self.project.program(json!({ "resources": self.resources }));
        let run = self
            .project
            .pulumi(&[command, &["--skip-preview"]].concat());
        run.assert_never_says("integrity")
            .assert_never_says("still not ready");
        run
    }

    #[track_caller]
    fn assert_in_order(&self) {
        let export = self.project.pulumi(&["stack", "export"]).succeeded().json();
        let resources = export["deployment"]["resources"].as_array().unwrap();
        let place = |name| {
            let is_named = |it: &Value| it["urn"].as_str().unwrap().ends_with(name);
            resources.iter().position(is_named).unwrap()
        };
        let (k, waiter) = (place("::k"), place("::waiter"));
        assert!(k < waiter, "{export:#}");
        let edges = resources[waiter]["propertyDependencies"]["note"].as_array();
        assert!(edges.unwrap().contains(&resources[k]["urn"]), "{export:#}");
    }

    /// Changes `waiter`, and has the step of `culprit` fail.
    fn assert_spares_the_waiter(&mut self, culprit: &str, flags: &[&str]) {
        let fixture = Fixture::of(&self.project);
        fixture.inject(
            &json!([{ "call": "ApplyResourceChange", "match": "doomed", "action": "error" }]),
        );
        let before = self.resources.clone();
        self.set(culprit, "note", "doomed");
        self.set("waiter", "note", "too early");
        self.run(&[&["up"], flags].concat())
            .failed()
            .assert_says("injected error");
        let calls = fixture.take_calls();
        let mut applied = calls
            .iter()
            .filter(|it| it["call"] == "ApplyResourceChange");
        assert!(!applied.any(|it| it.to_string().contains("too early")));
        self.assert_in_order();
        self.resources = before;
    }
}

const K: &str = "--target=**::k";
const WAITER: &str = "--target=**::waiter";
const REPLACE_K: &str = "--replace=**::k";

#[test]
fn a_refreshed_target_is_still_waited_for_conformance() {
    let mut stack = Stack::up();
    let up = stack.run(&["up", "--refresh", REPLACE_K]).succeeded();
    up.assert_changes(&[("k", Replace)]);
    stack.assert_in_order();
    stack.assert_spares_the_waiter("base", &["--refresh", "--continue-on-error"]);
    if !is_conformance_run() {
        return;
    }

    for (round, flags) in [
        &["--refresh"][..],
        &["--refresh", "--run-program"],
        &["--refresh", "--parallel=1"],
        &["--refresh", K, WAITER],
        &["--refresh", "--target-dependents", K],
    ]
    .into_iter()
    .enumerate()
    {
        stack.set("k", "note", &format!("k-{round}"));
        stack.set("waiter", "note", &format!("waiter-{round}"));
        let up = stack.run(&[&["up"], flags].concat()).succeeded();
        up.assert_changes(&[("k", Update), ("waiter", Update)]);
        stack.assert_in_order();
    }
    for deletes_first in [true, false] {
        stack.resources["k"]["options"]["deleteBeforeReplace"] = json!(deletes_first);
        for flags in [&["--refresh"][..], &["--refresh", K], &[K]] {
            stack.run(&[&["up", REPLACE_K], flags].concat()).succeeded();
            stack.assert_in_order();
        }
    }
    for command in [
        &["up", "--refresh", WAITER][..],
        &["refresh", "--run-program"],
    ] {
        stack.run(command).succeeded();
        stack.assert_in_order();
    }
    stack.run(&["destroy", "--run-program"]).succeeded();
    assert!(stack.project.state().names().is_empty());
}

#[test]
fn a_target_that_fails_or_is_removed_leaves_the_waiter_unchanged_conformance() {
    let mut stack = Stack::up();
    stack.assert_spares_the_waiter("k", &["--refresh"]);
    if !is_conformance_run() {
        return;
    }
    stack.assert_spares_the_waiter("k", &["--refresh", "--continue-on-error"]);
    stack.assert_spares_the_waiter("k", &["--continue-on-error", REPLACE_K]);
    stack.assert_spares_the_waiter("base", &["--continue-on-error"]);

    // Removed behind Pulumi's back, and so created again.
    let fixture = Fixture::of(&stack.project);
    fixture.remove("sdk_slow", &stack.project.state()["k"].id);
    stack.run(&["up", "--refresh"]).succeeded();
    stack.assert_in_order();

    // Removed from the program, while the rule still names it.
    stack.resources.as_object_mut().unwrap().remove("k");
    stack.resources["policy"]["properties"]["rules"][0]["dependsOn"]["timeout"] = json!("1s");
    for flags in [
        &["up", "--refresh"][..],
        &["up", "--continue-on-error"],
        &["up", K],
    ] {
        stack
            .run(flags)
            .failed()
            .assert_says(r#"no resource "k" came"#);
        stack.assert_in_order();
    }
    stack.resources["policy"]["properties"]["rules"] = json!([]);
    stack.run(&["up", "--refresh"]).succeeded();
    assert_eq!(stack.project.state().names(), ["base", "policy", "waiter"]);
}
