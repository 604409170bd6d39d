use super::plan::effective_paths;
use super::propose::propose;
use super::validity::Versions;
use super::*;
use crate::schema::testing::{block, blocks, member, string, value};
use crate::{Body, Nested, Nesting, Path, Step};

fn rule() -> Block {
    block([("name", string("o")), ("id", string("c"))])
}

fn rules(nesting: Nesting) -> Block {
    block([("rule", blocks(nesting, rule()))])
}

#[track_caller]
fn check_proposal(schema: &Block, prior: &str, config: &str, expected: &str) {
    let proposed = propose(schema, &value(schema, prior), &value(schema, config));
    assert!(
        proposed == value(schema, expected),
        "{:?}",
        proposed.to_json()
    );
}

fn paths(diagnostics: Vec<Diagnostic>) -> Vec<String> {
    diagnostics
        .iter()
        .map(|found| found.path.to_string())
        .collect()
}

#[test]
fn unset_computed_attributes_keep_their_prior_value() {
    let schema = block([("a", string("o")), ("b", string("oc")), ("c", string("oc"))]);
    check_proposal(
        &schema,
        r#"{"a":"1","b":"2","c":"3"}"#,
        r#"{"c":"?"}"#,
        r#"{"b":"2","c":"?"}"#,
    );
    check_proposal(&schema, "null", r#"{"a":"1"}"#, r#"{"a":"1"}"#);
}

#[test]
fn lists_pair_by_index_and_sets_by_content() {
    let prior = r#"{"rule":[{"name":"a","id":"1"},{"name":"b","id":"2"}]}"#;
    let config = r#"{"rule":[{"name":"b"},{"name":"c"}]}"#;
    let by_index = r#"{"rule":[{"name":"b","id":"1"},{"name":"c","id":"2"}]}"#;
    check_proposal(&rules(Nesting::List), prior, config, by_index);
    let by_content = r#"{"rule":[{"name":"b","id":"2"},{"name":"c"}]}"#;
    check_proposal(&rules(Nesting::Set), prior, config, by_content);
}

#[test]
fn an_unknown_element_with_a_predecessor_is_proposed_member_by_member() {
    let listed = member("o", Body::Attributes(Nested::new(Nesting::List, rule())));
    let schema = block([("rule", listed)]);
    let config = &Value::Object([("rule".into(), Value::List(vec![Value::Unknown]))].into());
    assert!(propose(&schema, &Value::Null, config) == *config);
    let prior = &value(&schema, r#"{"rule":[{"name":"a"}]}"#);
    let planned = &propose(&schema, prior, config);
    assert!(*planned == value(&schema, r#"{"rule":[{"name":"?","id":"?"}]}"#));
    let values = Versions {
        prior,
        config,
        planned,
    };
    assert_eq!(validity::violations(&schema, values), []);
    assert!(propose(&rules(Nesting::List), prior, config) == *config);
}

#[test]
fn a_computed_set_inside_a_set_element_defeats_pairing() {
    let ips = member("c", Body::Leaf(Type::Set(Box::new(Type::String))));
    let schema = block([(
        "rule",
        blocks(Nesting::Set, block([("name", string("o")), ("ips", ips)])),
    )]);
    let config = r#"{"rule":[{"name":"a"}]}"#;
    check_proposal(
        &schema,
        r#"{"rule":[{"name":"a","ips":["x"]}]}"#,
        config,
        config,
    );
}

#[test]
fn a_computed_nested_attribute_that_the_user_had_set_is_removed() {
    let nested = Body::Attributes(Nested::new(Nesting::Single, rule()));
    let schema = block([("rule", member("oc", nested))]);
    check_proposal(&schema, r#"{"rule":{"name":"a","id":"1"}}"#, "{}", "{}");
    check_proposal(
        &schema,
        r#"{"rule":{"id":"1"}}"#,
        "{}",
        r#"{"rule":{"id":"1"}}"#,
    );
}

#[test]
fn a_plan_may_only_compute_or_keep_values() {
    let schema = rules(Nesting::List);
    let check = |planned| {
        let values = Versions {
            prior: &value(&schema, r#"{"rule":[{"name":"A","id":"1"}]}"#),
            config: &value(&schema, r#"{"rule":[{"name":"a"}]}"#),
            planned: &value(&schema, planned),
        };
        paths(validity::violations(&schema, values))
    };
    assert_eq!(check(r#"{"rule":[{"name":"a","id":"?"}]}"#), [""; 0]);
    assert_eq!(check(r#"{"rule":[{"name":"A","id":"1"}]}"#), [""; 0]);
    assert_eq!(check(r#"{"rule":[{"name":"z"}]}"#), ["rule[0].name"]);
    assert_eq!(check(r#"{"rule":[]}"#), ["rule"]);
    assert_eq!(check("null"), ["the top level"]);
}

#[test]
fn a_result_may_only_resolve_unknowns() {
    let check = |nesting, actual| {
        let schema = rules(nesting);
        let planned = value(
            &schema,
            r#"{"rule":[{"name":"a","id":"?"},{"name":"b","id":"2"}]}"#,
        );
        paths(consistency::violations(&planned, &value(&schema, actual)))
    };
    let reordered = r#"{"rule":[{"name":"b","id":"2"},{"name":"a","id":"1"}]}"#;
    assert_eq!(check(Nesting::Set, reordered), [""; 0]);
    assert_eq!(
        check(Nesting::List, reordered),
        ["rule[0].name", "rule[1].id", "rule[1].name"]
    );
    assert_eq!(
        check(Nesting::Set, r#"{"rule":[{"name":"a","id":"1"}]}"#),
        ["rule"]
    );
    assert_eq!(check(Nesting::List, "{}"), ["rule"]);
}

#[test]
fn only_changed_or_write_only_paths_force_a_replacement() {
    let schema = block([
        ("same", string("o")),
        ("new", string("o")),
        ("pw", string("ow")),
    ]);
    let path = |name: &str| Path::from_iter([Step::Attribute(name.into())]);
    let prior = value(&schema, r#"{"same":"1"}"#);
    let planned = value(&schema, r#"{"same":"1","new":"?"}"#);
    let effective = |names: &[&str]| {
        effective_paths(&schema, names.iter().copied().map(path), &prior, &planned)
    };
    assert_eq!(
        effective(&["same", "new", "pw", "new"]).unwrap(),
        [path("new"), path("pw")]
    );
    assert!(effective(&["absent"]).is_err());
}

#[test]
fn a_null_that_comes_or_goes_with_its_block_forces_a_replacement() {
    let schema = rules(Nesting::List);
    let [rule, name] = ["rule", "name"].map(|name| Step::Attribute(name.into()));
    let path = Path::from_iter([rule, Step::Index(0), name]);
    let [none, one] = [r#"{"rule":[]}"#, r#"{"rule":[{}]}"#].map(|json| value(&schema, json));
    let count = |prior, planned| {
        let paths = effective_paths(&schema, [path.clone()], prior, planned);
        paths.unwrap().len()
    };
    assert_eq!(count(&none, &one), 1);
    assert_eq!(count(&one, &none), 1);
    assert_eq!(count(&one, &one), 0);
}

#[test]
fn attributes_that_the_schema_lost_are_dropped_at_any_depth() {
    let mut state = value(&rules(Nesting::List), r#"{"rule":[{"name":"a","id":"1"}]}"#);
    let current = block([(
        "rule",
        blocks(Nesting::List, block([("name", string("o"))])),
    )]);
    read::drop_unknown_attributes(&mut state, &current.implied_type());
    assert_eq!(state.to_json().unwrap(), r#"{"rule":[{"name":"a"}]}"#);
}
