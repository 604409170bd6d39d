//! Measures Ferrospan beside Pulumi's Go plugin. Run it as `cargo xtask bench`.
//!
//! To measure more, add a [`Workload`] to [`workloads::ALL`].
#![allow(
    clippy::unwrap_used,
    reason = "a failed step leaves nothing to measure"
)]

mod adoption;
mod chart;
mod cpu;
mod floor;
mod growth;
mod memory;
mod report;
mod rules;
mod stacks;
mod waits;
mod workloads;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Parser;
use ferrospan_tests::Plugin;

/// Work that both plugins can do.
struct Workload {
    name: &'static str,
    /// Sets the work up for one plugin.
    prepare: fn(Plugin) -> Trial,
    /// Sets up the provider's own share of it, whose only measure is the time.
    floor: Option<fn() -> Trial>,
    /// Whether to run the Go plugin too.
    is_compared: bool,
}

impl Workload {
    const fn new(name: &'static str, prepare: fn(Plugin) -> Trial) -> Self {
        Self {
            name,
            prepare,
            floor: None,
            is_compared: true,
        }
    }

    const fn with_floor(mut self, floor: fn() -> Trial) -> Self {
        self.floor = Some(floor);
        self
    }

    /// For work that shows how we scale.
    const fn ours_only(mut self) -> Self {
        self.is_compared = false;
        self
    }
}

/// Does the work once. Each time it returns the same measures, in the same order.
type Trial = Box<dyn FnMut() -> Vec<Measure>>;

/// One figure of one trial.
struct Measure {
    name: &'static str,
    unit: Unit,
    value: f64,
}

impl Measure {
    fn time(value: f64) -> Self {
        Self {
            name: "time",
            unit: Unit::Seconds,
            value,
        }
    }
}

#[derive(Clone, Copy)]
enum Unit {
    Seconds,
    Mebibytes,
    Percent,
}

/// Measures Ferrospan beside Pulumi's Go plugin.
#[derive(Parser)]
#[command(bin_name = "cargo xtask bench")]
struct Args {
    /// Run only the workloads whose names contain this. `waits` runs only the whole commands, beside
    /// OpenTofu. `growth` runs another set, at two sizes.
    #[arg(default_value = "")]
    filter: String,
    /// After `growth`, run only the rows whose names contain this. After `waits`, `aws` or `random`.
    #[arg(default_value = "")]
    row: String,
    /// The trials of each plugin from which a median is taken.
    #[arg(long, default_value = "7")]
    runs: NonZeroUsize,
    /// In `waits`, add aws with only these types, for a quick trial: `aws_iam_role` is enough.
    #[arg(long, value_name = "TYPES")]
    include: Option<String>,
    /// Also draw the times in this SVG file.
    #[arg(long, value_name = "FILE")]
    chart: Option<PathBuf>,
    #[arg(long = floor::FLAG, hide = true)]
    floor: Option<String>,
}

fn main() -> anyhow::Result<()> {
    let args = Args::parse();
    if let Some(json) = &args.floor {
        return serde_json::from_str::<floor::Floor>(json)?.run();
    }
    if args.filter == "growth" {
        growth::print_table(&args.row);
        return Ok(());
    }
    let chosen: Vec<_> = workloads::ALL
        .iter()
        .filter(|workload| workload.name.contains(&args.filter))
        .collect();
    let names: Vec<_> = workloads::ALL
        .iter()
        .map(|workload| workload.name)
        .collect();
    let has_waits = ["", waits::FILTER].contains(&args.filter.as_str());
    anyhow::ensure!(
        has_waits || !chosen.is_empty(),
        "no workload matches; they are:\n{}\n{}",
        waits::FILTER,
        names.join("\n")
    );

    report::print_machine();
    let mut pairs = Vec::new();
    if has_waits {
        pairs = waits::print_table(&args.row, args.runs, args.include.as_deref());
        println!();
    }
    if !chosen.is_empty() {
        report::print_heading(args.runs);
    }
    for workload in chosen {
        let [go, floor, ours] = run(workload, args.runs);
        report::print_rows(workload.name, &go, &floor, &ours);
        let times = report::median_time(&go).zip(report::median_time(&ours));
        pairs.extend(times.map(|(go, ours)| chart::Pair {
            workload: workload.name,
            go,
            ours,
        }));
    }
    if let Some(path) = args.chart {
        fs_err::write(path, chart::svg(&pairs))?;
    }
    Ok(())
}

/// Alternates the Go plugin, the provider alone and ours, so that a change in the machine's load
/// reaches all three.
fn run(workload: &Workload, runs: NonZeroUsize) -> [Vec<Vec<Measure>>; 3] {
    let mut trials = [
        workload.is_compared.then(|| (workload.prepare)(Plugin::Go)),
        workload.floor.map(|prepare| prepare()),
        Some((workload.prepare)(Plugin::Ferrospan)),
    ];
    // An unmeasured trial fills the page cache, and our own for a warm workload.
    for trial in trials.iter_mut().flatten() {
        trial();
    }
    let mut results = <[Vec<_>; 3]>::default();
    for _ in 0..runs.get() {
        for (trial, results) in trials.iter_mut().zip(&mut results) {
            results.extend(trial.as_mut().map(|trial| trial()));
        }
    }
    results
}
