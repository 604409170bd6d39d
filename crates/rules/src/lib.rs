#![doc = include_str!("../README.md")]

mod action;
mod component;
mod duration;
mod edit;
mod format;
mod glob;
mod marks;
mod policy;
mod reach;
mod rule;
mod rules;
mod schemas;
mod select;
mod subject;
mod sync;
mod template;
mod waits;

pub use component::Transforms;
pub use policy::Policy;
pub use rules::{Mistakes, Rules};
pub use schemas::{LoadedSchemas, ResourceType, Schemas};
