//! Starting, watching and ending a provider's process.

mod handshake;
mod output;
mod unix;

use std::io::ErrorKind;
use std::process::Stdio;
use std::time::Duration;

use tokio::io::{AsyncBufReadExt, AsyncReadExt, BufReader};
use tokio::process::{Child, Command};
use tokio::sync::Mutex;
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep, timeout, timeout_at};

pub(crate) use self::handshake::Handshake;
use self::handshake::NOT_A_PROVIDER;
use self::output::{LastWords, Logs};
use self::unix::Enclosure;
pub(crate) use self::unix::read_exact_at;
use crate::Options;

/// Providers refuse to start without this. It is no secret.
const MAGIC_COOKIE: &str = "d602bf8f470bc67ca7faa0386276bbdd4330efaf76d1a219cb4d6991ca9872b2";
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(60);
const MAX_HANDSHAKE_SIZE: u64 = 4096;
const EXIT_TIMEOUT: Duration = Duration::from_secs(2);

pub(crate) struct Process {
    pub(crate) logs: Logs,
    running: Mutex<Running>,
}

struct Running {
    child: Child,
    enclosure: Option<Enclosure>,
    stderr: Option<JoinHandle<LastWords>>,
}

/// How a process ended.
pub(crate) struct Exit {
    pub(crate) status: String,
    words: LastWords,
}

impl Process {
    /// Starts a provider and waits until it listens. The error says what went wrong.
    pub(crate) async fn launch(options: &Options) -> Result<(Self, Handshake), String> {
        let logs = Logs::from_env()?;
        let enclosure = Enclosure::new().map_err(|error| {
            format!("no private folder could be set up for its socket: {error}")
        })?;
        let mut child = spawn(&mut command(options, &enclosure, &logs), &enclosure).await?;
        let (Some(stdout), Some(stderr)) = (child.stdout.take(), child.stderr.take()) else {
            return Err("its output cannot be read".into());
        };
        let process = Self {
            running: Mutex::new(Running {
                child,
                enclosure: Some(enclosure),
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
        let handshake = Handshake::parse(&String::from_utf8_lossy(&line))?;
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
        running.close_enclosure().await;
        let words = match running.stderr.take() {
            Some(reader) => timeout(EXIT_TIMEOUT, reader)
                .await
                .ok()
                .and_then(Result::ok),
            None => None,
        };
        Some(Exit {
            status: status.to_string(),
            words: words.unwrap_or_default(),
        })
    }

    /// Gives a process that was asked to exit a moment to do so, and then kills it.
    pub(crate) async fn end(&self) {
        self.exit().await;
        self.running.lock().await.close_enclosure().await;
    }
}

impl Running {
    async fn close_enclosure(&mut self) {
        if let Some(enclosure) = self.enclosure.take() {
            enclosure.close().await;
        }
    }
}

impl Exit {
    /// The panic trace after a blank line, or nothing.
    pub(crate) fn trace(&self) -> String {
        if self.words.trace.is_empty() {
            return String::new();
        }
        format!("\n\n{}", self.words.trace.join("\n"))
    }

    fn as_launch_problem(&self) -> String {
        let mut output = self.trace();
        if output.is_empty() {
            output.extend(
                self.words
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

fn command(options: &Options, enclosure: &Enclosure, logs: &Logs) -> Command {
    let mut command = Command::new(&options.executable);
    // Without a client certificate the provider serves plain HTTP/2. The private folder protects it.
    let transport_settings = ["PLUGIN_CLIENT_CERT", "PLUGIN_MULTIPLEX_GRPC"];
    for variable in options
        .hidden_variables
        .iter()
        .map(String::as_str)
        .chain(transport_settings)
    {
        command.env_remove(variable);
    }
    command
        .env("TF_PLUGIN_MAGIC_COOKIE", MAGIC_COOKIE)
        .env("PLUGIN_PROTOCOL_VERSIONS", "5,6")
        .env("PLUGIN_UNIX_SOCKET_DIR", enclosure.folder())
        .stdin(Stdio::null())
        .stdout(Stdio::piped())
        .stderr(Stdio::piped());
    logs.set_levels(&mut command, &options.provider_type);
    command
}

async fn spawn(command: &mut Command, enclosure: &Enclosure) -> Result<Child, String> {
    // A file that was just installed stays busy while any forked process still holds it open.
    let mut pauses = [50, 100, 200].map(Duration::from_millis).into_iter();
    loop {
        let error = match enclosure.spawn(command) {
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
