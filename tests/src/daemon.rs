//! A server process that cannot outlive its test.

use std::net::{TcpListener, TcpStream};
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Stdio};
use std::thread;
use std::time::{Duration, Instant};

use fs_err as fs;

use crate::process::PATIENCE;
use crate::{Sandbox, Tool};

/// Becomes the server, beside a watcher that kills their process group when standard input closes.
/// That happens however the test's process ends.
const TETHER: &str = r#"exec 3<&0; (read -r _ <&3; kill -s KILL 0) & exec "$@" </dev/null 3<&-"#;

/// A running server. Dropping it kills the server.
pub(crate) struct Daemon {
    name: &'static str,
    process: Child,
    log: PathBuf,
}

impl Daemon {
    /// Starts `tool` in `sandbox`, which also takes its log.
    pub(crate) fn start(sandbox: &Sandbox, tool: &Tool, args: &[String]) -> Self {
        let name = tool.name();
        let log = sandbox.path(format!("{name}.log"));
        let output = std::fs::File::create(&log).unwrap();
        let process = sandbox
            .command("sh")
            .args(["-c", TETHER, name])
            .arg(tool.path().unwrap())
            .args(args)
            .process_group(0)
            .stdin(Stdio::piped())
            .stdout(output.try_clone().unwrap())
            .stderr(output)
            .spawn()
            .unwrap();
        Self { name, process, log }
    }

    /// Waits until the server `is_ready`, and fails with its log if it never is.
    pub(crate) fn wait_until(&mut self, is_ready: impl Fn() -> bool) {
        let deadline = Instant::now() + PATIENCE;
        while !is_ready() {
            let has_ended = self.process.try_wait().unwrap().is_some();
            if has_ended || Instant::now() > deadline {
                let log = fs::read_to_string(&self.log).unwrap();
                panic!("{} did not start:\n{log}", self.name);
            }
            thread::sleep(Duration::from_millis(250));
        }
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        // Waiting closes standard input first.
        let _ = self.process.wait();
    }
}

/// Distinct ports of 127.0.0.1 on which nothing listens.
pub(crate) fn free_ports<const N: usize>() -> [u16; N] {
    let listeners = [(); N].map(|()| TcpListener::bind("127.0.0.1:0").unwrap());
    listeners.map(|listener| listener.local_addr().unwrap().port())
}

/// Whether a server has opened its port yet. Asking is far cheaper than starting its client.
pub(crate) fn is_listening(port: u16) -> bool {
    TcpStream::connect(("127.0.0.1", port)).is_ok()
}
