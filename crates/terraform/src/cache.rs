//! What is remembered about a provider's binary between runs. All of it can be rebuilt, so a cache
//! that is missing, damaged or read-only costs time and nothing else.

use std::env;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use chacha20poly1305::aead::Aead;
use chacha20poly1305::{ChaCha20Poly1305, Nonce};
use hmac::{Hmac, Mac};
use sha2::{Digest, Sha256};
use tempfile::NamedTempFile;

use crate::schema::index::Index;
use crate::source::change_stamp;
use crate::{Diagnostic, Kind};

pub(crate) const SCHEMAS: &str = "schemas-v3";
const VALIDATIONS: &str = "validations-v3";
const SECRET_SIZE: usize = 32;
const NONCE_SIZE: usize = 12;

/// One provider's schema in a cache. An entry that has been written again is unequal to the old one.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CachedSchema {
    /// Where the provider was when it was asked.
    pub executable: PathBuf,
    /// How many resource types it has.
    pub resources: usize,
    /// The size of the entry.
    pub bytes: u64,
    stamp: String,
}

/// A [`cache_dir`](crate::Options::cache_dir), for tools that look after one.
#[derive(Clone, Debug)]
pub struct Cache(PathBuf);

impl Cache {
    /// The cache in `folder`, which need not exist.
    pub fn new(folder: impl Into<PathBuf>) -> Self {
        Self(folder.into())
    }

    /// The usable schemas, by executable.
    pub fn schemas(&self) -> io::Result<Vec<CachedSchema>> {
        let describe = |path: PathBuf| {
            let (index, file) = (Index::open(&path)?, path.metadata().ok()?);
            Some(CachedSchema {
                executable: index.executable().into(),
                resources: index.names(Kind::Resource).count(),
                bytes: file.len(),
                stamp: change_stamp(&file),
            })
        };
        let files = entries(&self.0.join(SCHEMAS))?;
        let mut schemas = Vec::from_iter(files.into_iter().filter_map(describe));
        schemas.sort_by(|a, b| a.executable.cmp(&b.executable));
        Ok(schemas)
    }

    /// Fails, with the cause, if no schema can be stored. A [`Provider`](crate::Provider) would go
    /// on without the cache.
    pub fn ensure_writable(&self) -> io::Result<()> {
        let folder = self.0.join(SCHEMAS);
        fs_err::create_dir_all(&folder)?;
        NamedTempFile::new_in(folder)?.write_all(b"probe")
    }

    /// Removes what any release has cached, and nothing else. Running providers are unharmed.
    pub fn clear(&self) -> io::Result<()> {
        let unversioned = |name: &str| name.trim_end_matches(char::is_numeric).to_owned();
        let ours = [SCHEMAS, VALIDATIONS].map(unversioned);
        let name =
            |path: &Path| unversioned(&path.file_name().unwrap_or_default().to_string_lossy());
        let mut folders = entries(&self.0)?;
        folders.retain(|path| ours.contains(&name(path)));
        folders.into_iter().try_for_each(fs_err::remove_dir_all)
    }
}

fn entries(folder: &Path) -> io::Result<Vec<PathBuf>> {
    match fs_err::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        entries => entries?.map(|entry| Ok(entry?.path())).collect(),
    }
}

/// The part of a cache that is about one binary.
pub(crate) struct BinaryCache {
    root: PathBuf,
    binary_key: String,
    /// Where the key of the validations is. With none, they are not remembered.
    secret_file: Option<PathBuf>,
}

impl BinaryCache {
    /// `binary` is any text that changes whenever the binary does.
    pub(crate) fn new(root: PathBuf, binary: &str) -> Self {
        let binary_key = format!("{:x}", Sha256::digest(binary));
        // Caches get copied and shared, as by a CI system, and the key must not go with them.
        let state = env::var_os("XDG_STATE_HOME")
            .map(PathBuf::from)
            .filter(|it| it.is_absolute());
        let state = state.or_else(|| Some(env::home_dir()?.join(".local/state")));
        Self {
            root,
            binary_key,
            secret_file: state.map(|folder| folder.join("ferrospan/validation-key")),
        }
    }

    pub(crate) fn index_path(&self) -> PathBuf {
        self.root.join(SCHEMAS).join(&self.binary_key)
    }

    pub(crate) fn store_index(&self, bytes: &[u8]) -> io::Result<()> {
        replace(&self.index_path(), bytes)
    }

