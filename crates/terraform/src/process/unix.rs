//! The process group that a provider runs in, and the file calls that are particular to Unix.

use std::fs::{File, Permissions};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{FileExt, FileTypeExt, OpenOptionsExt, PermissionsExt};
use std::path::Path;

use tempfile::TempDir;
use tokio::io::AsyncWriteExt;
use tokio::process::{Child, Command};

use crate::scratch;

/// Waits for its input to close, removes the folder and any socket that the input named, and kills
/// its own process group.
const WATCHDOG: &str = r#"IFS= read -r socket; read -r _
[ -S "$socket" ] && command -p rm -f -- "$socket"; command -p rm -rf -- "$1"; kill -s KILL 0"#;

/// A private folder for a provider's socket and a process group for the provider, both of which
/// end with this value or with this process, however it dies.
///
/// Providers ignore SIGINT and outlive their client. So a shell leads the group and reads a pipe
/// that only we hold open. Unlike a parent-death signal, that works on macOS too, reaches the
/// provider's own children, and cannot hit a recycled process ID.
pub(super) struct ProcessGroup {
    watchdog: Child,
    folder: TempDir,
}

impl ProcessGroup {
    pub(super) fn new() -> io::Result<Self> {
        let folder = scratch::private_folder(&scratch::socket_root(), "ferrospan-")?;
        let watchdog = scratch::watchdog(WATCHDOG, folder.path(), |it| Command::from(it).spawn())?;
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

    /// Makes a socket outside the folder private too, and has it end with the rest.
    ///
    /// Before go-plugin 1.5, a provider listens in its temporary folder whatever it is told. Giving
    /// it another `TMPDIR` would lose the files that it leaves there, and change paths in its state.
    pub(super) async fn adopt(&mut self, socket: &Path) -> io::Result<()> {
        let is_socket = socket
            .symlink_metadata()
            .is_ok_and(|it| it.file_type().is_socket());
        if !is_socket || socket.starts_with(self.folder()) {
            return Ok(());
        }
        match fs_err::set_permissions(socket, Permissions::from_mode(0o600)) {
            // It is another user's, as when a wrapper runs the provider in a container.
            Err(error) if error.kind() == ErrorKind::PermissionDenied => return Ok(()),
            changed => changed?,
        }
        let input = self.watchdog.stdin.as_mut().ok_or(ErrorKind::BrokenPipe)?;
        input
            .write_all(format!("{}\n", socket.display()).as_bytes())
            .await
    }

    /// Kills whatever still runs inside, and returns once that is done.
    pub(super) async fn close(mut self) {
        // `wait` closes the pipe first.
        let _ = self.watchdog.wait().await;
    }
}

/// Opens a log for appending. A new one is the user's alone, as is one that everyone could read.
pub(crate) fn open_log(path: &Path) -> io::Result<File> {
    let file = File::options()
        .create(true)
        .append(true)
        .mode(0o600)
        .open(path)?;
    let metadata = file.metadata()?;
    if metadata.is_file() && metadata.permissions().mode() & 0o004 != 0 {
        // Another user's file keeps the mode that its owner chose.
        file.set_permissions(Permissions::from_mode(0o600)).ok();
    }
    Ok(file)
}

pub(crate) fn read_exact_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<()> {
    file.read_exact_at(buffer, offset)
}
