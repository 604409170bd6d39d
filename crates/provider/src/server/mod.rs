//! Serving a [`Provider`] to the engine.
//!
//! `transport` turns each gRPC request into a [`Rpc`], which passes through the layers to
//! `dispatch`. There `wire` decodes it, the provider answers, and `wire` encodes the reply.

mod args;
mod dispatch;
mod engine;
mod layer;
mod list;
mod loader;
mod monitor;
mod rpc;
mod signal;
mod status;
mod transport;
mod wire;

use std::io::{self, Write};
use std::net::Ipv4Addr;
use std::sync::Arc;
use std::time::Duration;

use tokio::net::TcpListener;
use tokio::time::timeout;
use tower::{BoxError, Layer, Service, ServiceExt};

use self::dispatch::Dispatcher;
pub use self::engine::OLDEST_PULUMI;
use self::engine::RemoteEngine;
use self::layer::InFlight;
pub use self::rpc::{Rpc, RpcMethod, RpcService};
use crate::debug_log::{self, Relay};
use crate::{Context, Error, Handshake, Provider};

/// The largest request or reply, which is also the engine's limit.
pub const MAX_MESSAGE_BYTES: usize = 400 << 20;

/// How long changes in flight may hold up [`Provider::shutdown`]. The engine kills us after five
/// seconds, and the hook needs some of those.
const CHANGE_GRACE: Duration = Duration::from_secs(3);

/// How long the last replies get to reach the engine.
const REPLY_GRACE: Duration = Duration::from_secs(1);

/// Runs `provider` as a Pulumi plugin, until SIGINT, SIGTERM or the loss of the engine.
///
/// It finds the engine's address among the process's arguments, ignoring the others, and prints
/// its port, which must be the first thing on standard output. With no address it waits for an
/// engine to attach through `PULUMI_DEBUG_PROVIDERS=<plugin>:<port>`.
///
/// Under `pulumi --debug`, or with [`FERROSPAN_LOG`](crate::start_debug_log), it installs a
/// `tracing` subscriber for the debug log, unless the process has one.
pub async fn serve(provider: impl Provider) -> io::Result<()> {
    Server::bind(Arc::new(provider)).await?.serve().await
}

/// A provider that listens on a loopback port. It is what [`serve`] runs.
pub struct Server {
    provider: Arc<dyn Provider>,
    listener: TcpListener,
    port: u16,
    launcher: Option<String>,
    relay: Option<Relay>,
    layers: Vec<layer::Added>,
}

impl Server {
    /// Listens on a free port of 127.0.0.1.
    pub async fn bind(provider: Arc<dyn Provider>) -> io::Result<Self> {
        let explain = |error: io::Error| {
            io::Error::new(error.kind(), format!("cannot listen on 127.0.0.1: {error}"))
        };
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await;
        let listener = listener.map_err(explain)?;
        Ok(Self {
            provider,
            port: listener.local_addr()?.port(),
            listener,
            launcher: None,
            relay: None,
            layers: Vec::new(),
        })
    }

    /// Passes every call through a tower layer. Of several, the first is the outermost.
    ///
    /// The layer must pass on the reply to a [change](RpcMethod::is_change) that it has let begin.
    /// If it gave up on one, as a timeout would, the state would not record the object.
    #[must_use]
    pub fn with_layer<L, S>(mut self, layer: L) -> Self
    where
        L: Layer<RpcService, Service = S> + Send + Sync + 'static,
        S: Service<Rpc, Response = Vec<u8>, Error: Into<BoxError>, Future: Send>,
        S: Clone + Send + Sync + 'static,
    {
        // Our own errors keep their kind, since one may carry the state of an object.
        let ours = |error: S::Error| match error.into().downcast::<Error>() {
            Ok(error) => *error,
            Err(other) => Error::from_error(&*other),
        };
        let wrap = move |inner| RpcService::new(layer.layer(inner).map_err(ours));
        self.layers.push(Box::new(wrap));
        self
    }

    /// Runs as the plugin that this process is, in the way of [`serve`].
    pub async fn serve(mut self) -> io::Result<()> {
        // The engine may signal as soon as it has the port.
        let stop = signal::termination()?;
        self.launcher = args::engine_address(std::env::args_os().skip(1));
        writeln!(io::stdout(), "{}", self.port)?;
        let engine = self.launcher.as_deref().and_then(|address| {
            let engine = RemoteEngine::new(address, Handshake::default()).ok()?;
            Some(Context::default().with_engine(Arc::new(engine)))
        });
        self.relay = debug_log::start_in_plugin(engine).await;
        self.run(stop).await
    }

    /// Ties the server to the engine at `address` (`host:port`): messages go there, and the server
    /// stops when nothing listens there any more. Otherwise engines may attach and leave.
    #[must_use]
    pub fn launched_by(mut self, address: impl Into<String>) -> Self {
        self.launcher = Some(address.into());
        self
    }

    /// The port that the engine should dial.
    pub fn port(&self) -> u16 {
        self.port
    }

    /// Serves until `stop` completes or the launching engine is gone.
    ///
    /// It then cancels every call and awaits [`Provider::shutdown`]. It does not return while a
    /// create, update or delete is still running.
    pub async fn run(self, stop: impl Future<Output = ()>) -> io::Result<()> {
        let launcher = self.launcher.as_deref();
        let dispatcher = Dispatcher::new(self.provider.clone(), launcher);
        let dispatcher = dispatcher.map_err(io::Error::other)?;
        let in_flight = Arc::new(InFlight::new());
        let service = layer::stack(dispatcher, in_flight.clone(), self.relay, self.layers);
        let serving = tokio::spawn(transport::serve(self.listener, service, in_flight.closed()));

        tokio::select! {
            () = stop => tracing::debug!("asked to stop"),
            () = engine::lost(launcher) => tracing::debug!("the engine is gone"),
        }

        in_flight.close();
        let _ = timeout(CHANGE_GRACE, in_flight.changes_ended()).await;
        self.provider.shutdown().await;
        in_flight.changes_ended().await;
        match timeout(REPLY_GRACE, serving).await {
            Ok(served) => served?.map_err(io::Error::other),
            // A client that holds its connection open has had all its replies by now.
            Err(_) => Ok(()),
        }
    }
}

impl std::fmt::Debug for Server {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut server = f.debug_struct("Server");
        server.field("port", &self.port).finish_non_exhaustive()
    }
}
