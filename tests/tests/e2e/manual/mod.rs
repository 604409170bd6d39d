//! Getting started and the guides, followed block by block with the real Pulumi CLI.

mod getting_started;
mod guides;
mod page;

use ferrospan_tests::registry::PLATFORM;
use ferrospan_tests::{Plugin, Project, Sandbox, Tool, tools};
use fs_err as fs;

/// Gives `sandbox` the commands that a reader has, and answers their questions with yes.
fn equip(sandbox: &mut Sandbox) {
    sandbox.link("bin/ferrospan", &Plugin::Ferrospan.executable());
    sandbox.link("bin/tofu", &tools::TOFU.path().unwrap());
    sandbox.prepend_path(&sandbox.path("bin"));
    sandbox.set_env("PULUMI_SKIP_CONFIRMATIONS", "true");
    sandbox.set_env("TF_CLI_ARGS_apply", "-auto-approve");
}

/// What a guide starts from: a YAML project with a stack, on a machine that has Ferrospan.
///
/// The `providers` are in a folder that serves as a mirror with no setting, so none is copied.
fn project_with(providers: &[&Tool]) -> Project {
    let mut project = Project::with(Plugin::Ferrospan);
    equip(&mut project);
    for provider in providers {
        let executable = fs::canonicalize(provider.path().unwrap()).unwrap();
        let name = provider.name().trim_end_matches("-provider");
        let version = provider.version().unwrap();
        let release = format!("registry.opentofu.org/hashicorp/{name}/{version}/{PLATFORM}");
        let folder = executable.parent().unwrap();
        project.link(format!("home/.terraform.d/plugins/{release}"), folder);
    }
    project
}
