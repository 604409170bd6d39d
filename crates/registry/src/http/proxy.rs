//! Which proxy a request goes through, by Go's rules. Those of our HTTP client differ: they know
//! neither `*.example.com` nor a port in `NO_PROXY`.

use std::net::IpAddr;

use ferrospan_terraform::source::{SourceError, SourceErrorKind};
use ipnet::IpNet;
use reqwest::Url;

use crate::Result;
use crate::environment::Environment;

pub(super) struct Proxies {
    https: Option<Result<Url>>,
    http: Option<Result<Url>>,
    /// `NO_PROXY`, in lower case.
    exceptions: String,
}

impl Proxies {
    pub(super) fn new(environment: &Environment) -> Self {
        let get = |name: &str| {
            environment
                .get(name)
                .or_else(|| environment.get(&name.to_lowercase()))
        };
        let proxy = |own| {
            [own, "ALL_PROXY"]
                .into_iter()
                .find_map(|name| Some(proxy_url(name, get(name)?)))
        };
        Self {
            https: proxy("HTTPS_PROXY"),
            http: proxy("HTTP_PROXY"),
            exceptions: get("NO_PROXY").unwrap_or_default().to_lowercase(),
        }
    }

    /// The proxy for `url`, or `None` to connect directly.
    pub(super) fn choose(&self, url: &Url) -> Result<Option<Url>> {
        let host = url.host_str().unwrap_or_default().trim_matches(['[', ']']);
        let port = url.port_or_known_default();
        let is_direct = host == "localhost"
            || host
                .parse()
                .is_ok_and(|ip: IpAddr| ip.to_canonical().is_loopback())
            || self
                .exceptions
                .split(',')
                .any(|entry| covers(entry.trim(), host, port));
        let proxy = if url.scheme() == "https" {
            &self.https
        } else {
            &self.http
        };
        proxy.clone().filter(|_| !is_direct).transpose()
    }
}

fn proxy_url(variable: &str, text: &str) -> Result<Url> {
    let (scheme, rest) = text
        .trim()
        .split_once("://")
        .unwrap_or(("http", text.trim()));
    let scheme = match scheme.to_lowercase().as_str() {
        // Go leaves it to a SOCKS proxy to look names up.
        "socks5" => "socks5h".to_owned(),
        other => other.to_owned(),
    };
    let url = Url::parse(&format!("{scheme}://{rest}"))
        .ok()
        .filter(|url| {
            url.has_host()
                && ["http", "https", "socks4", "socks4a", "socks5h"].contains(&url.scheme())
        });
    url.ok_or_else(|| {
        SourceError::new(SourceErrorKind::Settings, format!("{variable} is not the URL of a proxy")).with_hint(
            "Write it as http://proxy.example.com:3128, or with https:// or socks5://, and percent-encode any password.",
        )
    })
}

/// Whether one entry of `NO_PROXY` applies.
fn covers(entry: &str, host: &str, port: Option<u16>) -> bool {
    let ip = host.parse::<IpAddr>().ok();
    if entry == "*" {
        return true;
    }
    if let Ok(network) = entry.parse::<IpNet>() {
        return ip.is_some_and(|ip| network.contains(&ip));
    }
    let name = match entry.rsplit_once(':') {
        Some((name, only)) if entry.parse::<IpAddr>().is_err() => {
            if only.parse().ok() != port {
                return false;
            }
            name.trim_matches(['[', ']'])
        }
        _ => entry,
    };
    if ip.is_some() {
        return name.parse().ok() == ip;
    }
    let is_below = |domain: &str| {
        !domain.is_empty()
            && host
                .strip_suffix(domain)
                .is_some_and(|rest| rest.ends_with('.'))
    };
    match name.strip_prefix("*.").or(name.strip_prefix('.')) {
        Some(domain) => is_below(domain),
        None => host == name || is_below(name),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(variables: &[(&str, &str)], url: &str) -> Result<Option<String>> {
        let proxies = Proxies::new(&Environment::new(variables.iter().copied()));
        Ok(proxies.choose(&url.parse().unwrap())?.map(String::from))
    }

    #[test]
    fn no_proxy_takes_domains_ports_addresses_and_networks() {
        for (entry, covered, other) in [
            ("corp.example", "corp.example", "mycorp.example"),
            ("a, CORP.example ,", "a.b.corp.example", "example."),
            (".corp.example", "a.corp.example", "corp.example"),
            ("*.corp.example", "a.corp.example:1", "corp.example"),
            ("corp.example:443", "corp.example", "corp.example:8443"),
            ("192.0.2.1:8443", "192.0.2.1:8443", "192.0.2.1"),
            ("192.0.2.0/25", "192.0.2.9", "192.0.2.200"),
            ("2.1", "localhost", "192.0.2.1"),
            ("2001:db8::1", "[2001:db8:0::1]", "[2001:db8::2]"),
            ("[2001:db8::1]:1", "[2001:db8::1]:1", "[2001:db8::1]"),
            ("", "[::1]", "example.com"),
        ] {
            let variables = [("HTTPS_PROXY", "proxy:1"), ("no_proxy", entry)];
            let is_direct = |host| chosen(&variables, &format!("https://{host}")) == Ok(None);
            assert!(is_direct(covered) && !is_direct(other), "{entry}");
        }
    }

    #[test]
    fn each_scheme_has_its_variable() {
        let variables = [
            ("https_proxy", "me:pw@a:1"),
            ("ALL_PROXY", "socks5://b:2"),
            ("HTTPS_PROXY", ""),
        ];
        let proxy = |url| chosen(&variables, url).unwrap().unwrap();
        assert_eq!(proxy("https://example.com"), "http://me:pw@a:1/");
        assert_eq!(proxy("http://example.com"), "socks5h://b:2");
    }

    #[test]
    fn a_proxy_that_cannot_be_used_is_neither_bypassed_nor_quoted() {
        for text in ["ftp://me:s3cret@a", "http://me:s3cret/@a"] {
            let error = chosen(&[("HTTPS_PROXY", text)], "https://example.com").unwrap_err();
            assert!(!error.to_string().contains("s3cret"), "{error}");
        }
    }
}
