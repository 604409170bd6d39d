//! Exact diffs of Pulumi resources, as paths and kinds.

mod outcome;

pub use outcome::{Action, Diff, Entry, Kind};
