//! A scratch folder, and an environment that points nowhere else.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::thread;

use fs_err as fs;
use tempfile::TempDir;
use tokio::net::TcpSocket;
use xtask::scratch::pulumi_environment;

use crate::{Run, Running};

/// A scratch folder in which programs run with none of the user's environment.
///
/// Their proxy is a closed port, so they reach loopback and no other host, such as a public registry.
///
/// It holds `home/`, `pulumi/` (the Pulumi home), `state/`, `tmp/`, `fixtures/` and `project/`, the
/// working folder. A failed test leaves it in place.
pub struct Sandbox {
    folder: TempDir,
    root: PathBuf,
    environment: BTreeMap<OsString, OsString>,
}

impl Sandbox {
    /// An empty sandbox.
    pub fn new() -> Self {
        // A short name, since sockets go below it and their paths are limited.
        let folder = TempDir::with_prefix("fs-").unwrap();
        let root = fs::canonicalize(folder.path()).unwrap();
        for name in ["home", "pulumi", "state", "tmp", "fixtures", "project"] {
            fs::create_dir(root.join(name)).unwrap();
        }
        let mut environment = pulumi_environment(&root.join("pulumi"), &root.join("state"));
        environment.extend([
            ("PATH", "/usr/bin:/bin".into()),
            ("HOME", root.join("home").into()),
            ("TMPDIR", root.join("tmp").into()),
            ("FIXTURE_DIR", root.join("fixtures").into()),
            ("AWS_EC2_METADATA_DISABLED", "true".into()),
            ("CHECKPOINT_DISABLE", "1".into()),
            ("HTTPS_PROXY", closed_proxy().into()),
            ("HTTP_PROXY", closed_proxy().into()),
            ("NO_PROXY", "localhost,127.0.0.1,::1".into()),
        ]);
        let environment = environment
            .into_iter()
            .map(|(name, value)| (name.into(), value))
            .collect();
        Self {
            folder,
            root,
            environment,
        }
    }

    /// The absolute form of a path inside the sandbox.
    pub fn path(&self, relative: impl AsRef<Path>) -> PathBuf {
        self.root.join(relative)
    }

    /// Writes a file, and the folders above it.
    pub fn write(&self, relative: impl AsRef<Path>, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.vacant(relative);
        fs::write(&path, content).unwrap();
        path
    }

    /// Makes a symbolic link to `target`, as when a provider needs another file name.
    pub fn link(&self, relative: impl AsRef<Path>, target: &Path) -> PathBuf {
        let path = self.vacant(relative);
        fs::os::unix::fs::symlink(target, &path).unwrap();
        path
    }

    /// Sets a variable for every later command.
    pub fn set_env(&mut self, name: &str, value: impl AsRef<OsStr>) {
        self.environment.insert(name.into(), value.as_ref().into());
    }

    /// Removes a variable from every later command.
    pub fn remove_env(&mut self, name: &str) {
        self.environment.remove(OsStr::new(name));
    }

    /// Puts `folder` first on `PATH`.
    pub fn prepend_path(&mut self, folder: &Path) {
        let mut path = folder.as_os_str().to_owned();
        path.push(":");
        path.push(&self.environment[OsStr::new("PATH")]);
        self.set_env("PATH", path);
    }

    /// A command that runs in `project/` with the sandbox's environment alone.
    pub fn command(&self, program: impl AsRef<OsStr>) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(self.path("project"))
            .env_clear()
            .envs(&self.environment);
        command
    }

    /// Runs a program to its end, whether it succeeds or not.
    pub fn run(&self, program: impl AsRef<OsStr>, args: &[&str]) -> Run {
        Running::start(self.command(program).args(args)).wait()
    }

    /// A path whose folder exists and which names no file.
    pub(crate) fn vacant(&self, relative: impl AsRef<Path>) -> PathBuf {
        let path = self.path(relative);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        if path.symlink_metadata().is_ok() {
            fs::remove_file(&path).unwrap();
        }
        path
    }
}

/// The URL of a port that refuses connections. It stays bound, so that no server can come to have it.
fn closed_proxy() -> String {
    static SOCKET: LazyLock<TcpSocket> = LazyLock::new(|| {
        let socket = TcpSocket::new_v4().unwrap();
        socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
        socket
    });
    format!("http://{}", SOCKET.local_addr().unwrap())
}

impl Default for Sandbox {
    fn default() -> Self {
        Self::new()
    }
}

impl Drop for Sandbox {
    fn drop(&mut self) {
        if thread::panicking() {
            self.folder.disable_cleanup(true);
            eprintln!("kept {}", self.root.display());
        }
    }
}
