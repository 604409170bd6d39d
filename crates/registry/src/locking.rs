//! Writing the lock file.

use std::collections::{BTreeMap, BTreeSet};

use ferrospan_terraform::source::{
    Address, Constraints, InstallRequest, Progress, SourceError, SourceErrorKind, Version,
};

use crate::hashes::Hashes;
use crate::lock_file::{Entry, LockFile};
use crate::method::{Location, Packed};
use crate::release::Release;
use crate::session::{Session, blocking};
use crate::{Installer, Platform, Result};

/// Which providers to lock, and for which platforms.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct LockRequest {
    /// Each provider, with the versions that will do.
    pub providers: BTreeMap<Address, Constraints>,
    /// The platforms whose packages are fetched and hashed. None means the current one.
    pub platforms: BTreeSet<Platform>,
    /// Whether to choose each version afresh, rather than keep one that is locked already.
    pub upgrade: bool,
    /// Where progress and warnings go.
    pub progress: Progress,
}

impl LockRequest {
    /// A request for the current platform. A provider given twice must meet both constraints.
    pub fn new(providers: impl IntoIterator<Item = (Address, Constraints)>) -> Self {
        let mut merged = BTreeMap::new();
        for (address, constraints) in providers {
            let earlier = merged.remove(&address).unwrap_or_default();
            merged.insert(address, constraints.and(earlier));
        }
        Self {
            providers: merged,
            platforms: BTreeSet::new(),
            upgrade: false,
            progress: Progress::default(),
        }
    }
}

/// What [`Installer::lock`] did for one provider.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Locked {
    /// The provider.
    pub address: Address,
    /// The version that is now locked.
    pub version: Version,
    /// The version that was locked before, if any.
    pub previous: Option<Version>,
    /// How many hashes the lock file gained.
    pub new_hashes: usize,
}

impl Installer {
    /// Records each provider's version and checksums in the lock file, beside its other entries.
    ///
    /// Checksums are taken from the sources, never from a cache or from `dev_overrides`.
    ///
    /// # Errors
    /// When no lock file was [set](Self::with_lock_file), or when any package cannot be had or
    /// trusted. The file is then left as it was.
    pub async fn lock(&self, mut request: LockRequest) -> Result<Vec<Locked>> {
        let Some(path) = &self.lock_file else {
            return Err(SourceError::new(
                SourceErrorKind::Settings,
                "the installer has no lock file to write",
            ));
        };
        if request.platforms.is_empty() {
            request.platforms.insert(Platform::current());
        }
        let session = self.session(&request.progress)?;
        let mut entries = LockFile::read(path)?
            .map(|file| file.entries)
            .unwrap_or_default();
        let mut report = Vec::new();
        for (address, constraints) in request.providers {
            let old = entries.remove(&address);
            let wanted = InstallRequest::new(address.clone(), constraints.clone());
            let version = session
                .choose(&wanted, old.as_ref().filter(|_| !request.upgrade))
                .await?;
            let kept = old.as_ref().filter(|old| old.version == version);

            let constraints = match kept {
                Some(kept) if constraints.is_any() => kept.constraints.clone(),
                _ => constraints,
            };

            let mut hashes = kept.map(|old| old.hashes.clone()).unwrap_or_default();
            let known = hashes.len();
            for platform in request.platforms.iter().cloned() {
                let release = Release {
                    address: address.clone(),
                    version: version.clone(),
                    platform,
                };
                let found = hashes_to_record(&session, &release, kept).await;
                hashes.extend(
                    found.map_err(|error| error.context(format!("cannot lock {release}")))?,
                );
            }
            report.push(Locked {
                address: address.clone(),
                version: version.clone(),
                previous: old.map(|old| old.version),
                new_hashes: hashes.len() - known,
            });
            entries.insert(
                address,
                Entry {
                    version,
                    constraints,
                    hashes,
                    file: path.clone(),
                },
            );
        }
        LockFile { entries }.write(path)?;
        Ok(report)
    }
}

/// The package's `h1:`, the listed hashes that it matches, and every platform's `zh:` if signed.
async fn hashes_to_record(
    session: &Session,
    release: &Release,
    kept: Option<&Entry>,
) -> Result<Vec<String>> {
    let packed = match session.locate(release).await? {
        Location::Unpacked(folder) => {
            return blocking(move || Ok(vec![Hashes::of_folder(&folder)?.contents])).await;
        }
        Location::Packed(packed) => packed,
    };
    let signed = match &packed {
        Packed::Download { signed, .. } => signed.clone(),
        Packed::File(_) => Vec::new(),
    };
    let archive = session
        .fetch(release, packed, &std::env::temp_dir())
        .await?;
    let (origin, mut confirmed) = (archive.origin.clone(), archive.promised.clone());
    session
        .progress
        .status(format!("Checking {release} for {}", release.platform));
    let hashes = blocking(move || archive.unpack(None)).await?;

    if let Some(kept) = kept.filter(|kept| was_replaced(kept, &signed)) {
        kept.check(&hashes, origin).map_err(|error| {
            error.with_hint(
                "This is not the package that was locked. Find out why; to trust it, remove the \
                 provider's block from the lock file and lock it again.",
            )
        })?;
    }
    confirmed.retain(|hash| hashes.match_any([hash]));
    Ok([signed, confirmed, vec![hashes.contents]].concat())
}

/// Whether the publisher no longer lists an archive that was locked.
///
/// A mirror signs no list, so there a replaced package cannot be told from a new platform's.
fn was_replaced(locked: &Entry, signed: &[String]) -> bool {
    let mut archives = locked.hashes.iter().filter(|hash| hash.starts_with("zh:"));
    !signed.is_empty() && archives.any(|hash| !signed.contains(hash))
}
