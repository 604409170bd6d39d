//! An error hook's retry loses nothing that an earlier attempt reported.

use ferrospan_tests::Op::Replace;
use ferrospan_tests::tools;
use serde_json::json;

use super::{add_python_sdk, project_on, up_with_retries};

#[test]
fn the_state_holds_what_the_attempts_left() {
    let (mut project, fixture) = project_on(&tools::FRAMEWORK_FIXTURE);
    add_python_sdk(&mut project, &tools::FRAMEWORK_FIXTURE);
    let thing = |note: &str| json!({ "type": "framework:Thing", "properties": { "name": "one", "note": note } });

    fixture.inject(&json!([{ "call": "Create", "action": "error", "after": true, "times": 1 }]));
    let up = up_with_retries(&project, &thing("first")).failed();
    up.assert_says("retrying create")
        .assert_says("injected error in Create");
    up.assert_says("the next `pulumi up` replaces it");
    assert_eq!(project.state()["it"].id, "thing-1");
    project.program(json!({ "resources": { "it": thing("first") } }));
    project.up().assert_changes(&[("it", Replace)]);
    assert_eq!(fixture.ids("framework_thing"), ["thing-2"]);

    // The first attempt changes the object, and the retry gets no further than loading it.
    fixture.inject(&json!([
        { "call": "Update", "action": "error", "after": true },
        { "call": "UpgradeResourceState", "action": "error", "skip": 2 },
    ]));
    up_with_retries(&project, &thing("second"))
        .failed()
        .assert_says("retrying update");
    assert_eq!(project.state()["it"].outputs["note"], "second");
}
