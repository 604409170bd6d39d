//! GET requests: redirects that keep a token at home, retries, and limits on time and size.

mod failure;
mod pace;

use std::fs::File;
use std::io::Write;
use std::net::IpAddr;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use ferrospan_terraform::source::{Event, Host, Progress};
use reqwest::header::{AUTHORIZATION, LOCATION};
use reqwest::{Client, Response, StatusCode, Url, redirect};
use serde::de::DeserializeOwned;

use self::failure::Failure;
pub(crate) use self::failure::{bad_reply, shown};
use self::pace::Pace;
use crate::Result;
use crate::config::Token;
use crate::environment::Environment;

const MAX_DOCUMENT_MIB: u64 = 16;
const MAX_DOWNLOAD_MIB: u64 = 2048;
const MAX_REDIRECTS: usize = 10;
/// How long a server may stay silent. A download as a whole may take any time.
const STALL_TIMEOUT: Duration = Duration::from_secs(60);
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const MAX_BACKOFF: Duration = Duration::from_secs(30);
/// Some registries answer according to the client's version. This is the one whose protocol we speak.
const TERRAFORM_VERSION: &str = "1.11.0";

/// Who a request is made as.
#[derive(Clone)]
pub(crate) struct Identity {
    pub(crate) host: Host,
    pub(crate) token: Option<Token>,
}

/// A body, and the URL that served it after any redirects.
pub(crate) struct Document<T> {
    pub(crate) url: Url,
    pub(crate) body: T,
}

pub(crate) struct Http {
    // Built on first use, since that loads the system's certificates.
    proxied: OnceLock<Client>,
    loopback: OnceLock<Client>,
    user_agent: String,
    document_timeout: Duration,
    document_retries: u32,
    download_retries: u32,
    progress: Progress,
}

impl Http {
    pub(crate) fn new(environment: &Environment, progress: Progress) -> Result<Self> {
        let ours = concat!("ferrospan/", env!("CARGO_PKG_VERSION"));
        let appended = environment.get("TF_APPEND_USER_AGENT").unwrap_or_default();
        let timeout = environment.number("TF_REGISTRY_CLIENT_TIMEOUT", 10)?;
        Ok(Self {
            proxied: OnceLock::new(),
            loopback: OnceLock::new(),
            user_agent: format!("{ours} {appended}").trim().to_owned(),
            document_timeout: Duration::from_secs(timeout.max(1).into()),
            document_retries: environment.number("TF_REGISTRY_DISCOVERY_RETRY", 1)?,
            download_retries: environment.number("TF_PROVIDER_DOWNLOAD_RETRY", 2)?,
            progress,
        })
    }

    /// A JSON document, or `None` for a 404. The token goes to the origin of `url` and no other.
    pub(crate) async fn json<T: DeserializeOwned>(
        &self,
        url: &Url,
        identity: &Identity,
    ) -> Result<Option<Document<T>>> {
        let Some(Document { url, body }) = self.document(url, Some(identity)).await? else {
            return Ok(None);
        };
        match serde_json::from_slice(&body) {
            Ok(body) => Ok(Some(Document { url, body })),
            Err(error) => Err(bad_reply(
                &url,
                format!("is not the JSON that was expected: {error}"),
            )),
        }
    }

    /// A small file that must exist, fetched with no token.
    pub(crate) async fn bytes(&self, url: &Url) -> Result<Vec<u8>> {
        let document = self.document(url, None).await?;
        Ok(document
            .ok_or_else(|| bad_reply(url, "does not exist"))?
            .body)
    }

    /// Downloads a package, with no token, into a file from `create`.
    pub(crate) async fn download(
        &self,
        url: &Url,
        package: &str,
        create: impl Fn() -> std::io::Result<File>,
    ) -> Result<File> {
        let attempt = || async {
            let response = self.get(url, None, None).await?;
            let response = response.ok_or_else(|| bad_reply(url, "does not exist"))?;
            let (total, mut file) = (response.content_length(), create()?);
            let mut pace = Pace::new(total);
            let report = |received| {
                if pace.is_due(received, Instant::now()) {
                    let package = package.to_owned();
                    self.progress.send(Event::Downloading {
                        package,
                        received,
                        total,
                    });
                }
            };
            copy_body(response, &mut file, MAX_DOWNLOAD_MIB, report).await?;
            Ok(file)
        };
        self.retry(self.download_retries, attempt).await
    }

    async fn document(
        &self,
        url: &Url,
        identity: Option<&Identity>,
    ) -> Result<Option<Document<Vec<u8>>>> {
        let attempt = || async {
            let Some(response) = self.get(url, identity, Some(self.document_timeout)).await? else {
                return Ok(None);
            };
            let (url, mut body) = (response.url().clone(), Vec::new());
            copy_body(response, &mut body, MAX_DOCUMENT_MIB, drop).await?;
            Ok(Some(Document { url, body }))
        };
        self.retry(self.document_retries, attempt).await
    }

