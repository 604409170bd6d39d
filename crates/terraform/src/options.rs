use std::path::PathBuf;

use crate::cache::Cache;
use crate::{Error, Reattach};

/// Which provider to run, and how.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Options {
    /// The provider's executable.
    pub executable: PathBuf,
    /// The last part of the provider's address, such as `aws`. It names the provider's logger.
    pub provider_type: String,
    /// Where schemas and validations are remembered. With none, every start asks the provider.
    pub cache_dir: Option<PathBuf>,
    /// Text that identifies the executable's content on any machine, such as its address, version
    /// and checksum. With none, the cache goes by its path, size and modification time.
    pub fingerprint: Option<String>,
    /// What [`Provider::index`](crate::Provider::index) returned for this very release of the
    /// provider. It takes the place of the cached schema.
    pub index: Option<&'static [u8]>,
    /// Ask the provider for its schema even if the cache holds it.
    pub refresh_schema: bool,
    /// Environment variables that the provider must not inherit.
    pub hidden_variables: Vec<String>,
    /// A running provider to use in place of the executable.
    pub reattach: Option<Reattach>,
    /// A file to which the name, status and duration of each call are appended.
    pub call_log: Option<PathBuf>,
}

impl Options {
    /// Options that use no cache and hide nothing.
    pub fn new(executable: impl Into<PathBuf>, provider_type: impl Into<String>) -> Self {
        Self {
            executable: executable.into(),
            provider_type: provider_type.into(),
            cache_dir: None,
            fingerprint: None,
            index: None,
            refresh_schema: false,
            hidden_variables: Vec::new(),
            reattach: None,
            call_log: None,
        }
    }

    /// The cache entries of this executable. Fails if there is no such file.
    pub(crate) fn cache(&self) -> Result<Option<Cache>, Error> {
        if self.reattach.is_some() {
            return Ok(None);
        }
        let by_file = self.file_fingerprint().map_err(|error| {
            self.launch_error(format!(
                "{error}. Check the path to the provider's executable"
            ))
        })?;
        let binary = self.fingerprint.as_ref().unwrap_or(&by_file);
        Ok(self.cache_dir.clone().map(|root| Cache::new(root, binary)))
    }

    fn file_fingerprint(&self) -> std::io::Result<String> {
        // Links are not resolved, since one program may act as several by the name that it is given.
        let path = std::path::absolute(&self.executable)?;
        let metadata = path.metadata()?;
        Ok(format!(
            "{path:?} {} {:?}",
            metadata.len(),
            metadata.modified()?
        ))
    }

    pub(crate) fn launch_error(&self, problem: String) -> Error {
        Error::Launch {
            executable: self.executable.clone(),
            problem,
        }
    }
}
