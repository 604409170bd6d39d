//! The plugins that a test can put behind Pulumi.

use std::env;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use fs_err as fs;
use xtask::cargo;

use crate::{Sandbox, tools};

/// A plugin that runs Terraform providers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Plugin {
    /// Ours, as `ferrospan`.
    Ferrospan,
    /// Ours, under the Go plugin's name and version.
    DropIn,
    /// Pulumi's Go plugin, `terraform-provider`.
    Go,
}

impl Plugin {
    /// Ours, unless `FERROSPAN_TEST_PLUGIN` is `drop-in` or `go`: a way to see how those fare.
    pub fn under_test() -> Self {
        match env::var("FERROSPAN_TEST_PLUGIN").as_deref() {
            Err(_) | Ok("ferrospan") => Self::Ferrospan,
            Ok("drop-in") => Self::DropIn,
            Ok("go") => Self::Go,
            Ok(other) => panic!("FERROSPAN_TEST_PLUGIN is {other}; use ferrospan, drop-in or go"),
        }
    }

    /// The name by which Pulumi knows it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Ferrospan => "ferrospan",
            Self::DropIn | Self::Go => "terraform-provider",
        }
    }

    /// The version under which it is installed.
    pub fn version(self) -> &'static str {
        match self {
            Self::Ferrospan => env!("CARGO_PKG_VERSION"),
            Self::DropIn | Self::Go => tools::GO_PLUGIN.version().unwrap(),
        }
    }

    /// Its executable as built. Ours is then the `ferrospan` command line.
    pub fn executable(self) -> PathBuf {
        static OURS: LazyLock<PathBuf> = LazyLock::new(|| cargo::plugin().unwrap());
        match self {
            Self::Ferrospan | Self::DropIn => OURS.clone(),
            Self::Go => tools::GO_PLUGIN.path().unwrap(),
        }
    }

    /// Where Pulumi looks for it in `sandbox`.
    pub fn installed_path(self, sandbox: &Sandbox) -> PathBuf {
        let (name, version) = (self.name(), self.version());
        sandbox.path(format!(
            "pulumi/plugins/resource-{name}-v{version}/pulumi-resource-{name}"
        ))
    }

    /// Installs it in `sandbox`, in the place of any plugin of its name.
    pub fn install(self, sandbox: &Sandbox) -> PathBuf {
        let installed = sandbox.vacant(self.installed_path(sandbox));
        link_or_copy(&self.executable(), &installed, sandbox);
        // The engine would go on serving the schemas of the plugin that was here.
        let schemas = sandbox.path("pulumi/schemas");
        if schemas.exists() {
            fs::remove_dir_all(schemas).unwrap();
        }
        installed
    }
}

/// Not a symbolic link, through which the plugin would see another name and folder.
fn link_or_copy(from: &Path, to: &Path, sandbox: &Sandbox) {
    if fs::hard_link(from, to).is_err() {
        // A file that this process wrote could still be open in another thread's forked child, and
        // so be "busy" when it is run.
        sandbox
            .run("cp", &[from.to_str().unwrap(), to.to_str().unwrap()])
            .succeeded();
    }
}
