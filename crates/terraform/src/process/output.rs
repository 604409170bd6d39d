//! A provider's standard error. It must always be drained, and it may hold secrets, so it is dropped
//! unless the user asks for logs. Only a crash's trace is kept.

use std::collections::VecDeque;
use std::io::Write;
use std::sync::{Arc, Mutex, PoisonError};

use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};
use tokio::process::Command;

const MAX_LINE_SIZE: u64 = 16 * 1024;
const MAX_TRACE_LINES: usize = 100;
const MAX_LAST_LINES: usize = 5;

/// Where the provider's logs go, as `TF_LOG`, `TF_LOG_PROVIDER` and `TF_LOG_PATH` say.
#[derive(Clone)]
pub(crate) struct Logs {
    level: String,
    sink: Option<Arc<Mutex<dyn Write + Send>>>,
}

impl Logs {
    pub(super) fn from_env() -> Result<Self, String> {
        let setting = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
        let level = setting("TF_LOG_PROVIDER").or_else(|| setting("TF_LOG"));
        let level = level.unwrap_or_else(|| "off".into());
        let sink: Option<Arc<Mutex<dyn Write + Send>>> = match setting("TF_LOG_PATH") {
            _ if level.eq_ignore_ascii_case("off") => None,
            None => Some(Arc::new(Mutex::new(std::io::stderr()))),
            Some(path) => {
                let file = std::fs::File::options()
                    .create(true)
                    .append(true)
                    .open(&path);
                let file = file.map_err(|error| format!("TF_LOG_PATH names {path}: {error}"))?;
                Some(Arc::new(Mutex::new(file)))
            }
        };
        Ok(Self { level, sink })
    }

    /// Providers log everything unless told otherwise, which can double the cost of a call.
    pub(super) fn set_levels(&self, command: &mut Command, provider_type: &str) {
        let own = format!(
            "TF_LOG_PROVIDER_{}",
            provider_type.to_uppercase().replace('-', "_")
        );
        for variable in ["TF_LOG_SDK", &own] {
            if self.sink.is_none() || std::env::var_os(variable).is_none() {
                command.env(variable, &self.level);
            }
        }
    }

    pub(crate) fn write(&self, bytes: &[u8]) {
        if let Some(sink) = &self.sink {
            // A full disk must not stop the draining.
            let _ = sink
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
                .write_all(bytes);
        }
    }
}

/// What a provider wrote before its standard error closed.
#[derive(Default)]
pub(super) struct LastWords {
    /// A Go panic and its stack, if there was one.
    pub(super) trace: Vec<String>,
    /// Fit to show only if the provider never started, and so was never sent a secret.
    pub(super) last_lines: VecDeque<String>,
}

pub(super) async fn drain(stream: impl AsyncRead + Unpin, logs: Logs) -> LastWords {
    let mut stream = BufReader::new(stream);
    let mut words = LastWords::default();
    let mut bytes = Vec::new();
    while let Ok(1..) = (&mut stream)
        .take(MAX_LINE_SIZE)
        .read_until(b'\n', &mut bytes)
        .await
    {
        logs.write(&bytes);
        words.hear(String::from_utf8_lossy(&bytes).trim_end());
        bytes.clear();
    }
    words
}

impl LastWords {
    fn hear(&mut self, line: &str) {
        if line.starts_with(r#"{"@"#) {
            // A structured log line, which other threads may write even in the middle of a trace.
            return;
        }
        let starts_trace = line.starts_with("panic: ") || line.starts_with("fatal error: ");
        if (starts_trace || !self.trace.is_empty()) && self.trace.len() < MAX_TRACE_LINES {
            self.trace.push(line.to_owned());
        }
        if self.last_lines.len() == MAX_LAST_LINES {
            self.last_lines.pop_front();
        }
        self.last_lines.push_back(line.to_owned());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test]
    async fn a_trace_holds_no_log_lines() {
        let stderr = "password=1\npanic: boom\n{\"@message\":\"password=2\"}\nmain.go:7\n";
        let logs = Logs {
            level: "off".into(),
            sink: None,
        };
        assert_eq!(
            drain(stderr.as_bytes(), logs).await.trace,
            ["panic: boom", "main.go:7"]
        );
    }
}
