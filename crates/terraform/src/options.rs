use std::path::PathBuf;

use crate::cache::BinaryCache;
use crate::source::change_stamp;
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
    /// and checksum. With none, the cache goes by its path, size, inode and change time.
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
    /// A file to which the time, [resource](crate::on_behalf_of), name, status and duration of each
    /// call are appended.
    pub call_log: Option<PathBuf>,
    /// A file to which the provider's own log is appended, in place of `TF_LOG_PATH`. That log is then
    /// on, at the level `debug` unless `TF_LOG_PROVIDER` or `TF_LOG` gives another.
    pub provider_log: Option<PathBuf>,
    /// Takes the secrets out of each line that the provider writes, before it is logged or kept in a
    /// crash's trace.
    pub mask_output: fn(&str) -> String,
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
            provider_log: None,
            mask_output: str::to_owned,
        }
    }

    /// The cache entries of this executable. Fails if there is no such file.
    pub(crate) fn cache(&self) -> Result<Option<BinaryCache>, Error> {
        if self.reattach.is_some() {
            return Ok(None);
        }
        let by_file = self.file_fingerprint().map_err(|error| {
            self.launch_error(format!(
                "{error}. Check the path to the provider's executable"
            ))
        })?;
        let binary = self.fingerprint.as_ref().unwrap_or(&by_file);
        Ok(self
            .cache_dir
            .clone()
            .map(|root| BinaryCache::new(root, binary)))
    }

    fn file_fingerprint(&self) -> std::io::Result<String> {
        // Links are not resolved, since one program may act as several by the name that it is given.
        let path = std::path::absolute(&self.executable)?;
        Ok(format!("{path:?} {}", change_stamp(&path.metadata()?)))
    }

    pub(crate) fn launch_error(&self, problem: String) -> Error {
        Error::Launch {
            executable: self.executable.clone(),
            problem,
        }
    }
}
