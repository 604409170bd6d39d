//! The files of one run's assets, and the tokens that stand for their paths.

use std::io::{self, Seek};
use std::process::Child;
use std::sync::Arc;

use ferrospan_terraform::{self as tf, scratch};
use parking_lot::Mutex;
use tempfile::{NamedTempFile, TempDir};

use super::{Content, Digests, Problem};
use crate::mapping::{AssetForm, HashFormat};
use crate::shape::{Field, Fields};

/// A token is this and a file's name: the SHA-256 of the content, and [`ZIP`] for an archive.
const TOKEN_PREFIX: &str = "asset:";
const ZIP: &str = ".zip";
const SHA256_DIGITS: usize = 64;

/// The files may be secret, so they must go even if this process is killed.
const WATCHDOG: &str = r#"read -r _; command -p rm -rf -- "$1""#;

const NOT_GIVEN: &str = "The program did not give that asset in this run, so it has no file. If \
    `ignoreChanges` names its input, remove that for this update.";

/// Has no folder until it keeps a file.
#[derive(Default)]
pub(crate) struct Store {
    folder: Mutex<Option<Arc<Folder>>>,
}

impl Store {
    pub(crate) fn folder(&self) -> Option<Arc<Folder>> {
        self.folder.lock().clone()
    }

    /// Removes the files, once no call uses them.
    pub(crate) fn clear(&self) {
        self.folder.lock().take();
    }

    /// Turns paths into tokens, since the state keeps the message of a change that failed part-way.
    pub(crate) fn reword(&self, diagnostics: &mut [tf::Diagnostic]) {
        let folder = self.folder();
        let is_missing = |digits: &str| {
            let mut names = ["", ZIP]
                .map(|ending| format!("{digits}{ending}"))
                .into_iter();
            let has = |it: &Folder| names.any(|name| it.directory.path().join(name).exists());
            is_sha256(digits) && !folder.as_deref().is_some_and(has)
        };
        for diagnostic in diagnostics {
            let mut names_missing_file = false;
            for text in [&mut diagnostic.summary, &mut diagnostic.detail] {
                folder.iter().for_each(|folder| folder.hide_in_text(text));
                let mut tokens = text.split(TOKEN_PREFIX).skip(1);
                names_missing_file |=
                    tokens.any(|it| it.get(..SHA256_DIGITS).is_some_and(is_missing));
            }
            if names_missing_file && !diagnostic.detail.ends_with(NOT_GIVEN) {
                diagnostic.detail = format!("{}\n{NOT_GIVEN}", diagnostic.detail);
            }
        }
    }

    /// Copies `content` to a file, and returns its token and its hash. The provider then reads the
    /// very bytes that were hashed, whatever happens to the original.
    pub(super) fn keep(
        &self,
        content: &Content,
        format: Option<HashFormat>,
    ) -> Result<(String, Option<String>), Problem> {
        let folder = self.open().map_err(Problem::unwritable)?;
        let folder = folder.directory.path();
        let mut file = NamedTempFile::new_in(folder).map_err(Problem::unwritable)?;
        content.write(&mut file)?;
        let digests = file.rewind().and_then(|()| Digests::of(&mut file, format));
        let Digests { sha256, hash } = digests.map_err(Problem::unwritable)?;
        let name = match content {
            Content::Asset(_) => sha256,
            Content::Archive(_) => sha256 + ZIP,
        };
        file.persist(folder.join(&name))
            .map_err(Problem::unwritable)?;
        Ok((format!("{TOKEN_PREFIX}{name}"), hash))
    }

    fn open(&self) -> io::Result<Arc<Folder>> {
        let mut slot = self.folder.lock();
        let folder = match slot.take() {
            Some(folder) => folder,
            None => Arc::new(Folder::new()?),
        };
        Ok(Arc::clone(slot.insert(folder)))
    }
}

/// The name of the file that `text` stands for, if it is a token.
pub(super) fn file_name(text: &str) -> Option<&str> {
    let name = text.strip_prefix(TOKEN_PREFIX)?;
    is_sha256(name.strip_suffix(ZIP).unwrap_or(name)).then_some(name)
}

fn is_sha256(digits: &str) -> bool {
    digits.len() == SHA256_DIGITS && digits.bytes().all(|it| it.is_ascii_hexdigit())
}

/// A private folder, which lasts as long as this value.
pub(crate) struct Folder {
    directory: TempDir,
    /// What a path has in place of [`TOKEN_PREFIX`].
    prefix: String,
    watchdog: Child,
}

impl Folder {
    fn new() -> io::Result<Self> {
        let directory = scratch::private_folder(&std::env::temp_dir(), "ferrospan-assets-")?;
        let path = directory.path().to_str();
        let path = path.ok_or_else(|| io::Error::other("the folder's path is not UTF-8"))?;
        let prefix = format!("{path}/");
        let watchdog = scratch::watchdog(WATCHDOG, directory.path(), |mut it| it.spawn())?;
        Ok(Self {
            directory,
            prefix,
            watchdog,
        })
    }

    /// Turns the tokens of a state or a configuration into paths: in the inputs that take a path,
    /// and where the provider has copied one. Any other input means its text.
    pub(crate) fn show_paths(&self, fields: &Fields, object: &mut tf::Value) {
        let tf::Value::Object(attributes) = object else {
            return;
        };
        let holds_path = |field: &&Field| match &field.asset {
            Some(rule) => rule.form == AssetForm::Path,
            None => !field.is_input(),
        };
        for field in fields.iter().filter(holds_path) {
            if let Some(tf::Value::String(text)) = attributes.get_mut(&field.terraform_name)
                && let Some(name) = file_name(text)
            {
                *text = format!("{}{name}", self.prefix);
            }
        }
    }

    /// Turns paths into tokens, wherever the provider has put them.
    pub(crate) fn hide_paths(&self, value: &mut tf::Value) {
        match value {
            tf::Value::String(text) => self.hide_in_text(text),
            tf::Value::List(all) | tf::Value::Set(all) | tf::Value::Tuple(all) => {
                all.iter_mut().for_each(|it| self.hide_paths(it));
            }
            tf::Value::Map(all) | tf::Value::Object(all) => {
                all.values_mut().for_each(|it| self.hide_paths(it));
            }
            tf::Value::Dynamic(_, inner) => self.hide_paths(inner),
            _ => {}
        }
    }

    fn hide_in_text(&self, text: &mut String) {
        if text.contains(&self.prefix) {
            *text = text.replace(&self.prefix, TOKEN_PREFIX);
        }
    }
}

impl Drop for Folder {
    fn drop(&mut self) {
        // This closes the watchdog's input. If it fails, `directory` still removes the files.
        let _ = self.watchdog.wait();
    }
}
