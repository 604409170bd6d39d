use std::collections::BTreeMap;

use ferrospan_property::{Path, Value, from_value, to_value};
use proptest::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::generate::{self, SIGNATURE_KEY, bag};

#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Service {
    display_name: Option<String>,
    rules: Vec<Rule>,
    weights: BTreeMap<String, f64>,
    ignore: Vec<Path>,
    extra: Value,
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
enum Rule {
    Deny,
    Port(u16),
    Range(u16, u16),
    Quota { bytes: u64 },
}

proptest! {
    #![proptest_config(generate::seeded())]

    #[test]
    fn a_value_field_keeps_any_kind(extra in generate::value()) {
        let service = Service { extra, ..Service::default() };
        let value = to_value(&service).unwrap();
        prop_assert_eq!(&value.as_object().unwrap()["extra"], &service.extra);
        prop_assert_eq!(from_value::<Service>(&value).unwrap(), service);
    }
}

#[test]
fn shapes_are_those_of_serde_json() {
    let quota = Rule::Quota { bytes: 1 << 53 };
    let service = Service {
        display_name: Some("api".into()),
        rules: vec![Rule::Deny, Rule::Port(80), Rule::Range(1, 9), quota],
        weights: [("a".into(), 0.5), ("b".into(), 2.0)].into(),
        ignore: vec!["a[*]".parse().unwrap()],
        extra: Value::Null,
    };
    let value = to_value(&service).unwrap();
    assert_eq!(Value::from_json(json!(service)).unwrap(), value);
    assert_eq!(from_value(&value), Ok(service));
}

#[test]
fn a_mismatch_names_its_place_and_quotes_no_value() {
    let rules = |rule| bag("rules", vec![Value::from_json(rule).unwrap()]);
    for (bag, message) in [
        (
            rules(json!({"Port": "hunter2"})),
            "rules[0].Port: expected u16, found a string",
        ),
        (
            rules(json!({"Port": 70000})),
            "rules[0].Port: the value is not a valid u16",
        ),
        (
            rules(json!({"Range": [1, 2, 3]})),
            "rules[0].Range: expected 2 elements, found 3",
        ),
        (
            rules(json!({"Quota": {}})),
            "rules[0].Quota: missing field `bytes`",
        ),
        (
            rules(json!("hunter2")),
            "rules[0]: expected one of: Deny, Port, Range, Quota",
        ),
        (
            bag("displayName", Value::Unknown),
            "displayName: expected a string, found an unknown value",
        ),
        (
            bag("weights", Value::secret(bag("a", 1))),
            "weights: expected a map, found a secret",
        ),
    ] {
        let error = from_value::<Service>(&bag.into()).unwrap_err();
        assert_eq!(error.to_string(), message);
    }
}

#[test]
fn a_member_that_no_field_names_may_be_of_any_kind() {
    let value = bag("other", Value::secret(Value::Unknown)).into();
    assert_eq!(from_value(&value), Ok(Service::default()));
}

#[test]
fn nothing_is_silently_changed_on_the_way_in() {
    let place =
        |written: Result<Value, ferrospan_property::Error>| written.unwrap_err().path().to_string();
    let inexact = Rule::Quota {
        bytes: (1 << 53) + 1,
    };
    assert_eq!(place(to_value(&[inexact])), "[0].Quota.bytes");
    assert_eq!(place(to_value(&BTreeMap::from([("a", f64::NAN)]))), "a");
    assert_eq!(
        place(to_value(&[BTreeMap::from([(SIGNATURE_KEY, 1)])])),
        "[0]"
    );
    assert_eq!(place(to_value(&[BTreeMap::from([(1, 1)])])), "[0]");
}
