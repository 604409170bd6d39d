//! An HTTPS server on loopback that answers from a table, and remembers what it was asked.

use std::collections::{BTreeMap, VecDeque};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, Weak};
use std::thread;

use flate2::Compression;
use flate2::write::GzEncoder;
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, DnType, IsCa, KeyPair};
use rustls::crypto::aws_lc_rs::default_provider;
use rustls::pki_types::CertificateDer;
use rustls::{ServerConfig, ServerConnection, StreamOwned};

/// A name in the server's certificate that only the server, as a proxy, can resolve.
pub const PROXIED_HOST: &str = "my-registry.test";

/// The certificate of a private authority, and a server's identity that it signed.
static TLS: LazyLock<(String, Arc<ServerConfig>)> = LazyLock::new(|| {
    let mut authority = CertificateParams::default();
    authority.is_ca = IsCa::Ca(BasicConstraints::Unconstrained);
    authority
        .distinguished_name
        .push(DnType::CommonName, "Test authority");
    let authority = CertifiedIssuer::self_signed(authority, KeyPair::generate().unwrap()).unwrap();
    let key = KeyPair::generate().unwrap();
    let names = CertificateParams::new(["127.0.0.1".into(), PROXIED_HOST.into()]).unwrap();
    let chain = vec![names.signed_by(&key, &authority).unwrap().into()];
    (authority.pem(), identity(chain, key))
});

fn identity(chain: Vec<CertificateDer<'static>>, key: KeyPair) -> Arc<ServerConfig> {
    let config = ServerConfig::builder_with_provider(default_provider().into())
        .with_safe_default_protocol_versions()
        .unwrap()
        .with_no_client_auth()
        .with_single_cert(chain, key.into());
    Arc::new(config.unwrap())
}

/// What the server says to one request.
#[derive(Clone)]
pub enum Reply {
    /// 200, with a body.
    Body(Arc<[u8]>),
    /// 200, with a body that is said to be compressed.
    Gzip(Arc<[u8]>),
    /// Nothing, until the client hangs up.
    Silence,
    /// 200, but the connection closes halfway through the body.
    CutShort(Arc<[u8]>),
    /// 200, with a `Content-Length` and nothing more.
    Length(u64),
    /// 302, to a URL.
    Redirect(String),
    /// Any other status.
    Status(u16),
}

impl Reply {
    /// 200, with a body.
    pub fn body(bytes: impl Into<Vec<u8>>) -> Self {
        Self::Body(bytes.into().into())
    }

    /// 200, with a body that is compressed whether or not the client asked for that.
    pub fn gzipped(bytes: &[u8]) -> Self {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
        encoder.write_all(bytes).unwrap();
        Self::Gzip(encoder.finish().unwrap().into())
    }
}

/// A request that the server received.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    /// The path with its query, or for a proxy request `host:port`.
    pub target: String,
    /// The bearer token, or a user and password in base64. Several have commas between them.
    pub token: Option<String>,
}

/// The server. It stops listening when it is dropped.
pub struct Server {
    address: SocketAddr,
    state: Option<Arc<Mutex<State>>>,
}

#[derive(Default)]
struct State {
    /// Each path's replies in turn. The last is repeated.
    routes: BTreeMap<String, VecDeque<Reply>>,
    /// A prefix of paths, and the token that they need.
    guard: Option<(String, String)>,
    requests: Vec<Request>,
    unplugged: bool,
    /// In the place of the one that the authority signed.
    identity: Option<Arc<ServerConfig>>,
}

impl Server {
    /// A server that answers 404 to everything.
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let state = Arc::default();
        let weak = Arc::downgrade(&state);
        thread::spawn(move || accept(&listener, &weak));
        Self {
            address,
            state: Some(state),
        }
    }

    /// The PEM certificate that a client must trust.
    pub fn authority() -> &'static str {
        &TLS.0
    }

    /// From now on, presents a self-signed certificate, and returns it as PEM.
    pub fn sign_itself(&self, certificate: &CertificateParams) -> String {
        let key = KeyPair::generate().unwrap();
        let certificate = certificate.self_signed(&key).unwrap();
        self.state().identity = Some(identity(vec![certificate.der().clone()], key));
        certificate.pem()
    }

    /// `127.0.0.1:<port>`.
    pub fn host(&self) -> String {
        self.address.to_string()
    }

    /// The URL of `path`.
    pub fn url(&self, path: &str) -> String {
        format!("https://{}{path}", self.address)
    }

    /// Answers `path` with `reply` from now on.
    pub fn set(&self, path: &str, reply: Reply) {
        self.state().routes.insert(path.to_owned(), [reply].into());
    }

    /// Answers the next request for `path` with `reply`, and later ones as before.
    pub fn once(&self, path: &str, reply: Reply) {
        self.state().routes.get_mut(path).unwrap().push_front(reply);
    }

    /// The body that `path` is served with.
    pub fn body(&self, path: &str) -> Arc<[u8]> {
        match self.state().routes[path].back() {
            Some(Reply::Body(body)) => Arc::clone(body),
            _ => panic!("{path} has no body"),
        }
    }

    /// Answers 401 for paths under `prefix`, unless the request bears `token`.
    pub fn require_token(&self, prefix: &str, token: &str) {
        self.state().guard = Some((prefix.to_owned(), token.to_owned()));
    }

    /// From now on, closes every connection unanswered and records it as a request for `unplugged`.
    ///
    /// The port stays bound, so that no other test's server can take it.
    pub fn unplug(&self) {
        self.state().unplugged = true;
    }

    /// The requests since the last call.
    pub fn take_requests(&self) -> Vec<Request> {
        std::mem::take(&mut self.state().requests)
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.as_ref().unwrap().lock().unwrap()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.state = None;
        // Wakes the listener, which then finds the state gone.
        TcpStream::connect(self.address).ok();
    }
}

