//! Measures Ferrospan beside Pulumi's Go plugin. Run it as `cargo xtask bench`.
//!
//! To measure more, add a [`Workload`] to [`workloads::ALL`].
#![allow(
    clippy::unwrap_used,
    reason = "a failed step leaves nothing to measure"
)]

mod memory;
mod report;
mod workloads;

use std::num::NonZeroUsize;

use clap::Parser;
use ferrospan_tests::Plugin;

/// Work that both plugins can do.
struct Workload {
    name: &'static str,
    /// Sets the work up for one plugin.
    prepare: fn(Plugin) -> Trial,
}

/// Does the work once. Each time it returns the same measures, in the same order.
type Trial = Box<dyn FnMut() -> Vec<Measure>>;

/// One figure of one trial.
struct Measure {
    name: &'static str,
    unit: Unit,
    value: f64,
}

#[derive(Clone, Copy)]
enum Unit {
    Seconds,
    Mebibytes,
}

/// Measures Ferrospan beside Pulumi's Go plugin.
#[derive(Parser)]
#[command(bin_name = "cargo xtask bench")]
struct Args {
    /// Run only the workloads whose names contain this.
    #[arg(default_value = "")]
    filter: String,
    /// The trials of each plugin from which a median is taken.
    #[arg(long, default_value = "7")]
    runs: NonZeroUsize,
}

fn main() -> anyhow::Result<()> {
    let args = Args::parse();
    let chosen: Vec<_> = workloads::ALL
        .iter()
        .filter(|workload| workload.name.contains(&args.filter))
        .collect();
    let names: Vec<_> = workloads::ALL
        .iter()
        .map(|workload| workload.name)
        .collect();
    anyhow::ensure!(
        !chosen.is_empty(),
        "no workload matches; they are:\n{}",
        names.join("\n")
    );

    report::print_heading(args.runs);
    for workload in chosen {
        let [go, ours] = run(workload, args.runs);
        report::print_rows(workload.name, &go, &ours);
    }
    Ok(())
}

/// Alternates the plugins, so that a change in the machine's load reaches both.
fn run(workload: &Workload, runs: NonZeroUsize) -> [Vec<Vec<Measure>>; 2] {
    let mut trials = [Plugin::Go, Plugin::Ferrospan].map(workload.prepare);
    // An unmeasured trial fills the page cache, and our own for a warm workload.
    for trial in &mut trials {
        trial();
    }
    let mut results = [Vec::new(), Vec::new()];
    for _ in 0..runs.get() {
        for (trial, results) in trials.iter_mut().zip(&mut results) {
            results.push(trial());
        }
    }
    results
}
