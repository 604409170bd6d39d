//! The `provider_installation` block.

use std::collections::BTreeMap;
use std::path::PathBuf;

use ferrospan_terraform::source::{Address, Host, Progress};
use reqwest::Url;

use super::warn_of_unknown;
use crate::Result;
use crate::hcl::Item;
use crate::method::Method;

#[derive(Default)]
pub(super) struct Installation {
    pub(super) dev_overrides: BTreeMap<Address, PathBuf>,
    rules: Vec<Rule>,
}

/// A method, and the providers that it is for.
struct Rule {
    method: Method,
    include: Vec<Pattern>,
    exclude: Vec<Pattern>,
}

/// An address in which a part may be `*`, here `None`.
struct Pattern {
    host: Option<Host>,
    namespace: Option<String>,
    name: Option<String>,
}

impl Installation {
    pub(super) fn read(block: &Item, progress: &Progress) -> Result<Self> {
        let mut installation = Self::default();
        for method in block.items()? {
            if method.key == "dev_overrides" {
                for item in method.items()? {
                    let address = item.key.parse().map_err(|error| item.error(error))?;
                    installation
                        .dev_overrides
                        .insert(address, item.text()?.into());
                }
                continue;
            }
            for body in method.bodies()? {
                installation.rules.push(Rule::read(method, body, progress)?);
            }
        }
        Ok(installation)
    }

    pub(super) fn methods_for(&self, address: &Address) -> Vec<Method> {
        let matches = |patterns: &[Pattern]| patterns.iter().any(|p| p.matches(address));
        self.rules
            .iter()
            .filter(|rule| {
                (rule.include.is_empty() || matches(&rule.include)) && !matches(&rule.exclude)
            })
            .map(|rule| rule.method.clone())
            .collect()
    }
}

impl Rule {
    fn read(block: &Item, body: &[Item], progress: &Progress) -> Result<Self> {
        let find = |key: &str| body.iter().rfind(|item| item.key == key);
        let require =
            |key| find(key).ok_or_else(|| block.error(format!("{} needs a `{key}`", block.key)));
        let patterns = |key| find(key).map_or(Ok(Vec::new()), Pattern::read_list);

        let (method, own_settings): (_, &[&str]) = match block.key.as_str() {
            "direct" => (Method::Direct, &["download_retry_count"]),
            "filesystem_mirror" => (
                Method::FilesystemMirror(require("path")?.text()?.into()),
                &["path"],
            ),
            "network_mirror" => (
                Method::NetworkMirror(mirror_url(require("url")?)?),
                &["url", "download_retry_count", "trust_all_hashes"],
            ),
            other => (
                Method::Unsupported(format!(
                    "{}: the method `{other}` is not supported",
                    block.place()
                )),
                &["repository_template"],
            ),
        };
        for item in body {
            let key = item.key.as_str();
            if !own_settings.contains(&key) && !["include", "exclude"].contains(&key) {
                warn_of_unknown(item, progress);
            }
        }
        Ok(Self {
            method,
            include: patterns("include")?,
            exclude: patterns("exclude")?,
        })
    }
}

fn mirror_url(item: &Item) -> Result<Url> {
    let url = Url::parse(item.text()?)
        .ok()
        .filter(|url| url.scheme() == "https");
    url.ok_or_else(|| item.error("a network mirror's url must start with https://"))
}

impl Pattern {
    fn read_list(item: &Item) -> Result<Vec<Self>> {
        let read = |text: &str| {
            Self::parse(text).ok_or_else(|| {
                item.error(format!(
                    "{text:?} is not a pattern: write [host/]namespace/name, where `*` stands for a whole part"
                ))
            })
        };
        item.texts()?.into_iter().map(read).collect()
    }

    fn parse(text: &str) -> Option<Self> {
        let text = text.to_lowercase();
        let (host, namespace, name) = match *text.split('/').collect::<Vec<_>>() {
            [namespace, name] => (Some(Host::default()), namespace, name),
            ["*", namespace, name] => (None, namespace, name),
            [host, namespace, name] => (Some(host.parse().ok()?), namespace, name),
            _ => return None,
        };
        let is_word =
            |part: &str| !part.is_empty() && part.chars().all(|c| c.is_alphanumeric() || c == '-');
        let literal = |part: &str| (part != "*").then(|| part.to_owned());
        [namespace, name]
            .into_iter()
            .all(|part| part == "*" || is_word(part))
            .then(|| Self {
                host,
                namespace: literal(namespace),
                name: literal(name),
            })
    }

    fn matches(&self, address: &Address) -> bool {
        self.host.as_ref().is_none_or(|host| host == address.host())
            && self
                .namespace
                .as_ref()
                .is_none_or(|namespace| namespace == address.namespace())
            && self.name.as_ref().is_none_or(|name| name == address.name())
    }
}
