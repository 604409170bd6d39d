//! The download cache, in the layout and under the lock of OpenTofu and Pulumi's Go plugin.
//!
//! ```text
//! <host>/<namespace>/<name>/<version>/linux_amd64/                 the package
//!                                     linux_amd64.lock             held while it is written
//!                                     linux_amd64.receipt-v1.json  ours alone: its checksums
//! ```

mod receipt;
mod shared;

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use ferrospan_terraform::source::{Executable, Installed, Progress, SourceError, SourceErrorKind};

use self::receipt::{Measured, Tracked};
use crate::Result;
use crate::archive::Archive;
use crate::hashes::{self, Hashes};
use crate::lock_file::Entry;
use crate::release::Release;
use crate::session::blocking;
use crate::unix::{self, FileLock};

const LOCK_POLL: Duration = Duration::from_millis(50);

/// One release's place in the cache, and what a package must be to fill it.
#[derive(Clone)]
pub(crate) struct Slot {
    release: Release,
    locked: Option<Entry>,
    package: Tracked,
}

/// What a slot holds.
pub(crate) enum Cached {
    Absent,
    Usable(Installed),
    Unusable(SourceError),
}

impl Slot {
    pub(crate) fn new(root: &Path, release: Release, locked: Option<Entry>) -> Result<Self> {
        let folder = release.folder_in(&std::path::absolute(root)?);
        let receipt = folder.with_extension("receipt-v1.json");
        Ok(Self {
            release,
            locked,
            package: Tracked { folder, receipt },
        })
    }

    /// A folder on the cache's file system. It exists once the slot has been locked.
    pub(crate) fn scratch(&self) -> &Path {
        self.package.folder.parent().unwrap_or(&self.package.folder)
    }

    /// Looks into the slot. With a current receipt, that takes no lock and reads no package.
    pub(crate) async fn look(&self, progress: &Progress) -> Result<Cached> {
        if let Some(hashes) = self.package.recall() {
            return Ok(self.judge(&hashes));
        }
        if !self.package.folder.exists() {
            return Ok(Cached::Absent);
        }
        // The Go plugin unpacks in place, so its folder is whole only once we hold the lock.
        match self.lock(progress).await {
            Ok(lock) => self.look_locked(&lock).await,
            Err(error) if is_read_only(&error) => Ok(self
                .borrow(&self.package.folder)
                .await
                .map_or_else(Cached::Unusable, Cached::Usable)),
            Err(error) => Err(error.into()),
        }
    }

    /// [`look`](Self::look) for the holder of the lock.
    pub(crate) async fn look_locked(&self, _lock: &FileLock) -> Result<Cached> {
        if let Some(hashes) = self.package.recall() {
            return Ok(self.judge(&hashes));
        }
        if !self.package.folder.exists() {
            return Ok(Cached::Absent);
        }
        let package = self.package.clone();
        Ok(match blocking(move || Ok(package.measure()?)).await {
            Ok(Measured::Intact(hashes)) => self.judge(&hashes),
            Ok(Measured::Changed(_)) => {
                let problem = format!(
                    "{} has changed since it was installed",
                    self.package.folder.display()
                );
                Cached::Unusable(SourceError::new(SourceErrorKind::Untrusted, problem))
            }
            Err(error) => Cached::Unusable(error),
        })
    }

    pub(crate) async fn lock(&self, progress: &Progress) -> io::Result<FileLock> {
        fs_err::create_dir_all(self.scratch())?;
        wait_for_lock(&self.package.folder, progress).await
    }

    /// Unpacks `archive` beside the slot, checks it, and moves it in with one rename.
    pub(crate) async fn fill(&self, archive: Archive, lock: FileLock) -> Result<Installed> {
        let slot = self.clone();
        // The task owns the lock, since it runs on even if this future is dropped.
        blocking(move || {
            let _lock = lock;
            staged(&slot.package.folder, |staging| {
                slot.fill_through(staging, archive)
            })
        })
        .await
    }

