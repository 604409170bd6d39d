//! A command's messages and progress, on standard error.

use std::io::{self, BufRead, BufReader, IsTerminal};
use std::sync::Mutex;
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use ferrospan_provider::{Engine, LogEntry, Severity, async_trait};

/// How often progress is shown where each line stays, as in a log.
const LOG_INTERVAL: Duration = Duration::from_secs(2);
const TERMINAL_INTERVAL: Duration = Duration::from_millis(50);
const CLEAR_LINE: &str = "\r\x1b[K";

/// Takes the engine's place for a provider that a command runs.
pub(crate) struct Console {
    is_terminal: bool,
    last_shown: Mutex<Instant>,
}

impl Console {
    pub(crate) fn new() -> Self {
        Self {
            is_terminal: io::stderr().is_terminal(),
            last_shown: Mutex::new(Instant::now()),
        }
    }

    pub(crate) fn say(&self, text: &str) {
        self.clear();
        eprintln!("{text}");
    }

    pub(crate) fn progress(&self, text: &str) {
        let interval = if self.is_terminal {
            TERMINAL_INTERVAL
        } else {
            LOG_INTERVAL
        };
        let Some(mut last_shown) = self
            .last_shown
            .lock()
            .ok()
            .filter(|it| it.elapsed() >= interval)
        else {
            return;
        };
        *last_shown = Instant::now();
        self.clear();
        eprint!("{text}{}", if self.is_terminal { "" } else { "\n" });
    }

    /// Takes the line of progress away.
    pub(crate) fn clear(&self) {
        if self.is_terminal {
            eprint!("{CLEAR_LINE}");
        }
    }

    /// Fails unless the user agrees. If `stdin_is_taken`, the terminal itself is asked.
    pub(crate) fn confirm(&self, stdin_is_taken: bool) -> anyhow::Result<()> {
        const NOBODY: &str =
            "there is nobody to ask, so nothing was changed. Pass --yes to go ahead";
        let mut answers: Box<dyn BufRead> = match stdin_is_taken {
            true => Box::new(BufReader::new(
                std::fs::File::open("/dev/tty").ok().context(NOBODY)?,
            )),
            false => Box::new(io::stdin().lock()),
        };
        eprint!("Go ahead? [y/N] ");
        let mut answer = String::new();
        if answers.read_line(&mut answer)? == 0 {
            eprintln!();
            anyhow::bail!(NOBODY);
        }
        ensure!(
            ["y", "yes"].contains(&&*answer.trim().to_lowercase()),
            "nothing was changed"
        );
        Ok(())
    }
}

impl Drop for Console {
    fn drop(&mut self) {
        self.clear();
    }
}

#[async_trait]
impl Engine for Console {
    async fn log(&self, entry: LogEntry) {
        match entry.severity {
            _ if entry.ephemeral => self.progress(&entry.message),
            Severity::Debug => {}
            Severity::Info => self.say(&entry.message),
            Severity::Warning => self.say(&format!("warning: {}", entry.message)),
            Severity::Error => self.say(&format!("error: {}", entry.message)),
        }
    }
}
