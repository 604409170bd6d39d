//! OpenTofu as the oracle: the same cases go through `tofu` and through Pulumi plugins, on the same
//! providers, and the answers are compared. `docs/conformance.md` describes the method.

mod aws;
mod batch;
mod case;
mod generate;
mod judge;
mod outcome;
mod plugin;
mod report;
mod schema;
mod tofu;

use std::sync::{Mutex, mpsc};
use std::{iter, thread};

use anyhow::Result;

use self::batch::Batch;
use self::case::Provider;
pub use self::plugin::Contender;
use self::report::Comparison;
pub use self::report::Report;

/// Large enough to hide the cost of starting processes, and small enough to share among cores.
const BATCH_SIZE: usize = 100;

/// Compares plugins with OpenTofu on the generated cases that have these numbers.
pub fn compare_on_fixtures(
    seed: u32,
    numbers: &[usize],
    contenders: &[Contender],
) -> Result<Report> {
    let mut batches = Vec::new();
    for provider in Provider::FIXTURES {
        let all = numbers.iter().map(|&number| generate::case(seed, number));
        let cases: Vec<_> = all.filter(|case| case.provider == provider).collect();
        let batch = |cases: &[_]| Batch {
            provider,
            cases: cases.to_vec(),
            default_tags: Batch::changing_tags(),
        };
        batches.extend(cases.chunks(BATCH_SIZE).map(batch));
    }
    compare(batches, contenders)
}

/// Compares plugins with OpenTofu on the written aws scenarios.
pub fn compare_on_aws(contenders: &[Contender]) -> Result<Report> {
    compare(aws::batches()?, contenders)
}

fn compare(batches: Vec<Batch>, contenders: &[Contender]) -> Result<Report> {
    let labels = contenders
        .iter()
        .map(|contender| contender.label())
        .collect();
    let mut report = Report {
        labels,
        ..Report::default()
    };
    for part in in_parallel(batches, |batch| compare_batch(&batch, contenders)) {
        let part = part?;
        report.compared.extend(part.compared);
        report.refused.extend(part.refused);
    }
    report
        .compared
        .sort_by_key(|comparison| comparison.case.number);
    Ok(report)
}

fn compare_batch(batch: &Batch, contenders: &[Contender]) -> Result<Report> {
    let mut report = Report::default();
    for (case, expected) in batch.cases.iter().cloned().zip(tofu::consult(batch)?) {
        match expected {
            Ok(expected) => report.compared.push(Comparison::new(case, expected)),
            Err(error) => report.refused.push((case, error)),
        }
    }
    for &contender in contenders {
        let cases = report.compared.iter().map(|comparison| &comparison.case);
        let answers = plugin::exercise(contender, batch, cases)?;
        for (comparison, answer) in report.compared.iter_mut().zip(answers) {
            comparison.judge(answer);
        }
    }
    Ok(report)
}

/// Does each job on one of as many threads as there are cores. Results come in no particular order.
fn in_parallel<T: Send, R: Send>(jobs: Vec<T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    let jobs = Mutex::new(jobs);
    let (sender, results) = mpsc::channel();
    let next = || jobs.lock().ok()?.pop();
    let worker = || iter::from_fn(next).try_for_each(|job| sender.send(work(job)).ok());
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(worker);
        }
    });
    results.try_iter().collect()
}
