//! What twenty rules add to a preview of 1,000 resources.

use std::time::Instant;

use ferrospan_tests::{Plugin, Project, tools};
use serde_json::{Value, json};

use crate::{Measure, Trial, Unit};

/// Previews two settled stacks that differ only in the rules, each first in turn.
pub(crate) fn preview(plugin: Plugin) -> Trial {
    let stacks = [false, true].map(|has_rules| stack(plugin, has_rules));
    assert_eq!(stacks[1].state()["api-999"].inputs["tags"]["team"], "data");
    let mut order = [0, 1];
    Box::new(move || {
        order.reverse();
        let mut seconds = [0.0; 2];
        for index in order {
            let started = Instant::now();
            let run = stacks[index].run(
                "pulumi",
                &["preview", "--non-interactive", "--expect-no-changes"],
            );
            seconds[index] = started.elapsed().as_secs_f64();
            run.succeeded();
        }
        let [plain, ruled] = seconds;
        let measures = [
            ("time without", Unit::Seconds, plain),
            ("time with", Unit::Seconds, ruled),
            ("added", Unit::Percent, (ruled / plain - 1.0) * 100.0),
        ];
        measures
            .map(|(name, unit, value)| Measure { name, unit, value })
            .into()
    })
}

/// Without rules, the program itself writes what they would, so that the provider's work is equal.
fn stack(plugin: Plugin, has_rules: bool) -> Project {
    let mut project = Project::with(plugin);
    project.set_env("FIXTURE_NO_LOG", "1");
    project.set_env("PULUMI_SKIP_CHECKPOINTS", "true");
    project.add(&tools::SDK_FIXTURE, &["--include", "sdk_thing"]);
    let mut resources =
        json!({ "sdk": { "type": "pulumi:providers:sdk", "defaultProvider": true } });
    for name in (0..1000).map(|number| format!("api-{number}")) {
        let properties = if has_rules {
            json!({ "tags": { "app": "shop" } })
        } else {
            as_ruled(&name)
        };
        resources[name] = json!({ "type": "sdk:Thing", "properties": properties });
    }
    if has_rules {
        project.write(
            "project/rules.yaml",
            include_str!("../../../../crates/rules/benches/twenty.yaml"),
        );
        let properties = json!({ "scope": "stack", "file": "rules.yaml" });
        resources["policy"] =
            json!({ "type": "ferrospan:index:Transforms", "properties": properties });
        resources["sdk"]["options"] = json!({ "dependsOn": ["${policy}"] });
    }
    project.program(json!({ "resources": resources }));
    project.up();
    project
}

fn as_ruled(name: &str) -> Value {
    let tags = json!({
        "app": "shop", "audited": "yes", "backup": "daily", "cost-centre": "4711",
        "managed-by": "pulumi", "team": "data", "tier": "backend",
    });
    json!({ "name": format!("app-test-{name}"), "key": "fixed", "note": "managed", "tags": tags })
}
