#![doc = include_str!("../README.md")]

mod chain;
mod error;
mod invocation;
mod options;
mod registration;
mod transform;

pub use async_trait::async_trait;

pub use chain::Chain;
pub use error::{Error, Result};
pub use invocation::{Invocation, InvokeOptions};
pub use options::{
    Alias, AliasParent, AliasSpec, CustomTimeouts, Hooks, ProviderReference, ResourceOptions,
};
pub use registration::Registration;
pub use transform::{Subject, Transform, named};
