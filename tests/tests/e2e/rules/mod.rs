//! Rules: the component `ferrospan:index:Transforms`, and those of a whole project.

mod bridged;
mod depends_on;
mod languages;
mod ordering;
mod project;
mod reach;
mod shop;
mod whole_project;

use ferrospan_tests::is_conformance_run;
use serde_json::{Value, json};

/// How often to repeat a run that could come out differently by a race.
fn repetitions() -> usize {
    if is_conformance_run() { 25 } else { 2 }
}

fn transforms(scope: &str, rules: Value) -> Value {
    json!({ "type": "ferrospan:index:Transforms", "properties": { "scope": scope, "rules": rules } })
}

/// `resource`, with a `dependsOn` on the resource called `name`.
fn after(name: &str, mut resource: Value) -> Value {
    resource["options"]["dependsOn"] = json!([format!("${{{name}}}")]);
    resource
}
