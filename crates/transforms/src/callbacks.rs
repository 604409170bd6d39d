use std::collections::HashMap;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::{fmt, io};

use async_trait::async_trait;
use ferrospan_proto::pulumirpc::callbacks_server::{self, CallbacksServer};
use ferrospan_proto::pulumirpc::{CallbackInvokeRequest, CallbackInvokeResponse};
use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use tokio::net::TcpListener;
use tokio::sync::oneshot;
use tonic::transport::server::TcpIncoming;
use tonic::{Request, Response, Status};

use crate::transform::run;
use crate::wire::MAX_MESSAGE_BYTES;
use crate::{Error, Handle, Result, Subject, Transform};

/// An error travels in HTTP/2 trailers, and gRPC's C library takes only 8 KiB of those.
const MAX_ERROR_BYTES: usize = 2 << 10;

/// Turns an encoded request into an encoded response.
type Callback = Arc<dyn Fn(Vec<u8>) -> BoxFuture<'static, Result<Vec<u8>>> + Send + Sync>;

/// A server on 127.0.0.1 that turns transforms into [`Handle`]s. Dropping it stops it.
///
/// The engine cannot forget a handle, so keep the server until the deployment ends.
pub struct Callbacks {
    address: SocketAddr,
    registry: Arc<Registry>,
    _stop: oneshot::Sender<()>,
}

impl Callbacks {
    /// Listens on a free port, and serves on a task of the current runtime.
    pub async fn bind() -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
        let address = listener.local_addr()?;
        let registry = Arc::<Registry>::default();
        let service = CallbacksServer::from_arc(registry.clone());
        let service = service.max_decoding_message_size(MAX_MESSAGE_BYTES);
        // Without this, a small reply can wait 40 ms for the peer's delayed acknowledgement.
        let incoming = TcpIncoming::from(listener).with_nodelay(Some(true));
        let (_stop, stopped) = oneshot::channel();
        let stopped = async { drop(stopped.await) };
        let server = tonic::transport::Server::builder();
        tokio::spawn(server.serve_with_incoming_shutdown(service, incoming, stopped));
        Ok(Self {
            address,
            registry,
            _stop,
        })
    }

    /// Serves `transform` under a new token of 128 random bits.
    pub fn register<S: Subject>(&self, transform: impl Transform<S>) -> Result<Handle> {
        let mut random = [0; 16];
        getrandom::fill(&mut random)
            .map_err(|error| Error::new(format_args!("cannot make a random token: {error}")))?;
        let token = format!("{:032x}", u128::from_le_bytes(random));
        let transform = Arc::new(transform);
        let callback: Callback = Arc::new(move |body| Box::pin(answer(transform.clone(), body)));
        self.registry.0.lock().insert(token.clone(), callback);
        Ok(Handle::at(self.address, token).with_accepts_bytes(true))
    }

    /// Whether this server gave out `handle`.
    pub fn serves(&self, handle: &Handle) -> bool {
        handle.target() == self.address
            && self.registry.0.lock().contains_key(handle.expose_token())
    }
}

impl fmt::Debug for Callbacks {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut server = f.debug_struct("Callbacks");
        server
            .field("address", &self.address)
            .finish_non_exhaustive()
    }
}

async fn answer<S: Subject>(transform: Arc<dyn Transform<S>>, request: Vec<u8>) -> Result<Vec<u8>> {
    let before = S::decode_request(request)?;
    let after = run(&*transform, before.clone()).await?;
    let response = before.encode_response(&after);
    response.map_err(|error| error.attribute(transform.name(), &before.describe()))
}

#[derive(Default)]
struct Registry(Mutex<HashMap<String, Callback>>);

#[async_trait]
impl callbacks_server::Callbacks for Registry {
    async fn invoke(
        &self,
        request: Request<CallbackInvokeRequest>,
    ) -> Result<Response<CallbackInvokeResponse>, Status> {
        let CallbackInvokeRequest { token, request } = request.into_inner();
        let callback = self.0.lock().get(&token).cloned().ok_or_else(|| {
            Status::not_found(
                "no transform has this token. A handle is valid only in the run that made it",
            )
        })?;
        let response = callback(request).await.map_err(status)?;
        Ok(Response::new(CallbackInvokeResponse { response }))
    }
}

fn status(error: Error) -> Status {
    let message = error.message();
    let (start, rest) = message.split_at(message.floor_char_boundary(MAX_ERROR_BYTES));
    match rest.len() {
        0 => Status::unknown(start),
        cut => Status::unknown(format!("{start} [{cut} bytes left out]")),
    }
}
