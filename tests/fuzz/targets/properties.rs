//! A bag of properties.

#![no_main]

use ferrospan_property::proto;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Ok(properties) = proto::from_bytes(input.to_vec().into())
        && let Ok(encoded) = proto::to_struct(&properties)
    {
        assert_eq!(proto::from_struct(encoded).ok(), Some(properties));
    }
});
