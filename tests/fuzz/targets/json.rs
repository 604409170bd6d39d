//! Terraform's JSON.

#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| ferrospan_terraform::fuzzing::json(input));
