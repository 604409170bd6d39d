//! A command in progress.

use std::process::{Child, Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

use fs_err as fs;
use rustix::process::{Pid, Signal, kill_process};
use tempfile::{NamedTempFile, TempPath};

use crate::Run;

/// A command that takes this long has hung, even on a loaded machine.
pub(crate) const PATIENCE: Duration = Duration::from_secs(600);

/// A command that has been started. Dropping it kills the command.
pub struct Running {
    description: String,
    child: Child,
    // Files and not pipes, which a process that outlives the command would hold open.
    stdout: NamedTempFile,
    stderr: NamedTempFile,
    events: Option<TempPath>,
}

impl Running {
    /// Starts `command` and captures its output.
    pub fn start(command: &mut Command) -> Self {
        let words = [command.get_program()]
            .into_iter()
            .chain(command.get_args());
        let description = words
            .map(|word| word.to_string_lossy())
            .collect::<Vec<_>>()
            .join(" ");
        let (stdout, stderr) = (NamedTempFile::new().unwrap(), NamedTempFile::new().unwrap());
        let child = command
            .stdin(Stdio::null())
            .stdout(stdout.reopen().unwrap())
            .stderr(stderr.reopen().unwrap())
            .spawn()
            .unwrap_or_else(|error| panic!("cannot start `{description}`: {error}"));
        Self {
            description,
            child,
            stdout,
            stderr,
            events: None,
        }
    }

    /// Starts a Pulumi command that runs the engine, and captures its steps too.
    pub(crate) fn start_engine(command: &mut Command) -> Self {
        let events = NamedTempFile::new().unwrap().into_temp_path();
        command
            .env("PULUMI_DEBUG_COMMANDS", "true")
            .arg("--event-log")
            .arg(&events);
        let mut running = Self::start(command);
        running.events = Some(events);
        running
    }

    /// Presses Ctrl-C.
    pub fn interrupt(&self) {
        kill_process(Pid::from_child(&self.child), Signal::INT).unwrap();
    }

    /// Waits for the command to end, whether it succeeds or not.
    pub fn wait(mut self) -> Run {
        let pid = Pid::from_child(&self.child);
        let (ended, end) = mpsc::channel::<()>();
        let watchdog = thread::spawn(move || {
            let hung = end.recv_timeout(PATIENCE) == Err(mpsc::RecvTimeoutError::Timeout);
            hung && kill_process(pid, Signal::KILL).is_ok()
        });
        let status = self.child.wait().unwrap();
        drop(ended);

        let text =
            |file: &std::path::Path| String::from_utf8_lossy(&fs::read(file).unwrap()).into_owned();
        let run = Run::new(
            self.description.clone(),
            status,
            text(self.stdout.path()),
            text(self.stderr.path()),
            &self.events.as_deref().map(text).unwrap_or_default(),
        );
        assert!(!watchdog.join().unwrap(), "the command hung\n{run}");
        run
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        // Both do nothing once the child has been waited for.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
