//! gRPC in, [`Rpc`]s out.
//!
//! The generated server would hand each request to prost whole, and prost stops at 33 levels of
//! properties. So requests pass through here as bytes.

use std::convert::Infallible;

use ferrospan_proto::raw;
use futures_util::{Stream, TryStreamExt, stream};
use prost::bytes::Bytes;
use tokio::net::TcpListener;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;
use tonic::body::Body;
use tonic::codegen::http;
use tonic::transport::server::TcpIncoming;
use tonic::{Request, Response, Status};
use tower::{ServiceExt, service_fn};

use super::rpc::{RpcMethod, RpcService};
use super::{MAX_MESSAGE_BYTES, Rpc, status};
use crate::Error;

/// Serves until `closed` completes and the open connections have had their replies.
pub(super) async fn serve(
    listener: TcpListener,
    service: RpcService,
    closed: impl Future<Output = ()>,
) -> Result<(), tonic::transport::Error> {
    // Without this, a small reply can wait 40 ms for the peer's delayed acknowledgement.
    let incoming = TcpIncoming::from(listener).with_nodelay(Some(true));
    let grpc = service_fn(move |request| {
        let response = answer(service.clone(), request);
        async { Ok::<_, Infallible>(response.await) }
    });
    tonic::transport::Server::builder()
        .serve_with_incoming_shutdown(grpc, incoming, closed)
        .await
}

async fn answer(service: RpcService, request: http::Request<Body>) -> http::Response<Body> {
    let path = request.uri().path();
    let Some(method) = RpcMethod::from_path(path) else {
        let error = Error::unimplemented(format!("this provider does not serve {path}"));
        return status::from_error(error).into_http();
    };
    let rpc = move |request: Request<Bytes>| Rpc {
        method,
        body: request.into_inner(),
        cancellation: CancellationToken::new(),
        stream: None,
    };
    // A larger request is refused from its length prefix, before it is read.
    let mut grpc =
        tonic::server::Grpc::new(raw::Codec).max_decoding_message_size(MAX_MESSAGE_BYTES);
    if method == RpcMethod::List {
        let streaming = service_fn(move |request| {
            std::future::ready(Ok(Response::new(replies(service.clone(), rpc(request)))))
        });
        return grpc.server_streaming(streaming, request).await;
    }
    let unary = service.map_request(rpc).map_response(Response::new);
    grpc.unary(unary.map_err(status::from_error), request).await
}

/// The messages of a call that streams, which runs until it ends or they are dropped.
fn replies(service: RpcService, mut call: Rpc) -> impl Stream<Item = Result<Vec<u8>, Status>> {
    let (sender, mut receiver) = mpsc::channel(1);
    call.stream = Some(sender.clone());
    tokio::spawn(async move {
        let last = tokio::select! {
            last = service.oneshot(call) => last,
            () = sender.closed() => return,
        };
        if !last.as_ref().is_ok_and(Vec::is_empty) {
            let _ = sender.send(last).await;
        }
    });
    stream::poll_fn(move |task| receiver.poll_recv(task)).map_err(status::from_error)
}
