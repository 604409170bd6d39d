//! OpenTofu as the oracle: generated cases go through `tofu` and through Pulumi plugins, on the same
//! fixture providers, and the answers are compared. `docs/conformance.md` describes the method.

mod batch;
mod generate;
mod judge;
mod outcome;
mod plugin;
mod report;
mod schema;
mod tofu;

use std::path::Path;
use std::sync::Mutex;
use std::thread;

use anyhow::Result;

use self::batch::Batch;
use self::generate::{Case, Fixture};
use self::judge::Check;
pub use self::plugin::Contender;
use self::report::Comparison;
pub use self::report::Report;
use crate::tools;

/// Large enough to hide the cost of starting processes, and small enough to share among cores.
const BATCH_SIZE: usize = 100;

/// Compares plugins with OpenTofu on the cases that have these numbers.
pub fn compare(
    seed: u32,
    numbers: impl IntoIterator<Item = usize>,
    plugins: &[Contender],
) -> Result<Report> {
    let tofu = tools::TOFU.path()?;
    let cases: Vec<_> = numbers
        .into_iter()
        .map(|number| Case::generate(seed, number))
        .collect();
    let mut batches = Vec::new();
    for fixture in Fixture::ALL {
        let provider = match fixture {
            Fixture::Sdk => tools::SDK_FIXTURE.path()?,
            Fixture::Framework => tools::FRAMEWORK_FIXTURE.path()?,
        };
        let cases: Vec<_> = cases
            .iter()
            .filter(|case| case.cell.fixture == fixture)
            .cloned()
            .collect();
        for cases in cases.chunks(BATCH_SIZE) {
            batches.push(Batch {
                fixture,
                provider: provider.clone(),
                cases: cases.to_vec(),
            });
        }
    }

    let mut report = Report {
        labels: plugins.iter().map(|plugin| plugin.label()).collect(),
        ..Report::default()
    };
    for part in in_parallel(batches, |batch| compare_batch(&tofu, &batch, plugins)) {
        let part = part?;
        report.compared.extend(part.compared);
        report.refused.extend(part.refused);
    }
    report
        .compared
        .sort_by_key(|comparison| comparison.case.number);
    Ok(report)
}

fn compare_batch(tofu: &Path, batch: &Batch, plugins: &[Contender]) -> Result<Report> {
    let mut report = Report::default();
    for (case, expected) in batch.cases.iter().cloned().zip(tofu::consult(tofu, batch)?) {
        match expected {
            Ok(expected) => report.compared.push(Comparison {
                case,
                expected,
                answers: Vec::new(),
            }),
            Err(error) => report.refused.push((case, error)),
        }
    }
    for &plugin in plugins {
        let cases: Vec<_> = report
            .compared
            .iter()
            .map(|comparison| &comparison.case)
            .collect();
        let answers = plugin::exercise(plugin, batch, &cases)?;
        for (
            Comparison {
                case,
                expected,
                answers,
            },
            actual,
        ) in report.compared.iter_mut().zip(answers)
        {
            let failed = Check::ALL
                .into_iter()
                .filter(|check| !check.holds(case, expected, &actual))
                .collect();
            answers.push((actual, failed));
        }
    }
    Ok(report)
}

/// Does each job on one of as many threads as there are cores. Results come in no particular order.
fn in_parallel<T: Send, R: Send>(jobs: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    let jobs = Mutex::new(jobs);
    let (sender, results) = std::sync::mpsc::channel();
    let next = || jobs.lock().ok()?.pop();
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope
                .spawn(|| std::iter::from_fn(next).try_for_each(|job| sender.send(work(job)).ok()));
        }
    });
    results.try_iter().collect()
}
