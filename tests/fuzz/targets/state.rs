//! A resource's stored outputs.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| ferrospan_bridge::fuzzing::state(input));
