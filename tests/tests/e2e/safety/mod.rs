//! What `docs/safety.md` promises: no object, secret or digit is lost, whatever goes wrong.

mod configuration;
mod driver;
mod failures;
mod fault_suite;
mod import;
mod limits;
mod odd_schemas;
mod processes;
mod replacement;
mod secrets;
mod stored_state;

use std::thread;
use std::time::{Duration, Instant};

use ferrospan_tests::{Fixture, Project, Tool, tools};
use serde_json::Value;

static FIXTURES: [&Tool; 2] = [&tools::SDK_FIXTURE, &tools::FRAMEWORK_FIXTURE];

/// A project that has a fixture's package.
fn project_on(provider: &Tool) -> (Project, Fixture) {
    let project = Project::new();
    project.add(provider, &[]);
    let fixture = Fixture::of(&project);
    (project, fixture)
}

/// Waits for something that another process is about to do.
#[track_caller]
fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(120);
    while !is_so() {
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        thread::sleep(Duration::from_millis(20));
    }
}

/// The requests of the logged calls or operations of one name.
fn requests(calls: &[Value], name: &str) -> Vec<Value> {
    let is_named = |call: &&Value| call["call"] == name || call["operation"] == name;
    let named = calls.iter().filter(is_named);
    named.map(|call| call["request"].clone()).collect()
}