fn accept(listener: &TcpListener, state: &Weak<Mutex<State>>) {
    for socket in listener.incoming().flatten() {
        let Some(state) = state.upgrade() else { return };
        // A client that hangs up is no fault of the server's.
        thread::spawn(move || serve(socket, &state).ok());
    }
}

fn serve(mut socket: TcpStream, state: &Mutex<State>) -> io::Result<()> {
    let record = |request| state.lock().unwrap().requests.push(request);
    if state.lock().unwrap().unplugged {
        record(Request {
            target: "unplugged".into(),
            token: None,
        });
        return Ok(());
    }
    socket.set_nodelay(true)?;
    let mut first = [0];
    socket.peek(&mut first)?;
    if first == *b"C" {
        // A proxy's CONNECT. We connect to nothing: the tunnel ends here, or is refused.
        let request = read_request(&mut socket)?;
        let is_ours = request.target == format!("{PROXIED_HOST}:443");
        record(request);
        if !is_ours {
            return socket.write_all(b"HTTP/1.1 403 Forbidden\r\n\r\n");
        }
        socket.write_all(b"HTTP/1.1 200 OK\r\n\r\n")?;
    }
    let identity = state.lock().unwrap().identity.clone();
    let identity = identity.unwrap_or_else(|| Arc::clone(&TLS.1));
    let connection = ServerConnection::new(identity).map_err(io::Error::other)?;
    let mut stream = StreamOwned::new(connection, socket);
    let request = read_request(&mut stream)?;
    let reply = state.lock().unwrap().answer(request);
    write_reply(&mut stream, &reply)?;
    stream.conn.send_close_notify();
    stream.flush()
}

impl State {
    fn answer(&mut self, request: Request) -> Reply {
        self.requests.push(request.clone());
        let path = request.target.split('?').next().unwrap();
        if let Some((prefix, token)) = &self.guard
            && path.starts_with(prefix)
            && request.token.as_ref() != Some(token)
        {
            return Reply::Status(401);
        }
        match self.routes.get_mut(path) {
            Some(replies) if replies.len() > 1 => replies.pop_front().unwrap(),
            Some(replies) => replies[0].clone(),
            None => Reply::Status(404),
        }
    }
}

fn read_request(stream: impl Read) -> io::Result<Request> {
    let lines = BufReader::new(stream).lines();
    let head = lines.take_while(|line| !line.as_ref().is_ok_and(String::is_empty));
    let head: Vec<_> = head.collect::<io::Result<_>>()?;
    let target = head.first().and_then(|line| line.split(' ').nth(1));
    let tokens = head.iter().filter_map(|line| {
        let (name, value) = line.split_once(": ")?;
        name.eq_ignore_ascii_case("authorization")
            .then_some(value.split_once(' ')?.1)
    });
    let token = tokens
        .map(str::to_owned)
        .reduce(|all, next| all + "," + &next);
    Ok(Request {
        target: target.ok_or(io::ErrorKind::UnexpectedEof)?.to_owned(),
        token,
    })
}

fn write_reply(stream: &mut (impl Read + Write), reply: &Reply) -> io::Result<()> {
    let sized = |length| format!("Content-Type: application/json\r\nContent-Length: {length}");
    let (status, header, body): (_, _, &[u8]) = match reply {
        Reply::Body(body) => (200, sized(body.len() as u64), body),
        Reply::Gzip(body) => (
            200,
            format!("Content-Encoding: gzip\r\n{}", sized(body.len() as u64)),
            body,
        ),
        Reply::Silence => return io::copy(stream, &mut io::sink()).map(drop),
        Reply::CutShort(body) => (200, sized(body.len() as u64), &body[..body.len() / 2]),
        Reply::Length(length) => (200, sized(*length), &[]),
        Reply::Redirect(url) => (302, format!("Location: {url}\r\n{}", sized(0)), &[]),
        Reply::Status(status) => (*status, sized(0), &[]),
    };
    stream.write_all(
        format!("HTTP/1.1 {status} Status\r\n{header}\r\nConnection: close\r\n\r\n").as_bytes(),
    )?;
    stream.write_all(body)
}
