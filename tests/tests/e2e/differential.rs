//! Generated cases and written scenarios on real servers, on which the plugin must agree with OpenTofu.

use std::env;
use std::num::ParseIntError;
use std::ops::Range;

use ferrospan_tests::differential::{
    Catch, Contender, Degradation, Report, compare_on_fixtures, compare_on_servers, move_in_and_out,
};
use ferrospan_tests::is_conformance_run;

/// Each nesting of each fixture at least twice.
const SAMPLE: Range<usize> = 0..340;
const WHOLE: Range<usize> = 0..2100;
/// Each secret of a case that is adopted costs a run of `pulumi config set`.
const MOVED_SAMPLE: Range<usize> = 0..60;
/// The SDK stores null for what is empty: a required map, and an element of a list or a set.
const STORED_AS_NULL: [usize; 3] = [150, 1620, 1886];
/// Seeds and numbers: a secret beside a decomposed accent, and a blank map entry that the plan
/// leaves unknown.
const RARE_CASES: [(u32, usize); 2] = [(13, 380), (13, 1252)];

const EVERY_PLUGIN: &[Contender] = &[Contender::Ferrospan, Contender::Go, Contender::GoAccurate];

#[test]
fn conformance_with_opentofu_in_generated_cases() {
    let seed = env::var("FERROSPAN_SEED")
        .map_or(1, |seed| seed.parse().expect("FERROSPAN_SEED is a number"));
    let all = if is_conformance_run() { WHOLE } else { SAMPLE };
    let numbers = chosen_cases().unwrap_or_else(|| all.collect());

    let report = compare_on_fixtures(seed, &numbers, contenders()).unwrap();
    if numbers.len() == 1 {
        println!("{}", report.accounts().concat());
    }
    println!("Generated cases of seed {seed}\n{report}");
    // A few cases may give a degraded plugin nothing to spoil.
    let escaping = (numbers.len() >= SAMPLE.len()).then(|| escaping_degraded_plugins(&report));
    assert_agreement(&report, numbers.len().div_ceil(25));
    assert_eq!(escaping.unwrap_or_default(), []);
}

#[test]
fn rare_cases_of_other_seeds_agree_with_opentofu() {
    let reports = RARE_CASES.map(|(seed, number)| {
        compare_on_fixtures(seed, &[number], &[Contender::Ferrospan]).unwrap()
    });
    reports
        .iter()
        .for_each(|report| assert_agreement(report, 0));
}

#[test]
fn conformance_with_opentofu_on_real_servers() {
    let providers = env::var("FERROSPAN_SERVERS").unwrap_or(match is_conformance_run() {
        true => "aws,kubernetes,vault,postgresql".into(),
        false => "vault,postgresql".into(),
    });
    let report = compare_on_servers(&Vec::from_iter(providers.split(',')), contenders()).unwrap();
    println!("Scenarios on {providers}\n{report}");
    assert_agreement(&report, 0);
}

fn contenders() -> &'static [Contender] {
    match is_conformance_run() {
        true => EVERY_PLUGIN,
        false => &EVERY_PLUGIN[..1],
    }
}

/// Prints how each fares. A degraded diff can be right by chance, as when the next index holds an
/// equal element or the engine prints a value whole anyway. So each may pass in a twentieth of the
/// cases that it alters.
fn escaping_degraded_plugins(report: &Report) -> Vec<Degradation> {
    let escapes = |&degradation: &Degradation| {
        let Catch {
            altered,
            escaped,
            by_its_check,
        } = report.degrade(degradation);
        let count = escaped.len();
        println!(
            "{degradation:?}: alters {altered} cases, fails its own check in {by_its_check}, passes in {count} {escaped:?}"
        );
        altered == 0 || count * 20 > altered || by_its_check * 4 < altered
    };
    Degradation::ALL.into_iter().filter(escapes).collect()
}

#[test]
fn conformance_of_a_move_in_and_out() {
    let numbers = match is_conformance_run() {
        true => WHOLE.collect(),
        false => MOVED_SAMPLE.chain(STORED_AS_NULL).collect(),
    };
    let numbers = chosen_cases().unwrap_or(numbers);
    for with_configuration in [false, true] {
        let moved = move_in_and_out(1, &numbers, with_configuration).unwrap();
        println!(
            "{moved} of {} cases went in and out; with configuration: {with_configuration}",
            numbers.len()
        );
        assert!(
            moved >= numbers.len() - numbers.len().div_ceil(25),
            "{moved}"
        );
    }
}

/// A limit on the cases set aside keeps a broken generator or fixture from passing for agreement.
fn assert_agreement(report: &Report, most_set_aside: usize) {
    let disagreements = report.disagreements();
    assert!(
        disagreements.is_empty(),
        "{} cases disagree with OpenTofu; FERROSPAN_CASES=<number> runs a generated one alone\n\n{}",
        disagreements.len(),
        disagreements.join("\n"),
    );
    let set_aside = report.refusals();
    assert!(
        set_aside.len() <= most_set_aside,
        "too many cases have no right answer\n\n{}",
        set_aside.join("\n")
    );
}

fn chosen_cases() -> Option<Vec<usize>> {
    let text = env::var("FERROSPAN_CASES").ok()?;
    Some(numbers(&text).expect("FERROSPAN_CASES is like `12`, `12,40` or `0..500`"))
}

fn numbers(text: &str) -> Result<Vec<usize>, ParseIntError> {
    match text.split_once("..") {
        Some((start, end)) => Ok((start.parse()?..end.parse()?).collect()),
        None => text.split(',').map(str::parse).collect(),
    }
}
