//! Values and paths, from one side to the other.

mod absent;
mod dynamic;
mod path;
#[cfg(test)]
mod tests;
mod to_pulumi;
mod to_terraform;

pub(crate) use absent::omit_absent_blocks;
pub(crate) use path::to_pulumi_path;
pub(crate) use to_pulumi::{
    Numbers, expose_sensitive, mark_sensitive, to_pulumi, to_pulumi_map, untyped_to_pulumi,
};
pub(crate) use to_terraform::{Converted, Problem, to_terraform};
