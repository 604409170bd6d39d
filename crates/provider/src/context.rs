use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use ferrospan_property::{Map, Secrets, Urn};
use tokio_util::sync::CancellationToken;

use crate::engine::no_packages;
use crate::{
    Engine, Error, Handshake, LogEntry, Monitor, Package, PackageSpec, RegisteredResource, Result,
    Severity,
};

/// The engine offers no way to wait, so [`Context::wait_for`] asks at intervals that double
/// from the first of these to the last.
const FIRST_INTERVAL: Duration = Duration::from_millis(5);
const LAST_INTERVAL: Duration = Duration::from_millis(200);

/// One call's way to the engine. It is cheap to clone, and a clone may outlive the call.
///
/// The default context has no engine and is never cancelled, which suits tests and command-line
/// tools. It drops debug messages and status lines, and writes the others to standard error.
#[derive(Clone, Default)]
pub struct Context {
    engine: Option<Arc<dyn Engine>>,
    handshake: Option<Arc<Handshake>>,
    monitor: Option<Arc<dyn Monitor>>,
    urn: Option<Urn>,
    cancellation: CancellationToken,
    secrets: Secrets,
}

impl Context {
    /// Sends messages and version checks to `engine`.
    #[must_use]
    pub fn with_engine(mut self, engine: Arc<dyn Engine>) -> Self {
        self.engine = Some(engine);
        self
    }

    /// Sets what the engine said about itself.
    #[must_use]
    pub fn with_handshake(mut self, handshake: impl Into<Arc<Handshake>>) -> Self {
        self.handshake = Some(handshake.into());
        self
    }

    /// Lets components register resources with `monitor`.
    #[must_use]
    pub fn with_monitor(mut self, monitor: Arc<dyn Monitor>) -> Self {
        self.monitor = Some(monitor);
        self
    }

    /// Shows messages under the resource `urn`. A resource call's context already does.
    #[must_use]
    pub fn with_urn(mut self, urn: Urn) -> Self {
        self.urn = Some(urn);
        self
    }

    /// Makes `token` cancel this context.
    #[must_use]
    pub fn with_cancellation(mut self, token: CancellationToken) -> Self {
        self.cancellation = token;
        self
    }

    /// A copy whose messages have `[secret]` in place of the secrets in `bags`.
    pub(crate) fn masking(&self, bags: &[&Map]) -> Self {
        let mut context = self.clone();
        let values = bags.iter().flat_map(|bag| bag.values());
        context.secrets.learn(values);
        context
    }

    /// What the engine said about itself, unless it is too old to make a handshake.
    pub fn handshake(&self) -> Option<&Handshake> {
        self.handshake.as_deref()
    }

    /// The running deployment, which only `construct` and `call` are given.
    pub fn monitor(&self) -> Option<&Arc<dyn Monitor>> {
        self.monitor.as_ref()
    }

    /// The resource that this call is about.
    pub fn urn(&self) -> Option<&Urn> {
        self.urn.as_ref()
    }

    /// Whether the call has been asked to stop.
    pub fn is_cancelled(&self) -> bool {
        self.cancellation.is_cancelled()
    }

    /// Waits until the call is asked to stop, by the engine or because the plugin is shutting down.
    pub async fn cancelled(&self) {
        self.cancellation.cancelled().await;
    }

    /// A token that is cancelled along with this call, for code that knows nothing of Pulumi.
    pub fn cancellation_token(&self) -> CancellationToken {
        self.cancellation.child_token()
    }

    /// Fails, naming `range`, unless the CLI's version is in it, as in `>=3.259.0`.
    ///
    /// A CLI too old to answer the question fails too, whatever the range. With no engine there is
    /// nothing to check.
    pub async fn require_pulumi_version(&self, range: &str) -> Result<()> {
        match &self.engine {
            Some(engine) => engine.require_version(range).await,
            None => Ok(()),
        }
    }

