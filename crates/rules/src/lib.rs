#![doc = include_str!("../README.md")]

mod action;
mod component;
mod condition;
mod duration;
mod edit;
mod file;
mod format;
mod glob;
mod index;
mod marks;
mod policy;
mod project;
mod reach;
mod rule;
mod rules;
mod schemas;
mod select;
mod subject;
mod template;
mod types;
mod waits;

pub use component::Transforms;
pub use format::json_schema;
pub use policy::Policy;
pub use project::{Effect, ProjectRules};
pub use rules::{Mistakes, Rules};
pub use schemas::{LoadedSchemas, ResourceType, Schemas};
