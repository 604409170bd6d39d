//! Terraform's MessagePack.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| ferrospan_terraform::fuzzing::msgpack(input));
