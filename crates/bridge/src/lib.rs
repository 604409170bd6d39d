#![doc = include_str!("../README.md")]

// From the top down: a module imports only from those after it, which a test enforces.
#[cfg(any(test, feature = "fuzzing"))]
pub mod fuzzing;

// Pulumi's calls.
mod wrapper;

mod provider;

// One file for each call, on top of the run's ledger.
mod invoke;
mod resource;

mod ledger;

// One side's schemas, messages, states and values as the other's.
mod report;
mod schema;
mod state;

mod asset;
mod convert;

// One opened provider.
mod package;

// Names and customizations.
mod customization;
mod secrets;
mod shape;

mod go_json;
mod mapping;
mod transfer;

#[cfg(any(test, feature = "fuzzing"))]
#[cfg_attr(not(test), allow(dead_code))]
#[allow(clippy::unwrap_used, reason = "only tests and fuzzing use it")]
mod testing;

pub use ferrospan_terraform::Kind;

pub use crate::customization::{ResourceCustomization, TokenNaming};
pub use crate::mapping::{AssetForm, AssetInput, AutoName, HashFormat, TypeName};
pub use crate::package::{PackageFlags, Parameter, Plugin};
pub use crate::provider::Bridge;
pub use crate::schema::{Finding, Severity};
pub use crate::state::MISSING_ID;
pub use crate::transfer::{
    Adopted, Argument, Arguments, Configured, Given, Setting, TerraformObject,
};
pub use crate::wrapper::Wrapper;
