//! Where provider executables come from.
//!
//! A [`ProviderSource`] turns an [`Address`] and [`Constraints`] into an executable on this machine.
//! `ferrospan-registry` implements it for registries and mirrors. This one serves a folder of
//! approved builds:
//!
//! ```
//! use std::path::PathBuf;
//!
//! use ferrospan_terraform::source::{
//!     Executable, InstallRequest, Installed, ProviderSource, SourceError, Version,
//! };
//!
//! struct Approved {
//!     folder: PathBuf,
//!     version: Version,
//! }
//!
//! #[async_trait::async_trait]
//! impl ProviderSource for Approved {
//!     async fn install(&self, request: InstallRequest) -> Result<Installed, SourceError> {
//!         let version = request.choose([&self.version])?.clone();
//!         let executable = Executable::in_folder(&self.folder, request.address.name())?.0;
//!         Ok(Installed::new(request.address, version, executable))
//!     }
//! }
//! ```

mod address;
mod constraints;
mod error;
mod executable;
mod progress;
mod version;

use std::path::PathBuf;

pub use semver::Version;

pub use self::address::{Address, AddressError, Host};
pub use self::constraints::{Constraints, ConstraintsError};
pub use self::error::{SourceError, SourceErrorKind};
pub use self::executable::{Executable, change_stamp};
pub use self::progress::{Event, Progress};
pub use self::version::{VersionError, parse_version, published};

/// Finds a provider and makes it runnable on this machine.
#[async_trait::async_trait]
pub trait ProviderSource: Send + Sync {
    /// Installs the newest version that the request allows, unless the source pins another.
    ///
    /// Every start of a provider calls this with an exact version, so that case must be cheap once
    /// the provider is installed. Several processes may call it at once, and the future may be
    /// dropped at any point: neither may leave a partly written executable where one is looked for.
    async fn install(&self, request: InstallRequest) -> Result<Installed, SourceError>;
}

/// Which provider to install.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct InstallRequest {
    /// The provider.
    pub address: Address,
    /// The versions that will do.
    pub constraints: Constraints,
    /// Where progress and warnings go.
    pub progress: Progress,
}

impl InstallRequest {
    /// A request whose progress is discarded.
    pub fn new(address: Address, constraints: Constraints) -> Self {
        Self {
            address,
            constraints,
            progress: Progress::default(),
        }
    }

    /// Sends progress and warnings to `progress`.
    #[must_use]
    pub fn with_progress(mut self, progress: Progress) -> Self {
        self.progress = progress;
        self
    }

    /// The newest of the `offered` versions that the constraints allow.
    ///
    /// # Errors
    /// When there is none. The message lists the newest versions on offer.
    pub fn choose<'a>(
        &self,
        offered: impl IntoIterator<Item = &'a Version>,
    ) -> Result<&'a Version, SourceError> {
        const LISTED: usize = 5;

        let mut offered: Vec<_> = offered.into_iter().collect();
        offered.sort_unstable_by(|a, b| b.cmp(a));
        if let Some(version) = offered.iter().find(|v| self.constraints.allows(v)) {
            return Ok(version);
        }
        let newest: Vec<_> = offered.iter().take(LISTED).map(|v| published(v)).collect();
        let problem = if self.constraints.is_any() {
            format!("{} has no released version", self.address)
        } else {
            format!(
                "no version of {} matches \"{}\"",
                self.address, self.constraints
            )
        };
        let error = SourceError::new(SourceErrorKind::NoMatchingVersion, problem);
        Err(if newest.is_empty() {
            error
        } else {
            error.with_hint(format!(
                "The newest on offer are {}. A prerelease is chosen only by its exact version.",
                newest.join(", ")
            ))
        })
    }
}

/// A provider that is ready to run.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Installed {
    /// The provider.
    pub address: Address,
    /// The version that was chosen.
    pub version: Version,
    /// The file to run.
    pub executable: PathBuf,
    /// Text that changes whenever the package's contents do, and is the same on every machine.
    ///
    /// It is `None` when the source would have to read the package to tell. Callers then go by the
    /// executable's path and [`change_stamp`]. It may hold any character, `/` included.
    pub checksum: Option<String>,
}

impl Installed {
    /// A provider with no known checksum.
    pub fn new(address: Address, version: Version, executable: impl Into<PathBuf>) -> Self {
        Self {
            address,
            version,
            executable: executable.into(),
            checksum: None,
        }
    }

    /// Sets [`Installed::checksum`].
    #[must_use]
    pub fn with_checksum(mut self, checksum: impl Into<String>) -> Self {
        self.checksum = Some(checksum.into());
        self
    }
}
