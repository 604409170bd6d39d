//! What is measured.

use std::time::Instant;

use ferrospan_tests::{Client, Moto, Package, Plugin, Sandbox, from_struct, tools};
use fs_err as fs;
use serde_json::{Value, json};

use crate::{Measure, Trial, Unit, Workload, memory};

pub(crate) const ALL: &[Workload] = &[
    Workload {
        name: "aws: first plan, warm",
        prepare: |plugin| first_plan(plugin, aws(), Cache::Warm),
    },
    Workload {
        name: "aws: first plan, cold",
        prepare: |plugin| first_plan(plugin, aws(), Cache::Cold),
    },
    Workload {
        name: "random: first plan, warm",
        prepare: |plugin| first_plan(plugin, random(), Cache::Warm),
    },
    Workload {
        name: "random: first plan, cold",
        prepare: |plugin| first_plan(plugin, random(), Cache::Cold),
    },
];

/// The state of our cache. The Go plugin has none.
#[derive(PartialEq)]
enum Cache {
    Warm,
    Cold,
}

/// A whole provider, and one resource to plan.
struct Subject {
    sandbox: Sandbox,
    package: Package,
    settings: Value,
    token: &'static str,
    inputs: Value,
    /// An output that only the provider's plan can supply.
    planned: (&'static str, Value),
}

fn aws() -> Subject {
    let mut sandbox = Sandbox::new();
    let trust = json!({ "Version": "2012-10-17", "Statement": [
        { "Effect": "Allow", "Principal": { "Service": "ec2.amazonaws.com" }, "Action": "sts:AssumeRole" },
    ]});
    Subject {
        settings: Moto::shared().attach(&mut sandbox),
        sandbox,
        package: Package::local(&tools::AWS.path().unwrap(), &[]),
        token: "aws:index/iamRole:IamRole",
        inputs: json!({ "assumeRolePolicy": trust.to_string() }),
        planned: ("maxSessionDuration", json!(3600)),
    }
}

fn random() -> Subject {
    Subject {
        sandbox: Sandbox::new(),
        package: Package::local(&tools::RANDOM.path().unwrap(), &[]),
        settings: json!({}),
        token: "random:index/string:String",
        inputs: json!({ "length": 16 }),
        planned: ("special", json!(true)),
    }
}

/// From launch through `Handshake`, `Parameterize` with a value, `CheckConfig`, `Configure` and
/// `Check` to the reply to a preview's `Create`.
fn first_plan(plugin: Plugin, subject: Subject, cache: Cache) -> Trial {
    plugin.install(&subject.sandbox);
    Box::new(move || {
        let Subject {
            sandbox,
            package,
            settings,
            token,
            inputs,
            planned,
        } = &subject;
        let folder = sandbox.path("pulumi/ferrospan");
        if cache == Cache::Cold && folder.exists() {
            fs::remove_dir_all(folder).unwrap();
        }

        let started = Instant::now();
        let client = Client::configured(plugin, sandbox, package, settings);
        let plan = client.create(token, "subject", inputs, true).unwrap();
        let value = started.elapsed().as_secs_f64();

        assert_eq!(from_struct(&plan.properties.unwrap())[planned.0], planned.1);
        let mut measures = vec![Measure {
            name: "time",
            unit: Unit::Seconds,
            value,
        }];
        measures.extend(memory::peaks(client.pid()));
        measures
    })
}
