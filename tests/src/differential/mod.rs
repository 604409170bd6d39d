//! OpenTofu as the oracle: the same cases go through `tofu` and through Pulumi plugins, on the same
//! providers, and the answers are compared. `docs/contributing/conformance.md` has the method.

mod batch;
mod case;
mod degraded;
mod generate;
mod judge;
mod outcome;
mod plugin;
mod report;
mod round_trip;
mod scenarios;
mod schema;
mod tofu;

use std::collections::BTreeMap;
use std::sync::{Mutex, mpsc};
use std::{iter, thread};

use anyhow::Result;

use self::batch::Batch;
use self::case::{Case, Interlude, Provider};
pub use self::degraded::Degradation;
pub use self::plugin::Contender;
pub use self::plugin::attach_engine;
use self::report::Comparison;
pub use self::report::{Catch, Report};

/// Large enough to hide the cost of starting processes, and small enough to share among cores.
const BATCH_SIZE: usize = 100;

/// Compares plugins with OpenTofu on the generated cases that have these numbers.
pub fn compare_on_fixtures(
    seed: u32,
    numbers: &[usize],
    contenders: &[Contender],
) -> Result<Report> {
    let cases = numbers.iter().map(|&number| generate::case(seed, number));
    compare(into_batches(cases), contenders)
}

/// Takes the generated cases that have these numbers from OpenTofu to Pulumi and back, and counts
/// those that OpenTofu could make. Without their configuration, only the state says what they set.
pub fn move_in_and_out(seed: u32, numbers: &[usize], with_configuration: bool) -> Result<usize> {
    let trip = |batch| round_trip::make(&batch, with_configuration);
    let at_first = |&number| {
        let case = generate::case(seed, number).at_first();
        Case {
            interlude: Interlude::Nothing,
            // No state records `ignore_changes`, so the plan to match is the one without it.
            ignored: case.ignored.clone().filter(|_| with_configuration),
            ..case
        }
    };
    let trips = in_parallel(into_batches(numbers.iter().map(at_first)), trip);
    let failures = Vec::from_iter(
        trips
            .iter()
            .filter_map(|it| Some(format!("{:#}", it.as_ref().err()?))),
    );
    anyhow::ensure!(failures.is_empty(), "{}", failures.join("\n\n"));
    trips.into_iter().sum()
}

fn into_batches(cases: impl Iterator<Item = Case>) -> Vec<Batch> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    for case in cases {
        let key = (case.provider, case.interlude);
        groups.entry(key).or_default().push(case);
    }
    let batch = |cases: &[Case]| Batch::new(cases[0].provider, cases.to_vec());
    let chunks = groups.values().flat_map(|cases| cases.chunks(BATCH_SIZE));
    chunks.map(batch).collect()
}

/// Compares plugins with OpenTofu on the written scenarios of the real providers that have these names.
pub fn compare_on_servers(providers: &[&str], contenders: &[Contender]) -> Result<Report> {
    let mut batches = Vec::new();
    for provider in Provider::REAL {
        if providers.contains(&&*provider.to_string()) {
            batches.extend(scenarios::batches(provider)?);
        }
    }
    compare(batches, contenders)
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
        let cases = report.compared.iter().map(|it| (&it.case, &it.expected));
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
