//! Development tasks, and the pinned tools that they and the tests run.

pub mod cargo;
pub mod demo;
pub mod dist;
pub mod metadata;
pub mod release;
pub mod scratch;
pub mod test;
pub mod tools;

use std::path::Path;

/// The root of the checkout.
pub fn workspace_root() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().unwrap_or(xtask)
}
