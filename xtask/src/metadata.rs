//! The workspace, as Cargo describes it.

use std::path::{Path, PathBuf};
use std::process::Stdio;

use anyhow::{Result, ensure};
use serde::Deserialize;

use crate::cargo;

/// The workspace's version, which every crate of a release has.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The workspace's members, and where their builds go.
#[derive(Deserialize)]
pub struct Workspace {
    /// Every member.
    pub packages: Vec<Package>,
    /// Where finished executables and packages go.
    pub target_directory: PathBuf,
    /// Where compiled dependencies go.
    pub build_directory: PathBuf,
}

/// A member of the workspace.
#[derive(Default, Deserialize)]
#[serde(default)]
#[allow(missing_docs, reason = "these are the manifest's own fields")]
pub struct Package {
    pub name: String,
    pub version: String,
    pub description: Option<String>,
    pub license: Option<String>,
    pub readme: Option<PathBuf>,
    pub keywords: Vec<String>,
    pub categories: Vec<String>,
    pub rust_version: Option<String>,
    pub publish: Option<Vec<String>>,
    pub manifest_path: PathBuf,
    pub dependencies: Vec<Dependency>,
}

/// What a member asks of another crate.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Dependency {
    /// The other crate.
    pub name: String,
    /// The versions that will do, such as `^0.1.0`.
    pub req: String,
    /// `dev`, `build`, or none for a normal dependency.
    pub kind: Option<String>,
    /// The features that it names.
    pub features: Vec<String>,
    /// The other crate's folder, if it is one of ours.
    pub path: Option<PathBuf>,
}

impl Workspace {
    /// Asks Cargo.
    pub fn read() -> Result<Self> {
        let output = cargo::command()
            .args(["metadata", "--format-version=1", "--no-deps"])
            .stderr(Stdio::inherit())
            .output()?;
        ensure!(output.status.success(), "Cargo cannot read the manifests");
        Ok(serde_json::from_slice(&output.stdout)?)
    }

    /// The members that a release publishes.
    pub fn published(&self) -> impl Iterator<Item = &Package> {
        let packages = self.packages.iter();
        packages.filter(|it| it.publish.as_ref().is_none_or(|to| !to.is_empty()))
    }
}

impl Package {
    /// The folder of its manifest.
    pub fn folder(&self) -> &Path {
        self.manifest_path.parent().unwrap_or(&self.manifest_path)
    }
}
