//! The main job on a real Kubernetes and a real Vault, with OpenTofu's verdict at each step.

mod harness;
mod job;
mod kubernetes;
mod oldest_pulumi;
mod vault;

use ferrospan_tests::{Tool, is_conformance_run, tools};

/// The Pulumi CLIs to run. Only a conformance run builds the oldest that we support.
fn releases() -> Vec<&'static Tool> {
    let oldest = is_conformance_run().then_some(&tools::OLDEST_PULUMI);
    oldest.into_iter().chain([&tools::PULUMI]).collect()
}

/// The text of a YAML file in `tests/programs/systems`.
pub(crate) fn program(name: &str) -> String {
    let file = format!("tests/programs/systems/{name}.yaml");
    fs_err::read_to_string(xtask::workspace_root().join(file)).unwrap()
}
