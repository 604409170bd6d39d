//! Starting, watching and ending a provider's process.

mod handshake;
mod output;
mod unix;

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io::{self, ErrorKind};
use std::process::Stdio;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::{Child, Command};
use tokio::sync::Mutex;
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep, timeout, timeout_at};

pub(crate) use self::handshake::Handshake;
use self::handshake::NOT_A_PROVIDER;
use self::output::{Logs, StderrTail};
use self::unix::ProcessGroup;
pub(crate) use self::unix::{open_log, read_exact_at};
use crate::Options;

/// Providers refuse to start without this. It is no secret.
const MAGIC_COOKIE: &str = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2";
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(60);
const MAX_HANDSHAKE_SIZE: u64 = 4096;
const EXIT_TIMEOUT: Duration = Duration::from_secs(2);

/// Without a client certificate the provider serves plain HTTP/2. The private folder protects it.
const TRANSPORT_SETTINGS: [&str; 2] = ["PLUGIN_CLIENT_CERT", "PLUGIN_MULTIPLEX_GRPC"];
/// These differ between commands that are otherwise alike, which would spoil a remembered validation.
const SHELL_BOOKKEEPING: [&str; 3] = ["_", "OLDPWD", "SHLVL"];

pub(crate) struct Process {
    pub(crate) logs: Logs,
    running: Mutex<Running>,
}

struct Running {
    child: Child,
    group: Option<ProcessGroup>,
    stderr: Option<JoinHandle<StderrTail>>,
}

/// How a process ended.
pub(crate) struct Exit {
    pub(crate) status: String,
    tail: StderrTail,
}

impl Process {
    /// Starts a provider and waits until it listens. The error says what went wrong.
    pub(crate) async fn launch(options: &Options) -> Result<(Self, Handshake), String> {
        let logs = Logs::new(options)?;
        let group = ProcessGroup::new().map_err(|error| {
            format!("no private folder could be set up for its socket: {error}")
        })?;
        let mut child = spawn(&mut command(options, &group, &logs), &group).await?;
        let (Some(stdout), Some(stderr)) = (child.stdout.take(), child.stderr.take()) else {
            return Err("its output cannot be read".into());
        };
        let mut process = Self {
            running: Mutex::new(Running {
                child,
                group: Some(group),
                stderr: Some(tokio::spawn(output::drain(stderr, logs.clone()))),
            }),
            logs,
        };

        let mut stdout = BufReader::new(stdout);
        let mut line = Vec::new();
        let mut start = (&mut stdout).take(MAX_HANDSHAKE_SIZE);
        if timeout(HANDSHAKE_TIMEOUT, start.read_until(b'\n', &mut line))
            .await
            .is_err()
        {
            let seconds = HANDSHAKE_TIMEOUT.as_secs();
            return Err(format!(
                "it did not answer within {seconds} seconds. {NOT_A_PROVIDER}"
            ));
        }
        if line.is_empty()
            && let Some(exit) = process.exit().await
        {
            return Err(exit.as_launch_problem());
        }
        let line = String::from_utf8_lossy(&line);
        // First, so that a provider that is then refused leaves no socket either.
        if let Some(socket) = Handshake::socket(&line)
            && let Some(group) = &mut process.running.get_mut().group
        {
            let adopted = group.adopt(socket).await;
            adopted.map_err(|error| format!("its socket cannot be made private: {error}"))?;
        }
        let handshake = Handshake::parse(&line)?;
        tokio::spawn(output::drain(stdout, process.logs.clone()));
        Ok((process, handshake))
    }

    /// Waits briefly for the process to end. Only the first caller to see it end gets its output.
    pub(crate) async fn exit(&self) -> Option<Exit> {
        // Callers that queue here share one wait.
        let deadline = Instant::now() + EXIT_TIMEOUT;
        let mut running = self.running.lock().await;
        let status = timeout_at(deadline, running.child.wait())
            .await
            .ok()?
            .ok()?;
        // The provider's own children could keep its standard error open.
        running.close_group().await;
        let tail = match running.stderr.take() {
            Some(reader) => timeout(EXIT_TIMEOUT, reader)
                .await
                .ok()
                .and_then(Result::ok),
            None => None,
        };
        Some(Exit {
            status: status.to_string(),
            tail: tail.unwrap_or_default(),
        })
    }

    /// Gives a process that was asked to exit a moment to do so, and then kills it.
    pub(crate) async fn end(&self) {
        self.exit().await;
        self.running.lock().await.close_group().await;
    }
}

impl Running {
    async fn close_group(&mut self) {
        if let Some(group) = self.group.take() {
            group.close().await;
        }
    }
}

impl Exit {
    /// The panic trace after a blank line, or nothing.
    pub(crate) fn trace(&self) -> String {
        if self.tail.trace.is_empty() {
            return String::new();
        }
        format!("\n\n{}", self.tail.trace.join("\n"))
    }

    fn as_launch_problem(&self) -> String {
        let mut output = self.trace();
        if output.is_empty() {
            output.extend(
                self.tail
                    .last_lines
                    .iter()
                    .map(|line| format!("\n  {line}")),
            );
        }
        format!(
            "it ended without a plugin handshake ({}), so it is not a Terraform provider or cannot \
             run here. {NOT_A_PROVIDER}{output}",
            self.status
        )
    }
}

/// The variables that a provider gets from this process.
fn inherited(options: &Options) -> BTreeMap<OsString, OsString> {
    let hidden = options.hidden_variables.iter().map(String::as_str);
    let mut variables = BTreeMap::from_iter(std::env::vars_os());
    for name in hidden.chain(TRANSPORT_SETTINGS).chain(SHELL_BOOKKEEPING) {
        variables.remove(OsStr::new(name));
    }
    variables
}

/// The working folder and the environment that a provider inherits, as bytes. They hold secrets.
pub(crate) fn surroundings(options: &Options) -> io::Result<Vec<u8>> {
    let mut bytes = std::env::current_dir()?
        .into_os_string()
        .into_encoded_bytes();
    for text in inherited(options).into_iter().flat_map(<[_; 2]>::from) {
        // No path, name or value can hold this byte.
        bytes.push(0);
        bytes.extend(text.as_encoded_bytes());
    }
    Ok(bytes)
}

fn command(options: &Options, group: &ProcessGroup, logs: &Logs) -> Command {
    let mut command = Command::new(&options.executable);
    command
        .env_clear()
        .envs(inherited(options))
        .env("TF_PLUGIN_MAGIC_COOKIE", MAGIC_COOKIE)
        .env("PLUGIN_PROTOCOL_VERSIONS", "5,6")
        .env("PLUGIN_UNIX_SOCKET_DIR", group.folder())
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    logs.set_levels(&mut command, &options.provider_type);
    command
}

async fn spawn(command: &mut Command, group: &ProcessGroup) -> Result<Child, String> {
    // A file that was just installed stays busy while any forked process still holds it open.
    let mut pauses = [50, 100, 200].map(Duration::from_millis).into_iter();
    loop {
        let error = match group.spawn(command) {
            Ok(child) => return Ok(child),
            Err(error) => error,
        };
        match (error.kind(), pauses.next()) {
            (ErrorKind::ExecutableFileBusy, Some(pause)) => sleep(pause).await,
            (ErrorKind::PermissionDenied, _) => {
                return Err(format!(
                    "it is not executable: {error}. If it is a provider, run `chmod +x` on it"
                ));
            }
            _ => return Err(format!("{error}. {NOT_A_PROVIDER}")),
        }
    }
}
