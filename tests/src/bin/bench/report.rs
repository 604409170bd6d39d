//! The results, as a Markdown table.

use std::env::consts::{ARCH, OS};
use std::num::NonZeroUsize;
use std::thread;

use ferrospan_tests::Plugin;

use crate::{Measure, Unit};

pub(crate) fn print_heading(runs: NonZeroUsize) {
    let cores = thread::available_parallelism().unwrap();
    println!(
        "{} on {OS} {ARCH}, {cores} cores",
        Plugin::Ferrospan.executable().display()
    );
    println!("Medians of {runs} alternating runs, with their ranges\n");
    print_row(["Work", "Measure", "Go plugin", "Ferrospan", "Ratio"]);
    print_row(["---"; 5]);
}

/// A row for each measure of a workload, given each plugin's trials.
pub(crate) fn print_rows(workload: &str, go: &[Vec<Measure>], ours: &[Vec<Measure>]) {
    for (index, measure) in go[0].iter().enumerate() {
        let [go, ours] =
            [go, ours].map(|trials| Spread::of(trials.iter().map(|trial| trial[index].value)));
        print_row([
            if index == 0 { workload } else { "" },
            measure.name,
            &go.text(measure.unit),
            &ours.text(measure.unit),
            &format!("{:.2}", ours.median / go.median),
        ]);
    }
}

fn print_row([work, measure, go, ours, ratio]: [&str; 5]) {
    println!("| {work:<26} | {measure:<20} | {go:<26} | {ours:<26} | {ratio:<5} |");
}

struct Spread {
    least: f64,
    median: f64,
    most: f64,
}

impl Spread {
    fn of(values: impl Iterator<Item = f64>) -> Self {
        let mut values: Vec<_> = values.collect();
        values.sort_by(f64::total_cmp);
        let last = values.len() - 1;
        Self {
            least: values[0],
            median: values[last / 2].midpoint(values[last.div_ceil(2)]),
            most: values[last],
        }
    }

    fn text(&self, unit: Unit) -> String {
        let Self {
            least,
            median,
            most,
        } = self;
        match unit {
            Unit::Seconds => format!("{median:.3} s ({least:.3} to {most:.3})"),
            Unit::Mebibytes => format!("{median:.0} MiB ({least:.0} to {most:.0})"),
        }
    }
}
