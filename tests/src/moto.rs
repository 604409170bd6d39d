//! moto, an imitation of AWS, on loopback.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::{LazyLock, Mutex};

use serde_json::{Value, json};

use crate::json::parse;
use crate::{Sandbox, tools};

/// A moto server, which ends with the process that started it.
pub struct Moto {
    url: String,
    server: Mutex<(Child, BufReader<ChildStdout>)>,
}

impl Moto {
    /// The server that all tests share. Give objects names that no other test uses.
    pub fn shared() -> &'static Self {
        static SHARED: LazyLock<Moto> = LazyLock::new(Moto::start);
        &SHARED
    }

    fn start() -> Self {
        let mut server = Command::new(tools::MOTO.bin().unwrap().join("python"))
            .args(["-c", include_str!("moto_server.py")])
            .env_clear()
            .env("AWS_CONFIG_FILE", "/dev/null")
            .env("AWS_SHARED_CREDENTIALS_FILE", "/dev/null")
            .env("AWS_EC2_METADATA_DISABLED", "true")
            .env("MOTO_EC2_LOAD_DEFAULT_AMIS", "false")
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut answers = BufReader::new(server.stdout.take().unwrap());
        Self {
            url: next_line(&mut answers),
            server: Mutex::new((server, answers)),
        }
    }

    /// Sends every AWS request made in `sandbox` here, and returns the aws provider's settings.
    pub fn attach(&self, sandbox: &mut Sandbox) -> Value {
        sandbox.set_env("AWS_ENDPOINT_URL", &self.url);
        // S3 Control puts the account before the host's name, and only `localhost` has subdomains.
        sandbox.set_env(
            "AWS_ENDPOINT_URL_S3_CONTROL",
            self.url.replace("127.0.0.1", "localhost"),
        );
        json!({
            "region": "us-east-1",
            "accessKey": "test",
            "secretKey": "test",
            "skipCredentialsValidation": true,
            "skipMetadataApiCheck": "true",
            "skipRequestingAccountId": true,
            "skipRegionValidation": true,
            "s3UsePathStyle": true,
            "maxRetries": 3,
        })
    }

    /// Calls an operation by its boto3 name, and returns the reply or the error's code.
    pub fn call(&self, service: &str, operation: &str, parameters: Value) -> Result<Value, String> {
        let (server, answers) = &mut *self.server.lock().unwrap();
        writeln!(
            server.stdin.as_ref().unwrap(),
            "{}",
            json!([service, operation, parameters])
        )
        .unwrap();
        parse(&next_line(answers))
    }
}

fn next_line(answers: &mut impl BufRead) -> String {
    answers.lines().next().expect("moto has ended").unwrap()
}
