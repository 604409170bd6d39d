//! A gRPC server that passes every call on, and lets its owner take a hand in some.
//!
//! It works on HTTP/2 streams, with no gRPC library between, since every registration of a program
//! may pass through it.

use std::io;
use std::net::Ipv4Addr;

use ferrospan_provider::MAX_MESSAGE_BYTES;
use h2::client::SendRequest;
use h2::server::SendResponse;
use h2::{RecvStream, SendStream};
use prost::bytes::{Buf, Bytes};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::OnceCell;
use tokio::task::{JoinHandle, JoinSet};
use tokio_util::sync::CancellationToken;
use tonic::codegen::http::{self, HeaderMap, HeaderValue, header};
use tonic::{Code, Status};

/// How much a peer may send ahead of our reading it.
const WINDOW_BYTES: u32 = 4 << 20;
/// Before each message stand a byte that says whether it is compressed, and its length.
const PREFIX_BYTES: usize = 5;

/// The one request or the one reply of a call.
pub(crate) struct Message {
    headers: HeaderMap,
    pub(crate) body: Bytes,
}

impl Message {
    pub(crate) fn new(body: &impl prost::Message) -> Self {
        let grpc = (
            header::CONTENT_TYPE,
            HeaderValue::from_static("application/grpc"),
        );
        Self {
            headers: HeaderMap::from_iter([grpc]),
            body: body.encode_to_vec().into(),
        }
    }

    /// Protobuf reads two messages in a row as one: lists are joined, and of any other field the
    /// last counts.
    pub(crate) fn merged_with(mut self, fields: &impl prost::Message) -> Self {
        self.body = [&self.body[..], &fields.encode_to_vec()].concat().into();
        self
    }

    async fn read(mut headers: HeaderMap, stream: &mut RecvStream) -> Result<Self, Status> {
        let mut framed = Vec::new();
        while let Some(chunk) = next_chunk(stream).await.map_err(broken)? {
            framed.extend_from_slice(&chunk);
            if framed.len() > PREFIX_BYTES + MAX_MESSAGE_BYTES {
                return Err(Status::out_of_range(
                    "the message is larger than Pulumi allows",
                ));
            }
        }
        if framed
            .first()
            .is_some_and(|is_compressed| *is_compressed != 0)
        {
            return Err(Status::unimplemented(
                "a stand-in takes no compressed message",
            ));
        }
        let mut body = Bytes::from(framed);
        body.advance(PREFIX_BYTES.min(body.len()));
        headers.remove(header::CONTENT_LENGTH);
        Ok(Self { headers, body })
    }
}

fn framed(body: &[u8]) -> Bytes {
    let length = u32::try_from(body.len()).unwrap_or(u32::MAX);
    [&[0][..], &length.to_be_bytes(), body].concat().into()
}

/// The server that the calls are meant for.
pub(crate) struct Upstream {
    address: String,
    connection: OnceCell<SendRequest<Bytes>>,
}

impl Upstream {
    pub(crate) fn new(address: impl Into<String>) -> Self {
        Self {
            address: address.into(),
            connection: OnceCell::new(),
        }
    }

    /// Makes a call that has one request and one reply.
    pub(crate) async fn call(&self, path: &str, request: Message) -> Result<Message, Status> {
        let head = http::Request::post(format!("http://{}{path}", self.address)).body(());
        let mut head = head.map_err(broken)?;
        *head.headers_mut() = request.headers;
        head.headers_mut()
            .insert(header::TE, HeaderValue::from_static("trailers"));
        let (reply, mut sending) = self
            .ready()
            .await?
            .send_request(head, false)
            .map_err(broken)?;
        sending
            .send_data(framed(&request.body), true)
            .map_err(broken)?;

        let (head, mut stream) = reply.await.map_err(broken)?.into_parts();
        let reply = Message::read(head.headers, &mut stream).await?;
        let trailers = stream.trailers().await.map_err(broken)?;
        // A call that fails at once has its status among its headers.
        match Status::from_header_map(trailers.as_ref().unwrap_or(&reply.headers)) {
            Some(status) if status.code() == Code::Ok => Ok(reply),
            status => Err(status.unwrap_or_else(|| broken("the reply has no status"))),
        }
    }

    async fn ready(&self) -> Result<SendRequest<Bytes>, Status> {
        let connect = || async {
            let socket = TcpStream::connect(&self.address).await.and_then(undelayed);
            let mut client = h2::client::Builder::new();
            client.initial_window_size(WINDOW_BYTES);
            client.initial_connection_window_size(WINDOW_BYTES);
            let (sender, connection) = client
                .handshake(socket.map_err(broken)?)
                .await
                .map_err(broken)?;
            tokio::spawn(connection);
            Ok::<_, Status>(sender)
        };
        let sender = self.connection.get_or_try_init(connect).await?;
        sender.clone().ready().await.map_err(broken)
    }
}

/// A call that has come in.
pub(crate) struct Call {
    request: http::Request<RecvStream>,
    respond: SendResponse<Bytes>,
}

impl Call {
    pub(crate) fn path(&self) -> &str {
        self.request.uri().path()
    }

