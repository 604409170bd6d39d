//! gRPC in, [`Call`]s out.
//!
//! The generated server would hand each request to prost whole, and prost stops at 33 levels of
//! properties. So requests pass through here as bytes.

use std::convert::Infallible;

use prost::bytes::{Buf, BufMut, Bytes};
use tokio::net::TcpListener;
use tokio_util::sync::CancellationToken;
use tonic::body::Body;
use tonic::codec::{Codec, DecodeBuf, Decoder, EncodeBuf, Encoder};
use tonic::codegen::http;
use tonic::transport::server::TcpIncoming;
use tonic::{Request, Response, Status};
use tower::{ServiceExt, service_fn};

use super::call::{CallService, Method};
use super::{Call, MAX_MESSAGE_BYTES, status};
use crate::Error;

/// Serves until `closed` completes and the open connections have had their replies.
pub(super) async fn serve(
    listener: TcpListener,
    service: CallService,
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

async fn answer(service: CallService, request: http::Request<Body>) -> http::Response<Body> {
    let path = request.uri().path();
    let Some(method) = Method::from_path(path) else {
        let error = Error::unimplemented(format!("this provider does not serve {path}"));
        return status::from_error(error).into_http();
    };
    let unary = service
        .map_request(move |request: Request<Bytes>| Call {
            method,
            body: request.into_inner(),
            cancellation: CancellationToken::new(),
        })
        .map_response(Response::new)
        .map_err(status::from_error);
    // A larger request is refused from its length prefix, before it is read.
    let mut grpc = tonic::server::Grpc::new(Verbatim).max_decoding_message_size(MAX_MESSAGE_BYTES);
    grpc.unary(unary, request).await
}

/// The codec that leaves messages as bytes.
pub(super) struct Verbatim;

impl Codec for Verbatim {
    type Encode = Vec<u8>;
    type Decode = Bytes;
    type Encoder = Self;
    type Decoder = Self;

    fn encoder(&mut self) -> Self {
        Self
    }

    fn decoder(&mut self) -> Self {
        Self
    }
}

impl Encoder for Verbatim {
    type Item = Vec<u8>;
    type Error = Status;

    fn encode(&mut self, message: Vec<u8>, buffer: &mut EncodeBuf<'_>) -> Result<(), Status> {
        buffer.put_slice(&message);
        Ok(())
    }
}

impl Decoder for Verbatim {
    type Item = Bytes;
    type Error = Status;

    fn decode(&mut self, buffer: &mut DecodeBuf<'_>) -> Result<Option<Bytes>, Status> {
        Ok(Some(buffer.copy_to_bytes(buffer.remaining())))
    }
}
