//! The real programs that tests run, each pinned, and installed when it is first asked for.
//!
//! ```no_run
//! let tofu = xtask::tools::TOFU.path()?;
//! let random = xtask::tools::RANDOM.path()?;
//! # anyhow::Ok(())
//! ```

mod cache;
mod catalog;
mod progress;
mod recipe;

use std::path::PathBuf;

use anyhow::{Context, Result};

pub use self::cache::root as cache_root;
pub use self::catalog::*;
use self::recipe::Recipe;

/// A program at a pinned version.
#[derive(Debug)]
pub struct Tool {
    name: &'static str,
    executable: &'static str,
    recipe: Recipe,
}

impl Tool {
    /// The tool that `cargo xtask tools` knows by this name.
    pub fn named(name: &str) -> Result<&'static Tool> {
        let found = ALL.iter().copied().find(|tool| tool.name == name);
        found.with_context(|| {
            let names: Vec<_> = ALL.iter().map(|tool| tool.name).collect();
            format!(
                "there is no tool `{name}`; choose from {}",
                names.join(", ")
            )
        })
    }

    /// Its name on the command line of `cargo xtask tools`.
    pub fn name(&self) -> &'static str {
        self.name
    }

    /// Its version, where the catalog and not a lock file pins it.
    pub fn version(&self) -> Option<&'static str> {
        self.recipe.version()
    }

    /// Its executable, installed first if need be.
    ///
    /// A provider's is called `terraform-provider-<name>` with no version suffix, from which both
    /// plugins derive the same package.
    pub fn path(&self) -> Result<PathBuf> {
        Ok(self.bin()?.join(self.executable))
    }

    /// The folder of its executable, installed first if need be.
    pub fn bin(&self) -> Result<PathBuf> {
        Ok(self.folder()?.join("bin"))
    }

    /// The folder of the whole installation, installed first if need be.
    ///
    /// A released provider's holds `plugins/`, a filesystem mirror with that provider alone.
    pub fn folder(&self) -> Result<PathBuf> {
        let entry = self.cache()?.join(self.recipe.key()?);
        cache::fill_once(&entry, |folder| {
            self.recipe.install(folder, self.executable)
        })
        .with_context(|| format!("cannot install {}", self.name))?;
        Ok(entry)
    }

    fn cache(&self) -> Result<PathBuf> {
        // Root must run PostgreSQL as another user, who cannot enter root's home. Nor can it run a
        // copy, since the programs hold the path at which they were installed.
        if self.name == POSTGRES.name && rustix::process::geteuid().is_root() {
            return Ok("/var/cache/ferrospan-tools".into());
        }
        cache::root()
    }
}

/// All but the second Pulumi, which takes minutes to build and serves only the conformance tests.
fn usual() -> impl Iterator<Item = &'static Tool> {
    let all = ALL.iter().copied();
    all.filter(|tool| tool.name != OLDEST_PULUMI.name)
}

/// Installs the usual tools but for the linters.
pub(crate) fn install_for_tests() -> Result<()> {
    let linters = [CARGO_DENY.name, SHELLCHECK.name, ACTIONLINT.name, RUFF.name];
    let mut tools = usual().filter(|tool| !linters.contains(&tool.name));
    tools.try_for_each(|tool| tool.folder().map(drop))
}

/// The arguments of `cargo xtask tools`.
#[derive(clap::Args)]
pub struct Args {
    /// The tools to install; all but `pulumi-oldest` if none is named.
    names: Vec<String>,
    /// Print only the path of each executable.
    #[arg(long)]
    path: bool,
}

/// Installs tools, and prints where they are.
pub fn run(args: &Args) -> Result<()> {
    let tools: Vec<_> = match args.names.as_slice() {
        [] => usual().collect(),
        names => names
            .iter()
            .map(|name| Tool::named(name))
            .collect::<Result<_>>()?,
    };
    for tool in tools {
        let path = tool.path()?;
        if args.path {
            println!("{}", path.display());
        } else {
            println!("{:<16} {}", tool.name, path.display());
        }
    }
    Ok(())
}
