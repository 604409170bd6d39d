use ferrospan_property::proto::{from_bytes, from_struct, to_struct};
use ferrospan_property::{MAX_DEPTH, Map};
use proptest::prelude::*;
use prost::Message;

use crate::generate::{self, bag, nested};

fn bytes_of(bag: &Map) -> Vec<u8> {
    to_struct(bag).unwrap().encode_to_vec()
}

proptest! {
    #![proptest_config(generate::seeded())]

    #[test]
    fn both_decoders_undo_the_encoder(value in generate::value()) {
        let bag = bag("v", value);
        prop_assert_eq!(&from_struct(to_struct(&bag).unwrap()).unwrap(), &bag);
        prop_assert_eq!(from_bytes(bytes_of(&bag).into()).unwrap(), bag);
    }

    #[test]
    fn damaged_bytes_give_an_error_or_a_sound_bag(
        value in generate::value(),
        at: prop::sample::Index,
        byte: u8,
    ) {
        let mut bytes = bytes_of(&bag("v", value));
        *at.get_mut(&mut bytes) = byte;
        if let Ok(bag) = from_bytes(bytes.into()) {
            prop_assert_eq!(from_bytes(bytes_of(&bag).into()).unwrap(), bag);
        }
    }
}

#[test]
fn a_value_without_a_kind_is_an_error() {
    let fields = [("a".to_owned(), prost_types::Value::default())].into();
    let bag = prost_types::Struct { fields };
    let error = from_bytes(bag.encode_to_vec().into()).unwrap_err();
    assert_eq!(error.to_string(), "a: the value has no kind, not even null");
    assert_eq!(from_struct(bag), Err(error));
}

#[test]
fn the_deepest_bag_fits_half_of_a_default_stack() {
    let round_trip = || {
        let deepest = nested(MAX_DEPTH);
        assert_eq!(from_bytes(bytes_of(&deepest).into()), Ok(deepest));
    };
    let thread = std::thread::Builder::new().stack_size(1 << 20);
    thread.spawn(round_trip).unwrap().join().unwrap();
}

#[test]
fn runaway_nesting_is_refused() {
    // Built backwards, so that each level only appends its header.
    let mut reversed = Vec::new();
    let mut enclose = |header: &[u8]| {
        let mut bytes = header.to_vec();
        prost::encode_length_delimiter(reversed.len(), &mut bytes).unwrap();
        reversed.extend(bytes.into_iter().rev());
    };
    for _ in 0..100_000 {
        enclose(b"\x2a"); // Value.struct_value
        enclose(b"\x0a\x01a\x12"); // an entry's key, then its value
        enclose(b"\x0a"); // Struct.fields
    }
    reversed.reverse();
    let error = from_bytes(reversed.into()).unwrap_err();
    assert_eq!(error.path().segments().len(), MAX_DEPTH);
}
