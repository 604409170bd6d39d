//! End-to-end tests, with a module for each topic.
#![allow(clippy::unwrap_used, reason = "a panic is how a test's helper fails it")]
