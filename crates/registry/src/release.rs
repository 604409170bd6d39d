//! What names one package: a provider, a version and a platform.

use std::fmt;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use ferrospan_terraform::source::{Address, SourceError, SourceErrorKind, Version, published};

use crate::Result;

/// An operating system and a processor under Go's names for them, written as `linux_amd64`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Platform {
    pub(crate) os: String,
    pub(crate) arch: String,
}

impl Platform {
    /// The platform that this program was built for.
    pub fn current() -> Self {
        let os = match std::env::consts::OS {
            "macos" => "darwin",
            same => same,
        };
        let arch = match std::env::consts::ARCH {
            "x86_64" => "amd64",
            "aarch64" => "arm64",
            "x86" => "386",
            same => same,
        };
        Self {
            os: os.to_owned(),
            arch: arch.to_owned(),
        }
    }
}

impl FromStr for Platform {
    type Err = SourceError;

    fn from_str(text: &str) -> Result<Self> {
        let is_word =
            |part: &str| !part.is_empty() && part.chars().all(|c| c.is_ascii_alphanumeric());
        match text.to_ascii_lowercase().split_once('_') {
            Some((os, arch)) if is_word(os) && is_word(arch) => Ok(Self {
                os: os.to_owned(),
                arch: arch.to_owned(),
            }),
            _ => Err(SourceError::new(
                SourceErrorKind::Settings,
                format!("{text:?} is not a platform such as linux_amd64 or darwin_arm64"),
            )),
        }
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}_{}", self.os, self.arch)
    }
}

/// One version of a provider, built for one platform.
#[derive(Clone, Debug)]
pub(crate) struct Release {
    pub(crate) address: Address,
    pub(crate) version: Version,
    pub(crate) platform: Platform,
}

impl Release {
    /// Where a mirror or a cache at `root` keeps it unpacked.
    pub(crate) fn folder_in(&self, root: &Path) -> PathBuf {
        root.join(format!(
            "{}/{}/{}",
            self.address,
            published(&self.version),
            self.platform
        ))
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.address, published(&self.version))
    }
}
