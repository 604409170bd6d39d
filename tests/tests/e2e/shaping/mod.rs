//! The flags that shape a package, and the schema of a provider whose types explode.

mod big;
mod mapping;
mod modules;
mod selection;

use ferrospan_tests::{Project, Tool};
use serde_json::Value;

fn schema(project: &Project, provider: &Tool, flags: &[&str]) -> Value {
    let provider = provider.path().unwrap();
    let parameters = [&[provider.to_str().unwrap()], flags].concat();
    project
        .package("get-schema", &parameters)
        .succeeded()
        .json()
}

fn tokens<'a>(schema: &'a Value, section: &str) -> Vec<&'a str> {
    let entries = schema[section].as_object().into_iter().flatten();
    entries.map(|(token, _)| token.as_str()).collect()
}
