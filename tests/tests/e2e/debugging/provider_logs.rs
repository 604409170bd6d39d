//! The provider's own log, and the log of the calls to it.

use std::time::{Duration, SystemTime};

use ferrospan_tests::{Project, tools};
use fs_err as fs;
use serde_json::Value;

#[test]
fn one_variable_puts_the_providers_log_in_a_file() {
    let mut project = Project::new();
    project.add(&tools::RANDOM, &[]);
    project.program("resources: { it: { type: random:Pet } }");
    let log = project.path("provider.log");
    project.set_env("FERROSPAN_PROVIDER_LOG", &log);
    let levels = |project: &Project| {
        project.preview().assert_never_says("tf_rpc");
        let text = fs::read_to_string(&log).unwrap();
        fs::remove_file(&log).unwrap();
        let calls = Vec::from_iter(text.lines().filter(|line| line.contains("tf_rpc")));
        ["debug", "trace"].map(|level| {
            calls
                .iter()
                .any(|it| it.contains(&format!(r#""@level":"{level}""#)))
        })
    };
    assert_eq!(levels(&project), [true, false]);
    project.set_env("TF_LOG", "trace");
    assert_eq!(levels(&project), [true, true]);

    project.set_env("FERROSPAN_PROVIDER_LOG", "absent/provider.log");
    let refused = project.pulumi(&["preview"]).failed();
    refused.assert_says("its log cannot be written to absent/provider.log");
}

#[test]
fn the_call_log_names_the_resource_and_the_time() {
    let mut project = Project::new();
    project.add(&tools::FRAMEWORK_FIXTURE, &[]);
    project.program(
        "
variables: { info: { fn::invoke: { function: framework:getInfo } } }
resources: { a: { type: framework:Thing }, b: { type: framework:Thing } }",
    );
    let log = project.path("calls.log");
    project.set_env("PULUMI_TF_DEBUG_GRPC", &log);
    let start = SystemTime::now() - Duration::from_millis(1);
    project.up();

    let text = fs::read_to_string(log).unwrap();
    let entry = |line: &str| line.trim_end_matches(',').parse::<Value>().unwrap();
    let entries = Vec::from_iter(text.lines().map(entry));
    let resources = |method: &str| {
        let calls = entries.iter().filter(|entry| entry["method"] == method);
        let names = calls.filter_map(|entry| entry["resource"].as_str()?.rsplit("::").next());
        let mut names = Vec::from_iter(names);
        names.sort_unstable();
        names
    };
    assert_eq!(resources("ApplyResourceChange"), ["a", "b"], "{text}");
    assert_eq!(
        resources("ReadDataSource"),
        ["framework:index/getInfo:getInfo"]
    );
    assert_eq!(resources("ConfigureProvider"), ["default_0_0_0"]);
    for entry in &entries {
        let time = humantime::parse_rfc3339(entry["time"].as_str().unwrap()).unwrap();
        assert!((start..SystemTime::now()).contains(&time), "{entry}");
    }
}
