//! A real PostgreSQL server on loopback.

use std::os::unix::fs::chown;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command};
use std::thread;
use std::time::Duration;

use fs_err as fs;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::daemon::free_ports;
use crate::{Running, tools};

const USER: &str = "admin";
const PASSWORD: &str = "admin-password";
/// The server refuses to run as root, so root runs it as `nobody`.
const NOBODY: u32 = 65534;

/// A fresh server, stopped and erased when this is dropped.
pub struct Postgres {
    server: Child,
    port: u16,
    folder: TempDir,
}

impl Postgres {
    /// Starts a server, and waits until it takes connections.
    pub fn start() -> Self {
        let folder = TempDir::with_prefix("fs-postgres-").unwrap();
        if is_root() {
            chown(folder.path(), Some(NOBODY), Some(NOBODY)).unwrap();
        }
        fs::write(folder.path().join("password"), PASSWORD).unwrap();
        Running::start(
            command(folder.path(), "initdb")
                .args([
                    "--username",
                    USER,
                    "--pwfile=password",
                    "--auth-local=trust",
                    "--auth-host=scram-sha-256",
                ])
                .args(["--encoding=UTF8", "--no-locale", "--no-sync"]),
        )
        .wait()
        .succeeded();

        let [port] = free_ports();
        let server = command(folder.path(), "postgres")
            .args(["-F", "-h", "127.0.0.1", "-p", &port.to_string(), "-k"])
            .arg(folder.path())
            .stderr(std::fs::File::create(folder.path().join("log")).unwrap())
            .spawn()
            .unwrap();
        let mut postgres = Self {
            server,
            port,
            folder,
        };
        postgres.wait_until_ready();
        postgres
    }

    /// The postgresql provider's settings for this server.
    pub fn settings(&self) -> Value {
        json!({ "host": "127.0.0.1", "port": self.port, "username": USER, "password": PASSWORD, "sslmode": "disable" })
    }

    /// Runs SQL in the database `postgres`, and returns its rows with `|` between columns.
    #[track_caller]
    pub fn query(&self, sql: &str) -> Vec<String> {
        let mut psql = self.client("psql");
        let run = Running::start(psql.args([
            "--no-psqlrc",
            "--no-align",
            "--tuples-only",
            "--command",
            sql,
        ]));
        run.wait()
            .succeeded()
            .stdout
            .lines()
            .map(str::to_owned)
            .collect()
    }

    fn wait_until_ready(&mut self) {
        while !self.client("pg_isready").output().unwrap().status.success() {
            if self.server.try_wait().unwrap().is_some() {
                panic!(
                    "PostgreSQL ended:\n{}",
                    fs::read_to_string(self.folder.path().join("log")).unwrap()
                );
            }
            thread::sleep(Duration::from_millis(50));
        }
    }

    fn client(&self, program: &str) -> Command {
        let mut client = command(self.folder.path(), program);
        client.args([
            "--username",
            USER,
            "--dbname=postgres",
            "--port",
            &self.port.to_string(),
            "--host",
        ]);
        client.arg(self.folder.path());
        client
    }
}

impl Drop for Postgres {
    fn drop(&mut self) {
        let _ = command(self.folder.path(), "pg_ctl")
            .args(["stop", "--mode=immediate"])
            .output();
        let _ = self.server.wait();
    }
}

fn is_root() -> bool {
    rustix::process::geteuid().is_root()
}

fn command(folder: &Path, program: &str) -> Command {
    let mut command = Command::new(tools::POSTGRES.bin().unwrap().join(program));
    command
        .current_dir(folder)
        .env_clear()
        .env("PGDATA", folder.join("data"))
        .env("LC_ALL", "C");
    if is_root() {
        command.uid(NOBODY).gid(NOBODY);
    }
    command
}
