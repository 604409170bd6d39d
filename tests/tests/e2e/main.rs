//! End-to-end tests, with a module for each topic.
#![allow(clippy::unwrap_used, reason = "a panic is how a test's helper fails it")]

mod aws;
mod bad_input;
mod differential;
mod engine;
mod functions;
mod install;
mod life_cycle;
mod postgresql;
mod providers;
mod sdks;
mod versions;
