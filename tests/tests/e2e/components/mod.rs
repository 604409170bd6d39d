//! Components and transforms written in Rust, with programs and components in other languages.

mod example;
pub(crate) mod kit;
mod languages;
mod siblings;
mod stack;

use ferrospan_tests::{Project, is_conformance_run};
use serde_json::Value;

/// How often to repeat a run that could come out differently by a race.
fn repetitions() -> usize {
    if is_conformance_run() { 25 } else { 2 }
}

/// The stored resource called `name`, with the fields that [`ferrospan_tests::State`] leaves out.
fn stored(project: &Project, name: &str) -> Value {
    let export = project
        .pulumi(&["stack", "export", "--show-secrets"])
        .succeeded()
        .json();
    let mut resources = export["deployment"]["resources"].as_array().unwrap().iter();
    let suffix = format!("::{name}");
    let found = resources.find(|resource| resource["urn"].as_str().unwrap().ends_with(&suffix));
    found.unwrap().clone()
}
