//! Tests through the public API, and through the generated gRPC client on a loopback port.
#![cfg(test)]

mod callbacks;
mod handles;
mod typed;
