//! A provider's standard error. It must always be drained, and it may hold secrets, so it is dropped
//! unless the user asks for logs. Only a crash's trace is kept.

use std::collections::VecDeque;
use std::io::Write;
use std::sync::Arc;

use parking_lot::Mutex;
use tokio::io::{AsyncBufReadExt, AsyncRead, AsyncReadExt, BufReader};
use tokio::process::Command;

use super::open_log;
use crate::Options;

/// A secret can be masked only if its line is read whole.
const MAX_LINE_SIZE: usize = 4 << 20;
const MAX_KEPT_LINE_SIZE: usize = 16 * 1024;
const MAX_TRACE_LINES: usize = 100;
const MAX_LAST_LINES: usize = 5;

/// Where the provider's logs go, as the options, `TF_LOG`, `TF_LOG_PROVIDER` and `TF_LOG_PATH` say.
#[derive(Clone)]
pub(crate) struct Logs {
    level: String,
    mask: fn(&str) -> String,
    sink: Option<Arc<Mutex<dyn Write + Send>>>,
}

impl Logs {
    pub(super) fn new(options: &Options) -> Result<Self, String> {
        let setting = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
        let level = setting("TF_LOG_PROVIDER").or_else(|| setting("TF_LOG"));
        let level = level.filter(|level| !level.eq_ignore_ascii_case("off"));
        let level = level.or_else(|| options.provider_log.as_ref().map(|_| "debug".into()));
        let usual_path = || std::env::var_os("TF_LOG_PATH").filter(|path| !path.is_empty());
        let path = options.provider_log.clone();
        let sink: Option<Arc<Mutex<dyn Write + Send>>> =
            match path.or_else(|| usual_path().map(Into::into)) {
                _ if level.is_none() => None,
                None => Some(Arc::new(Mutex::new(std::io::stderr()))),
                Some(path) => {
                    let file = open_log(&path).map_err(|error| {
                        let path = path.display();
                        format!("its log cannot be written to {path}: {error}. Name another file")
                    })?;
                    Some(Arc::new(Mutex::new(file)))
                }
            };
        Ok(Self {
            level: level.unwrap_or_else(|| "off".into()),
            mask: options.mask_output,
            sink,
        })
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

    /// For output that arrives in pieces of any size.
    pub(crate) fn by_line(self) -> Lines {
        Lines {
            logs: self,
            unfinished: Vec::new(),
        }
    }

    fn write(&self, lines: &[u8]) {
        if let Some(sink) = &self.sink {
            let masked = (self.mask)(&String::from_utf8_lossy(lines));
            // A full disk must not stop the draining.
            let _ = sink.lock().write_all(masked.as_bytes());
        }
    }
}

/// Logs each line once it is whole.
pub(crate) struct Lines {
    logs: Logs,
    unfinished: Vec<u8>,
}

impl Lines {
    pub(crate) fn write(&mut self, bytes: &[u8]) {
        for piece in bytes.split_inclusive(|byte| *byte == b'\n') {
            self.unfinished.extend(piece);
            if piece.ends_with(b"\n") || self.unfinished.len() >= MAX_LINE_SIZE {
                self.logs.write(&std::mem::take(&mut self.unfinished));
            }
        }
    }
}

impl Drop for Lines {
    fn drop(&mut self) {
        self.logs.write(&self.unfinished);
    }
}

/// What a provider wrote before its standard error closed.
#[derive(Default)]
pub(super) struct StderrTail {
    /// A Go panic and its stack, if there was one.
    pub(super) trace: Vec<String>,
    /// Fit to show only if the provider never started, and so was never sent a secret.
    pub(super) last_lines: VecDeque<String>,
}

pub(super) async fn drain(stream: impl AsyncRead + Unpin, logs: Logs) -> StderrTail {
    let mut stream = BufReader::new(stream);
    let mut tail = StderrTail::default();
    let mut bytes = Vec::new();
    while let Ok(1..) = (&mut stream)
        .take(MAX_LINE_SIZE as u64)
        .read_until(b'\n', &mut bytes)
        .await
    {
        logs.write(&bytes);
        tail.add_line(String::from_utf8_lossy(&bytes).trim_end(), logs.mask);
        bytes.clear();
    }
    tail
}

impl StderrTail {
    fn add_line(&mut self, line: &str, mask: fn(&str) -> String) {
        if line.starts_with(r#"{"@"#) {
            // A structured log line, which other threads may write even in the middle of a trace.
            return;
        }
        let cut = |line: &str| line[..line.floor_char_boundary(MAX_KEPT_LINE_SIZE)].to_owned();
        let starts_trace = line.starts_with("panic: ") || line.starts_with("fatal error: ");
        if (starts_trace || !self.trace.is_empty()) && self.trace.len() < MAX_TRACE_LINES {
            self.trace.push(cut(&mask(line)));
        }
        if self.last_lines.len() == MAX_LAST_LINES {
            self.last_lines.pop_front();
        }
        self.last_lines.push_back(cut(line));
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
            mask: str::to_owned,
            sink: None,
        };
        assert_eq!(
            drain(stderr.as_bytes(), logs).await.trace,
            ["panic: boom", "main.go:7"]
        );
    }

    #[test]
    fn a_secret_that_arrives_in_two_pieces_is_masked() {
        let sink = Arc::new(Mutex::new(Vec::new()));
        let logs = Logs {
            level: "trace".into(),
            mask: |line| line.replace("hunter2", "*"),
            sink: Some(sink.clone()),
        };
        let mut lines = logs.by_line();
        for piece in ["a hun", "ter2\nb hunt", "er2"] {
            lines.write(piece.as_bytes());
        }
        drop(lines);
        assert_eq!(*sink.lock(), b"a *\nb *");
    }
}