    /// Uses a package where it lies, outside the cache. Only a lock file makes us read it.
    pub(crate) async fn borrow(&self, folder: &Path) -> Result<Installed> {
        let installed = self.installed(folder)?;
        let Some(locked) = &self.locked else {
            return Ok(installed);
        };
        let id = hashes::sha256(folder.as_os_str().as_encoded_bytes());
        let receipt = match folder == self.package.folder {
            true => self.package.receipt.clone(),
            false => self
                .package
                .folder
                .with_extension(format!("{id:.16}.receipt-v1.json")),
        };
        let package = Tracked {
            folder: folder.to_owned(),
            receipt,
        };
        let hashes = blocking(move || match package.recall() {
            Some(hashes) => Ok(hashes),
            None => match package.measure()? {
                Measured::Intact(hashes) => Ok(hashes),
                Measured::Changed(hashes) => {
                    package.forget();
                    Ok(hashes)
                }
            },
        })
        .await?;
        locked.check(&hashes, folder.display())?;
        Ok(installed.with_checksum(hashes.contents))
    }

    fn fill_through(&self, staging: &Path, archive: Archive) -> Result<Installed> {
        let origin = archive.origin.clone();
        let hashes = archive.unpack(Some(staging))?;
        if let Some(locked) = &self.locked {
            locked.check(&hashes, &origin)?;
        }
        let Executable(executable) = Executable::in_folder(staging, self.release.address.name())
            .map_err(|_| {
                let problem = format!(
                    "{origin} holds no terraform-provider-{}",
                    self.release.address.name()
                );
                SourceError::new(SourceErrorKind::Untrusted, problem).with_hint(
                    "The executable must be at the top of the archive. Tell whoever packed it.",
                )
            })?;
        // An archive made on Windows has no permissions.
        unix::set_executable(&executable, true)?;

        self.package.forget();
        remove(&self.package.folder)?;
        fs_err::rename(staging, &self.package.folder)?;
        self.package.record(&hashes)?;
        Ok(self
            .installed(&self.package.folder)?
            .with_checksum(hashes.contents))
    }

    fn judge(&self, hashes: &Hashes) -> Cached {
        let folder = &self.package.folder;
        let checked = self
            .locked
            .iter()
            .try_for_each(|locked| locked.check(hashes, folder.display()));
        match checked.and_then(|()| self.installed(folder)) {
            Ok(installed) => Cached::Usable(installed.with_checksum(&hashes.contents)),
            Err(error) => Cached::Unusable(error),
        }
    }

    fn installed(&self, folder: &Path) -> Result<Installed> {
        let Release {
            address, version, ..
        } = &self.release;
        let Executable(executable) = Executable::in_folder(folder, address.name())?;
        Ok(Installed::new(address.clone(), version.clone(), executable))
    }
}

/// Gives `fill` an empty folder beside `folder`, whose lock the caller holds, and clears up after it.
fn staged<T>(folder: &Path, fill: impl FnOnce(&Path) -> Result<T>) -> Result<T> {
    // One fixed name, so that the next installation clears up after a killed one.
    let staging = folder.with_extension("staging");
    remove(&staging)?;
    fs_err::create_dir(&staging)?;
    let filled = fill(&staging);
    remove(&staging).ok();
    filled
}

/// Polls rather than blocks, so that the wait can be cancelled.
async fn wait_for_lock(folder: &Path, progress: &Progress) -> io::Result<FileLock> {
    let path = lock_path(folder);
    let mut told = false;
    loop {
        if let Some(lock) = FileLock::try_acquire(&path)? {
            return Ok(lock);
        }
        if !std::mem::replace(&mut told, true) {
            progress.status(format!(
                "Waiting for another process to install {}",
                folder.display()
            ));
        }
        tokio::time::sleep(LOCK_POLL).await;
    }
}

fn lock_path(folder: &Path) -> PathBuf {
    folder.with_extension("lock")
}

fn remove(folder: &Path) -> io::Result<()> {
    match fs_err::remove_dir_all(folder) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed,
    }
}

fn is_read_only(error: &io::Error) -> bool {
    [ErrorKind::PermissionDenied, ErrorKind::ReadOnlyFilesystem].contains(&error.kind())
}
