//! How long to wait for a server, and how often to ask again.

use std::time::Duration;

use ferrospan_terraform::source::Progress;

use crate::Result;
use crate::environment::Environment;
use crate::hcl::Item;

/// The first to set a number decides: a variable, and then each file in turn.
#[derive(Clone, Copy, Default)]
pub(crate) struct Patience {
    timeout_seconds: Option<u32>,
    request_retries: Option<u32>,
    download_retries: Option<u32>,
}

impl Patience {
    pub(super) fn of_variables(environment: &Environment, progress: &Progress) -> Self {
        Self {
            timeout_seconds: environment.number("TF_REGISTRY_CLIENT_TIMEOUT", 1, progress),
            request_retries: environment.number("TF_REGISTRY_DISCOVERY_RETRY", 0, progress),
            download_retries: environment.number("TF_PROVIDER_DOWNLOAD_RETRY", 0, progress),
        }
    }

    /// Takes one setting of a `registry_protocols` block.
    pub(super) fn add(&mut self, setting: &Item) -> Result<()> {
        let number = match setting.key.as_str() {
            "request_timeout_seconds" => &mut self.timeout_seconds,
            "retry_count" => &mut self.request_retries,
            _ => return Err(super::unknown(setting)),
        };
        number.get_or_insert(setting.number()?);
        Ok(())
    }

    /// The time to connect, and for each request but a download. A setting of zero lifts the limit.
    pub(crate) fn timeout(&self) -> Option<Duration> {
        let seconds = self.timeout_seconds.unwrap_or(10);
        (seconds > 0).then(|| Duration::from_secs(seconds.into()))
    }

    pub(crate) fn request_retries(&self) -> u32 {
        self.request_retries.unwrap_or(1)
    }

    /// For a method with no `download_retry_count` of its own.
    pub(crate) fn download_retries(&self) -> u32 {
        self.download_retries.unwrap_or(2)
    }
}
