//! A harness that runs the real Pulumi CLI and real providers in a scratch folder.
//!
//! ```no_run
//! use ferrospan_tests::{Op, Project, tools};
//!
//! let project = Project::new();
//! project.add(&tools::RANDOM, &[]);
//! project.program("resources: { pet: { type: random:Pet, properties: { length: 2 } } }");
//! project.up().assert_changes(&[("pet", Op::Create)]);
//! assert_eq!(project.state()["pet"].outputs["separator"], "-");
//! project.preview().assert_no_changes();
//! ```
#![allow(
    clippy::unwrap_used,
    reason = "a panic is how a harness fails its test"
)]

mod daemon;
pub mod differential;
mod fixture;
mod grpc;
mod json;
mod kubernetes;
mod moto;
mod plugin;
mod postgres;
mod process;
mod project;
pub mod registry;
mod run;
mod sandbox;
mod state;
mod terraform_folder;
mod tofu;
mod vault;

pub use xtask::tools::{self, Tool};

pub use self::fixture::Fixture;
pub use self::grpc::{Client, Package};
pub use self::json::{
    UNKNOWN, differences, from_struct, is_secret, reveal, to_struct, without_members,
};
pub use self::kubernetes::Kubernetes;
pub use self::moto::Moto;
pub use self::plugin::Plugin;
pub use self::postgres::Postgres;
pub use self::process::Running;
pub use self::project::Project;
pub use self::run::{Diagnostic, Op, Run, Step};
pub use self::sandbox::Sandbox;
pub use self::state::{Resource, State};
pub use self::terraform_folder::TerraformFolder;
pub use self::tofu::Tofu;
pub use self::vault::Vault;

/// Whether this is `cargo xtask conformance`, where a test runs its whole matrix and not a sample.
pub fn is_conformance_run() -> bool {
    std::env::var_os(xtask::test::CONFORMANCE_VARIABLE).is_some()
}
