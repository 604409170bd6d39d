//! The real engine, over gRPC.

use std::io::ErrorKind::ConnectionRefused;
use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use ferrospan_proto::pulumirpc::engine_client::EngineClient;
use ferrospan_proto::pulumirpc::{LogRequest, LogSeverity, RequirePulumiVersionRequest};
use tokio::net::TcpStream;
use tonic::transport::{Channel, Endpoint};
use tonic::{Code, Status};

use super::loader;
use super::monitor::RemoteMonitor;
use crate::context::log_to_stderr;
use crate::{
    Context, Engine, Error, ErrorKind, Handshake, LogEntry, Package, PackageSpec, Result, Severity,
};

/// A stuck engine must not hold up an operation that only wanted to log.
const CALL_TIMEOUT: Duration = Duration::from_secs(30);

const PROBE_INTERVAL: Duration = Duration::from_secs(1);

/// The oldest release of Pulumi that is tested, and so served. Earlier ones ignore options in silence:
/// before 3.199, a resource that a transform asks to import is created.
pub const OLDEST_PULUMI: &str = "3.248.0";

pub(super) struct RemoteEngine {
    client: EngineClient<Channel>,
    handshake: Handshake,
}

impl RemoteEngine {
    /// Connects on first use, which most short-lived processes never reach.
    pub(super) fn new(address: &str, handshake: Handshake) -> Result<Self> {
        let channel = endpoint(address)?.timeout(CALL_TIMEOUT).connect_lazy();
        let client = EngineClient::new(channel);
        Ok(Self { client, handshake })
    }
}

impl Context {
    /// The context of a deployment whose addresses a language host was given. It fails if that
    /// Pulumi is older than [`OLDEST_PULUMI`].
    pub async fn connect(
        handshake: Handshake,
        monitor_address: &str,
        preview: bool,
    ) -> Result<Self> {
        let engine = handshake.engine_address.as_deref().unwrap_or_default();
        let context = Self::default()
            .with_engine(Arc::new(RemoteEngine::new(engine, handshake.clone())?))
            .with_monitor(Arc::new(RemoteMonitor::new(monitor_address, preview)?))
            .with_handshake(handshake);
        refuse_if_too_old(&context).await.map(|()| context)
    }
}

/// Refuses an engine that says it is too old, or is too old to say.
///
/// A client that has no engine, or whose engine cannot be reached, has proved nothing.
pub(super) async fn refuse_if_too_old(context: &Context) -> Result<()> {
    match context
        .require_pulumi_version(&format!(">={OLDEST_PULUMI}"))
        .await
    {
        Err(error) if *error.kind() == ErrorKind::FailedPrecondition => Err(error),
        _ => Ok(()),
    }
}

/// One of the engine's services.
pub(super) fn endpoint(address: &str) -> Result<Endpoint> {
    Endpoint::from_shared(format!("http://{address}")).map_err(|_| {
        Error::invalid_argument(format!("the engine's address {address:?} is not host:port"))
    })
}

/// Explains that the engine would not do `action`.
pub(super) fn refusal(action: String) -> impl FnOnce(Status) -> Error {
    move |status| Error::failed(format!("cannot {action}: {}", status.message()))
}

#[async_trait]
impl Engine for RemoteEngine {
    async fn log(&self, entry: LogEntry) {
        let severity = match entry.severity {
            Severity::Debug => LogSeverity::Debug,
            Severity::Info => LogSeverity::Info,
            Severity::Warning => LogSeverity::Warning,
            Severity::Error => LogSeverity::Error,
        };
        let request = LogRequest {
            severity: severity.into(),
            message: entry.message.clone(),
            urn: entry.urn.clone().map(String::from).unwrap_or_default(),
            ephemeral: entry.ephemeral,
            ..LogRequest::default()
        };
        if self.client.clone().log(request).await.is_err() {
            log_to_stderr(&entry);
        }
    }

    async fn require_version(&self, range: &str) -> Result<()> {
        let pulumi_version_range = range.to_owned();
        let request = RequirePulumiVersionRequest {
            pulumi_version_range,
        };
        let Err(status) = self.client.clone().require_pulumi_version(request).await else {
            return Ok(());
        };
        let finding = match status.code() {
            Code::Unimplemented => "this one is too old to report its version",
            Code::Unavailable | Code::Cancelled => {
                let cause = status.message();
                let message = format!("cannot ask Pulumi whether its version is {range}: {cause}");
                return Err(Error::failed(message));
            }
            _ => status.message(),
        };
        Err(Error::failed_precondition(format!(
            "this needs Pulumi {range} ({finding}). Upgrade the Pulumi CLI and try again"
        )))
    }

    async fn load_schema(&self, package: Package) -> Result<String> {
        loader::load_schema(self.handshake.loader_address.as_deref(), package).await
    }

    async fn resolve_package(&self, spec: PackageSpec) -> Result<Package> {
        loader::resolve(self.handshake.resolver_address.as_deref(), spec).await
    }
}

/// Completes once nothing listens at `address`, and never if there is none.
///
/// An engine that is killed signals nobody, and its plugins would otherwise run for ever. Only a
/// refusal counts, so that a slow engine or a lack of file descriptors stops nothing.
pub(super) async fn lost(address: Option<&str>) {
    let Some(address) = address else {
        return std::future::pending().await;
    };
    loop {
        tokio::time::sleep(PROBE_INTERVAL).await;
        let probe = TcpStream::connect(address).await;
        if probe.is_err_and(|error| error.kind() == ConnectionRefused) {
            return;
        }
    }
}
