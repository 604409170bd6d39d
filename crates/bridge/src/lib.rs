#![doc = include_str!("../README.md")]

mod bridge;
mod config;
mod convert;
mod go_json;
mod invoke;
mod mapping;
mod naming;
mod package;
mod plugin;
mod report;
mod resource;
mod schema;
mod secrets;
mod session;
mod shape;
mod state;
#[cfg(test)]
mod testing;
mod validation;
mod wrapper;

pub use crate::bridge::Bridge;
pub use crate::package::install_request;
pub use crate::plugin::Plugin;
pub use crate::validation::{Finding, Severity};
pub use crate::wrapper::{AutoName, ResourceCustomization, TokenNaming, TypeName, Wrapper};
