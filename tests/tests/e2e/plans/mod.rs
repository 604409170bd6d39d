//! Plans and results that bend OpenTofu's rules, and values that are hard to store.

mod binary;
mod manifests;
mod odd_replies;

use ferrospan_tests::{Project, Run, tools};
use serde_json::{Value, json};

/// A project with the raw fixture, whose README says what each name makes it do.
fn raw_project() -> Project {
    let project = Project::new();
    project.add(&tools::RAW_FIXTURE, &[]);
    project
}

/// Declares one `raw:Thing` of each name, with `properties`.
fn declare_things(project: &Project, names: &[&str], properties: &Value) {
    let thing = |name: &&str| {
        let mut properties = properties.clone();
        properties["name"] = json!(name);
        (
            name.to_string(),
            json!({ "type": "raw:Thing", "properties": properties }),
        )
    };
    project.program(json!({ "resources": Value::from_iter(names.iter().map(thing)) }));
}

/// The messages of one severity about the resource `name`.
fn messages_about<'a>(run: &'a Run, severity: &str, name: &str) -> Vec<&'a str> {
    let suffix = format!("::{name}");
    let all = run.diagnostics.iter();
    all.filter(|it| it.severity == severity && it.urn.ends_with(&suffix))
        .map(|it| it.message.as_str())
        .collect()
}
