//! Runs the commands of an installation, and shows that they are getting somewhere.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, IsTerminal, Write};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Result, bail, ensure};

/// How much of a failed command's output the error repeats.
const KEPT_LINES: usize = 30;

/// A program that the machine must already have.
pub(super) struct Prerequisite {
    pub(super) program: &'static str,
    /// Completes the sentence "install ...".
    pub(super) advice: &'static str,
}

/// One installation in progress. It writes to the real stderr, which a test runner does not capture.
pub(super) struct Progress {
    label: String,
    started: Instant,
    shown: Instant,
    terminal: bool,
}

impl Progress {
    pub(super) fn start(label: String) -> Self {
        let now = Instant::now();
        let progress = Self {
            label,
            started: now,
            shown: now,
            terminal: io::stderr().is_terminal(),
        };
        progress.show("Installing", "(once)");
        progress
    }

    /// Runs `command`, which is or comes from `prerequisite`.
    pub(super) fn run(&mut self, prerequisite: &Prerequisite, mut command: Command) -> Result<()> {
        let (output, writer) = io::pipe()?;
        command
            .stdin(Stdio::null())
            .stdout(writer.try_clone()?)
            .stderr(writer);
        let description = format!("{command:?}");
        let mut child = match command.spawn() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => {
                bail!(
                    "`{}` is not on PATH; install {}",
                    prerequisite.program,
                    prerequisite.advice
                )
            }
            spawned => spawned?,
        };
        // The command holds the pipe's other end, which would keep it from ever closing.
        drop(command);

        let mut tail = VecDeque::new();
        for line in BufReader::new(output).split(b'\n') {
            let line = String::from_utf8_lossy(&line?).into_owned();
            self.tick(&line);
            if tail.len() == KEPT_LINES {
                tail.pop_front();
            }
            tail.push_back(line);
        }
        let status = child.wait()?;
        ensure!(
            status.success(),
            "{description} failed ({status}); it needs {}\n{}",
            prerequisite.advice,
            Vec::from(tail).join("\n")
        );
        Ok(())
    }

    pub(super) fn finish(mut self) {
        if self.terminal {
            let _ = write!(io::stderr(), "\r\x1b[K");
            self.terminal = false;
        }
        self.show(
            "Installed",
            &format!("in {} s", self.started.elapsed().as_secs()),
        );
    }

    fn tick(&mut self, line: &str) {
        let interval = Duration::from_millis(if self.terminal { 100 } else { 20_000 });
        if self.shown.elapsed() >= interval {
            self.shown = Instant::now();
            let line: String = line.chars().filter(|c| !c.is_control()).collect();
            self.show(
                "Installing",
                &format!("{} s: {}", self.started.elapsed().as_secs(), line.trim()),
            );
        }
    }

    fn show(&self, verb: &str, detail: &str) {
        let line = format!("{verb:>12} {} {detail}", self.label);
        // Progress is a courtesy, so a closed stderr does not stop the installation.
        let _ = if self.terminal {
            write!(io::stderr(), "\r\x1b[K{line:.79}")
        } else {
            writeln!(io::stderr(), "{line}")
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_missing_prerequisite_says_what_to_install() {
        let missing = Prerequisite {
            program: "no-such-compiler",
            advice: "a compiler",
        };
        let now = Instant::now();
        let mut progress = Progress {
            label: String::new(),
            started: now,
            shown: now,
            terminal: false,
        };
        let error = progress
            .run(&missing, Command::new(missing.program))
            .unwrap_err();
        assert_eq!(
            error.to_string(),
            "`no-such-compiler` is not on PATH; install a compiler"
        );
    }
}