    async fn retry<T, F>(&self, retries: u32, attempt: impl Fn() -> F) -> Result<T>
    where
        F: Future<Output = Result<T, Failure>>,
    {
        let mut backoff = FIRST_BACKOFF;
        for _ in 0..retries {
            match attempt().await {
                Err(Failure {
                    retry_after: Some(asked),
                    ..
                }) => {
                    let wait = backoff.max(asked).min(MAX_BACKOFF);
                    self.progress
                        .status(format!("A request failed; trying again in {wait:?}"));
                    tokio::time::sleep(wait).await;
                    backoff = wait * 2;
                }
                done => return done.map_err(|failure| failure.error),
            }
        }
        attempt().await.map_err(|failure| failure.error)
    }

    /// Follows redirects to a successful response, or to `None` for a 404.
    async fn get(
        &self,
        start: &Url,
        identity: Option<&Identity>,
        timeout: Option<Duration>,
    ) -> Result<Option<Response>, Failure> {
        let mut url = start.clone();
        for _ in 0..=MAX_REDIRECTS {
            let identity = identity.filter(|_| url.origin() == start.origin());
            let mut request = self
                .client(&url)?
                .get(url.clone())
                .header("X-Terraform-Version", TERRAFORM_VERSION);
            if let Some(token) = identity.and_then(|identity| identity.token.as_ref()) {
                request = request.header(AUTHORIZATION, token.header.clone());
            }
            if let Some(timeout) = timeout {
                request = request.timeout(timeout);
            }
            let response = request
                .send()
                .await
                .map_err(|error| Failure::of_request(&url, error))?;
            match response.status() {
                StatusCode::OK => return Ok(Some(response)),
                StatusCode::NOT_FOUND => return Ok(None),
                status if status.is_redirection() => url = redirect_target(&response)?,
                _ => return Err(Failure::of_status(&response, identity)),
            }
        }
        Err(bad_reply(start, format!("redirects more than {MAX_REDIRECTS} times")).into())
    }

    /// As in OpenTofu, no proxy is used to reach this machine.
    fn client(&self, url: &Url) -> Result<&Client, Failure> {
        let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
        let is_loopback =
            host == "localhost" || host.parse().is_ok_and(|ip: IpAddr| ip.is_loopback());
        let cell = if is_loopback {
            &self.loopback
        } else {
            &self.proxied
        };
        if let Some(client) = cell.get() {
            return Ok(client);
        }
        let builder = Client::builder()
            .user_agent(&self.user_agent)
            .redirect(redirect::Policy::none())
            .connect_timeout(self.document_timeout)
            .read_timeout(STALL_TIMEOUT.max(self.document_timeout));
        let builder = if is_loopback {
            builder.no_proxy()
        } else {
            builder
        };
        let client = builder
            .build()
            .map_err(|error| Failure::of_request(url, error))?;
        Ok(cell.get_or_init(|| client))
    }
}

/// `reference` resolved against `base`, the document that gave it.
pub(crate) fn resolve(base: &Url, reference: &str) -> Result<Url> {
    let url = base
        .join(reference)
        .ok()
        .filter(|url| ["http", "https"].contains(&url.scheme()));
    url.ok_or_else(|| bad_reply(base, "refers to something that is not an http or https URL"))
}

/// `path` below `base`, whether or not that ends in a slash.
pub(crate) fn below(base: &Url, path: &str) -> Url {
    let mut url = base.clone();
    url.set_path(&format!("{}/{path}", base.path().trim_end_matches('/')));
    url
}

/// The host and port of `url`, as credentials name them.
pub(crate) fn host_of(url: &Url) -> Result<Host> {
    let host = format!(
        "{}:{}",
        url.host_str().unwrap_or_default(),
        url.port_or_known_default().unwrap_or(443)
    );
    host.parse()
        .map_err(|_| bad_reply(url, "must name its host, or give an IPv4 address"))
}

fn redirect_target(response: &Response) -> Result<Url> {
    let from = response.url();
    let location = response
        .headers()
        .get(LOCATION)
        .and_then(|value| value.to_str().ok());
    let to = resolve(
        from,
        location.ok_or_else(|| bad_reply(from, "redirects to nowhere"))?,
    )?;
    if from.scheme() == "https" && to.scheme() != "https" {
        return Err(bad_reply(
            from,
            format!("redirects to {}, which is not encrypted", shown(&to)),
        ));
    }
    Ok(to)
}

async fn copy_body(
    mut response: Response,
    to: &mut impl Write,
    limit_mib: u64,
    mut on_chunk: impl FnMut(u64),
) -> Result<(), Failure> {
    let url = response.url().clone();
    let mut received = 0;
    loop {
        if received.max(response.content_length().unwrap_or(0)) > limit_mib << 20 {
            return Err(
                bad_reply(&url, format!("is larger than the limit of {limit_mib} MiB")).into(),
            );
        }
        on_chunk(received);
        let chunk = response.chunk().await;
        let Some(chunk) = chunk.map_err(|error| Failure::of_body(&url, received, error))? else {
            return Ok(());
        };
        to.write_all(&chunk)?;
        received += chunk.len() as u64;
    }
}
