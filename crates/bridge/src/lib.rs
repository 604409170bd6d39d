#![doc = include_str!("../README.md")]

mod bridge;
mod config;
mod convert;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod go_json;
mod inputs;
mod invoke;
mod mapping;
mod naming;
mod package;
mod plugin;
mod report;
mod resource;
mod schema;
mod secrets;
mod served;
mod session;
mod shape;
mod state;
#[cfg(any(test, fuzzing))]
#[cfg_attr(fuzzing, allow(dead_code))]
#[allow(clippy::unwrap_used, reason = "only tests and fuzzing use it")]
mod testing;
mod validation;
mod wrapper;

pub use ferrospan_terraform::Kind;

pub use crate::bridge::Bridge;
pub use crate::inputs::ResourceInputs;
pub use crate::package::install_request;
pub use crate::plugin::Plugin;
pub use crate::validation::{Finding, Severity};
pub use crate::wrapper::{AutoName, ResourceCustomization, TokenNaming, TypeName, Wrapper};
