//! How time and memory grow when the work is ten times the size: `cargo xtask bench growth`.

use std::panic::{self, AssertUnwindSafe};
use std::thread;
use std::time::{Duration, Instant};

use ferrospan_proto::pulumirpc as rpc;
use ferrospan_tests::differential::attach_engine;
use ferrospan_tests::{Client, Package, Plugin, Project, Sandbox, Tool, to_struct, tools};
use rustix::process::{Pid, Signal, kill_process_group};
use serde_json::{Value, json};

use crate::{cpu, memory};

/// A plugin that takes longer than this over one size is stopped.
const PATIENCE: Duration = Duration::from_secs(60);
const PROBE_INTERVAL: Duration = Duration::from_millis(50);
/// How many calls the engine makes at once on two cores.
const CALLS_IN_FLIGHT: usize = 8;
const MEBIBYTE: usize = 1 << 20;

/// Work over gRPC, on one of the fixtures.
struct Row {
    name: &'static str,
    /// The larger of its two sizes.
    size: usize,
    provider: &'static Tool,
    work: fn(&Client, usize),
}

const fn row(
    name: &'static str,
    size: usize,
    provider: &'static Tool,
    work: fn(&Client, usize),
) -> Row {
    Row {
        name,
        size,
        provider,
        work,
    }
}

const THING: &str = "sdk:index/thing:Thing";

static ROWS: [Row; 6] = [
    row(
        "resources with a warning",
        4000,
        &tools::SDK_FIXTURE,
        |client, count| preview_retired(client, count, |note| json!(note)),
    ),
    row(
        "the same, each with a secret",
        4000,
        &tools::SDK_FIXTURE,
        |client, count| preview_retired(client, count, secret),
    ),
    row(
        "unchanged resources of 1 MiB",
        200,
        &tools::SDK_FIXTURE,
        diff_large_things,
    ),
    row(
        "creates with a secret of 1 MiB",
        300,
        &tools::SDK_FIXTURE,
        |client, count| {
            each_in_parallel(count, |name| {
                let inputs = json!({ "name": name, "password": secret(mebibyte_of(name)) });
                client.create(THING, name, &inputs, false).unwrap();
            })
        },
    ),
    row(
        "blocks in a created set",
        10_000,
        &tools::RAW_FIXTURE,
        |client, count| {
            let items =
                Value::from_iter((0..count).map(|n| json!({ "text": format!("item {n}") })));
            let inputs = json!({ "name": "large", "members": items });
            client
                .create("raw:index/thing:Thing", "it", &inputs, false)
                .unwrap();
        },
    ),
    row(
        "secrets in a refreshed map",
        30_000,
        &tools::SDK_FIXTURE,
        refresh_secrets,
    ),
];

pub(crate) fn print_table(filter: &str) {
    println!("One run of each size. A wait is the longest for a small call beside the work.\n");
    println!("| Work | Size | Plugin | Time | Plugin's CPU | Peak memory | Wait |");
    println!("|---|--:|---|--:|--:|--:|--:|");
    for row in ROWS.iter().filter(|it| it.name.contains(filter)) {
        for size in [row.size / 10, row.size] {
            for (plugin, label) in [(Plugin::Go, "Go"), (Plugin::Ferrospan, "Ferrospan")] {
                println!(
                    "| {} | {size} | {label} | {} |",
                    row.name,
                    measure(row, size, plugin)
                );
            }
        }
    }
    let name = "merge rules, on 100 resources";
    for count in [200, 2000].into_iter().filter(|_| name.contains(filter)) {
        println!("| {name} | {count} | Ferrospan | {} |", merge_rules(count));
    }
}

fn measure(row: &Row, size: usize, plugin: Plugin) -> String {
    let mut sandbox = Sandbox::new();
    sandbox.set_env("FIXTURE_NO_LOG", "1");
    let package = Package::local(&row.provider.path().unwrap(), &[]);
    let client = Client::configured(plugin, &sandbox, &package, &json!({}));
    attach_engine(&client);
    let (pid, started) = (client.pid(), Instant::now());
    let (mut cpu, mut peak, mut wait) = (0.0, 0.0, Duration::ZERO);
    let elapsed = thread::scope(|threads| {
        let worker = threads.spawn(|| {
            let done = panic::catch_unwind(AssertUnwindSafe(|| (row.work)(&client, size)));
            done.ok().map(|()| started.elapsed())
        });
        loop {
            let (is_finished, asked) = (worker.is_finished(), Instant::now());
            let _ = client.call(async |rpc| rpc.get_plugin_info(()).await);
            wait = wait.max(asked.elapsed());
            cpu = cpu::seconds(pid).unwrap_or(cpu);
            peak = memory::peaks(pid).first().map_or(peak, |own| own.value);
            if is_finished {
                break worker.join().unwrap();
            }
            if started.elapsed() > PATIENCE {
                let _ = kill_process_group(Pid::from_raw(pid.cast_signed()).unwrap(), Signal::KILL);
            }
            thread::sleep(PROBE_INTERVAL);
        }
    });
    let time = match elapsed {
        Some(elapsed) => format!("{:.2} s", elapsed.as_secs_f64()),
        None if started.elapsed() > PATIENCE => format!("stopped at {} s", PATIENCE.as_secs()),
        None => "failed".into(),
    };
    format!(
        "{time} | {cpu:.2} s | {peak:.0} MiB | {} ms",
        wait.as_millis()
    )
}

