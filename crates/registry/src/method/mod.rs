//! The places that a provider can be installed from.

pub(crate) mod filesystem;
mod network;
mod registry;

use std::fmt;
use std::path::PathBuf;

use ferrospan_terraform::source::{Address, Progress, SourceError, Version, parse_version};
use reqwest::Url;

pub(crate) use self::registry::Registry;
use crate::release::Release;
use crate::session::Session;
use crate::{Result, http};

/// One method of a `provider_installation` block. `retries` is its `download_retry_count`.
#[derive(Clone)]
pub(crate) enum Method {
    /// The registry that the provider's address names.
    Direct {
        retries: Option<u32>,
    },
    NetworkMirror {
        base: Url,
        retries: Option<u32>,
    },
    FilesystemMirror(PathBuf),
    /// One that cannot serve. It is an error only for a provider that needs it.
    Unusable(SourceError),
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
        retries: Option<u32>,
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
            Self::Direct { .. } => {
                session
                    .registry(address.host())
                    .await?
                    .versions(session, address)
                    .await
            }
            Self::NetworkMirror { base, .. } => network::versions(session, base, address).await,
            Self::FilesystemMirror(root) => filesystem::versions(root, address),
            Self::Unusable(error) => Err(error.clone()),
        }
    }

    pub(crate) async fn locate(
        &self,
        session: &Session,
        release: &Release,
    ) -> Result<Option<Location>> {
        match self {
            Self::Direct { retries } => {
                session
                    .registry(release.address.host())
                    .await?
                    .locate(session, release, *retries)
                    .await
            }
            Self::NetworkMirror { base, retries } => {
                network::locate(session, base, release, *retries).await
            }
            Self::FilesystemMirror(root) => filesystem::locate(root, release),
            Self::Unusable(error) => Err(error.clone()),
        }
    }
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Direct { .. } => f.write_str("its registry"),
            Self::NetworkMirror { base, .. } => write!(f, "the mirror {}", http::shown(base)),
            Self::FilesystemMirror(root) => write!(f, "the mirror {}", root.display()),
            Self::Unusable(error) => error.fmt(f),
        }
    }
}

/// The versions that a server lists. Those that are not versions draw a warning.
fn offered<'a>(
    texts: impl Iterator<Item = &'a String>,
    url: &Url,
    progress: &Progress,
) -> Vec<Version> {
    let mut versions = Vec::new();
    let mut unreadable = None;
    for text in texts {
        match parse_version(text) {
            Ok(version) => versions.push(version),
            Err(_) => unreadable = Some(text),
        }
    }
    if let Some(text) = unreadable {
        progress.warn(format!(
            "{} lists entries that are not versions, such as {text:?}. They are ignored.",
            http::shown(url)
        ));
    }
    versions
}
