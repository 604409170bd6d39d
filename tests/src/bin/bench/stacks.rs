//! Ever more resources over gRPC.

use std::time::Instant;

use ferrospan_proto::pulumirpc as rpc;
use ferrospan_tests::{Client, Package, Plugin, Sandbox, to_struct, tools};
use serde_json::json;

use crate::{Measure, Trial, cpu, memory};

const STRING: &str = "random:index/string:String";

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
