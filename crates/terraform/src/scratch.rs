//! Private folders for what passes between processes, and watchdogs that clear up after a kill.
//!
//! A provider's socket lives in such a folder. So should any file or socket that a caller shares
//! with a provider or with another process, since secrets pass through them.

use std::fs::Permissions;
use std::io;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use tempfile::TempDir;

/// A socket's whole path must fit in 103 bytes on macOS, which leaves 47 for the rest.
const MAX_SOCKET_ROOT_LENGTH: usize = 56;

/// Where folders for sockets go: the temporary folder, or `/tmp` if that one's path is too long.
pub fn socket_root() -> PathBuf {
    let temporary = std::env::temp_dir();
    match temporary.as_os_str().len() <= MAX_SOCKET_ROOT_LENGTH {
        true => temporary,
        false => PathBuf::from("/tmp"),
    }
}

/// A new folder in `root` that only this user can open. It goes when the value is dropped.
pub fn private_folder(root: &Path, prefix: &str) -> io::Result<TempDir> {
    tempfile::Builder::new()
        .prefix(prefix)
        .permissions(Permissions::from_mode(0o700))
        .tempdir_in(root)
}

/// Has `spawn` start a shell that runs `script` with `path` as `$1`, and whose input ends when this
/// process does.
///
/// The script waits with `read`, and then clears up. It leads a process group of its own, so Ctrl-C
/// does not reach it. It has no environment, so it finds programs with `command -p`.
pub fn watchdog<Child>(
    script: &str,
    path: &Path,
    spawn: impl FnOnce(Command) -> io::Result<Child>,
) -> io::Result<Child> {
    let mut shell = Command::new("/bin/sh");
    shell
        .args(["-c", script, "ferrospan-watchdog"])
        .arg(path)
        .env_clear()
        .process_group(0)
        .stdin(Stdio::piped())
        .stdout(Stdio::null())
        .stderr(Stdio::null());
    spawn(shell).map_err(|error| {
        let message = format!("cannot start /bin/sh, which must be there to clear up: {error}");
        io::Error::new(error.kind(), message)
    })
}
