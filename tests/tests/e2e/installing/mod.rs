//! Installing providers, from a registry and mirrors on loopback. OpenTofu is the witness.

mod cache;
mod lock_file;
mod network;
mod plugin_cache;
mod refusals;
mod servers;
mod settings;
mod sources;
mod trust;

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use ferrospan_tests::registry::{PLATFORM, Registry, Zip};
use ferrospan_tests::{Plugin, Project, Run, Sandbox, tools};
use fs_err as fs;

const VERSION: &str = "3.9.0";
const LOCK_FILE: &str = "project/.terraform.lock.hcl";
const CACHE: &str = "pulumi/dynamic_tf_plugins";
const PET: &str = "resources: { pet: { type: random:Pet } }";

static RANDOM: LazyLock<Zip> = LazyLock::new(|| Zip::random(&tools::RANDOM));

/// A registry that serves `package` as [`VERSION`].
fn registry_of(package: &Zip) -> Registry {
    let mut registry = Registry::new();
    registry.publish(VERSION, &[(PLATFORM, package)]);
    registry
}

fn sandbox_of(registry: &Registry) -> Sandbox {
    let mut sandbox = Sandbox::new();
    registry.serve(&mut sandbox);
    sandbox
}

fn project_of(registry: &Registry) -> Project {
    let mut project = Project::with(Plugin::Ferrospan);
    registry.serve(&mut project);
    project
}

fn ferrospan(sandbox: &Sandbox, args: &[&str]) -> Run {
    sandbox.run(Plugin::Ferrospan.executable(), args)
}

/// Installs and starts [`VERSION`] of a provider.
fn start(sandbox: &Sandbox, address: &str) -> Run {
    ferrospan(sandbox, &["cache", "warm", address, "--version", VERSION])
}

/// Fetches and checks a provider without starting it.
fn lock(sandbox: &Sandbox, address: &str) -> Run {
    ferrospan(sandbox, &["lock", address])
}

fn tofu_init(sandbox: &Sandbox, address: &str, constraints: &str, flags: &[&str]) -> Run {
    let provider = format!("random = {{ source = {address:?}, version = {constraints:?} }}");
    sandbox.write(
        "project/main.tf",
        format!("terraform {{\nrequired_providers {{\n{provider}\n}}\n}}\n"),
    );
    sandbox.run(
        tools::TOFU.path().unwrap(),
        &[&["init", "-no-color"], flags].concat(),
    )
}

/// Fetches a version afresh with OpenTofu and then with us, and asserts that both lock the same or
/// both fail. `each` is called after each. Returns our run.
#[track_caller]
fn fetch_like_tofu(sandbox: &Sandbox, version: &str, mut each: impl FnMut(&Run)) -> Run {
    let mut outcome = |run: &Run| {
        each(run);
        let entry = run.status.success().then(|| locked(sandbox));
        fs::remove_file(sandbox.path(LOCK_FILE)).ok();
        fs::remove_dir_all(sandbox.path("project/.terraform")).ok();
        entry
    };
    let tofu = tofu_init(sandbox, "hashicorp/random", version, &[]);
    let theirs = outcome(&tofu);
    let run = ferrospan(sandbox, &["lock", "random", "--version", version]);
    assert_eq!(outcome(&run), theirs, "{run}\n{tofu}");
    run
}

fn use_methods(registry: &Registry, sandbox: &Sandbox, methods: &str) {
    registry.configure(sandbox, &format!("provider_installation {{\n{methods}\n}}"));
}

/// The lock file without its comments.
fn locked(sandbox: &Sandbox) -> String {
    let text = fs::read_to_string(sandbox.path(LOCK_FILE)).unwrap();
    text.split_inclusive('\n')
        .filter(|line| !line.starts_with('#'))
        .collect()
}

/// A mirror's or a cache's folder for [`VERSION`], below `root`.
fn package_folder(root: &str) -> String {
    format!("{root}/registry.opentofu.org/hashicorp/random/{VERSION}/{PLATFORM}")
}

/// Every file in the download cache but for its locks, which are empty and are never removed.
fn cached_files(sandbox: &Sandbox) -> Vec<PathBuf> {
    fn below(path: &Path) -> Vec<PathBuf> {
        match fs::read_dir(path) {
            Ok(entries) => entries
                .flat_map(|entry| below(&entry.unwrap().path()))
                .collect(),
            Err(_) => Vec::from_iter(path.exists().then(|| path.to_owned())),
        }
    }
    let mut files = below(&sandbox.path(CACHE));
    files.retain(|file| file.extension().is_none_or(|ending| ending != "lock"));
    files
}
