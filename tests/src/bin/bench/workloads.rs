//! What is measured.

use std::time::Instant;

use ferrospan_tests::{Client, Moto, Package, Plugin, Sandbox, Tool, from_struct, tools};
use fs_err as fs;
use serde_json::{Value, json};

use crate::floor::{Floor, snake_case};
use crate::rules::Home;
use crate::{Measure, Trial, Workload, adoption, memory, rules, stacks};

pub(crate) const TRUST_POLICY: &str = r#"{"Version": "2012-10-17", "Statement": [
    {"Effect": "Allow", "Principal": {"Service": "ec2.amazonaws.com"}, "Action": "sts:AssumeRole"}]}"#;

pub(crate) const ALL: &[Workload] = &[
    Workload::new("aws: first plan, warm", |plugin| {
        first_plan(plugin, aws(), Cache::Warm)
    })
    .with_floor(|| first_plan_alone(aws(), Cache::Warm)),
    Workload::new("aws: first plan, cold", |plugin| {
        first_plan(plugin, aws(), Cache::Cold)
    })
    .with_floor(|| first_plan_alone(aws(), Cache::Cold)),
    Workload::new("random: first plan, warm", |plugin| {
        first_plan(plugin, random(), Cache::Warm)
    })
    .with_floor(|| first_plan_alone(random(), Cache::Warm)),
    Workload::new("random: first plan, cold", |plugin| {
        first_plan(plugin, random(), Cache::Cold)
    })
    .with_floor(|| first_plan_alone(random(), Cache::Cold)),
    Workload::new("aws: whole schema", |plugin| {
        whole_schema(plugin, &tools::AWS)
    })
    .with_floor(|| schema_alone(&tools::AWS)),
    Workload::new("google: whole schema", |plugin| {
        whole_schema(plugin, &tools::GOOGLE)
    })
    .with_floor(|| schema_alone(&tools::GOOGLE)),
    Workload::new("gRPC: 1,000 strings", |plugin| {
        stacks::check_and_diff(plugin, 1_000)
    }),
    Workload::new("gRPC: 10,000 strings", |plugin| {
        stacks::check_and_diff(plugin, 10_000)
    })
    .ours_only(),
    Workload::new("20 rules in a component: 1,000 resources", |plugin| {
        rules::preview(plugin, Home::Component)
    })
    .ours_only(),
    Workload::new("20 project rules: 1,000 resources", |plugin| {
        rules::preview(plugin, Home::Project)
    })
    .ours_only(),
    Workload::new(
        "19 project rules, no dependsOn: 1,000 resources",
        |plugin| rules::preview(plugin, Home::ProjectUnordered),
    )
    .ours_only(),
    Workload::new("20 project rules: start", rules::start).ours_only(),
    Workload::new("adopt: 1,000 objects", |plugin| {
        adoption::adopt(plugin, 1_000)
    })
    .ours_only(),
    Workload::new("adopt: 10,000 objects", |plugin| {
        adoption::adopt(plugin, 10_000)
    })
    .ours_only(),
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
    terraform_type: &'static str,
    inputs: Value,
    /// An output that only the provider's plan can supply.
    planned: (&'static str, Value),
}

fn aws() -> Subject {
    let mut sandbox = Sandbox::new();
    Subject {
        settings: Moto::shared().attach(&mut sandbox),
        sandbox,
        package: Package::local(&tools::AWS.path().unwrap(), &[]),
        token: "aws:index/iamRole:IamRole",
        terraform_type: "aws_iam_role",
        inputs: json!({ "assumeRolePolicy": TRUST_POLICY }),
        planned: ("maxSessionDuration", json!(3600)),
    }
}

fn random() -> Subject {
    Subject {
        sandbox: Sandbox::new(),
        package: Package::local(&tools::RANDOM.path().unwrap(), &[]),
        settings: json!({}),
        token: "random:index/string:String",
        terraform_type: "random_string",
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
            ..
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
        let mut measures = vec![Measure::time(value)];
        measures.extend(memory::peaks(client.pid()));
        measures
    })
}

fn first_plan_alone(subject: Subject, cache: Cache) -> Trial {
    let plan = (
        snake_case(&subject.settings),
        subject.terraform_type.to_owned(),
        snake_case(&subject.inputs),
    );
    let floor = Floor {
        executable: subject.package.value["local"]["path"]
            .as_str()
            .unwrap()
            .into(),
        provider_type: subject.package.name.clone(),
        cache_dir: (cache == Cache::Warm).then(|| subject.sandbox.path("cache")),
        plan: Some(plan),
    };
    Box::new(move || vec![Measure::time(floor.measure(&subject.sandbox))])
}

/// From launch through `Parameterize` with arguments to the reply to `GetSchema`, as in
/// `pulumi package add`. Ours includes validation, and uses no cache.
fn whole_schema(plugin: Plugin, provider: &Tool) -> Trial {
    let (sandbox, path) = (Sandbox::new(), provider.path().unwrap());
    plugin.install(&sandbox);
    Box::new(move || {
        let started = Instant::now();
        let client = Client::launch(plugin, &sandbox);
        client.handshake();
        client.parameterize_args(&[path.to_str().unwrap()]).unwrap();
        let schema = client.schema(&Package::local(&path, &[])).unwrap();
        let time = Measure::time(started.elapsed().as_secs_f64());
        assert!(schema.len() > 10_000_000);
        [time]
            .into_iter()
            .chain(memory::peaks(client.pid()).into_iter().take(1))
            .collect()
    })
}

fn schema_alone(provider: &Tool) -> Trial {
    let (sandbox, executable) = (Sandbox::new(), provider.path().unwrap());
    let floor = Floor {
        provider_type: Package::local(&executable, &[]).name,
        executable,
        cache_dir: None,
        plan: None,
    };
    Box::new(move || vec![Measure::time(floor.measure(&sandbox))])
}
