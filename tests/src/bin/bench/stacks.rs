//! Work on whole stacks: previews under the real CLI, and ever more resources over gRPC.

use std::time::Instant;

use ferrospan_proto::pulumirpc as rpc;
use ferrospan_tests::{Client, Moto, Package, Plugin, Project, Sandbox, to_struct, tools};
use serde_json::{Map, Value, json};

use crate::workloads::TRUST_POLICY;
use crate::{Measure, Trial, cpu, memory};

const STRING: &str = "random:index/string:String";

pub(crate) fn preview_roles(plugin: Plugin) -> Trial {
    let mut project = Project::with(plugin);
    let settings = Moto::shared().attach(&mut project);
    project.add(&tools::AWS, &["--include", "aws_iam_role"]);
    project.configure("aws", &settings);
    preview(
        project,
        10,
        json!({ "type": "aws:IamRole", "properties": { "assumeRolePolicy": TRUST_POLICY } }),
    )
}

pub(crate) fn preview_strings(plugin: Plugin) -> Trial {
    let project = Project::with(plugin);
    project.add(&tools::RANDOM, &[]);
    preview(
        project,
        1000,
        json!({ "type": STRING, "properties": { "length": 16 } }),
    )
}

/// `pulumi preview` of a stack of `count` unchanged resources.
fn preview(mut project: Project, count: usize, resource: Value) -> Trial {
    let resources: Map<_, _> = (0..count)
        .map(|n| (format!("r{n}"), resource.clone()))
        .collect();
    project.program(json!({ "resources": resources }));
    project.set_env("PULUMI_SKIP_CHECKPOINTS", "true");
    project.up();
    Box::new(move || {
        let mut seconds = 0.0;
        let cpu = cpu::of_executable(&project.plugin().installed_path(&project), || {
            let started = Instant::now();
            let run = project.run(
                "pulumi",
                &["preview", "--non-interactive", "--expect-no-changes"],
            );
            seconds = started.elapsed().as_secs_f64();
            run.succeeded();
        });
        [Measure::time(seconds)].into_iter().chain(cpu).collect()
    })
}

/// `Check` and `Diff` of `count` unchanged resources, one after another, as a preview asks.
pub(crate) fn check_and_diff(plugin: Plugin, count: usize) -> Trial {
    let sandbox = Sandbox::new();
    let package = Package::local(&tools::RANDOM.path().unwrap(), &[]);
    let inputs = json!({ "length": 16 });
    Box::new(move || {
        let client = Client::configured(plugin, &sandbox, &package, &json!({}));
        let stored = client.create(STRING, "stored", &inputs, false).unwrap();
        let started = Instant::now();
        for name in (0..count).map(|n| format!("r{n}")) {
            let request = rpc::DiffRequest {
                urn: Client::urn(STRING, &name),
                id: stored.id.clone(),
                olds: stored.properties.clone(),
                old_inputs: Some(to_struct(&inputs)),
                news: client.check(STRING, &name, &inputs).unwrap().inputs,
                ..Default::default()
            };
            let diff = client.call(async |rpc| rpc.diff(request).await).unwrap();
            assert_eq!(diff.changes(), rpc::diff_response::DiffChanges::DiffNone);
        }
        let time = Measure::time(started.elapsed().as_secs_f64());
        let cpu = cpu::seconds(client.pid()).map(cpu::measure);
        [time]
            .into_iter()
            .chain(cpu)
            .chain(memory::peaks(client.pid()).into_iter().take(1))
            .collect()
    })
}
