//! How each kind of tool is pinned and installed.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};
use fs_err as fs;
use fs_err::os::unix::fs::symlink;
use sha2::{Digest, Sha256};

use super::progress::{Prerequisite, Progress};
use crate::workspace_root;

const GO: Prerequisite = Prerequisite {
    program: "go",
    advice: "Go 1.26 or later",
};
const MICROMAMBA: Prerequisite = Prerequisite {
    program: "micromamba",
    advice: "micromamba 2 or later, which fetches packages from conda-forge",
};
const PYTHON: Prerequisite = Prerequisite {
    program: "python3",
    advice: "Python 3.11 or later, with its venv module",
};
const NPM: Prerequisite = Prerequisite {
    program: "npm",
    advice: "Node.js 20 or later, with npm",
};

/// Every recipe leaves its executables in `bin/`.
#[derive(Debug)]
pub(super) enum Recipe {
    /// A package built in a Go module of the checkout. `stamp` is a variable and the version that
    /// the linker sets it to.
    Go {
        module: &'static str,
        package: &'static str,
        stamp: Option<(&'static str, &'static str)>,
    },
    /// A package of conda-forge.
    Conda {
        package: &'static str,
        version: &'static str,
    },
    /// A released Terraform provider, from conda-forge.
    Provider {
        name: &'static str,
        version: &'static str,
    },
    /// A Python environment with what `tests/tools/<project>/requirements.txt` lists.
    Pip { project: &'static str },
    /// The npm project in `tests/tools/<project>`.
    Npm { project: &'static str },
}

impl Recipe {
    pub(super) fn version(&self) -> Option<&'static str> {
        match *self {
            Self::Go { stamp, .. } => stamp.map(|(_, version)| version),
            Self::Conda { version, .. } | Self::Provider { version, .. } => Some(version),
            Self::Pip { .. } | Self::Npm { .. } => None,
        }
    }

    /// A folder name that changes with the pin and the sources, but not with the checkout's place.
    pub(super) fn key(&self) -> Result<String> {
        let mut hash = Sha256::new_with_prefix(format!("{self:?}"));
        for file in self.sources()? {
            hash.update(
                file.strip_prefix(workspace_root())?
                    .as_os_str()
                    .as_encoded_bytes(),
            );
            hash.update(Sha256::digest(fs::read(&file)?));
        }
        Ok(format!(
            "{}-{:.12}",
            self.label(),
            format!("{:x}", hash.finalize())
        ))
    }

    pub(super) fn install(&self, folder: &Path, executable: &str) -> Result<()> {
        let mut progress = Progress::start(self.label());
        let executable = folder.join("bin").join(executable);
        match *self {
            Self::Go {
                module,
                package,
                stamp,
            } => {
                progress.run(&GO, go_build(module, package, stamp, &executable))?;
            }
            Self::Conda { package, version } => {
                progress.run(&MICROMAMBA, conda_create(package, version, folder))?;
            }
            Self::Provider { name, version } => {
                let package = format!("terraform-provider-{name}");
                progress.run(&MICROMAMBA, conda_create(&package, version, folder))?;
                link_provider(folder, &package, &executable)?;
            }
            Self::Pip { project } => install_python(project, folder, &mut progress)?,
            Self::Npm { .. } => install_node(&self.sources()?, folder, &mut progress)?,
        }
        progress.finish();
        Ok(())
    }

    fn label(&self) -> String {
        match *self {
            Self::Go { package, .. } => package.rsplit('/').next().unwrap_or(package).to_owned(),
            Self::Conda { package, version } => format!("{package}-{version}"),
            Self::Provider { name, version } => format!("terraform-provider-{name}-{version}"),
            Self::Pip { project } | Self::Npm { project } => project.to_owned(),
        }
    }

    /// The files of the checkout that decide what is installed.
    fn sources(&self) -> Result<Vec<PathBuf>> {
        Ok(match *self {
            Self::Go {
                module, package, ..
            } => {
                let module = workspace_root().join(module);
                let mut sources = vec![module.join("go.mod"), module.join("go.sum")];
                if package.starts_with("./") {
                    // Go can embed any file, so all but the documentation counts.
                    sources = files_under(&module)?;
                    sources.retain(|file| file.extension().is_none_or(|ending| ending != "md"));
                }
                sources
            }
            Self::Conda { .. } | Self::Provider { .. } => Vec::new(),
            Self::Pip { project } => vec![pin(project, "requirements.txt")],
            Self::Npm { project } => vec![
                pin(project, "package.json"),
                pin(project, "package-lock.json"),
            ],
        })
    }
}

fn pin(project: &str, file: &str) -> PathBuf {
    workspace_root()
        .join("tests/tools")
        .join(project)
        .join(file)
}

fn go_build(module: &str, package: &str, stamp: Option<(&str, &str)>, output: &Path) -> Command {
    let mut linker_flags = "-s -w".to_owned();
    if let Some((variable, version)) = stamp {
        linker_flags += &format!(" -X {variable}=v{version}");
    }
    let mut go = Command::new(GO.program);
    go.current_dir(workspace_root().join(module))
        .args([
            "build",
            "-v",
            "-buildvcs=false",
            "-ldflags",
            &linker_flags,
            "-o",
        ])
        .arg(output)
        .arg(package);
    go
}

fn conda_create(package: &str, version: &str, folder: &Path) -> Command {
    let mut micromamba = Command::new(MICROMAMBA.program);
    micromamba
        .args([
            "create",
            "--yes",
            "--override-channels",
            "--channel",
            "conda-forge",
            "--prefix",
        ])
        .arg(folder)
        .arg(format!("{package}=={version}"));
    micromamba
}

/// Links `executable` to the binary in the package's mirror, whose name ends in its version.
fn link_provider(folder: &Path, package: &str, executable: &Path) -> Result<()> {
    let is_binary = |file: &PathBuf| {
        file.file_name()
            .is_some_and(|name| name.to_string_lossy().starts_with(package))
    };
    let binary = files_under(&folder.join("plugins"))?
        .into_iter()
        .find(is_binary);
    let binary = binary.with_context(|| format!("the package {package} holds no provider"))?;
    fs::create_dir_all(folder.join("bin"))?;
    Ok(symlink(binary, executable)?)
}

fn install_python(project: &str, folder: &Path, progress: &mut Progress) -> Result<()> {
    let mut venv = Command::new(PYTHON.program);
    venv.args(["-m", "venv"]).arg(folder);
    progress.run(&PYTHON, venv)?;

    let mut pip = Command::new(folder.join("bin/python"));
    pip.args(["-m", "pip", "install", "--requirement"])
        .arg(pin(project, "requirements.txt"));
    progress.run(&PYTHON, pip)
}

fn install_node(manifests: &[PathBuf], folder: &Path, progress: &mut Progress) -> Result<()> {
    fs::create_dir_all(folder)?;
    for manifest in manifests {
        fs::copy(
            manifest,
            folder.join(manifest.file_name().unwrap_or_default()),
        )?;
    }
    let mut npm = Command::new(NPM.program);
    npm.current_dir(folder).args(["ci", "--ignore-scripts"]);
    progress.run(&NPM, npm)?;
    Ok(symlink("node_modules/.bin", folder.join("bin"))?)
}

/// Every file below `folder`, in a stable order.
fn files_under(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            files.extend(files_under(&entry.path())?);
        } else {
            files.push(entry.path());
        }
    }
    files.sort();
    Ok(files)
}
