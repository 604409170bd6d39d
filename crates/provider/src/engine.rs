use std::path::PathBuf;

use async_trait::async_trait;
use ferrospan_property::Urn;

use crate::{Error, Package, PackageSpec, Result};

/// What a [`Context`](crate::Context) asks of the engine. A test implements it to see a provider's
/// messages.
#[async_trait]
pub trait Engine: Send + Sync + 'static {
    /// Shows a message. It cannot fail, since no operation should fail for want of a log line.
    async fn log(&self, entry: LogEntry);

    /// Fails unless the CLI's version is in `range`. The default accepts any range.
    async fn require_version(&self, range: &str) -> Result<()> {
        let _ = range;
        Ok(())
    }

    /// Returns another package's schema, as JSON. The default knows no packages.
    async fn load_schema(&self, package: Package) -> Result<String> {
        let _ = package;
        Err(no_packages())
    }

    /// Finds the plugin and parameter behind `spec`. The default knows no packages.
    async fn resolve_package(&self, spec: PackageSpec) -> Result<Package> {
        let _ = spec;
        Err(no_packages())
    }
}

pub(crate) fn no_packages() -> Error {
    Error::failed_precondition("there is no engine to ask about other packages")
}

/// How much a [`LogEntry`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// Hidden unless the user asks for debug output.
    Debug,
    /// Worth knowing.
    Info,
    /// Worth acting on.
    Warning,
    /// Shown as an error. It does not replace returning one.
    Error,
}

/// A message for the user.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LogEntry {
    /// How much it matters.
    pub severity: Severity,
    /// The text.
    pub message: String,
    /// The resource under which it appears.
    pub urn: Option<Urn>,
    /// Whether it is a status line, which the next one replaces and the summary leaves out.
    pub ephemeral: bool,
}

impl LogEntry {
    /// A lasting message about no resource in particular.
    pub fn new(severity: Severity, message: impl Into<String>) -> Self {
        Self {
            severity,
            message: message.into(),
            urn: None,
            ephemeral: false,
        }
    }
}

/// What the engine said about itself when it connected.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Handshake {
    /// The engine's address, which all the plugins of one preview or update share.
    pub engine_address: Option<String>,
    /// The folder that the plugin was started from; absent when attached.
    pub root_directory: Option<PathBuf>,
    /// The folder of the plugin's own program; absent when attached.
    pub program_directory: Option<PathBuf>,
    /// The address of the schema loader, since Pulumi 3.248.
    pub loader_address: Option<String>,
    /// The address of the package resolver, since Pulumi 3.248.
    pub resolver_address: Option<String>,
    /// Whether responses may hold [`Value::Bytes`](ferrospan_property::Value::Bytes).
    pub accepts_bytes: bool,
    /// Whether [`InvokeRequest::preview`](crate::InvokeRequest::preview) is filled in.
    pub sends_preview_to_invoke: bool,
    /// Whether [`CheckRequest::old_outputs`](crate::CheckRequest::old_outputs) is filled in.
    pub sends_old_outputs_to_check: bool,
}
