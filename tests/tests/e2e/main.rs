//! End-to-end tests, with a module for each topic.
#![allow(
    clippy::unwrap_used,
    reason = "a panic is how a test's helper fails it"
)]

mod aws;
mod bad_input;
mod command_line;
mod components;
mod differential;
mod downstream;
mod engine;
mod extensions;
mod functions;
mod install;
mod installing;
mod life_cycle;
mod native;
mod postgresql;
mod previews;
mod providers;
mod release;
mod rules;
mod safety;
mod sdks;
mod start_up;
mod takeover;
mod versions;
mod wrapper;
