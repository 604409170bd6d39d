#![doc = include_str!("../README.md")]

mod callbacks;
mod chain;
mod error;
mod handle;
mod invocation;
mod options;
#[cfg(feature = "proto")]
mod proto;
mod registration;
mod transform;
mod typed;
mod wire;

pub use async_trait::async_trait;

pub use callbacks::Callbacks;
pub use chain::Chain;
pub use error::{Error, Result};
pub use handle::Handle;
pub use invocation::{Invocation, InvokeOptions};
pub use options::{
    Alias, AliasParent, AliasSpec, CustomTimeouts, Hooks, ProviderReference, ResourceOptions,
};
pub use registration::Registration;
pub use transform::{Subject, Transform, named};
pub use typed::typed;
