//! How the processes of one run find each other.
//!
//! The engine starts a process for each instance and version of a provider, so the object to delete
//! and the object to keep may be in different ones. Each that keeps objects listens on a Unix socket
//! in a private folder, whose name they all derive from the engine's address.

use std::fs::{self, DirBuilder};
use std::io::{self, ErrorKind};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};
use std::time::Duration;

use ferrospan_terraform::scratch;
use nix::unistd::{Pid, geteuid, getsid};
use serde::Serialize;
use serde::de::DeserializeOwned;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{UnixListener, UnixStream};
use tokio::process::{Child, Command};
use tokio::task::JoinHandle;
use tokio::time::sleep;

use super::Key;

/// Processes that would not understand each other's messages do not meet.
const PROTOCOL: &str = "1";

const RETRY_DELAY: Duration = Duration::from_millis(10);

/// Waits for this process to die, and then for the engine, and removes the socket. Until then the
/// dead socket tells the others that the records of kept objects were lost.
const WATCHDOG: &str = r#"read -r _; while kill -0 "$2"; do command -p sleep 1; done
command -p rm -f -- "$1"; command -p rmdir -- "${1%/*}""#;

/// The folder in which the processes of one provider meet during one run.
pub(crate) struct RunFolder {
    folder: PathBuf,
}

impl RunFolder {
    pub(crate) fn new(engine_address: &str, provider_type: &str) -> Self {
        // `google` and `google-beta` manage the same objects.
        let family = provider_type.split('-').next().unwrap_or_default();
        // Unlike the parent, the session is the engine's even if a script stands between us.
        // In a container it may be 0 for every run, and the engine's address alone tells them apart.
        let session = getsid(None).map_or(0, Pid::as_raw);
        let run = Key::of([PROTOCOL, engine_address, &session.to_string(), family]);
        Self {
            folder: scratch::socket_root().join(format!("ferrospan-run-{}", run.to_hex())),
        }
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    /// Listens, and gives each peer that calls to `attend`.
    pub(crate) fn join(&self, attend: impl Fn(Channel) + Send + 'static) -> io::Result<Listener> {
        match DirBuilder::new().mode(0o700).create(&self.folder) {
            Err(error) if error.kind() != ErrorKind::AlreadyExists => return Err(error),
            _ => self.check_privacy()?,
        }
        let socket = self.folder.join(format!("{:08x}", getrandom::u32()?));
        let engine = std::os::unix::process::parent_id().to_string();
        let watchdog = scratch::watchdog(WATCHDOG, &socket, |shell| {
            Command::from(shell).arg(engine).kill_on_drop(true).spawn()
        })?;
        let listener = UnixListener::bind(&socket)?;
        let listening = tokio::spawn(async move {
            loop {
                match listener.accept().await {
                    Ok((stream, _)) => attend(Channel(stream)),
                    // There are too many open files, until some deletes end.
                    Err(_) => sleep(RETRY_DELAY).await,
                }
            }
        });
        Ok(Listener {
            socket,
            listening,
            _watchdog: watchdog,
        })
    }

    /// Calls every process that has joined, in an order that is the same for all of them.
    pub(crate) async fn call_all(&self) -> io::Result<Vec<Channel>> {
        match self.check_privacy() {
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(Vec::new()),
            checked => checked?,
        }
        let sockets = fs::read_dir(&self.folder)?.map(|entry| Ok(entry?.path()));
        let mut sockets = sockets.collect::<io::Result<Vec<_>>>()?;
        sockets.sort();
        let mut channels = Vec::new();
        for socket in sockets {
            channels.extend(connect(&socket).await?);
        }
        Ok(channels)
    }

    /// The folder's name can be guessed, and secrets pass through its sockets.
    fn check_privacy(&self) -> io::Result<()> {
        let found = fs::symlink_metadata(&self.folder)?;
        let is_ours = found.uid() == geteuid().as_raw();
        if found.is_dir() && is_ours && found.mode() & 0o077 == 0 {
            return Ok(());
        }
        Err(io::Error::other(
            "it is not a folder that only you can open",
        ))
    }
}

/// A process that has left in good order has no socket any more.
async fn connect(socket: &Path) -> io::Result<Option<Channel>> {
    loop {
        match UnixStream::connect(socket).await {
            Ok(stream) => return Ok(Some(Channel(stream))),
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
            // Its queue of callers is full.
            Err(error) if error.kind() == ErrorKind::WouldBlock => sleep(RETRY_DELAY).await,
            Err(error) => return Err(error),
        }
    }
}

/// One process's socket at a [`RunFolder`], which goes with this value.
pub(crate) struct Listener {
    socket: PathBuf,
    listening: JoinHandle<()>,
    _watchdog: Child,
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.listening.abort();
        let _ = fs::remove_file(&self.socket);
        // This succeeds for the last to leave.
        let _ = self.socket.parent().map(fs::remove_dir);
    }
}

/// Messages between two processes, each with its length before it.
pub(crate) struct Channel(UnixStream);

impl Channel {
    /// The two ends of a channel, for a process that has nobody to meet and so asks itself.
    pub(crate) fn pair() -> io::Result<(Self, Self)> {
        UnixStream::pair().map(|(near, far)| (Self(near), Self(far)))
    }

    pub(crate) async fn send(&mut self, message: &impl Serialize) -> io::Result<()> {
        self.send_bytes(&serde_json::to_vec(message)?).await
    }

    pub(crate) async fn receive<M: DeserializeOwned>(&mut self) -> io::Result<M> {
        Ok(serde_json::from_slice(&self.receive_bytes().await?)?)
    }

    pub(crate) async fn send_bytes(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.0.write_u64(bytes.len() as u64).await?;
        self.0.write_all(bytes).await
    }

    pub(crate) async fn receive_bytes(&mut self) -> io::Result<Vec<u8>> {
        let length = self.0.read_u64().await?;
        let mut bytes = Vec::new();
        (&mut self.0).take(length).read_to_end(&mut bytes).await?;
        if (bytes.len() as u64) < length {
            return Err(ErrorKind::UnexpectedEof.into());
        }
        Ok(bytes)
    }
}

#[cfg(test)]
mod tests {
    use std::os::unix::fs::PermissionsExt;

    use super::*;

    fn place() -> (tempfile::TempDir, RunFolder) {
        let parent = tempfile::tempdir().unwrap();
        let folder = parent.path().join("run");
        (parent, RunFolder { folder })
    }

    #[tokio::test]
    async fn those_who_have_joined_are_called_and_the_last_to_leave_removes_the_folder() {
        let (_parent, place) = place();
        assert_eq!(place.call_all().await.unwrap().len(), 0);
        let [first, second] = [(); 2].map(|()| place.join(drop).unwrap());
        assert_eq!(place.call_all().await.unwrap().len(), 2);
        drop(first);
        assert_eq!(place.call_all().await.unwrap().len(), 1);
        drop(second);
        assert!(!place.folder.exists());
    }

    #[tokio::test]
    async fn a_peer_that_died_is_an_error() {
        let (_parent, place) = place();
        let _listener = place.join(drop).unwrap();
        drop(UnixListener::bind(place.folder.join("dead")).unwrap());
        assert!(place.call_all().await.is_err());
    }

    #[tokio::test]
    async fn a_folder_that_others_can_open_is_refused() {
        let (_parent, place) = place();
        fs::create_dir(&place.folder).unwrap();
        fs::set_permissions(&place.folder, fs::Permissions::from_mode(0o755)).unwrap();
        assert!(place.join(drop).is_err());
        assert!(place.call_all().await.is_err());
    }
}
