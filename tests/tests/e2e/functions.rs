//! Provider-defined functions, and the data sources of real providers.

use ferrospan_tests::{Project, tools};
use serde_json::{Value, json};

fn invoke(function: &str, arguments: Value) -> Value {
    json!({ "fn::invoke": { "function": function, "arguments": arguments } })
}

#[test]
fn provider_functions_take_and_return_every_kind_of_value() {
    let project = Project::new();
    project.add(&tools::FRAMEWORK_FIXTURE, &[]);
    project.add(&tools::TIME, &[]);
    project.program(json!({
        "variables": {
            "joined": invoke("framework:join", json!({ "separator": "-", "parts": ["a", "b"] })),
            "greeted": invoke("framework:greet", json!({ "name": "Ada", "greeting": "Welcome" })),
            "parsed": invoke("time:rfc3339Parse", json!({ "timestamp": "2020-02-29T01:02:03Z" })),
        },
        "outputs": { "joined": "${joined}", "greeted": "${greeted}", "day": "${parsed.yearDay}" },
    }));
    project.up();
    assert_eq!(
        *project.state().outputs(),
        json!({ "joined": "a-b", "greeted": "Welcome, Ada", "day": 60 })
    );
}

#[test]
fn a_failed_function_fails_the_program_with_its_message() {
    let project = Project::new();
    project.add(&tools::FRAMEWORK_FIXTURE, &[]);
    project.program(json!({
        "variables": { "failed": invoke("framework:fail", json!({ "message": "out of cheese" })) },
        "outputs": { "failed": "${failed}" },
    }));
    project.try_up().failed().assert_says("out of cheese");
}

#[test]
fn a_data_source_reads_a_real_file() {
    let project = Project::new();
    project.add(&tools::LOCAL, &[]);
    project.write("project/input.txt", "abc");
    project.program(json!({
        "variables": { "file": invoke("local:getFile", json!({ "filename": "input.txt" })) },
        "outputs": { "content": "${file.content}", "md5": "${file.contentMd5}" },
    }));
    project.up();
    let expected = json!({ "content": "abc", "md5": "900150983cd24fb0d6963f7d28e17f72" });
    assert_eq!(*project.state().outputs(), expected);
}
