//! What is particular to Unix: file locks, permissions and change times.

use std::collections::BTreeSet;
use std::fs::{Metadata, Permissions};
use std::io;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};

use rustix::fs::{FlockOperation, fcntl_lock};
use rustix::io::Errno;

/// An exclusive `fcntl` lock, the kind that OpenTofu and Pulumi's Go plugin take.
///
/// `std::fs::File::lock` would not exclude them: on Linux its `flock` is a separate mechanism.
pub(crate) struct FileLock {
    // Dropped in this order, since closing any descriptor of a file ends the process's lock on it.
    _file: fs_err::File,
    _claim: Claim,
}

/// An `fcntl` lock belongs to the whole process, so our own tasks exclude each other with this.
struct Claim(PathBuf);

impl FileLock {
    /// Takes the lock, or returns `None` if someone holds it. The file is created if need be.
    pub(crate) fn try_acquire(path: &Path) -> io::Result<Option<Self>> {
        if !claimed().insert(path.to_owned()) {
            return Ok(None);
        }
        let claim = Claim(path.to_owned());
        let file = fs_err::OpenOptions::new()
            .write(true)
            .create(true)
            .truncate(false)
            .open(path)?;
        match fcntl_lock(file.file(), FlockOperation::NonBlockingLockExclusive) {
            Ok(()) => Ok(Some(Self {
                _file: file,
                _claim: claim,
            })),
            Err(Errno::AGAIN | Errno::ACCESS) => Ok(None),
            Err(errno) => Err(io::Error::other(format!(
                "cannot lock {}: {errno}",
                path.display()
            ))),
        }
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        claimed().remove(&self.0);
    }
}

fn claimed() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    static CLAIMED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
    CLAIMED.lock().unwrap_or_else(PoisonError::into_inner)
}

pub(crate) fn set_executable(file: &Path, executable: bool) -> io::Result<()> {
    fs_err::set_permissions(
        file,
        Permissions::from_mode(if executable { 0o755 } else { 0o644 }),
    )
}

/// Text that changes when a file does. Unlike the modification time, `ctime` cannot be set back.
pub(crate) fn change_stamp(file: &Metadata) -> String {
    format!(
        "{} {} {}.{}",
        file.ino(),
        file.size(),
        file.ctime(),
        file.ctime_nsec()
    )
}
