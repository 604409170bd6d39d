#![doc = include_str!("../README.md")]

mod change;
mod conclude;
mod inputs;
mod matching;
mod node;
mod note;
mod outcome;
mod printed;
mod render;
mod replace;
mod secrets;
mod shape;
mod unknowns;
mod unseen;
mod walk;

pub use change::{Change, diff};
pub use inputs::{Ignored, carry_secrets, ignore_changes, refresh_inputs};
pub use outcome::{Action, Diff, Entry, Kind};
pub use shape::{Member, Shape};
