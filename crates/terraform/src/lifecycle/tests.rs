use super::plan::effective_paths;
use super::propose::propose;
use super::validity::Versions;
use super::violation::Violation;
use super::*;
use crate::schema::testing::{block, blocks, member, string, value};
use crate::value::hash_of;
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

fn paths(violations: Vec<Violation>) -> Vec<String> {
    violations
        .iter()
        .map(|found| found.path.to_string())
        .collect()
}

fn inconsistencies(schema: &Block, planned: &Value, actual: &Value) -> Vec<String> {
    let ty = schema.implied_type();
    paths(consistency::violations(schema, &ty, planned, actual))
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
        inconsistencies(&schema, &planned, &value(&schema, actual))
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
    assert_eq!(check(Nesting::List, r#"{"rule":[]}"#), ["rule"]);
    // OpenTofu does not look into a collection of blocks that is null on either side.
    assert_eq!(check(Nesting::List, "{}"), [""; 0]);
    let unfinished = r#"{"rule":[{"name":"a","id":"?"},{"name":"b","id":"?"}]}"#;
    assert_eq!(
        check(Nesting::List, unfinished),
        ["rule[0].id", "rule[1].id"]
    );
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
        effective(&["same", "new", "pw", "new"]),
        (vec![path("new"), path("pw")], vec![])
    );
    assert_eq!(paths(effective(&["absent"]).1), ["absent"]);
}

#[test]
fn a_null_that_comes_or_goes_with_its_block_forces_a_replacement() {
    let schema = rules(Nesting::List);
    let [rule, name] = ["rule", "name"].map(|name| Step::Attribute(name.into()));
    let path = Path::from_iter([rule, Step::Index(0), name]);
    let [none, one] = [r#"{"rule":[]}"#, r#"{"rule":[{}]}"#].map(|json| value(&schema, json));
    let count = |prior, planned| {
        let paths = effective_paths(&schema, [path.clone()], prior, planned);
        paths.0.len()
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

#[test]
fn a_deferred_plan_knows_only_what_is_configured() {
    let schema = block([
        ("given", string("oc")),
        ("chosen", string("oc")),
        ("unset", string("o")),
        ("pw", string("ow")),
        ("rule", blocks(Nesting::Set, rule())),
    ]);
    let config = value(&schema, r#"{"given":"1","pw":"p","rule":[{"name":"a"}]}"#);
    let expected = r#"{"given":"1","chosen":"?","rule":[{"name":"a","id":"?"}]}"#;
    assert!(plan::undecided(&schema, &config) == value(&schema, expected));
}

#[test]
fn sets_of_attributes_are_counted_in_a_plan_and_sets_of_blocks_are_not() {
    let check = |schema: Block, config, planned| {
        let values = Versions {
            prior: &Value::Null,
            config: &value(&schema, config),
            planned: &value(&schema, planned),
        };
        paths(validity::violations(&schema, values))
    };
    let attributes = || {
        let nested = Body::Attributes(Nested::new(Nesting::Set, rule()));
        block([("rule", member("o", nested))])
    };
    let (none, one) = (r#"{"rule":[]}"#, r#"{"rule":[{"name":"a","id":"?"}]}"#);
    let two = r#"{"rule":[{"name":"a"},{"name":"?"}]}"#;
    assert_eq!(check(rules(Nesting::Set), none, one), [""; 0]);
    assert_eq!(check(rules(Nesting::Set), none, "{}"), ["rule"]);
    assert_eq!(check(attributes(), none, one), ["rule"]);
    assert_eq!(check(attributes(), two, one), [""; 0]);
}

#[test]
fn a_dynamic_result_may_be_retyped_and_may_fill_an_untyped_null() {
    let schema = block([("any", member("c", Body::Leaf(Type::Dynamic)))]);
    let is_consistent = |planned: &str, actual: &str| {
        let [planned, actual] =
            [planned, actual].map(|it| value(&schema, &format!(r#"{{"any":{it}}}"#)));
        inconsistencies(&schema, &planned, &actual).is_empty()
    };
    let text = r#"{"type":"string","value":"x"}"#;
    assert!(is_consistent("null", text));
    assert!(!is_consistent(text, "null"));

    let list = r#"{"type":["list","string"],"value":["b","a"]}"#;
    let set = r#"{"type":["set","string"],"value":["a","b"]}"#;
    assert!(is_consistent(list, set) && is_consistent(set, list));
    assert!(!is_consistent(list, &set.replace("set", "list")));

    let holding =
        |ty, value| format!(r#"{{"type":["object",{{"k":"{ty}"}}],"value":{{"k":{value}}}}}"#);
    let map = r#"{"type":["map","string"],"value":{"k":"x"}}"#;
    assert!(is_consistent(&holding("dynamic", text), map));
    assert!(is_consistent(&holding("dynamic", "null"), map));
    assert!(!is_consistent(&holding("string", "null"), map));
}

/// Comparing each element with every other would take many minutes at this size.
#[test]
fn large_sets_are_paired_in_linear_time() {
    const SIZE: usize = 10_000;

    for nesting in [Nesting::List, Nesting::Set] {
        // Elements differ only in a nested block, and the computed members order them otherwise.
        let inner = block([("name", string("o")), ("id", string("c"))]);
        let outer = block([("id", string("c")), ("inner", blocks(nesting, inner))]);
        let schema = block([("rule", blocks(Nesting::Set, outer))]);
        let with_ids = |id: &dyn Fn(usize) -> String| {
            let rule = |n| format!(r#"{{"id":{0},"inner":[{{"name":"{n}","id":{0}}}]}}"#, id(n));
            let rules = Vec::from_iter((0..SIZE).map(rule)).join(",");
            value(&schema, &format!(r#"{{"rule":[{rules}]}}"#))
        };
        let mut state = with_ids(&|n| format!(r#""{}""#, hash_of(n)));
        state.sort_sets();
        let planned = with_ids(&|_| r#""?""#.into());
        assert_eq!(inconsistencies(&schema, &planned, &state), [""; 0]);

        // A nested set with a computed member defeats pairing, as it does in OpenTofu.
        let config = with_ids(&|_| "null".into());
        let expected = if nesting == Nesting::List {
            &state
        } else {
            &config
        };
        assert!(propose(&schema, &state, &config).is_like(expected));
    }
}

#[test]
fn deeply_nested_sets_are_checked_once_at_each_level() {
    let (mut schema, mut json) = (rule(), r#"{"id":"ID"}"#.to_owned());
    for _ in 0..50 {
        schema = block([("rule", blocks(Nesting::Set, schema))]);
        json = format!(r#"{{"rule":[{json}]}}"#);
    }
    let planned = value(&schema, &json.replace("ID", "?"));
    let actual = value(&schema, &json);
    assert_eq!(inconsistencies(&schema, &planned, &actual), [""; 0]);
}
