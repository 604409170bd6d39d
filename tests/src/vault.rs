//! A real Vault server on loopback.

use std::io::{self, Write};
use std::net::TcpStream;

use serde_json::{Value, json};

use crate::daemon::{Daemon, free_ports};
use crate::json::parse;
use crate::{Project, Sandbox, tools};

const TOKEN: &str = "root-token";

/// A fresh server in development mode, stopped when this is dropped. It keeps its data in memory,
/// and starts with a key-value store of version 2 at `secret/`.
///
/// Paths are those of Vault's API below `/v1/`, such as `secret/data/app`.
pub struct Vault {
    _server: Daemon,
    _sandbox: Sandbox,
    port: u16,
}

impl Vault {
    /// Starts a server, and waits until it is unsealed and has its store.
    pub fn start() -> Self {
        let sandbox = Sandbox::new();
        let [port] = free_ports();
        let flags = [
            "server",
            "-dev",
            "-dev-no-store-token",
            &format!("-dev-root-token-id={TOKEN}"),
            &format!("-dev-listen-address=127.0.0.1:{port}"),
        ];
        let mut server = Daemon::start(&sandbox, &tools::VAULT, &flags.map(String::from));
        server.wait_until(|| {
            try_request(port, "GET", "secret/config", "").is_ok_and(|reply| reply.0 == 200)
        });
        Self {
            _server: server,
            _sandbox: sandbox,
            port,
        }
    }

    /// The vault provider's settings for this server, for [`configure`](crate::Project::configure).
    pub fn settings(&self) -> Value {
        let address = format!("http://127.0.0.1:{}", self.port);
        json!({ "address": address, "token": TOKEN, "skipChildToken": true })
    }

    /// Has this server encrypt the secrets of `project`, which spares each later command deriving a
    /// key from the passphrase.
    #[track_caller]
    pub fn encrypt_for(&self, project: &mut Project) {
        self.write("sys/mounts/transit", json!({ "type": "transit" }));
        self.write("transit/keys/stack", json!({}));
        project.set_env(
            "VAULT_SERVER_URL",
            format!("http://127.0.0.1:{}", self.port),
        );
        project.set_env("VAULT_SERVER_TOKEN", TOKEN);
        project
            .pulumi(&["stack", "change-secrets-provider", "hashivault://stack"])
            .succeeded();
    }

    /// The `data` at `path`, if there is any.
    #[track_caller]
    pub fn read(&self, path: &str) -> Option<Value> {
        match request(self.port, "GET", path, "") {
            (200, body) => Some(parse::<Value>(&body)["data"].take()),
            (404, _) => None,
            // So Vault answers about a mount that it does not have.
            (400, _) if path.starts_with("sys/mounts/") => None,
            (status, body) => panic!("GET {path}: {status} {body}"),
        }
    }

    /// Creates or updates what is at `path`.
    #[track_caller]
    pub fn write(&self, path: &str, data: Value) {
        let (status, body) = request(self.port, "POST", path, &data.to_string());
        assert!(status < 300, "POST {path}: {status} {body}");
    }

    /// Deletes what is at `path`.
    #[track_caller]
    pub fn delete(&self, path: &str) {
        let (status, body) = request(self.port, "DELETE", path, "");
        assert!(status < 300, "DELETE {path}: {status} {body}");
    }
}

/// A reply's status and body. Vault's own client is too slow to start for each object of each step.
fn request(port: u16, method: &str, path: &str, body: &str) -> (u16, String) {
    try_request(port, method, path, body).unwrap()
}

/// A server that is still starting may refuse the connection, or drop it.
fn try_request(port: u16, method: &str, path: &str, body: &str) -> io::Result<(u16, String)> {
    let mut socket = TcpStream::connect(("127.0.0.1", port))?;
    let headers = format!("X-Vault-Token: {TOKEN}\r\nContent-Length: {}", body.len());
    let request = format!("{method} /v1/{path} HTTP/1.0\r\n{headers}\r\n\r\n{body}");
    socket.write_all(request.as_bytes())?;
    let reply = io::read_to_string(socket)?;
    let (head, body) = reply
        .split_once("\r\n\r\n")
        .ok_or(io::ErrorKind::UnexpectedEof)?;
    Ok((parse(head.split(' ').nth(1).unwrap()), body.to_owned()))
}
