//! The component, driven as the engine drives it.
#![allow(
    clippy::unwrap_used,
    reason = "a panic is how a test's helper fails it"
)]

mod actions;
mod conditions;
mod depends_on;
mod engine;
mod files;
mod includes;
mod mistakes;
mod reach;
mod support;
mod tags;
