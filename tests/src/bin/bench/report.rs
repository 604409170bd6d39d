//! The results, as a Markdown table.

use std::env::consts::{ARCH, OS};
use std::num::NonZeroUsize;
use std::thread;

use ferrospan_tests::Plugin;

use crate::{Measure, Unit};

pub(crate) fn print_machine() {
    let cores = thread::available_parallelism().unwrap();
    println!(
        "{} on {OS} {ARCH}, {cores} cores",
        Plugin::Ferrospan.executable().display()
    );
}

pub(crate) fn print_heading(runs: NonZeroUsize) {
    println!("Medians of {runs} alternating runs, with their ranges\n");
    print_row([
        "Work",
        "Measure",
        "Go plugin",
        "Provider alone",
        "Ferrospan",
        "Ratio",
    ]);
    print_row(["---"; 6]);
}

/// A row for each measure of a workload, given the trials of each contender.
pub(crate) fn print_rows(
    workload: &str,
    go: &[Vec<Measure>],
    floor: &[Vec<Measure>],
    ours: &[Vec<Measure>],
) {
    for (index, measure) in ours[0].iter().enumerate() {
        let [go, floor, ours] = [go, floor, ours].map(|trials| {
            Spread::of(
                trials
                    .iter()
                    .filter_map(|trial| Some(trial.get(index)?.value)),
            )
        });
        let text = |spread: &Option<Spread>| {
            spread
                .as_ref()
                .map(|it| it.text(measure.unit))
                .unwrap_or_default()
        };
        let ratio = ours
            .as_ref()
            .zip(go.as_ref())
            .map(|(ours, go)| format!("{:.2}", ours.median / go.median));
        print_row([
            if index == 0 { workload } else { "" },
            measure.name,
            &text(&go),
            &text(&floor),
            &text(&ours),
            &ratio.unwrap_or_default(),
        ]);
    }
}

/// The median of the trials' first measure, which is their time.
pub(crate) fn median_time(trials: &[Vec<Measure>]) -> Option<f64> {
    Spread::of(trials.iter().map(|trial| trial[0].value)).map(|spread| spread.median)
}

fn print_row([work, measure, go, floor, ours, ratio]: [&str; 6]) {
    println!("| {work:<26} | {measure:<20} | {go:<27} | {floor:<24} | {ours:<27} | {ratio:<5} |");
}

pub(crate) struct Spread {
    least: f64,
    pub(crate) median: f64,
    most: f64,
}

impl Spread {
    pub(crate) fn of(values: impl Iterator<Item = f64>) -> Option<Self> {
        let mut values: Vec<_> = values.collect();
        values.sort_by(f64::total_cmp);
        let last = values.len().checked_sub(1)?;
        Some(Self {
            least: values[0],
            median: values[last / 2].midpoint(values[last.div_ceil(2)]),
            most: values[last],
        })
    }

    pub(crate) fn text(&self, unit: Unit) -> String {
        let Self {
            least,
            median,
            most,
        } = self;
        match unit {
            Unit::Seconds => format!("{median:.3} s ({least:.3} to {most:.3})"),
            Unit::Percent => format!("{median:.1}% ({least:.1} to {most:.1})"),
            Unit::Mebibytes => format!("{median:.0} MiB ({least:.0} to {most:.0})"),
        }
    }
}
