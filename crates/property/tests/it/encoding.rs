use ferrospan_property::*;
use proptest::prelude::*;
use serde_json::json;

use crate::generate::{self, SIGNATURE_KEY as KEY, bag, nested};

const SECRET: &str = "1b47061264138c4ac30d75fd1eb44270";
const ASSET: &str = "c44067f5952c0a294b673a41bacd8c17";
const ARCHIVE: &str = "0def7320c3a5731c473e5ecbe6d01bc7";
const RESOURCE: &str = "5cf8f73096256a8f31e491e813e4eb8e";
const OUTPUT: &str = "d0e6a833031e9bbcd3f4e8bde6ca49a4";
const BYTES: &str = "803fd3297a5875dc03ca845dda5d2a98";
const UNKNOWN: &str = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";
const URN: &str = "urn:pulumi:dev::shop::a:b:C::c";

proptest! {
    #![proptest_config(generate::seeded())]

    #[test]
    fn json_text_round_trips(value in generate::value()) {
        let text = serde_json::to_string(&value).unwrap();
        prop_assert_eq!(serde_json::from_str::<Value>(&text).unwrap(), value);
    }
}

#[test]
fn each_kind_has_the_engines_spelling() {
    let urn: Urn = URN.parse().unwrap();
    let reference = |id| Value::from(ResourceReference::new(urn.clone(), id));
    let file = Asset::new(AssetSource::Text("hi".into()));
    let files = [("f".into(), ArchiveEntry::Asset(file))].into();
    let output = Output::new(Value::Null).with_secret(true);
    let cases = [
        (Value::Unknown, json!(UNKNOWN)),
        (3.into(), json!(3)),
        (
            Value::secret(Value::Null),
            json!({KEY: SECRET, "value": null}),
        ),
        (
            Value::Bytes(vec![0xff]),
            json!({KEY: BYTES, "value": "/w=="}),
        ),
        (Output::new(Value::Unknown).into(), json!({KEY: OUTPUT})),
        (
            output.with_dependencies([urn.clone()]).into(),
            json!({KEY: OUTPUT, "value": null, "secret": true, "dependencies": [URN]}),
        ),
        (
            Archive::new(ArchiveSource::Assets(files)).into(),
            json!({KEY: ARCHIVE, "assets": {"f": {KEY: ASSET, "text": "hi"}}}),
        ),
        (
            reference(ResourceId::Component),
            json!({KEY: RESOURCE, "urn": URN}),
        ),
        (
            reference(ResourceId::Unknown),
            json!({KEY: RESOURCE, "urn": URN, "id": ""}),
        ),
    ];
    for (value, json) in cases {
        assert_eq!(value.to_json().unwrap(), json);
        assert_eq!(Value::from_json(json).unwrap(), value);
    }
}

#[test]
fn every_marker_is_an_unknown() {
    let markers = json!([
        "1c4a061d-8072-4f0a-a4cb-0ff528b18fe7",
        "3eeb2bf0-c639-47a8-9e75-3b44932eb421",
        "6a19a0b0-7e62-4c92-b797-7f8e31da9cc2",
        "dd056dcd-154b-4c76-9bd3-c8f88648b5ff",
        "030794c1-ac77-496b-92df-f27374a8bd58",
        "e48ece36-62e2-4504-bad9-02848725956a",
    ]);
    assert_eq!(
        Value::from_json(markers),
        Ok(vec![Value::Unknown; 6].into())
    );
    let pending = Value::from_json(json!({KEY: RESOURCE, "urn": URN, "id": UNKNOWN}));
    assert!(pending.unwrap().contains_unknown());
}

#[test]
fn malformed_special_values_are_errors_with_a_path() {
    for malformed in [
        json!({KEY: "mine"}),
        json!({KEY: 1}),
        json!({KEY: SECRET}),
        json!({KEY: BYTES, "value": "!"}),
        json!({KEY: OUTPUT, "secret": "yes"}),
        json!({KEY: OUTPUT, "dependencies": ["c"]}),
        json!({KEY: ASSET, "text": "a", "path": "b"}),
        json!({KEY: ARCHIVE, "assets": {"f": 1}}),
        json!({KEY: RESOURCE}),
        json!({KEY: RESOURCE, "urn": URN, "id": 1}),
    ] {
        let error = Value::from_json(json!({"a": [malformed]})).unwrap_err();
        assert_eq!(error.path().to_string(), "a[0]", "{error}");
    }
}

#[test]
fn what_would_read_back_as_something_else_is_refused() {
    for (value, reason) in [
        (Value::from(f64::NAN), "NaN"),
        (f64::INFINITY.into(), "infinite"),
        (UNKNOWN.into(), "reserves this string"),
        (bag(KEY, SECRET).into(), "reserves the key"),
    ] {
        let error = Value::from(bag("tags", value))
            .to_json()
            .unwrap_err()
            .to_string();
        assert!(
            error.starts_with("tags: ") && error.contains(reason),
            "{error}"
        );
    }
}

#[test]
fn an_errors_path_stops_at_a_secret() {
    let value = Value::from(bag("keys", Value::secret(bag("hunter2", f64::NAN))));
    assert_eq!(value.to_json().unwrap_err().path().to_string(), "keys");
    let json = json!({"keys": {KEY: SECRET, "value": {"hunter2": {KEY: 1}}}});
    assert_eq!(
        Value::from_json(json).unwrap_err().path().to_string(),
        "keys"
    );
}

#[test]
fn depth_is_limited_alike_in_both_directions() {
    let deepest = Value::from(nested(MAX_DEPTH));
    let json = deepest.to_json().unwrap();
    assert_eq!(Value::from_json(json.clone()), Ok(deepest.clone()));
    let written = Value::from(vec![deepest]).to_json().unwrap_err();
    let read = Value::from_json(vec![json].into()).unwrap_err();
    assert_eq!(written, read);
    let message = read.to_string();
    assert!(message.ends_with("a...: values may be nested at most 256 levels deep"));
}
