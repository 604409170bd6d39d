#![doc = include_str!("../README.md")]
// Empty on purpose: Cargo runs the examples in the documentation of a library only.