fn preview_retired(client: &Client, count: usize, wrap: fn(String) -> Value) {
    each_in_parallel(count, |name| {
        let inputs = json!({ "oldNote": wrap(format!("the password of {name}")) });
        client
            .create("sdk:index/retired:Retired", name, &inputs, true)
            .unwrap();
    });
}

fn diff_large_things(client: &Client, count: usize) {
    let inputs = json!({ "name": "large", "note": mebibyte_of("note") });
    let stored = client.create(THING, "stored", &inputs, false).unwrap();
    each_in_parallel(count, |name| {
        let request = rpc::DiffRequest {
            urn: Client::urn(THING, name),
            id: stored.id.clone(),
            olds: stored.properties.clone(),
            old_inputs: Some(to_struct(&inputs)),
            news: client.check(THING, name, &inputs).unwrap().inputs,
            ..Default::default()
        };
        let diff = client.call(async |rpc| rpc.diff(request).await).unwrap();
        assert_eq!(diff.changes(), rpc::diff_response::DiffChanges::DiffNone);
    });
}

/// The create that comes first is part of what is measured.
fn refresh_secrets(client: &Client, count: usize) {
    let tags = (0..count).map(|n| (format!("key{n}"), secret(format!("the secret number {n}."))));
    let inputs = json!({ "name": "large", "tags": Value::from_iter(tags) });
    let stored = client.create(THING, "it", &inputs, false).unwrap();
    let request = rpc::ReadRequest {
        urn: Client::urn(THING, "it"),
        id: stored.id.clone(),
        properties: stored.properties,
        inputs: Some(to_struct(&inputs)),
        ..Default::default()
    };
    let refreshed = client.call(async |rpc| rpc.read(request).await).unwrap();
    assert_eq!(refreshed.id, stored.id);
}

/// A preview under the real CLI, since only the engine calls transforms.
fn merge_rules(count: usize) -> String {
    let mut project = Project::new();
    project.set_env("FIXTURE_NO_LOG", "1");
    project.add(&tools::SDK_FIXTURE, &["--include", "sdk_thing"]);
    let rule = |n| json!({ "merge": { "tags": { format!("key{n}"): "value" } } });
    let rules = Value::from_iter((0..count).map(rule));
    project.write("project/rules.yaml", rules.to_string());
    let properties = json!({ "scope": "stack", "file": "rules.yaml" });
    let mut resources =
        json!({ "policy": { "type": "ferrospan:index:Transforms", "properties": properties } });
    for number in 0..100 {
        resources[format!("r{number}")] =
            json!({ "type": "sdk:Thing", "options": { "dependsOn": ["${policy}"] } });
    }
    project.program(json!({ "resources": resources }));

    let mut seconds = 0.0;
    let cpu = cpu::of_executable(
        &Plugin::Ferrospan
            .installed_path(&project)
            .canonicalize()
            .unwrap(),
        || {
            let started = Instant::now();
            let preview = project.pulumi(&["preview"]).succeeded();
            seconds = started.elapsed().as_secs_f64();
            assert_eq!(
                preview.step("r0").inputs["tags"].as_object().unwrap().len(),
                count
            );
        },
    );
    format!(
        "{seconds:.2} s | {:.2} s | |",
        cpu.map_or(0.0, |cpu| cpu.value)
    )
}

fn each_in_parallel(count: usize, work: impl Fn(&str) + Sync) {
    thread::scope(|threads| {
        for first in 0..CALLS_IN_FLIGHT {
            let numbers = (first..count).step_by(CALLS_IN_FLIGHT);
            threads.spawn(|| numbers.for_each(|number| work(&format!("r{number}"))));
        }
    });
}

fn mebibyte_of(word: &str) -> String {
    format!("{word}-").repeat(MEBIBYTE / (word.len() + 1))
}

fn secret(text: String) -> Value {
    json!({ "4dabf18193072939515e22adb298388d": "1b47061264138c4ac30d75fd1eb44270", "value": text })
}
