//! The oldest Pulumi that we support does what earlier ones skip in silence.

use ferrospan_tests::{Fixture, Op, Project, tools};
use serde_json::json;

use super::releases;

#[test]
fn conformance_of_rules_that_import_and_tag() {
    for cli in releases() {
        let project = Project::on(cli);
        project.add(&tools::SDK_FIXTURE, &[]);
        let fixture = Fixture::of(&project);
        fixture.put("sdk_named", "old", &json!({ "id": "old", "name": "old" }));
        let rules = json!([
            { "tags": { "team": "data" } },
            { "import": { "test": { "sdk:*": { "adopted": "old" } } } },
        ]);
        let after_rules = json!({ "dependsOn": ["${rules}"] });
        project.program(json!({ "resources": {
            "rules": { "type": "ferrospan:index:Transforms", "properties": { "scope": "stack", "rules": rules } },
            "adopted": { "type": "sdk:Named", "properties": { "name": "old" }, "options": after_rules },
            "tagged": { "type": "sdk:Thing", "options": after_rules },
        }}));
        project.up().assert_changes(&[
            ("rules", Op::Create),
            ("adopted", Op::Import),
            ("tagged", Op::Create),
        ]);
        let tags = &fixture.object("sdk_thing", "thing-1")["tags"];
        assert_eq!(*tags, json!({ "team": "data" }));
    }
}
