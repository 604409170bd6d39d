//! Tests through the public API. Those of the server use the generated gRPC client on loopback.
#![cfg(test)]

mod components;
mod engine;
mod errors;
mod harness;
mod lifetime;
mod limits;
mod list;
mod messages;
mod native;
mod parameterized;
mod project;
mod testing;
