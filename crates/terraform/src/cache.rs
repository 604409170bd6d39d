//! What is remembered about a provider's binary between runs. All of it can be rebuilt, so a cache
//! that is missing, damaged or read-only costs time and nothing else.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use hmac::{Hmac, Mac};
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use crate::schema::index::Index;
use crate::{Diagnostic, Kind, Value};

pub(crate) const SCHEMAS: &str = "schemas-v1";
const VALIDATIONS: &str = "validations-v1";
const SECRET_SIZE: usize = 32;

/// One provider's schema in a cache.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CachedSchema {
    /// Where the provider was when it was asked.
    pub executable: PathBuf,
    /// How many resource types it has.
    pub resources: usize,
    /// The size of the entry.
    pub bytes: u64,
}

/// The usable schemas in the [`cache_dir`](crate::Options::cache_dir) `root`, by executable.
pub fn cached_schemas(root: &Path) -> io::Result<Vec<CachedSchema>> {
    let describe = |path: PathBuf| {
        let index = Index::open(&path)?;
        Some(CachedSchema {
            executable: index.executable().into(),
            resources: index.names(Kind::Resource).count(),
            bytes: path.metadata().ok()?.len(),
        })
    };
    let mut schemas: Vec<_> = entries(&root.join(SCHEMAS))?
        .into_iter()
        .filter_map(describe)
        .collect();
    schemas.sort_by(|a, b| a.executable.cmp(&b.executable));
    Ok(schemas)
}

/// Removes what any release has cached in `root`, and nothing else. Running providers are unharmed.
pub fn clear_cache(root: &Path) -> io::Result<()> {
    let unversioned = |name: &str| {
        name.trim_end_matches(|last: char| last.is_ascii_digit())
            .to_owned()
    };
    let ours = [SCHEMAS, VALIDATIONS].map(unversioned);
    let is_ours = |path: &PathBuf| {
        path.file_name()
            .is_some_and(|name| ours.contains(&unversioned(&name.to_string_lossy())))
    };
    entries(root)?
        .into_iter()
        .filter(is_ours)
        .try_for_each(fs_err::remove_dir_all)
}

fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    match fs_err::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        entries => entries?.map(|entry| Ok(entry?.path())).collect(),
    }
}

pub(crate) struct Cache {
    root: PathBuf,
    binary_key: String,
}

impl Cache {
    /// `binary` is any text that changes whenever the binary does.
    pub(crate) fn new(root: PathBuf, binary: &str) -> Self {
        let binary_key = format!("{:x}", Sha256::digest(binary));
        Self { root, binary_key }
    }

    pub(crate) fn index_path(&self) -> PathBuf {
        self.root.join(SCHEMAS).join(&self.binary_key)
    }

    pub(crate) fn store_index(&self, bytes: &[u8]) -> io::Result<()> {
        replace(&self.index_path(), bytes)
    }

    /// The warnings of an earlier validation of this encoded configuration, if it found no error.
    pub(crate) fn recall_validation(&self, encoded: &[u8]) -> Option<Vec<Diagnostic>> {
        let bytes = std::fs::read(self.validation_path(encoded).ok()?).ok()?;
        serde_json::from_slice(&bytes).ok()
    }

    /// Records that `config` is valid, unless a warning quotes it: any of it may be a secret.
    pub(crate) fn remember_validation(
        &self,
        config: &Value,
        encoded: &[u8],
        warnings: &[Diagnostic],
    ) -> io::Result<()> {
        if warnings.iter().any(|warning| quotes(warning, config)) {
            return Ok(());
        }
        replace(
            &self.validation_path(encoded)?,
            &serde_json::to_vec(warnings)?,
        )
    }

    /// The name is keyed with a secret, so that it cannot confirm a guess at a password.
    fn validation_path(&self, encoded: &[u8]) -> io::Result<PathBuf> {
        let mac = Hmac::<Sha256>::new_from_slice(&self.secret()?).map_err(io::Error::other)?;
        let digest = mac
            .chain_update(&self.binary_key)
            .chain_update(encoded)
            .finalize();
        Ok(self
            .root
            .join(VALIDATIONS)
            .join(format!("{:x}", digest.into_bytes())))
    }

    /// When two processes race to make the secret, the loser's entry is merely never found again.
    fn secret(&self) -> io::Result<[u8; SECRET_SIZE]> {
        let path = self.root.join(VALIDATIONS).join("secret");
        if let Ok(Ok(secret)) = std::fs::read(&path).map(TryInto::try_into) {
            return Ok(secret);
        }
        let mut secret = [0; SECRET_SIZE];
        getrandom::fill(&mut secret).map_err(io::Error::other)?;
        replace(&path, &secret)?;
        Ok(secret)
    }
}

fn quotes(warning: &Diagnostic, config: &Value) -> bool {
    let mentions = |text: &str| {
        !text.is_empty() && (warning.summary.contains(text) || warning.detail.contains(text))
    };
    let names_a_key = |step| matches!(step, &crate::Step::Key(_));
    warning.path.steps().iter().any(names_a_key)
        || config.any(&|value| match value {
            Value::String(text) => mentions(text),
            Value::Number(number) => mentions(&number.to_string()),
            _ => false,
        })
}

/// Readers see the old content or the new, never a part. Only the owner can read the file.
fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    std::fs::create_dir_all(folder)?;
    let mut staged = NamedTempFile::new_in(folder)?;
    staged.write_all(bytes)?;
    staged.persist(path)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn warning(detail: &str) -> Diagnostic {
        Diagnostic::new("Deprecated", detail, crate::Path::default())
    }

    #[test]
    fn a_validation_is_recalled_only_for_the_same_binary_and_configuration() {
        let root = tempfile::tempdir().unwrap();
        let cache = |binary| Cache::new(root.path().into(), binary);
        let warnings = vec![warning("use another setting")];
        cache("a")
            .remember_validation(&Value::Null, b"config", &warnings)
            .unwrap();

        assert_eq!(cache("a").recall_validation(b"config"), Some(warnings));
        assert_eq!(cache("a").recall_validation(b"other"), None);
        assert_eq!(cache("b").recall_validation(b"config"), None);
    }

    #[test]
    fn a_warning_that_quotes_the_configuration_is_not_stored() {
        let root = tempfile::tempdir().unwrap();
        let cache = Cache::new(root.path().into(), "a");
        let config = Value::map([("token", Value::string("hunter2"))]);
        cache
            .remember_validation(&config, b"config", &[warning("hunter2 is weak")])
            .unwrap();
        assert_eq!(cache.recall_validation(b"config"), None);
    }
}
