//! OpenTofu's own cache, `plugin_cache_dir`, which has the same layout and lock as ours.

use std::path::Path;

use ferrospan_terraform::source::Progress;

use super::{Cached, Slot, lock_path, staged, wait_for_lock};
use crate::session::blocking;
use crate::unix::FileLock;
use crate::{Result, hashes};

impl Slot {
    /// Looks for the package in the cache at `root`.
    pub(crate) async fn look_in_shared(&self, root: &Path, progress: &Progress) -> Cached {
        let folder = std::path::absolute(self.release.folder_in(root)).ok();
        let Some(folder) = folder.filter(|folder| folder.exists()) else {
            return Cached::Absent;
        };
        // OpenTofu unpacks in place. A cache that we cannot lock is read-only, and is read as it is.
        let _lock = match lock_path(&folder).exists() {
            true => wait_for_lock(&folder, progress).await.ok(),
            false => None,
        };
        self.borrow(&folder)
            .await
            .map_or_else(Cached::Unusable, Cached::Usable)
    }

    /// Copies the slot's package into the cache at `root`, unless that has one or is being given one.
    ///
    /// A link would not do: OpenTofu writes over a package that it has no hash for, which would
    /// change ours, and fails while ours runs.
    pub(crate) async fn copy_to_shared(&self, root: &Path) -> Result<()> {
        let (ours, theirs) = (self.package.folder.clone(), self.release.folder_in(root));
        if theirs.exists() {
            return Ok(());
        }
        blocking(move || {
            fs_err::create_dir_all(theirs.parent().unwrap_or(&theirs))?;
            let lock = FileLock::try_acquire(&lock_path(&theirs))?;
            if lock.is_none() || theirs.exists() {
                return Ok(());
            }
            staged(&theirs, |staging| {
                for name in hashes::files_under(&ours)? {
                    let copy = staging.join(&name);
                    fs_err::create_dir_all(copy.parent().unwrap_or(staging))?;
                    fs_err::copy(ours.join(&name), copy)?;
                }
                Ok(fs_err::rename(staging, &theirs)?)
            })
        })
        .await
    }
}
