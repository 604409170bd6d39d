//! A record of the calls to a provider, for debugging. It holds no values, since any may be secret.

use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::time::Instant;

use serde_json::json;

pub(crate) struct CallLog(File);

impl CallLog {
    pub(crate) fn open(path: &Path) -> io::Result<Self> {
        File::options()
            .create(true)
            .append(true)
            .open(path)
            .map(Self)
    }

    /// Appends a JSON object and a comma, in one write, since several processes share the file.
    pub(crate) fn record(&self, method: &str, started: Instant, code: tonic::Code) {
        let milliseconds = started.elapsed().as_secs_f64() * 1e3;
        let entry = json!({ "method": method, "status": format!("{code:?}"), "milliseconds": milliseconds });
        // A full disk must not fail a call that has changed something.
        let _ = (&self.0).write_all(format!("{entry},\n").as_bytes());
    }
}
