//! A record of the calls to a provider, for debugging. It holds no values, since any may be secret.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde_json::json;

use crate::process::open_log;

tokio::task_local! {
    static RESOURCE: String;
}

/// Runs `work`, and has the [call log](crate::Options::call_log) name `resource` beside each call
/// that it makes. The name must be no secret.
pub fn on_behalf_of<F: Future>(resource: String, work: F) -> impl Future<Output = F::Output> {
    RESOURCE.scope(resource, work)
}

pub(crate) struct CallLog(File);

impl CallLog {
    pub(crate) fn open(path: &Path) -> io::Result<Self> {
        open_log(path).map(Self)
    }

    /// Appends a JSON object and a comma, in one write, since several processes share the file.
    pub(crate) fn record(&self, method: &str, duration: Duration, code: tonic::Code) {
        let began = (SystemTime::now() - duration).max(UNIX_EPOCH);
        let entry = json!({
            "time": humantime::format_rfc3339_millis(began).to_string(),
            "resource": RESOURCE.try_with(String::clone).ok(),
            "method": method,
            "status": format!("{code:?}"),
            "milliseconds": duration.as_micros() as f64 / 1e3,
        });
        // A full disk must not fail a call that has changed something.
        let _ = (&self.0).write_all(format!("{entry},\n").as_bytes());
    }
}
