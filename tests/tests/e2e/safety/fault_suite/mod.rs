//! Each kind of fault at each provider call of each operation, under the real CLI. After each, the
//! state and the remote objects are judged, and a second `up` must converge.

mod faults;
mod scenario;

use std::collections::BTreeSet;
use std::panic::{self, AssertUnwindSafe};

use ferrospan_tests::{Fixture, Project, Run, State, Tool, is_conformance_run, tools};
use fs_err as fs;
use serde::Deserialize;
use serde_json::{Value, json};

use self::faults::Fault::{self, *};
use self::faults::Injection;
use self::scenario::Kind::{self, *};
use self::scenario::Operation::{self, *};
use self::scenario::{BASIC, Scenario};
use super::processes::assert_nothing_is_left;
use super::{add_python_sdk, file_type, project_with_types, requests, up_with_retries, wait_until};

/// One case to run where the whole matrix is not.
type Sample = (Operation, Kind, &'static str, Fault);

/// Declares a module with a test of `$operations` on each fixture.
macro_rules! suite {
    ($name:ident, $operations:expr, sdk: $sdk:expr, framework: $framework:expr) => {
        mod $name {
            use super::*;

            #[test]
            fn sdk() {
                run_suite(&tools::SDK_FIXTURE, &$operations, &$sdk);
            }

            #[test]
            fn framework() {
                run_suite(&tools::FRAMEWORK_FIXTURE, &$operations, &$framework);
            }
        }
    };
}

suite!(conformance_of_basic_operations, BASIC,
    sdk: [(Create, Thing, "Create", HangWithState), (Update, Thing, "Update", ErrorWithState), (Delete, Thing, "Delete", Crash)],
    framework: [(Replace, Thing, "Create", Malformed), (Refresh, Thing, "ReadResource", Error)]);
suite!(conformance_of_successions, [Rename, Alias, ProviderChange, PendingDelete],
    sdk: [(Rename, File, "Delete", ErrorWithState)],
    framework: [(ProviderChange, File, "Delete", CrashAfterWork)]);
suite!(conformance_of_retries, [RetriedReplace, RetriedUpdate],
    sdk: [(RetriedReplace, Thing, "Create", CrashAfterWork)],
    framework: [(RetriedReplace, Thing, "Create", Malformed)]);
suite!(conformance_of_flags, [ReplaceAfterRefresh, ContinueOnError, TargetBoth, TargetOld],
    sdk: [(ContinueOnError, Upsert, "Update", Error)],
    framework: [(TargetBoth, File, "Delete", Crash)]);

fn run_suite(provider: &Tool, operations: &[Operation], sample: &[Sample]) {
    let (mut project, fixture) = project_with_types(provider, file_type());
    if operations.contains(&RetriedReplace) {
        add_python_sdk(&mut project, provider);
    }
    let stack = Stack { project, fixture };
    stack.save("empty");
    let with_kinds =
        |&operation: &Operation| operation.kinds().iter().map(move |&kind| (operation, kind));
    let (mut survived, mut unshown, mut failed) = (0, 0, Vec::new());
    for (operation, kind) in operations.iter().flat_map(with_kinds) {
        let sampled = sample
            .iter()
            .find(|case| (case.0, case.1) == (operation, kind));
        if sampled.is_none() && !is_conformance_run() {
            continue;
        }
        let package = provider.name();
        let scenario = Scenario {
            package,
            operation,
            kind,
        };
        stack.prepare(scenario);
        let injections = match sampled.filter(|_| !is_conformance_run()) {
            Some(&(.., call, fault)) => vec![Some(Injection {
                call: call.into(),
                skip: 0,
                fault,
            })],
            None => {
                stack.restore("prepared");
                stack.run(scenario, None).succeeded();
                let all = Injection::all(scenario, &stack.fixture.take_calls());
                all.into_iter().map(Some).chain([None]).collect()
            }
        };
        for injection in injections {
            let case = AssertUnwindSafe(|| stack.survives(scenario, injection.as_ref()));
            match panic::catch_unwind(case) {
                Ok(Survival::Whole) => survived += 1,
                Ok(Survival::ErasedUnshown) => unshown += 1,
                Err(_) => {
                    eprintln!("That was {injection:?} in {scenario:?}.\n");
                    failed.push(format!("{operation:?} of {kind:?}: {injection:?}"));
                }
            }
        }
    }
    let (package, total) = (provider.name(), survived + unshown + failed.len());
    println!(
        "{package}, {operations:?}: of {total} cases, {survived} lost nothing, and {unshown} erased an object that the run never showed"
    );
    assert_eq!(failed, [""; 0]);
}

enum Survival {
    Whole,
    /// The engine deleted the old object and never mentioned the kept one, which no plugin can help.
    ErasedUnshown,
}

struct Stack {
    project: Project,
    fixture: Fixture,
}

impl Stack {
    /// Leaves the stack just before the scenario's command, and saves that.
    fn prepare(&self, scenario: Scenario) {
        self.restore("empty");
        let declare = |resources: &Value| self.project.program(json!({ "resources": resources }));
        if scenario.operation != Create {
            declare(&scenario.old_resources());
            self.project.up();
        }
        let mut resources = scenario.new_resources();
        declare(&resources);
        if scenario.has_delete_left_over() {
            // Only the delete reads.
            self.fixture
                .inject(&json!([{ "call": "ReadResource", "action": "error" }]));
            self.project.try_up().failed();
            self.fixture.inject(&json!([]));
        }
        match scenario.operation {
            Refresh => self
                .fixture
                .set(&scenario.type_name(), "thing-1", "note", json!("stale")),
            ContinueOnError => {
                resources["base"]["properties"]["note"] = json!("edited");
                declare(&resources);
            }
            _ => {}
        }
        self.fixture.take_calls();
        self.save("prepared");
    }

    fn run(&self, scenario: Scenario, injection: Option<&Injection>) -> Run {
        self.fixture
            .inject(&Value::from_iter(injection.map(Injection::to_json)));
        if scenario.is_retried() {
            return up_with_retries(&self.project, &scenario.new_resources()["it"]);
        }
        let running = self.project.start(&scenario.command());
        if injection.is_some_and(|it| it.fault.hangs()) {
            let sign = self.project.path("fixtures/hanging");
            wait_until("the provider hangs", || sign.exists());
            running.interrupt();
        }
        running.wait()
    }

    fn survives(&self, scenario: Scenario, injection: Option<&Injection>) -> Survival {
        self.restore("prepared");
        let run = self.run(scenario, injection);
        let calls = self.fixture.take_calls();
        assert_nothing_is_left(&self.project, &calls);
        let run = judge_report(scenario, injection, run);

        let type_name = &scenario.type_name();
        for forgotten in &self.live_ids(scenario) - &self.stored_ids() {
            // A provider that made an object and never said so leaves us only the warning to give.
            let Injection { call, fault, .. } = injection.unwrap();
            assert!(call == "Create", "{forgotten} is forgotten\n{run}");
            assert!(matches!(fault, CrashAfterWork | Malformed), "{run}");
            run.assert_says("may exist");
            self.fixture.remove(type_name, &forgotten);
        }

        let was_shown = Value::from(requests(&calls, "ValidateResourceConfig"))
            .to_string()
            .contains("wanted");
        let is_erased = self.is_kept_object_missing(scenario);
        let survival = match is_erased && !was_shown {
            true => Survival::ErasedUnshown,
            false => Survival::Whole,
        };
        if is_erased && was_shown {
            // Only a fault in the repair itself excuses that, and the user must be told.
            assert!(injection.is_some() && !run.status.success(), "{run}");
            run.assert_says("may now differ from the state");
        }

        let needs_refresh =
            scenario.operation == Refresh || matches!(survival, Survival::ErasedUnshown);
        self.fixture.inject(&json!([]));
        let again = self.project.pulumi(&[
            "up",
            "--skip-preview",
            &format!("--refresh={needs_refresh}"),
        ]);
        self.assert_converged(scenario, &format!("{run}\n{}", again.succeeded()));
        survival
    }

    /// Whether the state holds the new resource, and its object is gone.
    fn is_kept_object_missing(&self, scenario: Scenario) -> bool {
        let live = self.live_ids(scenario);
        self.state().resources.iter().any(|it| {
            let is_kept = Some(it.name()) == scenario.kept_name() && it.inputs["key"] == "new";
            is_kept && !it.delete && !live.contains(&it.id)
        })
    }

    fn assert_converged(&self, scenario: Scenario, transcript: &str) {
        let (state, live) = (self.state(), self.live_ids(scenario));
        assert_eq!(live, self.stored_ids(), "{transcript}");
        let names = state.names().into_iter().filter(|name| *name != "base");
        assert_eq!(
            Vec::from_iter(names),
            Vec::from_iter(scenario.kept_name()),
            "{transcript}"
        );
        if let Some(name) = scenario.kept_name() {
            let object = self.fixture.object(&scenario.type_name(), &state[name].id);
            assert_eq!(
                [&object["key"], &object["note"]],
                ["new", "wanted"],
                "{transcript}"
            );
            assert!(state[name].init_errors.is_empty(), "{transcript}");
        }
    }

    fn live_ids(&self, scenario: Scenario) -> BTreeSet<String> {
        BTreeSet::from_iter(self.fixture.ids(&scenario.type_name()))
    }

    fn stored_ids(&self) -> BTreeSet<String> {
        let resources = self.state().resources.into_iter();
        let ours = resources.filter(|resource| ["it", "renamed"].contains(&resource.name()));
        ours.map(|resource| resource.id).collect()
    }

    /// From the backend's file, which spares the suite a third of its commands.
    fn state(&self) -> State {
        let file = self.project.path("state/.pulumi/stacks/app/test.json");
        let file: Value = serde_json::from_slice(&fs::read(file).unwrap()).unwrap();
        let latest = file["checkpoint"].get("latest");
        latest.map_or_else(State::default, |it| State::deserialize(it).unwrap())
    }

    fn save(&self, name: &str) {
        self.shell(&format!("tar -cf {name}.tar state fixtures"));
    }

    /// A remembered validation would spare the provider a call that a case is to spoil.
    fn restore(&self, name: &str) {
        self.shell("rm -rf pulumi/ferrospan/validations-*");
        self.shell(&format!("rm -r state fixtures && tar -xf {name}.tar"));
    }

    fn shell(&self, script: &str) {
        let script = format!("cd .. && {script}");
        self.project.run("sh", &["-c", &script]).succeeded();
    }
}

/// A fault is told, and fails the run unless a retry makes up for it.
fn judge_report(scenario: Scenario, injection: Option<&Injection>, run: Run) -> Run {
    let Some(injection) = injection else {
        return run.succeeded();
    };
    match injection.fault {
        Crash | CrashAfterWork => {
            let traces = run.text().matches("panic: injected").count();
            assert_eq!(traces, 1, "{run}");
        }
        Error | ErrorWithState => drop(run.assert_says("injected error")),
        Malformed => drop(run.assert_says("bug in the provider")),
        Hang | HangWithState => {}
    }
    match scenario.is_retried() && run.text().contains("retrying") {
        true => run,
        false => run.failed(),
    }
}
