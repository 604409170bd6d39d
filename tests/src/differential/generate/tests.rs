use std::collections::BTreeSet;

use super::*;
use crate::differential::schema::contains_unknown;

#[test]
fn the_first_7140_cases_visit_every_cell_of_the_grid() {
    let visited: BTreeSet<_> = (0..7140).map(Cell::of).collect();
    let chains: usize = Provider::FIXTURES
        .map(|fixture| shape::chains(fixture).len())
        .iter()
        .sum();
    assert_eq!(shape::chains(Provider::Framework).len(), 1 + 4 + 16 + 64);
    assert_eq!(visited.len(), chains * Trait::ALL.len() * Edit::ALL.len());
}

#[test]
fn a_case_depends_on_its_seed_and_number_alone() {
    let text = |seed, number| case(seed, number).to_string();
    assert_eq!(text(1, 77), text(1, 77));
    assert_ne!(text(1, 77), text(2, 77));
}

#[test]
fn only_previews_hold_unknowns() {
    for case in (0..500).map(|number| case(1, number)) {
        assert!(
            !contains_unknown(&case.before) && !contains_unknown(&case.resolved),
            "{case}"
        );
        assert!(
            Cell::of(case.number).edit == Edit::Unknown || !contains_unknown(&case.after),
            "{case}"
        );
    }
}

#[test]
fn every_plan_behaviour_occurs_on_its_fixture() {
    let schemas = |fixture| -> String {
        let cases = (0..500).map(|number| case(1, number));
        let cases = cases.filter(|case| case.provider == fixture);
        cases
            .map(|case| case.schema.description().to_string())
            .collect()
    };
    let (sdk, framework) = (schemas(Provider::Sdk), schemas(Provider::Framework));
    for behaviour in [
        "ignore_case",
        "replace_if_lower",
        "follows",
        "merges",
        "always_listed",
        "keep",
    ] {
        assert!(
            sdk.contains(behaviour) && framework.contains(behaviour),
            "{behaviour}"
        );
    }
    assert!(sdk.contains("hash_by") && sdk.contains("lower_case"));
}

#[test]
fn every_twist_occurs() {
    let cases = Vec::from_iter((0..340).map(|number| case(1, number)));
    let has = |text: &str| cases.iter().any(|it| it.to_string().contains(text));
    for text in [
        r#""dynamic""#,
        r#""tuple""#,
        "former_rule",
        "secret: ",
        "ignored: ",
    ] {
        assert!(has(text), "{text}");
    }
    for interlude in [Interlude::Refresh, Interlude::Upgrade, Interlude::Import] {
        assert!(cases.iter().any(|case| case.interlude == interlude));
    }
}
