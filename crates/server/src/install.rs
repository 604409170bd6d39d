//! `ferrospan install` and `uninstall`.
//!
//! In the Go plugin's folder we keep its executable beside ours, and leave a marker, so that a second
//! install never mistakes an earlier Ferrospan for the original. Installs and uninstalls take turns.

use std::io::{self, ErrorKind};
use std::os::fd::AsRawFd;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use clap::{Args, ValueEnum};
use ferrospan_provider::Version;
use fs_err as fs;
use rustix::fs::{AtFlags, CWD, linkat};

use crate::home::pulumi_home;
use crate::plugin::{CONVERTER_EXECUTABLE, GO_PLUGIN, Identity, OWN_NAME};

const ORIGINAL: &str = "ferrospan.original";
const STAGED: &str = "ferrospan.staged";
const MARKER: &str = "ferrospan.installed";

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Role {
    /// Under its own name, for `pulumi package add ferrospan`
    Ferrospan,
    /// In the place of Pulumi's own plugin of that name, for projects that already use it
    TerraformProvider,
}

#[derive(Args)]
pub(crate) struct Install {
    /// The name under which Pulumi finds the plugin
    #[arg(long = "as", value_name = "PLUGIN", default_value = OWN_NAME)]
    role: Role,
    /// With `--as terraform-provider`, the version to replace. The default is each one that is installed
    #[arg(long, value_parser = version)]
    version: Option<Version>,
}

#[derive(Args)]
pub(crate) struct Uninstall {
    /// Undo only the installation under this name. The default is all of them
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
        let plugins = home.join("plugins");
        let _turn = fs::create_dir_all(&plugins)
            .and_then(|()| lock(&plugins))
            .context("cannot install the plugin")?;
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
        if self.role == Role::Ferrospan {
            place(
                &ours,
                &converter_path(&home, &Identity::own().version),
                false,
            )
            .context("cannot install the converter")?;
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
        let _turn = ignore_missing(lock(&home.join("plugins")).map(Some))?;
        let mut found = false;
        for (role, name) in [
            (Role::Ferrospan, OWN_NAME),
            (Role::TerraformProvider, GO_PLUGIN),
        ] {
            for plugin in cached(&home, name)? {
                let path = plugin.installed_path(&home);
                ignore_missing(fs::remove_file(path.with_file_name(STAGED)))?;
                let is_ours = role == Role::Ferrospan || is_displaced(&path)?;
                let is_chosen = self.role.is_none_or(|only| only == role)
                    && self
                        .version
                        .as_ref()
                        .is_none_or(|only| *only == plugin.version);
                if is_ours && is_chosen {
                    let verb = remove(&path).context("cannot uninstall the plugin")?;
                    drop_cached_schemas(&home, name)?;
                    if role == Role::Ferrospan {
                        ignore_missing(remove(&converter_path(&home, &plugin.version)).map(drop))?;
                    }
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

/// Installs the plugin and the converter of this release, unless Pulumi has them.
pub(crate) fn ensure_installed() -> anyhow::Result<()> {
    let (home, own) = (pulumi_home()?, Identity::own());
    for path in [
        own.installed_path(&home),
        converter_path(&home, &own.version),
    ] {
        if !is_present(&path)? {
            fs::create_dir_all(home.join("plugins"))?;
            let _turn = lock(&home.join("plugins"))?;
            place(&std::env::current_exe()?, &path, false).context("cannot install the plugin")?;
        }
    }
    Ok(())
}

fn converter_path(home: &Path, version: &Version) -> PathBuf {
    home.join(format!(
        "plugins/converter-{OWN_NAME}-v{version}/{CONVERTER_EXECUTABLE}"
    ))
}

fn version(text: &str) -> Result<Version, String> {
    let version = text.strip_prefix('v').unwrap_or(text).parse();
    version.map_err(|_| "expected a version such as 1.1.0".into())
}

/// Waits for other installs. Locking the folder itself leaves no file behind.
fn lock(folder: &Path) -> io::Result<fs::File> {
    let folder = fs::File::open(folder)?;
    folder.lock()?;
    Ok(folder)
}

/// Each step is atomic and the order is safe, so an interrupted install can simply be run again.
fn place(ours: &Path, path: &Path, keep_original: bool) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    let staged = folder.join(STAGED);
    ignore_missing(fs::remove_file(&staged))?;
    let placed = stage(ours, folder, &staged).and_then(|()| {
        // Pulumi ignores a folder while an interrupted download's marker lies beside it.
        let unfinished = folder.with_added_extension("partial");
        if keep_original {
            if !is_displaced(path)? && !is_present(&unfinished)? {
                // With a link, there is no moment at which Pulumi finds no plugin.
                let original = folder.join(ORIGINAL);
                ignore_missing(
                    fs::hard_link(path, &original).or_else(|_| fs::rename(path, &original)),
                )?;
            }
            fs::write(
                folder.join(MARKER),
                "`ferrospan uninstall` undoes this installation.\n",
            )?;
        }
        fs::rename(&staged, path)?;
        ignore_missing(fs::remove_file(unfinished))
    });
    placed.inspect_err(|_| drop(fs::remove_file(&staged)))
}

/// Copies `ours` to `staged` in `folder`. Where the system allows, neither exists until the copy
/// is whole, so that a kill leaves nothing.
fn stage(ours: &Path, folder: &Path, staged: &Path) -> io::Result<()> {
    let nameless = || {
        let existing = folder.ancestors().find(|it| it.is_dir()).unwrap_or(folder);
        let (mut source, mut copy) = (std::fs::File::open(ours)?, tempfile::tempfile_in(existing)?);
        io::copy(&mut source, &mut copy)?;
        copy.set_permissions(source.metadata()?.permissions())?;
        fs::create_dir_all(folder)?;
        let name = format!("/proc/self/fd/{}", copy.as_raw_fd());
        io::Result::Ok(linkat(CWD, name, CWD, staged, AtFlags::SYMLINK_FOLLOW)?)
    };
    if cfg!(target_os = "linux") && nameless().is_ok() {
        return Ok(());
    }
    fs::create_dir_all(folder)?;
    fs::copy(ours, staged).map(drop)
}

/// Whether an install has begun to take the place of the Go plugin at `path`.
fn is_displaced(path: &Path) -> io::Result<bool> {
    Ok(is_present(&path.with_file_name(MARKER))? || is_present(&path.with_file_name(ORIGINAL))?)
}

/// Unlike `Path::exists`, this takes neither an error nor a broken link for an absence.
fn is_present(path: &Path) -> io::Result<bool> {
    ignore_missing(fs::symlink_metadata(path).map(|_| true))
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
    if !is_present(&original)? {
        return fs::remove_dir_all(path.parent().unwrap_or(path)).map(|()| "Removed");
    }
    ignore_missing(fs::remove_file(path.with_file_name(MARKER)))?;
    fs::rename(&original, path)?;
    // After an interrupted install both names are one file, and then a rename does nothing.
    ignore_missing(fs::remove_file(original)).map(|()| "Restored the original")
}

/// The versions of a plugin in Pulumi's cache, oldest first.
pub(crate) fn cached(home: &Path, name: &str) -> io::Result<Vec<Identity>> {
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
