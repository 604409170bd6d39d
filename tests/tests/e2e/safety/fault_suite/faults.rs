//! Which faults are injected where. No calls are listed here: a run without faults shows them.

use serde_json::{Value, json};

use self::Fault::*;
use super::scenario::{BASIC, Scenario};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Fault {
    Error,
    ErrorWithState,
    Crash,
    CrashAfterWork,
    /// Either hang lasts until Ctrl-C.
    Hang,
    HangWithState,
    Malformed,
}

/// A fault at the call of that name which follows `skip` others.
#[derive(Debug)]
pub(super) struct Injection {
    pub(super) call: String,
    pub(super) skip: usize,
    pub(super) fault: Fault,
}

impl Injection {
    /// Every one that `scenario` is put through, given the `calls` that it makes undisturbed.
    pub(super) fn all(scenario: Scenario, calls: &[Value]) -> Vec<Self> {
        let name = |call: &Value| call.get("operation").unwrap_or(&call["call"]).clone();
        let names: Vec<_> = calls.iter().map(name).collect();
        let mut injections = Vec::new();
        for (position, call) in names.iter().enumerate() {
            let skip = names[..position].iter().filter(|it| *it == call).count();
            let call = call.as_str().unwrap();
            let faults = faults_at(call, BASIC.contains(&scenario.operation)).iter();
            // The Automation API has no Ctrl-C.
            let faults = faults.filter(|fault| !(fault.hangs() && scenario.is_retried()));
            injections.extend(faults.map(|&fault| Self {
                call: call.to_owned(),
                skip,
                fault,
            }));
        }
        injections
    }

    /// As an entry of the fixture's `faults.json`.
    pub(super) fn to_json(&self) -> Value {
        let action = match self.fault {
            Error | ErrorWithState => "error",
            Crash | CrashAfterWork => "crash",
            Hang | HangWithState => "hang",
            Malformed => "malformed",
        };
        let after = matches!(self.fault, ErrorWithState | CrashAfterWork | HangWithState);
        json!({ "call": self.call, "skip": self.skip, "times": 1, "action": action, "after": after })
    }
}

impl Fault {
    pub(super) fn hangs(self) -> bool {
        matches!(self, Hang | HangWithState)
    }
}

/// Only some calls return values, and only some of those change anything. The basic operations try
/// every way in which the others can fail, so the compound ones need only that they fail.
fn faults_at(call: &str, is_basic: bool) -> &'static [Fault] {
    match (call, is_basic) {
        ("Create" | "Update" | "Delete", _) => &[
            Error,
            ErrorWithState,
            Crash,
            CrashAfterWork,
            Hang,
            HangWithState,
            Malformed,
        ],
        ("UpgradeResourceState" | "PlanResourceChange" | "ReadResource", true) => {
            &[Error, ErrorWithState, Crash, Hang, Malformed]
        }
        ("UpgradeResourceState" | "PlanResourceChange" | "ReadResource", false) => &[Error],
        ("StopProvider", _) | (_, false) => &[],
        (_, true) => &[Error, Crash, Hang],
    }
}
