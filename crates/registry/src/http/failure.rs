//! What went wrong with a request, in the user's terms, and whether to try it again.

use std::error::Error;
use std::fmt::Display;
use std::time::Duration;
use std::{io, iter};

use ferrospan_terraform::source::{SourceError, SourceErrorKind};
use reqwest::header::RETRY_AFTER;
use reqwest::{Response, StatusCode, Url};

use super::Identity;
use crate::config::how_to_authenticate;

pub(super) struct Failure {
    pub(super) error: SourceError,
    /// The least time to wait before another attempt, or `None` if that would be pointless.
    pub(super) retry_after: Option<Duration>,
}

impl Failure {
    pub(super) fn of_request(url: &Url, error: reqwest::Error) -> Self {
        let timed_out = error.is_timeout();
        let certificate_hint = certificate_hint(&error);
        let error = network(format!(
            "cannot reach {}: {}",
            shown(url),
            root_cause(error)
        ));
        if let Some(hint) = certificate_hint {
            return error.with_hint(hint).into();
        }
        Self::transient(error.with_hint(if timed_out {
            "Check the network and HTTPS_PROXY, or allow more seconds with TF_REGISTRY_CLIENT_TIMEOUT."
        } else {
            "Check the network and HTTPS_PROXY. Without a network, use a filesystem_mirror."
        }))
    }

    pub(super) fn of_body(url: &Url, received: u64, error: reqwest::Error) -> Self {
        let problem = format!(
            "{} was cut short after {received} bytes: {}",
            shown(url),
            root_cause(error)
        );
        Self::transient(network(problem).with_hint("Try again, and check any proxy on the way."))
    }

    /// `identity` is who the request was made as, if anyone.
    pub(super) fn of_status(url: &Url, response: &Response, identity: Option<&Identity>) -> Self {
        let status = response.status();
        let problem = format!("{} answered {status}", shown(url));
        if [StatusCode::UNAUTHORIZED, StatusCode::FORBIDDEN].contains(&status) {
            let hint = match identity {
                Some(Identity {
                    host,
                    token: Some(token),
                }) => format!(
                    "The token for {host} ({}) was refused. Check that it is current and may read this provider.",
                    token.source
                ),
                _ if !url.username().is_empty() => {
                    "The user and password in the URL were refused. Check them, and percent-encode any punctuation.".to_owned()
                }
                Some(Identity { host, token: None }) => how_to_authenticate(host),
                None => {
                    "No token is sent for a package's files, or along a redirect to another host. \
                         The server must give links that need none."
                        .to_owned()
                }
            };
            return SourceError::new(SourceErrorKind::Unauthorized, problem)
                .with_hint(hint)
                .into();
        }
        if !status.is_server_error() && status != StatusCode::TOO_MANY_REQUESTS {
            return network(problem).into();
        }
        let seconds = response
            .headers()
            .get(RETRY_AFTER)
            .and_then(|value| value.to_str().ok()?.parse().ok());
        Self {
            error: network(problem).with_hint("The server is busy or down. Try again later."),
            retry_after: Some(Duration::from_secs(seconds.unwrap_or(0))),
        }
    }

    fn transient(error: SourceError) -> Self {
        Self {
            error,
            retry_after: Some(Duration::ZERO),
        }
    }
}

impl From<SourceError> for Failure {
    fn from(error: SourceError) -> Self {
        Self {
            error,
            retry_after: None,
        }
    }
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        SourceError::from(error)
            .context("cannot save the download")
            .into()
    }
}

/// A server's answer that breaks the protocol. `problem` continues a sentence that starts with the URL.
pub(crate) fn bad_reply(url: &Url, problem: impl Display) -> SourceError {
    network(format!("{} {problem}", shown(url))).with_hint(
        "Check the address and your CLI configuration, or tell whoever runs that server.",
    )
}

/// `url` without its password or query, either of which may be a secret.
pub(crate) fn shown(url: &Url) -> String {
    format!("{}{}", url.origin().ascii_serialization(), url.path())
}

fn network(problem: String) -> SourceError {
    SourceError::new(SourceErrorKind::Network, problem)
}

/// What to do, if `error` comes of the server's certificate.
fn certificate_hint(error: &(dyn Error + 'static)) -> Option<&'static str> {
    use rustls::CertificateError::*;

    let Some(rustls::Error::InvalidCertificate(problem)) = error.downcast_ref() else {
        // An I/O error's `source` skips the error that it wraps.
        let wrapped = error.downcast_ref().and_then(io::Error::get_ref);
        return certificate_hint(wrapped.map(|it| it as _).or(error.source())?);
    };
    Some(match problem {
        Expired | ExpiredContext { .. } | NotValidForName | NotValidForNameContext { .. } => {
            "The server needs a certificate that is in date, and has this host among its subject alternative names."
        }
        _ => {
            "Add the authority that signed the server's certificate, or a self-signed certificate itself, to \
             the system's trust store, or on Linux name its PEM file in SSL_CERT_FILE."
        }
    })
}

/// The outer errors only say that a request failed.
fn root_cause(error: reqwest::Error) -> String {
    let error: &dyn Error = &error.without_url();
    iter::successors(Some(error), |&error| error.source())
        .last()
        .unwrap_or(error)
        .to_string()
}
