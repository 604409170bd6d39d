//! Between the protocol's messages and ours.

mod diff;
pub(super) mod reply;
pub(super) mod request;
