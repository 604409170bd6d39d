//! `ferrospan install` and `uninstall`.
//!
//! In the Go plugin's folder we keep its executable beside ours, and leave a marker, so that a second
//! install never mistakes an earlier Ferrospan for the original.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use clap::{Args, ValueEnum};
use ferrospan_provider::Version;
use fs_err as fs;

use crate::home::pulumi_home;
use crate::plugin::{GO_PLUGIN, Identity, OWN_NAME};

const ORIGINAL: &str = "ferrospan.original";
const MARKER: &str = "ferrospan.installed";

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Role {
    /// Under its own name
    Ferrospan,
    /// In the place of Pulumi's Go plugin, for existing SDKs and stacks
    TerraformProvider,
}

#[derive(Args)]
pub(crate) struct Install {
    /// Which plugin to be
    #[arg(long = "as", value_name = "PLUGIN", default_value = OWN_NAME)]
    role: Role,
    /// The version of the Go plugin to stand in for. The default is each cached one
    #[arg(long, value_parser = version)]
    version: Option<Version>,
}

#[derive(Args)]
pub(crate) struct Uninstall {
    /// Undo only the installation as this plugin
    #[arg(long = "as", value_name = "PLUGIN")]
    role: Option<Role>,
    /// Undo only the installation of this version
    #[arg(long, value_parser = version)]
    version: Option<Version>,
}

impl Install {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        let home = pulumi_home()?;
        let targets = match (self.role, self.version) {
            (Role::Ferrospan, version) => {
                ensure!(version.is_none(), "--version goes with `--as {GO_PLUGIN}`");
                vec![Identity::own()]
            }
            (Role::TerraformProvider, Some(version)) => vec![Identity {
                name: GO_PLUGIN.into(),
                version,
            }],
            (Role::TerraformProvider, None) => cached(&home, GO_PLUGIN)?,
        };
        ensure!(
            !targets.is_empty(),
            "{} has no {GO_PLUGIN} plugin to take the place of. Give the version that your Pulumi.yaml \
             or SDK asks for with --version",
            home.join("plugins").display()
        );
        let ours = std::env::current_exe().context("cannot find this executable")?;
        for target in &targets {
            let path = target.installed_path(&home);
            place(&ours, &path, target.name != OWN_NAME).context("cannot install the plugin")?;
            drop_cached_schemas(&home, &target.name)?;
            println!(
                "Installed {} {} at {}",
                target.name,
                target.version,
                path.display()
            );
        }
        warn_of_rival(&targets[0].installed_path(&home));
        if self.role == Role::Ferrospan {
            println!("Next, in a Pulumi project: pulumi package add {OWN_NAME} hashicorp/random");
        }
        Ok(())
    }
}

impl Uninstall {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        let home = pulumi_home()?;
        let mut found = false;
        for (role, name) in [
            (Role::Ferrospan, OWN_NAME),
            (Role::TerraformProvider, GO_PLUGIN),
        ] {
            for plugin in cached(&home, name)? {
                let path = plugin.installed_path(&home);
                let is_ours = role == Role::Ferrospan || is_displaced(&path);
                let is_chosen = self.role.is_none_or(|only| only == role)
                    && self
                        .version
                        .as_ref()
                        .is_none_or(|only| *only == plugin.version);
                if is_ours && is_chosen {
                    let verb = remove(&path).context("cannot uninstall the plugin")?;
                    drop_cached_schemas(&home, name)?;
                    println!("{verb} {name} {}", plugin.version);
                    found = true;
                }
            }
        }
        if !found {
            println!("Nothing to uninstall in {}", home.join("plugins").display());
        }
        Ok(())
    }
}

fn version(text: &str) -> Result<Version, String> {
    let version = text.strip_prefix('v').unwrap_or(text).parse();
    version.map_err(|_| "expected a version such as 1.1.0".into())
}

/// Each step is atomic and the order is safe, so an interrupted install can simply be run again.
fn place(ours: &Path, path: &Path, keep_original: bool) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let staged = tempfile::NamedTempFile::new_in(folder)?.into_temp_path();
    fs::copy(ours, &staged)?;
    // Pulumi ignores a folder while an interrupted download's marker lies beside it.
    let unfinished = folder.with_added_extension("partial");
    if keep_original {
        if !is_displaced(path) && !unfinished.exists() {
            ignore_missing(fs::rename(path, folder.join(ORIGINAL)))?;
        }
        fs::write(
            folder.join(MARKER),
            "`ferrospan uninstall` undoes this installation.\n",
        )?;
    }
    fs::rename(&staged, path)?;
    ignore_missing(fs::remove_file(unfinished))
}

/// Whether an install has begun to take the place of the Go plugin at `path`.
fn is_displaced(path: &Path) -> bool {
    [MARKER, ORIGINAL]
        .iter()
        .any(|file| path.with_file_name(file).exists())
}

/// Pulumi prefers a plugin on `PATH` to any in its cache.
fn warn_of_rival(installed: &Path) {
    let folders = std::env::var_os("PATH").unwrap_or_default();
    let name = installed.file_name().unwrap_or_default();
    let mut candidates = std::env::split_paths(&folders).map(|folder| folder.join(name));
    if let Some(rival) = candidates.find(|it| it.is_file() && it != installed) {
        eprintln!(
            "warning: Pulumi will run {} instead, since that is on PATH. Remove it, or set \
             PULUMI_IGNORE_AMBIENT_PLUGINS=true",
            rival.display()
        );
    }
}

fn remove(path: &Path) -> io::Result<&'static str> {
    let original = path.with_file_name(ORIGINAL);
    if !original.exists() {
        return fs::remove_dir_all(path.parent().unwrap_or(path)).map(|()| "Removed");
    }
    ignore_missing(fs::remove_file(path.with_file_name(MARKER)))?;
    fs::rename(original, path).map(|()| "Restored the original")
}

/// The versions of a plugin in Pulumi's cache, oldest first.
fn cached(home: &Path, name: &str) -> io::Result<Vec<Identity>> {
    let folders = entries(&home.join("plugins"))?
        .into_iter()
        .filter(|path| path.is_dir());
    let plugins =
        folders.filter_map(|folder| Identity::of_folder(name, folder.file_name()?.to_str()?));
    let mut plugins: Vec<_> = plugins.collect();
    plugins.sort_by(|a, b| a.version.cmp(&b.version));
    Ok(plugins)
}

/// The engine would otherwise go on serving the schemas that the displaced plugin gave it.
fn drop_cached_schemas(home: &Path, name: &str) -> io::Result<()> {
    for schema in entries(&home.join("schemas"))? {
        if schema
            .file_name()
            .is_some_and(|file| file.to_string_lossy().starts_with(name))
        {
            ignore_missing(fs::remove_file(schema))?;
        }
    }
    Ok(())
}

fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    ignore_missing(
        fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect()),
    )
}

fn ignore_missing<T: Default>(result: io::Result<T>) -> io::Result<T> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(T::default()),
        result => result,
    }
}
