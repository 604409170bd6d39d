//! The places that a provider can be installed from.

pub(crate) mod filesystem;
mod network;
mod registry;

use std::fmt;
use std::path::PathBuf;

use ferrospan_terraform::source::{Address, SourceError, SourceErrorKind, Version};
use reqwest::Url;

pub(crate) use self::registry::Registry;
use crate::release::Release;
use crate::session::Session;
use crate::{Result, http};

/// One method of a `provider_installation` block.
#[derive(Clone)]
pub(crate) enum Method {
    /// The registry that the provider's address names.
    Direct,
    NetworkMirror(Url),
    FilesystemMirror(PathBuf),
    /// One that we lack, with the words that say so. It is an error only for a provider that needs it.
    Unsupported(String),
}

/// Where a package is.
pub(crate) enum Location {
    Unpacked(PathBuf),
    Packed(Packed),
}

/// Where a zip file is.
pub(crate) enum Packed {
    File(PathBuf),
    Download {
        url: Url,
        /// What the server says its checksum is.
        promised: Vec<String>,
        /// The `zh:` of the package for every platform, where the publisher vouches for them.
        signed: Vec<String>,
    },
}

impl Method {
    /// The versions on offer, for any platform. An unknown provider has none.
    pub(crate) async fn versions(
        &self,
        session: &Session,
        address: &Address,
    ) -> Result<Vec<Version>> {
        match self {
            Self::Direct => {
                session
                    .registry(address.host())
                    .await?
                    .versions(session, address)
                    .await
            }
            Self::NetworkMirror(base) => network::versions(session, base, address).await,
            Self::FilesystemMirror(root) => filesystem::versions(root, address),
            Self::Unsupported(problem) => Err(unsupported(problem)),
        }
    }

    pub(crate) async fn locate(
        &self,
        session: &Session,
        release: &Release,
    ) -> Result<Option<Location>> {
        match self {
            Self::Direct => {
                session
                    .registry(release.address.host())
                    .await?
                    .locate(session, release)
                    .await
            }
            Self::NetworkMirror(base) => network::locate(session, base, release).await,
            Self::FilesystemMirror(root) => filesystem::locate(root, release),
            Self::Unsupported(problem) => Err(unsupported(problem)),
        }
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Direct => f.write_str("its registry"),
            Self::NetworkMirror(base) => write!(f, "the mirror {}", http::shown(base)),
            Self::FilesystemMirror(root) => write!(f, "the mirror {}", root.display()),
            Self::Unsupported(problem) => f.write_str(problem),
        }
    }
}

fn unsupported(problem: &str) -> SourceError {
    SourceError::new(SourceErrorKind::Settings, problem).with_hint(
        "The methods are direct, network_mirror, filesystem_mirror and dev_overrides. \
         Use one of them for this provider, and `exclude` it from the other.",
    )
}
