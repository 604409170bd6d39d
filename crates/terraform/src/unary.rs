//! gRPC calls with one reply, straight on HTTP/2.
//!
//! A preview makes three of these for each resource. tonic's channel passes each through several
//! tasks, and writes its headers, its message and its end apart, waking the provider every time.
//! Here they leave in one write.

use std::io;

use h2::RecvStream;
use h2::client::{Builder, SendRequest};
use prost::Message;
use prost::bytes::{BufMut, Bytes};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::{TcpStream, UnixStream};
use tonic::codegen::http::header::{CONTENT_TYPE, HeaderValue, TE};
use tonic::codegen::http::uri::{PathAndQuery, Uri};
use tonic::codegen::http::{HeaderMap, Request};
use tonic::{Code, Status};

use crate::rpc::MAX_MESSAGE_SIZE;

/// A byte that says whether the message is compressed, and its length in four.
const PREFIX_SIZE: usize = 5;
/// HTTP/2's own 64 KiB would have a large reply wait for us again and again.
const WINDOW_SIZE: u32 = 4 << 20;

/// One connection, which carries any number of calls at once.
pub(crate) struct Client {
    sender: SendRequest<Bytes>,
    origin: Uri,
}

impl Client {
    /// `uri` is a handshake's: `unix://<path>` or `http://<address>`.
    pub(crate) async fn connect(uri: &str) -> io::Result<Self> {
        if let Some(path) = uri.strip_prefix("unix://") {
            return Self::over(UnixStream::connect(path).await?).await;
        }
        let stream = TcpStream::connect(uri.trim_start_matches("http://")).await?;
        stream.set_nodelay(true)?;
        Self::over(stream).await
    }

    async fn over(
        stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
    ) -> io::Result<Self> {
        let handshake = Builder::new()
            .enable_push(false)
            .initial_window_size(WINDOW_SIZE)
            .initial_connection_window_size(WINDOW_SIZE)
            .handshake(stream);
        let (sender, connection) = handshake.await.map_err(io::Error::other)?;
        // It ends with the last sender, and its failure reaches each call.
        tokio::spawn(connection);
        let origin = Uri::from_static("http://localhost");
        Ok(Self { sender, origin })
    }

    /// Returns the encoded reply. Dropping the future cancels the call.
    pub(crate) async fn call(
        &self,
        path: PathAndQuery,
        message: impl Message,
    ) -> Result<Bytes, Status> {
        let mut uri = self.origin.clone().into_parts();
        uri.path_and_query = Some(path);
        let request = Request::post(uri)
            .header(CONTENT_TYPE, HeaderValue::from_static("application/grpc"))
            .header(TE, HeaderValue::from_static("trailers"))
            .body(());
        let request = request.map_err(|error| Status::internal(error.to_string()))?;
        let body = frame(message)?;

        let mut sender = self.sender.clone().ready().await?;
        let (response, mut stream) = sender.send_request(request, false)?;
        stream.send_data(body, true)?;

        let (head, mut replies) = response.await?.into_parts();
        let body = read_all(&mut replies).await?;
        // A call that fails at once has its status among the headers.
        check_status(&replies.trailers().await?.unwrap_or(head.headers))?;
        unframe(body)
    }
}

fn frame(message: impl Message) -> Result<Bytes, Status> {
    let too_large = |_| Status::out_of_range("the request is too large");
    let length = message.encoded_len();
    let mut bytes = Vec::with_capacity(PREFIX_SIZE + length);
    bytes.put_u8(0);
    bytes.put_u32(length.try_into().map_err(too_large)?);
    let encoded = message.encode(&mut bytes);
    encoded.map_err(|error| Status::internal(error.to_string()))?;
    Ok(bytes.into())
}

async fn read_all(replies: &mut RecvStream) -> Result<Vec<u8>, Status> {
    let mut body = Vec::new();
    while let Some(chunk) = replies.data().await.transpose()? {
        replies.flow_control().release_capacity(chunk.len())?;
        body.extend_from_slice(&chunk);
        let length = announced_length(&body).unwrap_or_default();
        if length.max(body.len().saturating_sub(PREFIX_SIZE)) > MAX_MESSAGE_SIZE {
            let limit = MAX_MESSAGE_SIZE >> 20;
            let problem = format!("the reply is too large: the limit is {limit} MiB");
            return Err(Status::out_of_range(problem));
        }
        body.reserve((PREFIX_SIZE + length).saturating_sub(body.len()));
    }
    Ok(body)
}

/// The length of the message that `body` begins with, unless that is compressed: we offer no coding.
fn announced_length(body: &[u8]) -> Option<usize> {
    match *body.first_chunk::<PREFIX_SIZE>()? {
        [0, length @ ..] => u32::from_be_bytes(length).try_into().ok(),
        _ => None,
    }
}

fn check_status(trailers: &HeaderMap) -> Result<(), Status> {
    match Status::from_header_map(trailers) {
        Some(status) if status.code() == Code::Ok => Ok(()),
        Some(status) => Err(status),
        None => Err(Status::internal("the reply ended without a status")),
    }
}

fn unframe(body: Vec<u8>) -> Result<Bytes, Status> {
    match announced_length(&body) {
        Some(length) if length == body.len() - PREFIX_SIZE => {
            Ok(Bytes::from(body).slice(PREFIX_SIZE..))
        }
        _ => Err(Status::internal("the reply is not one whole message")),
    }
}

#[cfg(test)]
mod tests {
    use tonic::codegen::http::Response;

    use super::*;

    /// Calls a server that sends these pieces of a body, and then this status if any.
    async fn answered(pieces: &[&[u8]], status: Option<&'static str>) -> Result<Bytes, Status> {
        let pieces = Vec::from_iter(pieces.iter().map(|it| Bytes::copy_from_slice(it)));
        let (near, far) = tokio::io::duplex(1024);
        tokio::spawn(async move {
            let mut server = h2::server::handshake(far).await.unwrap();
            let (_request, mut respond) = server.accept().await.unwrap().unwrap();
            let mut stream = respond.send_response(Response::new(()), false).unwrap();
            for piece in pieces {
                stream.send_data(piece, false).unwrap();
            }
            let mut trailers = HeaderMap::new();
            if let Some(status) = status {
                trailers.insert("grpc-status", HeaderValue::from_static(status));
            }
            stream.send_trailers(trailers).unwrap();
            server.accept().await;
        });
        let client = Client::over(near).await.unwrap();
        client.call(PathAndQuery::from_static("/a/B"), ()).await
    }

    #[tokio::test]
    async fn a_reply_may_be_split_anywhere() {
        let reply = answered(&[b"\0\0", b"\0\0\x02h", b"i"], Some("0")).await;
        assert_eq!(reply.unwrap(), "hi");
    }

    #[tokio::test]
    async fn only_one_whole_message_with_a_good_status_is_a_success() {
        for (body, status, code) in [
            (&b"\0\0\0\0\x02hi"[..], Some("12"), Code::Unimplemented),
            (b"\0\0\0\0\x02hi", None, Code::Internal),
            (b"", Some("0"), Code::Internal),
            (b"\0\0\0\0\x02h", Some("0"), Code::Internal),
            (b"\0\0\0\0\0\0\0\0\0\0", Some("0"), Code::Internal),
            (b"\x01\0\0\0\x02hi", Some("0"), Code::Internal),
            (b"\0\xff\xff\xff\xff", Some("0"), Code::OutOfRange),
        ] {
            let error = answered(&[body], status).await.unwrap_err();
            assert_eq!(error.code(), code, "{body:?}: {error}");
        }
    }
}
