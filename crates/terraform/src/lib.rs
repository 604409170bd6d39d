#![doc = include_str!("../README.md")]

mod cache;
mod configuration;
mod data_source;
mod diagnostic;
mod error;
mod function;
mod lifecycle;
mod options;
mod process;
mod provider;
mod rpc;
mod schema;
pub mod source;
mod value;

pub use crate::configuration::Configuration;
pub use crate::data_source::DataSource;
pub use crate::diagnostic::Diagnostic;
pub use crate::error::Error;
pub use crate::function::Function;
pub use crate::lifecycle::{Action, ApplyError, Identity, Object, Plan, Resource, StoredObject};
pub use crate::options::Options;
pub use crate::provider::Provider;
pub use crate::schema::{Block, Body, Docs, Kind, Member, Nested, Nesting, Parameter, Signature};
pub use crate::value::{Number, NumberError, Path, Step, Type, Value, ValueError};
