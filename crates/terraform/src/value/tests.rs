use proptest::collection::{btree_map, vec};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::salvage::{Encoded, salvage};
use super::*;

fn ty(json: &str) -> Type {
    Type::parse(json.as_bytes()).unwrap()
}

fn number(text: &str) -> Value {
    Value::Number(text.parse().unwrap())
}

fn any_type() -> impl Strategy<Value = Type> {
    let leaves = vec![Type::Bool, Type::Number, Type::String, Type::Dynamic];
    proptest::sample::select(leaves).prop_recursive(3, 16, 3, |inner| {
        prop_oneof![
            inner.clone().prop_map(|ty| Type::List(Box::new(ty))),
            inner.clone().prop_map(|ty| Type::Set(Box::new(ty))),
            inner.clone().prop_map(|ty| Type::Map(Box::new(ty))),
            vec(inner.clone(), 0..3).prop_map(Type::Tuple),
            btree_map("[a-c]", inner, 0..3).prop_map(Type::object),
        ]
    })
}

fn any_value(of: &Type) -> BoxedStrategy<Value> {
    let known = match of {
        Type::Bool => any::<bool>().prop_map(Value::Bool).boxed(),
        Type::Number => "-?[0-9]{1,30}(\\.[0-9]{1,20})?"
            .prop_map(|text| number(&text))
            .boxed(),
        Type::String => ".{0,40}".prop_map(|text| Value::string(&text)).boxed(),
        Type::List(of) => vec(any_value(of), 0..3).prop_map(Value::List).boxed(),
        Type::Set(of) => vec(any_value(of), 0..3).prop_map(Value::set).boxed(),
        Type::Map(of) => btree_map("[a-z.]{0,3}", any_value(of), 0..3)
            .prop_map(Value::Map)
            .boxed(),
        Type::Tuple(types) => Vec::from_iter(types.iter().map(any_value))
            .prop_map(Value::Tuple)
            .boxed(),
        Type::Object { attributes, .. } => {
            let names = Vec::from_iter(attributes.keys().cloned());
            Vec::from_iter(attributes.values().map(any_value))
                .prop_map(move |values| Value::Object(names.iter().cloned().zip(values).collect()))
                .boxed()
        }
        Type::Dynamic => {
            let concrete = ty(r#"["tuple",["number",["set","string"]]]"#);
            any_value(&concrete)
                .prop_map(move |value| Value::dynamic(concrete.clone(), value))
                .boxed()
        }
    };
    prop_oneof![1 => Just(Value::Null), 1 => Just(Value::Unknown), 10 => known].boxed()
}

fn any_typed_value() -> impl Strategy<Value = (Type, Value)> {
    any_type().prop_flat_map(|ty| (Just(ty.clone()), any_value(&ty)))
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn values_survive_msgpack((ty, value) in any_typed_value()) {
        let bytes = msgpack::encode(&value, &ty).unwrap();
        prop_assert_eq!(msgpack::decode(&bytes, &ty).unwrap(), value);
    }

    #[test]
    fn exactly_the_known_values_survive_json((ty, value) in any_typed_value()) {
        match value.to_json() {
            Ok(json) => prop_assert_eq!(Value::from_json(&json, &ty).unwrap(), value),
            Err(_) => prop_assert!(!value.is_wholly_known()),
        }
    }

    #[test]
    fn binary_strings_and_keys_survive_state_json(mut binary in vec(any::<u8>(), 0..30)) {
        // A letter with a separate accent, and then a byte that no text has.
        binary.extend(b"e\xcc\x81\xff");
        let string = [&[0xd9, binary.len() as u8][..], &binary].concat();
        let of = ty(r#"["map","string"]"#);
        let decoded = msgpack::decode(&[&[0x81][..], &string, &string].concat(), &of).unwrap();
        let stored = Value::from_json(&decoded.to_json().unwrap(), &of).unwrap();
        let sent = msgpack::encode(&stored, &of).unwrap();
        prop_assert_eq!(sent.windows(binary.len()).filter(|it| *it == binary).count(), 2);
        prop_assert_eq!(stored, decoded);
    }

    #[test]
    fn whatever_is_salvaged_has_the_type(
        (ty, value) in any_typed_value(),
        place: prop::sample::Index,
        byte: u8,
    ) {
        let mut bytes = msgpack::encode(&value, &ty).unwrap();
        *place.get_mut(&mut bytes) = byte;
        if let Ok(found) = salvage(Encoded::Msgpack(&bytes), &ty, &value) {
            prop_assert!(msgpack::encode(&found.value, &ty).is_ok());
            prop_assert_eq!(found.flaws.is_empty(), msgpack::decode(&bytes, &ty).is_ok());
        }
    }

    #[test]
    fn types_survive_json(ty in any_type()) {
        prop_assert_eq!(Type::parse(ty.to_json().to_string().as_bytes()).unwrap(), ty);
    }

    #[test]
    fn truncated_msgpack_is_an_error((ty, value) in any_typed_value(), cut: prop::sample::Index) {
        let bytes = msgpack::encode(&value, &ty).unwrap();
        prop_assert!(msgpack::decode(&bytes[..cut.index(bytes.len())], &ty).is_err());
    }

    #[test]
    fn altered_msgpack_is_an_error_or_a_value_of_the_type(
        (ty, value) in any_typed_value(),
        place: prop::sample::Index,
        byte: u8,
    ) {
        let mut bytes = msgpack::encode(&value, &ty).unwrap();
        *place.get_mut(&mut bytes) = byte;
        if let Ok(decoded) = msgpack::decode(&bytes, &ty) {
            prop_assert!(msgpack::encode(&decoded, &ty).is_ok());
        }
    }
}

#[test]
fn a_number_is_the_same_in_every_wire_form() {
    let as_float = [&[0xcb][..], &0.1_f64.to_be_bytes()].concat();
    assert_eq!(msgpack::decode(&as_float, &Type::Number), Ok(number("0.1")));
    assert_eq!(
        msgpack::decode(b"\xa40.10", &Type::Number),
        Ok(number("0.1"))
    );
    assert_eq!(
        msgpack::decode(b"\xa31e3", &Type::Number),
        Ok(number("1000"))
    );
    assert_eq!(
        msgpack::decode(&[&[0xcf][..], &[0xff; 8]].concat(), &Type::Number),
        Ok(number("18446744073709551615"))
    );
}

#[test]
fn numbers_beyond_a_float_stay_exact() {
    let big: Number = "9007199254740993".parse().unwrap();
    assert!(!big.fits_f64());
    assert_eq!(big.to_f64(), 9_007_199_254_740_992.0);
    assert!("0.1".parse::<Number>().unwrap().fits_f64());
    assert_eq!(number("1e21").to_json().unwrap(), "1000000000000000000000");
}

#[test]
fn absurd_numbers_are_refused() {
    for text in ["NaN", "", "1_000", " 1", "0x10"] {
        assert_eq!(
            text.parse::<Number>(),
            Err(NumberError::Malformed),
            "{text}"
        );
    }
    let digits = |count| "9".repeat(count);
    for text in ["1e999999999", "1e-999999999", "1e4096", &digits(4097)] {
        assert_eq!(text.parse::<Number>(), Err(NumberError::TooLong));
    }
    for text in ["1e4095", "-1e-4096", &format!("-{}", digits(4096))] {
        let longest: Number = text.parse().unwrap();
        assert_eq!(longest.to_string().parse(), Ok(longest));
    }
}

#[test]
fn a_refined_unknown_is_unknown() {
    let not_null = [0xc7, 3, 12, 0x81, 1, 0xc2];
    assert_eq!(
        msgpack::decode(&not_null, &Type::String),
        Ok(Value::Unknown)
    );
}

#[test]
fn endless_dynamic_nesting_is_refused() {
    let bytes = b"\x92\xc4\x09\"dynamic\"".repeat(100_000);
    let error = msgpack::decode(&bytes, &Type::Dynamic).unwrap_err();
    assert!(error.to_string().contains("deeper than 128"), "{error}");
}

#[test]
fn errors_give_the_path_but_no_data() {
    let of = ty(r#"["object",{"env":["map",["list","bool"]]}]"#);
    let error = Value::from_json(r#"{"env":{"hunter2":[true,"hunter2"]}}"#, &of).unwrap_err();
    assert_eq!(
        error.to_string(),
        "something other than a bool at env[...][1]"
    );
    assert_eq!(format!("{:?}", Value::string("hunter2")), "<a string>");
}

#[test]
fn strings_are_composed() {
    assert_eq!(Value::string("e\u{301}"), Value::string("\u{e9}"));
}

#[test]
fn sets_merge_known_elements_and_sort_as_terraform_does() {
    let (nine, ten) = (number("9"), number("10"));
    let elements = [
        &Value::Null,
        &ten,
        &Value::Unknown,
        &nine,
        &Value::Unknown,
        &ten,
    ];
    let set = Value::set(elements.map(Value::clone).to_vec());
    let expected = [nine, ten, Value::Unknown, Value::Unknown, Value::Null];
    assert_eq!(set.elements().unwrap(), expected);

    // Inside a compound element, numbers sort as text.
    let lists = ["9", "10"].map(|text| Value::List(vec![number(text)]));
    assert_eq!(Value::set(lists.to_vec()).to_json().unwrap(), "[[10],[9]]");
}

#[test]
fn equality_ignores_set_order_but_tells_null_from_empty() {
    let of = ty(r#"["set",["set","string"]]"#);
    let read = |json| Value::from_json(json, &of).unwrap();
    assert_eq!(read(r#"[["a","b"],["c"]]"#), read(r#"[["c"],["b","a"]]"#));
    assert_ne!(read("[[]]"), read("[null]"));
}

#[test]
fn text_with_noncharacters_stays_text() {
    let table = String::from_iter('\u{fdd0}'..='\u{fdef}');
    let reversed = String::from_iter(table.chars().rev());
    // These pairs would spell the two bytes of a letter, which are never spelt so.
    let letter = "\u{fdec}\u{fdd3}\u{fdea}\u{fdd9}";
    for text in [&*table, &reversed, letter, "\u{fffd}\u{f780}\u{10ff80}"] {
        let sent = msgpack::encode(&Value::string(text), &Type::String).unwrap();
        assert!(sent.ends_with(text.as_bytes()));
    }
}

#[test]
fn only_the_unusable_parts_of_an_object_fall_back() {
    let of = r#"["object",{"id":"string","size":"number","rule":["list",["object",{"a":"bool","b":"bool"}]]}]"#;
    let planned = r#"{"id":"planned","size":1,"rule":[{"a":false,"b":false}]}"#;
    let planned = Value::from_json(planned, &ty(of)).unwrap();
    let reply = r#"{"id":"real","size":1e9999,"rule":[{"a":true,"b":"yes"}],"extra":[[1]]}"#;
    let reply = Encoded::Json(json::well_formed(reply).unwrap());
    let found = salvage(reply, &ty(of), &planned).unwrap();
    assert_eq!(
        found.value.to_json().unwrap(),
        r#"{"id":"real","rule":[{"a":true,"b":false}],"size":1}"#
    );
    assert_eq!(
        Vec::from_iter(found.flaws.iter().map(ValueError::to_string)),
        [
            "something other than a bool at rule[0].b",
            "a number of more than 4096 digits at size",
            "an attribute that its schema lacks at the top level"
        ]
    );
    assert!(salvage(Encoded::Msgpack(b"\x81\xa2id\xc1"), &ty(of), &planned).is_err());
}

#[test]
fn dynamic_values_are_alike_whatever_their_types() {
    let read = |of: &str, value: &str| {
        let json = format!(r#"{{"type":{of},"value":{value}}}"#);
        Value::from_json(&json, &Type::Dynamic).unwrap()
    };
    let list = read(r#"["list",["map","number"]]"#, r#"[{"k":1},{"k":2}]"#);
    let tuple = r#"["tuple",[["object",{"k":"dynamic"}],["map","number"]]]"#;
    assert!(list.is_like(&read(
        tuple,
        r#"[{"k":{"type":"number","value":1}},{"k":2}]"#
    )));
    let swapped = r#"[{"k":2},{"k":1}]"#;
    assert!(list.is_like(&read(r#"["set",["map","number"]]"#, swapped)));
    assert!(!list.is_like(&read(r#"["list",["map","number"]]"#, swapped)));
    assert!(!list.is_like(&read(
        r#"["list",["map","string"]]"#,
        r#"[{"k":"1"},{"k":"2"}]"#
    )));
    assert!(!read(r#"["list","bool"]"#, "[]").is_like(&read(r#"["map","bool"]"#, "{}")));
}
