#![doc = include_str!("../README.md")]

mod cache;
mod call_log;
mod configuration;
mod data_source;
mod diagnostic;
mod ephemeral;
mod error;
mod function;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod lifecycle;
mod options;
mod process;
mod provider;
mod reattach;
mod rpc;
mod schema;
pub mod source;
mod value;

pub use crate::cache::{CachedSchema, cached_schemas, clear_cache};
pub use crate::configuration::Configuration;
pub use crate::data_source::DataSource;
pub use crate::diagnostic::Diagnostic;
pub use crate::ephemeral::Ephemeral;
pub use crate::error::Error;
pub use crate::function::Function;
pub use crate::lifecycle::{Action, ApplyError, Identity, Object, Plan, Resource, StoredObject};
pub use crate::options::Options;
pub use crate::provider::Provider;
pub use crate::reattach::{Reattach, ReattachError};
pub use crate::schema::{Block, Body, Docs, Kind, Member, Nested, Nesting, Parameter, Signature};
pub use crate::value::{Number, NumberError, Path, Step, Type, Value, ValueError};
