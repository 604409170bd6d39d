#![doc = include_str!("../README.md")]

mod cache;
mod call_log;
mod configuration;
mod deferral;
mod diagnostic;
mod error;
mod extra_process;
mod function;
#[cfg(any(test, feature = "fuzzing"))]
pub mod fuzzing;
mod lease;
mod lifecycle;
mod options;
mod process;
mod provider;
mod query;
mod reattach;
mod reply;
mod rpc;
mod schema;
pub mod scratch;
pub mod source;
mod unary;
mod value;

pub use crate::cache::{Cache, CachedSchema};
pub use crate::call_log::on_behalf_of;
pub use crate::configuration::Configuration;
pub use crate::deferral::Deferral;
pub use crate::diagnostic::Diagnostic;
pub use crate::error::Error;
pub use crate::function::Function;
pub use crate::lifecycle::{
    Action, ApplyError, Identity, Listed, Listing, Object, Plan, Resource, StoredObject,
};
pub use crate::options::Options;
pub use crate::provider::Provider;
pub use crate::query::Query;
pub use crate::reattach::{Reattach, ReattachError};
pub use crate::schema::{Block, Body, Docs, Kind, Member, Nested, Nesting, Parameter, Signature};
pub use crate::value::{Number, NumberError, Path, Step, Type, Value, ValueError};

/// The release of Terraform whose part we play. Providers and registries gate features on it.
pub const TERRAFORM_VERSION: &str = "1.12.0";
