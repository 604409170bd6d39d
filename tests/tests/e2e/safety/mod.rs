//! What `docs/concepts/safety.md` promises: no failure loses an object, a secret or a digit.

mod aliases;
mod configuration;
mod deferral;
mod driver;
mod failures;
mod fault_suite;
mod foreign_state;
mod import;
mod kept_objects;
mod limits;
mod odd_schemas;
pub(crate) mod processes;
mod replacement;
mod retries;
mod secrets;
mod stored_state;

use std::thread;
use std::time::{Duration, Instant};

use ferrospan_tests::{Fixture, Project, Run, Tool, tools};
use serde_json::{Value, json};

static FIXTURES: [&Tool; 2] = [&tools::SDK_FIXTURE, &tools::FRAMEWORK_FIXTURE];

/// A project that has a fixture's package.
fn project_on(provider: &Tool) -> (Project, Fixture) {
    let project = Project::new();
    project.add(provider, &[]);
    let fixture = Fixture::of(&project);
    (project, fixture)
}

/// A project that has a fixture's package, with more resource types as its README describes them.
fn project_with_types(provider: &Tool, resources: Value) -> (Project, Fixture) {
    let mut project = Project::new();
    let file = project.write("types.json", json!({ "resources": resources }).to_string());
    project.set_env("FIXTURE_TYPES", file);
    project.add(provider, &[]);
    let fixture = Fixture::of(&project);
    (project, fixture)
}

/// The type `file`: an upsert whose old state reads as gone once another `key` has taken its place.
fn file_type() -> Value {
    json!({ "file": { "upsert": true, "checks": "key", "fields": {
        "id": { "mode": "computed", "keep": true, "value": "{name}" },
        "name": { "mode": "required", "force_new": true },
        "key": { "force_new": true },
        "note": {},
    }}})
}

/// The URN of a resource that has no parent. `kind` is as in YAML, such as `sdk:Thing`.
fn urn(kind: &str, name: &str) -> String {
    format!("urn:pulumi:test::app::{}::{name}", token(kind))
}

fn token(kind: &str) -> String {
    let (package, kind) = kind.split_once(':').unwrap();
    let module = kind[..1].to_lowercase() + &kind[1..];
    format!("{package}:index/{module}:{kind}")
}

/// Rewrites the outputs that the stack stores for the resource `name`.
fn edit_outputs(project: &Project, name: &str, edit: impl Fn(&mut serde_json::Map<String, Value>)) {
    let export = project.pulumi(&["stack", "export", "--show-secrets"]);
    let mut stack = export.succeeded().json();
    for resource in stack["deployment"]["resources"].as_array_mut().unwrap() {
        if resource["urn"]
            .as_str()
            .unwrap()
            .ends_with(&format!("::{name}"))
        {
            edit(resource["outputs"].as_object_mut().unwrap());
        }
    }
    project.write("project/stack.json", stack.to_string());
    let import = project.pulumi(&["stack", "import", "--file=stack.json"]);
    import.succeeded();
}

/// Waits for something that another process is about to do.
#[track_caller]
pub(crate) fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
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

/// Lets [`up_with_retries`] use the package that [`project_on`] added.
fn add_python_sdk(project: &mut Project, provider: &Tool) {
    let path = provider.path().unwrap();
    let schema = project.package("get-schema", &[path.to_str().unwrap()]);
    project.add_python_sdk(&schema.succeeded().stdout);
}

/// `pulumi up` of one resource called `it`, given as in YAML, with an error hook that retries once.
fn up_with_retries(project: &Project, resource: &Value) -> Run {
    project.python("hooked.py", &[&resource.to_string()])
}
