//! What rules add to a preview: twenty on 1,000 resources, and a project's to its start.

use std::path::Path;
use std::time::Instant;

use ferrospan_tests::{Plugin, Project, tools};
use serde_json::{Value, json};

use crate::{Measure, Trial, Unit, cpu};

const TWENTY: &str = include_str!("../../../../crates/rules/benches/twenty.yaml");

/// Where a stack has its rules.
#[derive(Clone, Copy)]
pub(crate) enum Home {
    /// The program itself writes what they would, so that the provider's work is equal.
    Nowhere,
    Component,
    Project,
    /// Without the one `dependsOn`, for which every registration passes through the stand-in.
    ProjectUnordered,
}

/// Previews two settled stacks that differ only in the rules.
pub(crate) fn preview(plugin: Plugin, home: Home) -> Trial {
    let stacks = [Home::Nowhere, home].map(|home| stack(plugin, home));
    assert_eq!(stacks[1].state()["api-999"].inputs["tags"]["team"], "data");
    let mut previews = in_turn(stacks);
    Box::new(move || {
        let [plain, ruled] = previews();
        let added = |plain: f64, ruled: f64| (ruled / plain - 1.0) * 100.0;
        measures([
            ("time without", Unit::Seconds, plain.time),
            ("time added", Unit::Percent, added(plain.time, ruled.time)),
            ("CPU without", Unit::Seconds, plain.cpu),
            ("CPU added", Unit::Percent, added(plain.cpu, ruled.cpu)),
            (
                "the stand-in's own",
                Unit::Percent,
                added(ruled.cpu - ruled.stand_in, ruled.cpu),
            ),
        ])
    })
}

/// Previews two programs that declare nothing, of which one is behind the stand-in.
pub(crate) fn start(plugin: Plugin) -> Trial {
    let stacks = [Project::with(plugin), Project::with(plugin)];
    turn_on(&stacks[1], TWENTY);
    stacks.iter().for_each(|it| drop(it.up()));
    let mut previews = in_turn(stacks);
    Box::new(move || {
        let [plain, ruled] = previews().map(|it| it.time);
        measures([
            ("time without", Unit::Seconds, plain),
            ("time added", Unit::Seconds, ruled - plain),
        ])
    })
}

/// What one preview takes, in seconds.
#[derive(Clone, Copy, Default)]
struct Cost {
    time: f64,
    cpu: f64,
    /// The part of `cpu` that is the stand-in's process. A slow spell of the machine affects both alike.
    stand_in: f64,
}

/// Previews each stack. They take turns to go first.
fn in_turn(stacks: [Project; 2]) -> impl FnMut() -> [Cost; 2] {
    let is_stand_in = |process: &Path| {
        fs_err::read_to_string(process.join("cmdline"))
            .is_ok_and(|it| it.contains("\0--language-host\0"))
    };
    let mut order = [0, 1];
    move || {
        order.reverse();
        let mut costs = [Cost::default(); 2];
        for index in order {
            let cost = &mut costs[index];
            let stand_in = cpu::of_processes(is_stand_in, || {
                let (started, used) = (Instant::now(), cpu::of_machine());
                let run = stacks[index].run(
                    "pulumi",
                    &["preview", "--non-interactive", "--expect-no-changes"],
                );
                (cost.time, cost.cpu) = (started.elapsed().as_secs_f64(), cpu::of_machine() - used);
                run.succeeded();
            });
            cost.stand_in = stand_in.unwrap_or(0.0);
        }
        costs
    }
}

fn measures<const N: usize>(rows: [(&'static str, Unit, f64); N]) -> Vec<Measure> {
    rows.map(|(name, unit, value)| Measure { name, unit, value })
        .into()
}

fn turn_on(project: &Project, rules: &str) {
    project.write("project/rules.yaml", rules);
    project
        .run(Plugin::Ferrospan.executable(), &["rules", "init"])
        .succeeded();
}

fn stack(plugin: Plugin, home: Home) -> Project {
    let mut project = Project::with(plugin);
    project.set_env("FIXTURE_NO_LOG", "1");
    project.set_env("PULUMI_SKIP_CHECKPOINTS", "true");
    project.add(&tools::SDK_FIXTURE, &["--include", "sdk_thing"]);
    let mut resources =
        json!({ "sdk": { "type": "pulumi:providers:sdk", "defaultProvider": true } });
    for name in (0..1000).map(|number| format!("api-{number}")) {
        let properties = match home {
            Home::Nowhere => as_ruled(&name),
            _ => json!({ "tags": { "app": "shop" } }),
        };
        resources[name] = json!({ "type": "sdk:Thing", "properties": properties });
    }
    match home {
        Home::Nowhere => {}
        Home::Project => turn_on(&project, TWENTY),
        Home::ProjectUnordered => {
            let lines = TWENTY
                .split_inclusive('\n')
                .filter(|it| !it.contains("dependsOn"));
            turn_on(&project, &String::from_iter(lines));
        }
        Home::Component => {
            project.write("project/rules.yaml", TWENTY);
            let properties = json!({ "scope": "stack", "file": "rules.yaml" });
            resources["policy"] =
                json!({ "type": "ferrospan:index:Transforms", "properties": properties });
            resources["sdk"]["options"] = json!({ "dependsOn": ["${policy}"] });
        }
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