    /// The warnings of an earlier validation of this encoded configuration, if it found no error.
    /// Whatever else the result should depend on may follow the configuration.
    pub(crate) fn recall_validation(&self, encoded: &[u8]) -> Option<Vec<Diagnostic>> {
        let (path, cipher) = self.validation_entry(encoded).ok()?;
        let bytes = std::fs::read(path).ok()?;
        let (nonce, sealed) = bytes.split_first_chunk::<NONCE_SIZE>()?;
        serde_json::from_slice(&cipher.decrypt(&Nonce::from(*nonce), sealed).ok()?).ok()
    }

    /// Records that this encoded configuration is valid.
    pub(crate) fn remember_validation(
        &self,
        encoded: &[u8],
        warnings: &[Diagnostic],
    ) -> io::Result<()> {
        let (path, cipher) = self.validation_entry(encoded)?;
        let mut nonce = [0; NONCE_SIZE];
        getrandom::fill(&mut nonce).map_err(io::Error::other)?;
        let sealed = cipher.encrypt(&nonce.into(), serde_json::to_vec(warnings)?.as_slice());
        let sealed = sealed.map_err(|_| io::Error::other("the warnings cannot be encrypted"))?;
        replace(&path, &[&nonce, sealed.as_slice()].concat())
    }

    /// The name is keyed with a secret, so that it cannot confirm a guess at a password. A warning may
    /// quote a setting in any spelling, so the content opens only for one who has the settings.
    fn validation_entry(&self, encoded: &[u8]) -> io::Result<(PathBuf, ChaCha20Poly1305)> {
        let mac = Hmac::<Sha256>::new_from_slice(&self.secret()?).map_err(io::Error::other)?;
        let mac = mac.chain_update(&self.binary_key).chain_update(encoded);
        let derive = |purpose: &str| mac.clone().chain_update(purpose).finalize().into_bytes();
        let key: [u8; 32] = derive("key").into();
        let path = self
            .root
            .join(VALIDATIONS)
            .join(format!("{:x}", derive("name")));
        Ok((path, chacha20poly1305::KeyInit::new(&key.into())))
    }

    /// When two processes race to make the secret, the loser's entry is merely never found again.
    fn secret(&self) -> io::Result<[u8; SECRET_SIZE]> {
        let path = self.secret_file.as_ref().ok_or(io::ErrorKind::NotFound)?;
        if let Ok(Ok(secret)) = std::fs::read(path).map(TryInto::try_into) {
            return Ok(secret);
        }
        let mut secret = [0; SECRET_SIZE];
        getrandom::fill(&mut secret).map_err(io::Error::other)?;
        replace(path, &secret)?;
        Ok(secret)
    }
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

    /// The cache in `folder`, as the user `user` sees it.
    fn cache(folder: &Path, user: &str, binary: &str) -> BinaryCache {
        BinaryCache {
            secret_file: Some(folder.join(user)),
            ..BinaryCache::new(folder.join("cache"), binary)
        }
    }

    fn warning(detail: &str) -> Diagnostic {
        Diagnostic::new("Deprecated", detail, crate::Path::default())
    }

    #[test]
    fn a_validation_is_recalled_only_for_the_same_user_binary_and_configuration() {
        let root = tempfile::tempdir().unwrap();
        let copy = cache(root.path(), "bob", "a");
        let cache = |binary| cache(root.path(), "ann", binary);
        let warnings = vec![warning("use another setting")];
        cache("a")
            .remember_validation(b"config", &warnings)
            .unwrap();

        assert_eq!(cache("a").recall_validation(b"config"), Some(warnings));
        assert_eq!(cache("a").recall_validation(b"other"), None);
        assert_eq!(cache("b").recall_validation(b"config"), None);
        // Who has only the cache cannot confirm even the right guess.
        assert_eq!(copy.recall_validation(b"config"), None);
    }

    #[test]
    fn a_warning_is_not_stored_in_the_clear() {
        let root = tempfile::tempdir().unwrap();
        let cache = cache(root.path(), "ann", "a");
        let encoded_copy = "aHVudGVyMg";
        let warnings = [warning(encoded_copy)];
        cache.remember_validation(b"hunter2", &warnings).unwrap();
        let files = entries(&root.path().join("cache").join(VALIDATIONS)).unwrap();
        assert_eq!(files.len(), 1);
        for bytes in files.iter().map(|file| std::fs::read(file).unwrap()) {
            assert!(!String::from_utf8_lossy(&bytes).contains(encoded_copy));
        }
    }
}
