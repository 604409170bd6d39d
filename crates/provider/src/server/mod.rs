//! Serving a [`Provider`] to the engine.
//!
//! `transport` turns each gRPC request into a [`Call`], which passes through the layers to
//! `dispatch`. There `wire` decodes it, the provider answers, and `wire` encodes the reply.

mod args;
mod call;
mod dispatch;
mod engine;
mod layer;
mod loader;
mod monitor;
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

use self::call::Call;
use self::dispatch::Dispatcher;
use self::layer::InFlight;
use crate::Provider;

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
pub async fn serve(provider: impl Provider) -> io::Result<()> {
    // The engine may signal as soon as it has the port.
    let stop = signal::termination()?;
    let mut server = Server::bind(Arc::new(provider)).await?;
    if let Some(address) = args::engine_address(std::env::args_os().skip(1)) {
        server = server.launched_by(address);
    }
    writeln!(io::stdout(), "{}", server.port())?;
    server.run(stop).await
}

/// A provider that listens on a loopback port: [`serve`] without arguments, signals or output.
pub struct Server {
    provider: Arc<dyn Provider>,
    listener: TcpListener,
    port: u16,
    launcher: Option<String>,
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
        })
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
        let service = layer::stack(dispatcher, in_flight.clone());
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
