//! Input up to a stated limit works, and input past it is refused before anything changes.

use ferrospan_tests::{is_conformance_run, tools};
use serde_json::{Value, json};

use super::driver::Driver;
use super::{project_on, requests};

#[test]
fn nesting() {
    const DEEPEST_DYNAMIC: usize = 60;
    let (project, fixture) = project_on(&tools::FRAMEWORK_FIXTURE);
    let declare = |depth: usize| {
        let value = (0..depth).fold(json!("bottom"), |inner, _| json!({ "a": inner }));
        let it = json!({ "type": "framework:Dynamic", "properties": { "value": value } });
        project.program(json!({ "resources": { "it": it } }));
    };
    declare(DEEPEST_DYNAMIC);
    project.up();
    project.refresh().assert_no_changes();

    fixture.take_calls();
    for (depth, limit) in [(DEEPEST_DYNAMIC + 1, "60 levels"), (257, "256 levels")] {
        declare(depth);
        project.try_up().failed().assert_says(limit);
    }
    let calls = fixture.take_calls();
    assert!(calls.iter().all(|call| call.get("type").is_none()));
}

#[test]
fn digits() {
    let driver = Driver::new(&tools::FRAMEWORK_FIXTURE);
    for number in ["9".repeat(4097), "1e999999999".into()] {
        let inputs = json!({ "ratio": number });
        let checked = driver
            .client
            .check(&driver.token("Collections"), "it", &inputs);
        let failures = checked.unwrap().failures;
        assert!(failures[0].reason.contains("more than 4096 digits"));
    }
}

/// Reaching the provider's limit takes an unoptimised build a while, so the sample has only Pulumi's.
#[test]
fn conformance_of_message_sizes() {
    let driver = Driver::new(&tools::FRAMEWORK_FIXTURE);
    let mut limits = vec![(400, "419430400 bytes"), (90, "the limit is 85 MiB")];
    if is_conformance_run() {
        limits.push((256, "at most 256 MiB"));
    }
    for (mebibytes, words) in limits {
        let inputs = Value::from_iter([("note", "x".repeat(mebibytes << 20))]);
        let checked = driver.client.check(&driver.token("Thing"), "it", &inputs);
        let refusal = checked.map(drop).unwrap_err();
        assert!(refusal.message().contains(words), "{refusal}");
    }
    assert!(requests(&driver.fixture.take_calls(), "ValidateResourceConfig").is_empty());
    assert_eq!(driver.create("Thing", json!({})).id, "thing-1");
}
