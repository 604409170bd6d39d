//! GET requests: redirects that keep a token at home, retries, and limits on time and size.

mod body;
mod failure;
mod pace;
mod proxy;
mod trust;

use std::fs::File;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use ferrospan_terraform::source::{Event, Host, Progress};
use reqwest::header::{ACCEPT_ENCODING, AUTHORIZATION, HeaderMap, LOCATION};
use reqwest::{Client, Proxy, Response, StatusCode, Url, redirect};
use serde::de::DeserializeOwned;

use self::failure::Failure;
pub(crate) use self::failure::{bad_reply, shown};
use self::pace::Pace;
use self::proxy::Proxies;
use crate::Result;
use crate::config::{Patience, Token};
use crate::environment::Environment;

const MAX_DOCUMENT_MIB: u64 = 16;
const MAX_DOWNLOAD_MIB: u64 = 2048;
const MAX_REDIRECTS: usize = 10;
/// How long a server may stay silent. A download as a whole may take any time.
const STALL_TIMEOUT: Duration = Duration::from_secs(60);
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
const MAX_BACKOFF: Duration = Duration::from_secs(30);

/// Who a request is made as.
#[derive(Clone)]
pub(crate) struct Identity {
    pub(crate) host: Host,
    pub(crate) token: Option<Token>,
}

/// A body, and the URL that served it after any redirects. That keeps its user and password, which
/// a relative reference inherits.
pub(crate) struct Document<T> {
    pub(crate) url: Url,
    pub(crate) body: T,
}

pub(crate) struct Http {
    /// Built on first use, since that loads the system's certificates.
    client: OnceLock<Client>,
    /// The process's own variables, which name its proxies and certificates.
    ambient: Environment,
    user_agent: String,
    patience: Patience,
    progress: Progress,
}

#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    Document,
    Download,
}

impl Http {
    pub(crate) fn new(environment: &Environment, patience: Patience, progress: Progress) -> Self {
        let ours = concat!("ferrospan/", env!("CARGO_PKG_VERSION"));
        let appended = environment.get("TF_APPEND_USER_AGENT").unwrap_or_default();
        Self {
            client: OnceLock::new(),
            ambient: environment.ambient(),
            user_agent: format!("{ours} {appended}").trim().to_owned(),
            patience,
            progress,
        }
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
        retries: Option<u32>,
        create: impl Fn() -> std::io::Result<File>,
    ) -> Result<File> {
        let attempt = || async {
            let response = self.get(url, None, Wanted::Download).await?;
            let response = response
                .ok_or_else(|| bad_reply(url, "does not exist"))?
                .body;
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
            body::copy(response, &mut file, MAX_DOWNLOAD_MIB, report).await?;
            Ok(file)
        };
        let retries = retries.unwrap_or(self.patience.download_retries());
        self.retry(retries, attempt).await
    }

    async fn document(
        &self,
        url: &Url,
        identity: Option<&Identity>,
    ) -> Result<Option<Document<Vec<u8>>>> {
        let attempt = || async {
            let Some(Document {
                url,
                body: response,
            }) = self.get(url, identity, Wanted::Document).await?
            else {
                return Ok(None);
            };
            let mut body = Vec::new();
            body::copy(response, &mut body, MAX_DOCUMENT_MIB, drop).await?;
            Ok(Some(Document { url, body }))
        };
        self.retry(self.patience.request_retries(), attempt).await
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
        wanted: Wanted,
    ) -> Result<Option<Document<Response>>, Failure> {
        let mut url = start.clone();
        for _ in 0..=MAX_REDIRECTS {
            let identity = identity.filter(|_| url.origin() == start.origin());
            let mut request = self.client(&url)?.get(url.clone()).header(
                "X-Terraform-Version",
                ferrospan_terraform::TERRAFORM_VERSION,
            );
            if let Some(token) = identity.and_then(|identity| identity.token.as_ref()) {
                // Unlike `header`, this replaces what a password in the URL has put there.
                request = request.headers(HeaderMap::from_iter([(
                    AUTHORIZATION,
                    token.header.clone(),
                )]));
            }
            if wanted == Wanted::Document {
                request = request.header(ACCEPT_ENCODING, "gzip");
                if let Some(timeout) = self.patience.timeout() {
                    request = request.timeout(timeout);
                }
            }
            let response = request
                .send()
                .await
                .map_err(|error| Failure::of_request(&url, error))?;
            match response.status() {
                StatusCode::OK => {
                    return Ok(Some(Document {
                        url,
                        body: response,
                    }));
                }
                StatusCode::NOT_FOUND => return Ok(None),
                status if status.is_redirection() => url = redirect_target(&url, &response)?,
                _ => return Err(Failure::of_status(&url, &response, identity)),
            }
        }
        Err(bad_reply(start, format!("redirects more than {MAX_REDIRECTS} times")).into())
    }

    fn client(&self, url: &Url) -> Result<&Client, Failure> {
        let proxies = Proxies::new(&self.ambient);
        // Asked here too, since the client would go around a proxy that it cannot use.
        proxies.choose(url)?;
        if let Some(client) = self.client.get() {
            return Ok(client);
        }
        let mut builder = Client::builder()
            .user_agent(&self.user_agent)
            .redirect(redirect::Policy::none())
            .proxy(Proxy::custom(move |url| proxies.choose(url).ok().flatten()));
        if let Some(timeout) = self.patience.timeout() {
            builder = builder
                .connect_timeout(timeout)
                .read_timeout(STALL_TIMEOUT.max(timeout));
        }
        // On macOS the keychain decides, as it does for Go.
        if !cfg!(target_os = "macos") {
            builder =
                builder.tls_backend_preconfigured(trust::config(&self.ambient, &self.progress)?);
        }
        let client = builder
            .build()
            .map_err(|error| Failure::of_request(url, error))?;
        Ok(self.client.get_or_init(|| client))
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

fn redirect_target(from: &Url, response: &Response) -> Result<Url> {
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
