//! `Pulumi.yaml`: where it is, and the little that plugins need of it.

mod language_host;
mod manifest;
mod yaml;

use std::collections::BTreeMap;
use std::env;
use std::path::{Path, PathBuf};

use self::language_host::ProjectFile;
use self::manifest::Manifest;
use crate::{Error, PackageSpec, Result};

/// In the order in which Pulumi looks for them.
const FILE_NAMES: [&str; 3] = ["Pulumi.json", "Pulumi.yaml", "Pulumi.yml"];

/// A Pulumi project on disk.
///
/// Pulumi starts a plugin in the project's root for `package add`, but in the program's folder, which
/// `main` names, for a deployment. The project is the same from both.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Project {
    file: PathBuf,
}

impl Project {
    /// The project that this process runs in or for, if there is one.
    pub fn current() -> Result<Option<Self>> {
        let here = working_folder()?;
        let nearest = Self::around(&here);
        // `main` may lead out of the project, and then only the engine's own folder leads back.
        let owner = engine_folders()
            .filter_map(|folder| Self::around(&folder))
            .filter(|project| Some(project) != nearest.as_ref())
            .find(|project| project.has_program_in(&here));
        Ok(owner.or(nearest))
    }

    /// The nearest project in `folder` or above it.
    pub fn around(folder: &Path) -> Option<Self> {
        let folders = folder.ancestors();
        let mut files = folders.flat_map(|folder| FILE_NAMES.map(|name| folder.join(name)));
        files.find(|file| file.is_file()).map(|file| Self { file })
    }

    /// Finds what a user means by `path`: the first result of `look` on it, taken from the working
    /// folder, the [current](Self::current) project's root, and its program's folder.
    pub fn search<T>(path: &Path, look: impl Fn(&Path) -> Option<T>) -> Result<Option<T>> {
        let found = look(path);
        if found.is_some() || path.is_absolute() {
            return Ok(found);
        }
        let Some(project) = Self::current()? else {
            return Ok(None);
        };
        let from = |folder: &Path| look(&PathBuf::from_iter(folder.join(path).components()));
        match from(project.root()) {
            None => Ok(from(&project.program_folder()?)),
            found => Ok(found),
        }
    }

    /// Its `Pulumi.yaml`, `Pulumi.yml` or `Pulumi.json`.
    pub fn file(&self) -> &Path {
        &self.file
    }

    /// The folder that holds its [file](Self::file).
    pub fn root(&self) -> &Path {
        self.file.parent().unwrap_or(&self.file)
    }

    /// Reads its name.
    pub fn name(&self) -> Result<String> {
        let name = self.read()?.name;
        name.ok_or_else(|| self.unreadable("it has no `name`"))
    }

    /// Reads the folder in which deployments run: the one that `main` is or is in, or else the root.
    pub fn program_folder(&self) -> Result<PathBuf> {
        let mut main = self.root().join(self.read()?.main.unwrap_or_default());
        if main.is_file() {
            main.pop();
        }
        Ok(main)
    }

    /// Reads the entries under `packages`, by name.
    pub fn packages(&self) -> Result<BTreeMap<String, PackageSpec>> {
        Ok(self.read()?.packages)
    }

    /// The version of the SDK that `pulumi package add` has written for the package `name`, if any.
    pub fn sdk_version(&self, name: &str) -> Option<crate::Version> {
        let bases = [Some(self.root().to_owned()), self.program_folder().ok()];
        let mut folders = bases
            .into_iter()
            .flatten()
            .map(|it| it.join("sdks").join(name));
        let files = folders.find_map(|folder| std::fs::read_dir(folder).ok())?;
        let versions = files.flatten().filter_map(|entry| {
            let (file, file_name) = (entry.path(), entry.file_name().into_string().ok()?);
            let for_yaml = file_name.strip_prefix(&format!("{name}-"));
            if let Some(version) = for_yaml.and_then(|it| it.strip_suffix(".yaml")) {
                return version.parse().ok();
            }
            let (file, place) = match &*file_name {
                "package.json" => (file, "/pulumi/parameterization/version"),
                "pulumi-plugin.json" => (file, "/parameterization/version"),
                _ => (file.join("pulumi-plugin.json"), "/parameterization/version"),
            };
            let json: serde_json::Value =
                serde_json::from_slice(&std::fs::read(file).ok()?).ok()?;
            json.pointer(place)?.as_str()?.parse().ok()
        });
        versions.max()
    }

    /// Reads the name of its runtime, such as `python`.
    pub fn runtime(&self) -> Result<String> {
        self.with_text(|file| file.runtime())
    }

    /// Reads the name and the path of each entry under `plugins.languages`.
    pub fn language_hosts(&self) -> Result<Vec<(String, String)>> {
        self.with_text(|file| file.hosts())
    }

    /// What its file would hold with a language host for its runtime in the folder `path`, which is
    /// a plain word. Comments and layout stay as they are.
    pub fn with_language_host(&self, path: &str) -> Result<Vec<u8>> {
        self.edit(|file| file.with_host(path))
    }

    /// Likewise, without the host at this position among [`language_hosts`](Self::language_hosts).
    pub fn without_language_host(&self, position: usize) -> Result<Vec<u8>> {
        self.edit(|file| file.without_host(position))
    }

    fn edit(&self, edit: impl FnOnce(ProjectFile) -> Result<String, String>) -> Result<Vec<u8>> {
        let failure =
            |problem| Error::failed(format!("cannot edit {}: {problem}", self.file.display()));
        let text =
            String::from_utf8(self.bytes()?).map_err(|_| failure("it is not UTF-8".into()))?;
        let (mark, rest) = text.split_at(text.len() - text.trim_start_matches('\u{feff}').len());
        let edited = ProjectFile::parse(rest).and_then(edit).map_err(failure)?;
        Ok([mark, &edited].concat().into_bytes())
    }

    fn with_text<T>(&self, read: impl FnOnce(ProjectFile) -> Result<T, String>) -> Result<T> {
        let bytes = self.bytes()?;
        let text = manifest::decode(&bytes);
        ProjectFile::parse(&text)
            .and_then(read)
            .map_err(|it| self.unreadable(it))
    }

    fn bytes(&self) -> Result<Vec<u8>> {
        std::fs::read(&self.file).map_err(|error| self.unreadable(error))
    }

    fn unreadable(&self, problem: impl std::fmt::Display) -> Error {
        Error::failed(format!("cannot read {}: {problem}", self.file.display()))
    }

    /// A project that cannot be read is not the one that Pulumi is running.
    fn has_program_in(&self, folder: &Path) -> bool {
        let program = self.program_folder();
        program.is_ok_and(|program| program.canonicalize().is_ok_and(|it| it == folder))
    }

    fn read(&self) -> Result<Manifest> {
        let bytes = self.bytes()?;
        let manifest = match self.file.extension().is_some_and(|it| it == "json") {
            true => Manifest::from_json(&bytes),
            false => Manifest::from_yaml(&bytes),
        };
        manifest.map_err(|problem| self.unreadable(problem))
    }
}

fn working_folder() -> Result<PathBuf> {
    env::current_dir()
        .map_err(|error| Error::failed(format!("cannot find the working folder: {error}")))
}

/// Where the process that started this one may be: as Linux tells, and as its shell told it.
fn engine_folders() -> impl Iterator<Item = PathBuf> {
    let parents = format!("/proc/{}/cwd", std::os::unix::process::parent_id());
    let links = [Some(parents.into()), env::var_os("PWD")].into_iter();
    links.filter_map(|link| Path::new(&link?).canonicalize().ok())
}
