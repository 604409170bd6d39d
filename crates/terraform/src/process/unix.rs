//! All that is particular to Unix.

use std::fs::{File, Permissions};
use std::io;
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::path::{Path, PathBuf};
use std::process::Stdio;

use tempfile::TempDir;
use tokio::process::{Child, Command};

/// A socket's whole path must fit in about 100 bytes, and the provider adds a name of its own.
const MAX_TEMP_DIR_LENGTH: usize = 56;

/// Waits for its input to close, removes the folder, and kills its own process group.
const WATCHDOG: &str = r#"read -r _; command -p rm -rf -- "$1"; kill -s KILL 0"#;

/// A private folder for a provider's socket and a process group for the provider, both of which
/// end with this value or with this process, however it dies.
///
/// Providers ignore SIGINT and outlive their client. So a shell leads the group and reads a pipe
/// that only we hold open. Unlike a parent-death signal, that works on macOS too, reaches the
/// provider's own children, and cannot hit a recycled process ID.
pub(super) struct Enclosure {
    watchdog: Child,
    folder: TempDir,
}

impl Enclosure {
    pub(super) fn new() -> io::Result<Self> {
        let mut parent = std::env::temp_dir();
        if parent.as_os_str().len() > MAX_TEMP_DIR_LENGTH {
            parent = PathBuf::from("/tmp");
        }
        let folder = tempfile::Builder::new()
            .prefix("ferrospan-")
            .permissions(Permissions::from_mode(0o700))
            .tempdir_in(parent)?;
        let watchdog = Command::new("/bin/sh")
            .args(["-c", WATCHDOG, "ferrospan-watchdog"])
            .arg(folder.path())
            .env_clear()
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            .spawn()?;
        Ok(Self { watchdog, folder })
    }

    pub(super) fn folder(&self) -> &Path {
        self.folder.path()
    }

    pub(super) fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        let leader = self.watchdog.id().and_then(|id| i32::try_from(id).ok());
        let group = leader.ok_or_else(|| io::Error::other("the watchdog process has ended"))?;
        command.process_group(group).spawn()
    }

    /// Kills whatever still runs inside, and returns once that is done.
    pub(super) async fn close(mut self) {
        // `wait` closes the pipe first.
        let _ = self.watchdog.wait().await;
    }
}

pub(crate) fn read_exact_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    file.read_exact_at(buffer, offset)
}
