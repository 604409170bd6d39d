//! The crate as its callers see it.

mod cases;
mod decisions;
mod ignore;
mod laws;
mod notes;
mod refresh;
mod scale;
mod secrecy;
mod support;
mod values;
