//! Tests of the public API.
#![cfg(test)]

mod dependency;
mod encoding;
mod generate;
mod path;
#[cfg(feature = "proto")]
mod proto;
mod secrets;
mod typed;
mod value;
