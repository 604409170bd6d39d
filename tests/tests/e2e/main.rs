//! End-to-end tests, with a module for each topic.
#![allow(
    clippy::unwrap_used,
    reason = "a panic is how a test's helper fails it"
)]

mod assets;
mod aws;
mod bad_input;
mod command_line;
mod components;
mod debugging;
mod differential;
mod downstream;
mod engine;
mod extensions;
mod functions;
mod imports;
mod install;
mod installing;
mod life_cycle;
mod manual;
mod moving;
mod native;
mod plans;
mod postgresql;
mod previews;
mod providers;
mod release;
mod rules;
mod safety;
mod sdks;
mod shaping;
mod start_up;
mod systems;
mod takeover;
mod versions;
mod wrapper;
