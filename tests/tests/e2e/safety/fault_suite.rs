//! Each kind of fault at each provider call of each operation, under the real CLI.
//!
//! The calls are not listed here. A run without faults shows which there are.

use std::collections::BTreeSet;
use std::panic::{self, AssertUnwindSafe};

use ferrospan_tests::{Fixture, Project, Run, State, Tool, is_conformance_run, tools};
use fs_err as fs;
use serde::Deserialize;
use serde_json::{Value, json};

use self::Fault::*;
use self::Operation::*;
use super::processes::assert_nothing_is_left;
use super::{project_on, wait_until};

#[test]
fn conformance_of_the_sdk_fixture() {
    let sample = [
        (Create, "Create", HangWithState),
        (Update, "Update", ErrorWithState),
        (Delete, "Delete", Crash),
    ];
    run_suite(&tools::SDK_FIXTURE, &sample);
}

#[test]
fn conformance_of_the_framework_fixture() {
    let sample = [
        (Replace, "Create", Malformed),
        (ReplaceUpsert, "Delete", CrashAfterWork),
        (Refresh, "ReadResource", Error),
    ];
    run_suite(&tools::FRAMEWORK_FIXTURE, &sample);
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Operation {
    Create,
    Update,
    Replace,
    /// A replacement that the old object's delete erases.
    ReplaceUpsert,
    Refresh,
    Delete,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fault {
    Error,
    ErrorWithState,
    Crash,
    CrashAfterWork,
    /// Either hang lasts until Ctrl-C.
    Hang,
    HangWithState,
    Malformed,
}

/// The call of that name which follows `skip` others.
#[derive(Debug)]
struct Site {
    call: String,
    skip: usize,
}

impl Site {
    /// Only some calls return values, and only some of those change anything.
    fn faults(&self) -> &'static [Fault] {
        match self.call.as_str() {
            "Create" | "Update" | "Delete" => &[
                Error,
                ErrorWithState,
                Crash,
                CrashAfterWork,
                Hang,
                HangWithState,
                Malformed,
            ],
            "UpgradeResourceState" | "PlanResourceChange" | "ReadResource" => {
                &[Error, ErrorWithState, Crash, Hang, Malformed]
            }
            _ => &[Error, Crash, Hang],
        }
    }
}

fn run_suite(provider: &Tool, sample: &[(Operation, &str, Fault)]) {
    let (project, fixture) = project_on(provider);
    let stack = Stack {
        project,
        fixture,
        package: provider.name(),
    };
    stack.save("empty");
    let (mut total, mut failed) = (0, Vec::new());
    for operation in [Create, Update, Replace, ReplaceUpsert, Refresh, Delete] {
        stack.restore("empty");
        let cases: Vec<_> = if is_conformance_run() {
            stack.prepare(operation);
            let sites = stack.sites(operation).into_iter();
            sites.map(|site| (site.faults().to_vec(), site)).collect()
        } else if let Some(&(_, call, fault)) = sample.iter().find(|case| case.0 == operation) {
            stack.prepare(operation);
            let call = call.to_owned();
            vec![(vec![fault], Site { call, skip: 0 })]
        } else {
            continue;
        };
        for (faults, site) in cases {
            for fault in faults {
                total += 1;
                let case = AssertUnwindSafe(|| stack.survives(operation, &site, fault));
                if panic::catch_unwind(case).is_err() {
                    eprintln!("That was {fault:?} at {site:?} of {operation:?}.\n");
                    failed.push((operation, site.call.clone(), site.skip, fault));
                }
            }
        }
    }
    let survived = total - failed.len();
    println!("{}: {survived} of {total} faults survived", stack.package);
    assert_eq!(failed, []);
}

struct Stack {
    project: Project,
    fixture: Fixture,
    package: &'static str,
}

impl Stack {
    /// Leaves the stack just before `operation`, and saves that.
    fn prepare(&self, operation: Operation) {
        let kind = if operation == ReplaceUpsert {
            "Upsert"
        } else {
            "Thing"
        };
        let declare = |key: &str, note: &str| {
            self.project.program(json!({ "resources": { "it": {
                "type": format!("{}:{kind}", self.package),
                "properties": { "name": "one", "key": key, "note": note },
            }}}));
        };
        if operation != Create {
            declare(
                "old",
                if operation == Update {
                    "stale"
                } else {
                    "wanted"
                },
            );
            self.project.up();
        }
        match operation {
            Create | Update => declare("old", "wanted"),
            Replace | ReplaceUpsert => declare("new", "wanted"),
            Refresh => {
                let things = self.type_name(operation);
                self.fixture.set(&things, "thing-1", "note", json!("stale"));
            }
            Delete => self.project.program("resources: {}"),
        }
        self.fixture.take_calls();
        self.save("prepared");
    }

    fn sites(&self, operation: Operation) -> Vec<Site> {
        self.project.pulumi(&command(operation)).succeeded();
        let mut sites: Vec<Site> = Vec::new();
        for logged in self.fixture.take_calls() {
            let call = logged.get("operation").unwrap_or(&logged["call"]);
            let call = call.as_str().unwrap().to_owned();
            let skip = sites.iter().filter(|site| site.call == call).count();
            sites.push(Site { call, skip });
        }
        sites.retain(|site| site.call != "StopProvider");
        sites
    }

    fn survives(&self, operation: Operation, site: &Site, fault: Fault) {
        self.restore("prepared");
        let run = self.run_with(operation, site, fault);
        assert_nothing_is_left(&self.project, &self.fixture.take_calls());
        match fault {
            Crash | CrashAfterWork => {
                let traces = run.text().matches("panic: injected").count();
                assert_eq!(traces, 1, "{run}");
            }
            Error | ErrorWithState => drop(run.assert_says("injected error")),
            Malformed => drop(run.assert_says("bug in the provider")),
            Hang | HangWithState => {}
        }

        let type_name = &self.type_name(operation);
        for forgotten in &self.live_ids(operation) - &self.stored_ids() {
            // A provider that made an object and never said so leaves us only the warning to give.
            assert!(site.call == "Create", "{forgotten} is forgotten\n{run}");
            assert!(matches!(fault, CrashAfterWork | Malformed), "{run}");
            run.assert_says("may exist");
            self.fixture.remove(type_name, &forgotten);
        }

        let refresh = format!("--refresh={}", operation == Refresh);
        let again = self.project.pulumi(&["up", "--skip-preview", &refresh]);
        let again = again.succeeded();
        let (state, live) = (self.state(), self.live_ids(operation));
        assert_eq!(live, self.stored_ids(), "{run}\n{again}");
        let expected: &[_] = if operation == Delete { &[] } else { &["it"] };
        assert_eq!(state.names(), expected, "{run}\n{again}");
        for id in live {
            let object = self.fixture.object(type_name, &id);
            assert_eq!(object["note"], "wanted");
            assert_eq!(object["key"], state["it"].inputs["key"]);
            assert!(state["it"].init_errors.is_empty());
        }
    }

    fn run_with(&self, operation: Operation, site: &Site, fault: Fault) -> Run {
        let action = match fault {
            Error | ErrorWithState => "error",
            Crash | CrashAfterWork => "crash",
            Hang | HangWithState => "hang",
            Malformed => "malformed",
        };
        let after = matches!(fault, ErrorWithState | CrashAfterWork | HangWithState);
        self.fixture.inject(&json!([
            { "call": site.call, "skip": site.skip, "times": 1, "action": action, "after": after },
        ]));
        let running = self.project.start(&command(operation));
        if action == "hang" {
            let sign = self.project.path("fixtures/hanging");
            wait_until("the provider hangs", || sign.exists());
            running.interrupt();
        }
        running.wait().failed()
    }

    fn type_name(&self, operation: Operation) -> String {
        match operation {
            ReplaceUpsert => format!("{}_upsert", self.package),
            _ => format!("{}_thing", self.package),
        }
    }

    fn live_ids(&self, operation: Operation) -> BTreeSet<String> {
        BTreeSet::from_iter(self.fixture.ids(&self.type_name(operation)))
    }

    fn stored_ids(&self) -> BTreeSet<String> {
        let resources = self.state().resources.into_iter();
        let ours = resources.filter(|resource| resource.name() == "it");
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

    fn restore(&self, name: &str) {
        self.shell(&format!("rm -r state fixtures && tar -xf {name}.tar"));
    }

    fn shell(&self, script: &str) {
        let script = format!("cd .. && {script}");
        self.project.run("sh", &["-c", &script]).succeeded();
    }
}

fn command(operation: Operation) -> [&'static str; 2] {
    match operation {
        Refresh => ["refresh", "--skip-preview"],
        _ => ["up", "--skip-preview"],
    }
}
