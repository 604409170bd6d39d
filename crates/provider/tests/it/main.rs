//! Tests of the server, through the generated gRPC client on a loopback port.
#![cfg(test)]

mod components;
mod engine;
mod errors;
mod harness;
mod lifetime;
mod limits;
mod messages;
