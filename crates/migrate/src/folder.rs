//! Where Terraform keeps things in a working folder.

use std::collections::HashMap;
use std::env;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use ferrospan_provider::{Error, Result};
use serde_json::Value as Json;

const STATE_FILE: &str = "terraform.tfstate";

/// A folder in which Terraform or OpenTofu is run.
#[derive(Clone, Debug)]
pub struct Folder(PathBuf);

impl Folder {
    /// The folder at `path`.
    pub fn new(path: impl Into<PathBuf>) -> Self {
        Self(path.into())
    }

    /// Its own path.
    pub fn path(&self) -> &Path {
        &self.0
    }

    /// The state file of the selected workspace. A folder with a remote backend has none, whatever
    /// old copy lies there.
    pub fn state_file(&self) -> Result<PathBuf> {
        let backend = &self.data(STATE_FILE)?["backend"];
        if let Some(kind) = backend["type"].as_str().filter(|kind| *kind != "local") {
            return Err(self.has_no_state(&format!("keeps its state in the {kind} backend")));
        }
        let selected = fs_err::read_to_string(self.data_folder().join("environment"));
        let workspace = variable("TF_WORKSPACE")
            .or(selected.ok())
            .unwrap_or_default();
        let setting = |name, default| {
            let given = backend["config"][name].as_str().filter(|it| !it.is_empty());
            self.0.join(given.unwrap_or(default))
        };
        let file = match workspace.trim() {
            "" | "default" => setting("path", STATE_FILE),
            name => setting("workspace_dir", "terraform.tfstate.d")
                .join(name)
                .join(STATE_FILE),
        };
        match file.exists() {
            true => Ok(file),
            false => Err(self.has_no_state(&format!("has no state at {}", file.display()))),
        }
    }

    fn has_no_state(&self, reason: &str) -> Error {
        let folder = self.0.display();
        Error::failed_precondition(format!(
            "{folder} {reason}. For a remote state, run:\n  \
             tofu -chdir={folder} state pull | ferrospan adopt - --configuration {folder}"
        ))
    }

    /// Where `init` has put each module, by the names of its calls with dots between them.
    pub(crate) fn installed_modules(&self) -> Result<HashMap<String, PathBuf>> {
        let manifest = self.data("modules/modules.json")?;
        let place = |it: &Json| {
            Some((
                it["Key"].as_str()?.to_owned(),
                self.0.join(it["Dir"].as_str()?),
            ))
        };
        Ok(manifest["Modules"]
            .as_array()
            .into_iter()
            .flatten()
            .filter_map(place)
            .collect())
    }

    fn data_folder(&self) -> PathBuf {
        self.0
            .join(variable("TF_DATA_DIR").unwrap_or(".terraform".into()))
    }

    /// One of the files that `init` writes, or null.
    fn data(&self, name: &str) -> Result<Json> {
        let file = self.data_folder().join(name);
        match fs_err::read(&file) {
            Err(error) if error.kind() == ErrorKind::NotFound => Ok(Json::Null),
            bytes => serde_json::from_slice(&bytes?).map_err(|_| {
                Error::failed(format!(
                    "{} is damaged. Run `tofu init` again",
                    file.display()
                ))
            }),
        }
    }
}

fn variable(name: &str) -> Option<String> {
    env::var(name).ok().filter(|it| !it.is_empty())
}
