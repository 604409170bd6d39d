//! Generated cases and written aws scenarios, on which the plugin must agree with OpenTofu.

use std::env;
use std::num::ParseIntError;
use std::ops::Range;

use ferrospan_tests::differential::{Contender, Report, compare_on_aws, compare_on_fixtures};
use ferrospan_tests::is_conformance_run;

/// Each nesting of each fixture at least twice.
const SAMPLE: Range<usize> = 0..340;
const WHOLE: Range<usize> = 0..2100;
/// A failure with more disagreements than this shows only the first.
const MOST_SHOWN: usize = 10;

const EVERY_PLUGIN: &[Contender] = &[Contender::Ferrospan, Contender::Go, Contender::GoAccurate];

#[test]
fn conformance_with_opentofu() {
    let seed = env::var("FERROSPAN_SEED")
        .map_or(1, |seed| seed.parse().expect("FERROSPAN_SEED is a number"));
    let chosen = env::var("FERROSPAN_CASES")
        .ok()
        .map(|text| numbers(&text).expect("FERROSPAN_CASES is like `12`, `12,40` or `0..500`"));
    let with_aws = is_conformance_run() && chosen.is_none();
    let (numbers, contenders) = if is_conformance_run() {
        (WHOLE, EVERY_PLUGIN)
    } else {
        (SAMPLE, &EVERY_PLUGIN[..1])
    };
    let numbers = chosen.unwrap_or_else(|| numbers.collect());

    let generated = compare_on_fixtures(seed, &numbers, contenders).unwrap();
    if numbers.len() == 1 {
        println!("{}", generated.accounts().concat());
    }
    println!("Generated cases of seed {seed}\n{generated}");
    let written = with_aws.then(|| compare_on_aws(contenders).unwrap());
    if let Some(written) = &written {
        println!("Scenarios on aws\n{written}");
        assert_agreement(written, 0);
    }
    assert_agreement(&generated, numbers.len().div_ceil(25));
}

/// A limit on the cases set aside keeps a broken generator or fixture from passing for agreement.
fn assert_agreement(report: &Report, most_set_aside: usize) {
    let disagreements = report.disagreements();
    assert!(
        disagreements.is_empty(),
        "{} cases disagree with OpenTofu; FERROSPAN_CASES=<number> runs a generated one alone\n\n{}",
        disagreements.len(),
        disagreements[..disagreements.len().min(MOST_SHOWN)].join("\n"),
    );
    let set_aside = report.refusals();
    assert!(
        set_aside.len() <= most_set_aside,
        "too many cases have no right answer\n\n{}",
        set_aside.join("\n")
    );
}

fn numbers(text: &str) -> Result<Vec<usize>, ParseIntError> {
    match text.split_once("..") {
        Some((start, end)) => Ok((start.parse()?..end.parse()?).collect()),
        None => text.split(',').map(str::parse).collect(),
    }
}