    /// The whole schema of another package, as JSON. It needs Pulumi 3.248.
    ///
    /// The engine may download and start the plugin, so ask once. Never ask during the handshake.
    pub async fn load_schema(&self, package: Package) -> Result<String> {
        let engine = self.engine.as_ref().ok_or_else(no_packages)?;
        engine.load_schema(package).await
    }

    /// The plugin and parameter behind a project's declaration of a package. The cautions of
    /// [`load_schema`](Self::load_schema) apply.
    pub async fn resolve_package(&self, spec: PackageSpec) -> Result<Package> {
        let engine = self.engine.as_ref().ok_or_else(no_packages)?;
        engine.resolve_package(spec).await
    }

    /// Waits until [`Monitor::find`] has the resource, `timeout` passes or the run is cancelled.
    ///
    /// A transform of resources may wait. A transform of invokes would deadlock the engine.
    pub async fn wait_for(&self, urn: &Urn, timeout: Duration) -> Result<RegisteredResource> {
        let monitor = self.monitor().ok_or_else(no_monitor)?;
        let polling = async {
            let mut interval = FIRST_INTERVAL;
            loop {
                if let Some(resource) = monitor.find(urn).await? {
                    return Ok(resource);
                }
                tokio::time::sleep(interval).await;
                interval = LAST_INTERVAL.min(interval * 2);
            }
        };
        tokio::select! {
            found = tokio::time::timeout(timeout, polling) => found.unwrap_or_else(|_| {
                Err(Error::failed(format!(
                    "{urn} did not appear within {timeout:?}. Check that the program declares it \
                     (a `get` does not), and that it does not depend on what waits for it"
                )))
            }),
            () = self.cancelled() => Err(Error::cancelled()),
        }
    }

    /// Shows a message if the user asked for debug output.
    pub async fn debug(&self, message: impl Into<String>) {
        self.log(LogEntry::new(Severity::Debug, message)).await;
    }

    /// Shows a message.
    pub async fn info(&self, message: impl Into<String>) {
        self.log(LogEntry::new(Severity::Info, message)).await;
    }

    /// Shows a warning.
    pub async fn warn(&self, message: impl Into<String>) {
        self.log(LogEntry::new(Severity::Warning, message)).await;
    }

    /// Shows an error, beside any that the call returns.
    pub async fn error(&self, message: impl Into<String>) {
        self.log(LogEntry::new(Severity::Error, message)).await;
    }

    /// Shows progress on the resource's line, until the next status replaces it.
    pub async fn status(&self, message: impl Into<String>) {
        let mut entry = LogEntry::new(Severity::Info, message);
        entry.ephemeral = true;
        self.log(entry).await;
    }

    /// Shows `entry`, under this call's resource unless it names another. It returns once the
    /// engine has the entry, so messages keep their order and precede the call's reply.
    pub async fn log(&self, mut entry: LogEntry) {
        entry.urn = entry.urn.or_else(|| self.urn.clone());
        entry.message = self.secrets.mask(&entry.message);
        match &self.engine {
            Some(engine) => engine.log(entry).await,
            None => log_to_stderr(&entry),
        }
    }
}

pub(crate) fn no_monitor() -> Error {
    Error::failed_precondition("a component needs a running deployment's resource monitor")
}

/// Shows what would otherwise be lost for want of an engine.
pub(crate) fn log_to_stderr(entry: &LogEntry) {
    use std::io::Write;

    let label = match entry.severity {
        _ if entry.ephemeral => return,
        Severity::Debug => return,
        Severity::Info => "info",
        Severity::Warning => "warning",
        Severity::Error => "error",
    };
    // `eprintln!` would panic here once a dead engine has closed the pipe.
    let _ = writeln!(std::io::stderr(), "{label}: {}", entry.message);
}

impl fmt::Debug for Context {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Context")
            .field("urn", &self.urn)
            .field("cancelled", &self.is_cancelled())
            .finish_non_exhaustive()
    }
}
