//! What is particular to Unix: file locks and permissions.

use std::collections::BTreeSet;
use std::fs::Permissions;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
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
        if !CLAIMED.lock().insert(path.to_owned()) {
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
        CLAIMED.lock().remove(&self.0);
    }
}

static CLAIMED: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

pub(crate) fn set_executable(file: &Path, executable: bool) -> io::Result<()> {
    fs_err::set_permissions(
        file,
        Permissions::from_mode(if executable { 0o755 } else { 0o644 }),
    )
}
