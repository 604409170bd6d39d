#![doc = include_str!("../README.md")]

// From the top down.
mod adoption;
pub mod converter;
mod export;
mod outputs;

mod program;
mod provider;

mod configuration;
mod folder;
mod stack;
mod state;

mod address;

pub use crate::adoption::Adoption;
pub use crate::configuration::Configuration;
pub use crate::export::{Exported, export};
pub use crate::folder::Folder;
pub use crate::outputs::WithStateOutputs;
pub use crate::provider::Package;
pub use crate::stack::{Record, Stack};
pub use crate::state::{Selection, TerraformState};
