//! Between the protocol's messages and ours.

pub(super) mod component;
mod diff;
pub(super) mod monitor;
pub(super) mod reply;
pub(super) mod request;