    /// Passes on a call of any kind, and its reply. Either side's cancellation reaches the other.
    pub(crate) async fn pass_to(self, upstream: &Upstream) {
        let Self {
            request,
            mut respond,
        } = self;
        let (head, body) = request.into_parts();
        let reply = async {
            let head = http::Request::from_parts(head, ());
            let (reply, sending) = upstream
                .ready()
                .await?
                .send_request(head, false)
                .map_err(broken)?;
            tokio::spawn(relay(body, sending));
            reply.await.map_err(broken)
        };
        match unless_cancelled(&mut respond, reply).await {
            Ok(reply) => {
                let (head, body) = reply.into_parts();
                let (head, is_all) = (http::Response::from_parts(head, ()), body.is_end_stream());
                if let (Ok(sending), false) = (respond.send_response(head, is_all), is_all) {
                    let _ = relay(body, sending).await;
                }
            }
            Err(status) => drop(respond.send_response(status.into_http(), true)),
        }
    }

    /// Answers a call that has one request and one reply with `handle`.
    pub(crate) async fn answer<F>(self, handle: impl FnOnce(Message) -> F)
    where
        F: Future<Output = Result<Message, Status>>,
    {
        let Self {
            request,
            mut respond,
        } = self;
        let (head, mut body) = request.into_parts();
        let reply = async { handle(Message::read(head.headers, &mut body).await?).await };
        // A caller that has left needs no reply.
        let _ = match unless_cancelled(&mut respond, reply).await {
            Ok(reply) => {
                let mut head = http::Response::new(());
                *head.headers_mut() = reply.headers;
                respond.send_response(head, false).and_then(|mut sending| {
                    sending.send_data(framed(&reply.body), false)?;
                    let success = (Status::GRPC_STATUS, HeaderValue::from_static("0"));
                    sending.send_trailers(HeaderMap::from_iter([success]))
                })
            }
            Err(status) => respond.send_response(status.into_http(), true).map(drop),
        };
    }
}

async fn unless_cancelled<T>(
    respond: &mut SendResponse<Bytes>,
    work: impl Future<Output = Result<T, Status>>,
) -> Result<T, Status> {
    tokio::select! {
        outcome = work => outcome,
        _ = std::future::poll_fn(|task| respond.poll_reset(task)) => Err(Status::cancelled("")),
    }
}

async fn relay(mut from: RecvStream, mut to: SendStream<Bytes>) -> Result<(), h2::Error> {
    loop {
        let chunk = tokio::select! {
            chunk = next_chunk(&mut from) => chunk?,
            reset = std::future::poll_fn(|task| to.poll_reset(task)) => return reset.map(drop),
        };
        match chunk {
            Some(chunk) => to.send_data(chunk, false)?,
            None => break,
        }
    }
    match from.trailers().await? {
        Some(trailers) => to.send_trailers(trailers),
        None => to.send_data(Bytes::new(), true),
    }
}

async fn next_chunk(stream: &mut RecvStream) -> Result<Option<Bytes>, h2::Error> {
    let chunk = stream.data().await.transpose()?;
    let taken = chunk.as_ref().map_or(0, Bytes::len);
    stream.flow_control().release_capacity(taken)?;
    Ok(chunk)
}

fn broken(cause: impl ToString) -> Status {
    Status::unavailable(cause.to_string())
}

/// Otherwise a small reply can wait 40 ms for the peer's delayed acknowledgement.
fn undelayed(socket: TcpStream) -> io::Result<TcpStream> {
    socket.set_nodelay(true).map(|()| socket)
}

/// Gives each call on a free port of 127.0.0.1 to `answer`. Once `stop` is cancelled, the task ends
/// when the calls in flight have had their replies.
pub(crate) async fn listen<F, R>(
    answer: F,
    stop: CancellationToken,
) -> io::Result<(u16, JoinHandle<()>)>
where
    F: Fn(Call) -> R + Clone + Send + 'static,
    R: Future<Output = ()> + Send + 'static,
{
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).await?;
    let port = listener.local_addr()?.port();
    let accepting = async move {
        let mut connections = JoinSet::new();
        while let Some(accepted) = stop.run_until_cancelled(listener.accept()).await {
            if let Ok(socket) = accepted.and_then(|(socket, _)| undelayed(socket)) {
                connections.spawn(serve(socket, answer.clone(), stop.clone()));
            }
        }
        connections.join_all().await;
    };
    Ok((port, tokio::spawn(accepting)))
}

async fn serve<R>(
    socket: TcpStream,
    answer: impl Fn(Call) -> R,
    stop: CancellationToken,
) -> Result<(), h2::Error>
where
    R: Future<Output = ()> + Send + 'static,
{
    let mut server = h2::server::Builder::new();
    server.initial_window_size(WINDOW_BYTES);
    server.initial_connection_window_size(WINDOW_BYTES);
    let mut connection = server.handshake(socket).await?;
    let (mut stopped, mut is_stopping) = (std::pin::pin!(stop.cancelled()), false);
    loop {
        tokio::select! {
            call = connection.accept() => match call.transpose()? {
                Some((request, respond)) => drop(tokio::spawn(answer(Call { request, respond }))),
                None => return Ok(()),
            },
            () = &mut stopped, if !is_stopping => {
                is_stopping = true;
                connection.graceful_shutdown();
            }
        }
    }
}
