//! Values and paths, from one side to the other.

mod absent;
mod accents;
mod dynamic;
mod literal;
mod path;
mod sensitive;
#[cfg(test)]
mod tests;
mod to_pulumi;
mod to_terraform;

pub(crate) use absent::{GivenEmpty, omit_absent_blocks};
pub(crate) use accents::{carry_secrets, composed};
pub(crate) use literal::{literal_to_pulumi, literal_to_pulumi_map};
pub(crate) use path::{to_pulumi_path, to_terraform_path};
pub(crate) use sensitive::{mark_at, sensitive_paths};
pub(crate) use to_pulumi::{
    Numbers, expose_sensitive, mark_sensitive, to_pulumi, to_pulumi_map, untyped_to_pulumi,
};
pub(crate) use to_terraform::{Converted, Problem, to_terraform};
