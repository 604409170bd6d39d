//! The `provider_installation` block.

use std::collections::BTreeMap;
use std::path::PathBuf;

use ferrospan_terraform::source::{Address, Host, Progress};
use reqwest::Url;

use super::{tolerate, unknown};
use crate::Result;
use crate::environment::Environment;
use crate::hcl::Item;
use crate::method::Method;

#[derive(Default)]
pub(super) struct Installation {
    pub(super) dev_overrides: BTreeMap<Address, DevOverride>,
    rules: Vec<Rule>,
}

/// A folder that takes the place of every version of a provider.
pub(crate) struct DevOverride {
    pub(crate) folder: PathBuf,
    /// Where the user named it.
    pub(crate) place: String,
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
    pub(super) fn read(
        block: &Item,
        environment: &Environment,
        progress: &Progress,
    ) -> Result<Self> {
        let mut installation = Self::default();
        for method in block.items()? {
            if method.key == "dev_overrides" {
                for item in method.items()? {
                    let (Ok(address), Ok(folder)) = (item.key.parse(), item.line()) else {
                        return Err(item.error("expected \"[host/]namespace/name\" = \"folder\""));
                    };
                    let (folder, place) = (environment.resolve(folder), item.place());
                    installation
                        .dev_overrides
                        .insert(address, DevOverride { folder, place });
                }
                continue;
            }
            for body in method.bodies()? {
                installation
                    .rules
                    .push(Rule::read(method, body, environment, progress)?);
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
    fn read(
        block: &Item,
        body: &[Item],
        environment: &Environment,
        progress: &Progress,
    ) -> Result<Self> {
        let find = |key: &str| body.iter().rfind(|item| item.key == key);
        let require =
            |key| find(key).ok_or_else(|| block.error(format!("{} needs a `{key}`", block.key)));
        let patterns = |key| find(key).map_or(Ok(Vec::new()), Pattern::read_list);

        let retries = || tolerate(find("download_retry_count")?.number(), progress);

        let (method, own_settings): (_, &[&str]) = match block.key.as_str() {
            "direct" => (
                Method::Direct { retries: retries() },
                &["download_retry_count"],
            ),
            "filesystem_mirror" => (folder_mirror(require("path")?, environment)?, &["path"]),
            "network_mirror" => (
                Method::NetworkMirror {
                    base: mirror_url(require("url")?)?,
                    retries: retries(),
                },
                &["url", "download_retry_count", "trust_all_hashes"],
            ),
            _ => (unsupported(block), &["repository_template"]),
        };
        for item in body {
            let key = item.key.as_str();
            if !own_settings.contains(&key) && !["include", "exclude"].contains(&key) {
                tolerate::<()>(Err(unknown(item)), progress);
            }
        }
        Ok(Self {
            method,
            include: patterns("include")?,
            exclude: patterns("exclude")?,
        })
    }
}

fn folder_mirror(path: &Item, environment: &Environment) -> Result<Method> {
    let root = environment.resolve(path.line()?);
    if root.is_dir() {
        return Ok(Method::FilesystemMirror(root));
    }
    Ok(Method::Unusable(
        path.error("the path of this filesystem_mirror is not a folder").with_hint(
            "Neither ~ nor $HOME is expanded there, and a relative path starts in the project's folder.",
        ),
    ))
}

fn unsupported(method: &Item) -> Method {
    let problem = match method.key.as_str() {
        "oci_mirror" => "the method `oci_mirror` is not supported",
        _ => "there is no method of this name",
    };
    Method::Unusable(method.error(problem).with_hint(
        "The methods are direct, network_mirror, filesystem_mirror and dev_overrides. \
         Use one of them for this provider, and `exclude` it from the other.",
    ))
}

fn mirror_url(item: &Item) -> Result<Url> {
    let url = Url::parse(item.text()?)
        .ok()
        .filter(|url| url.scheme() == "https");
    url.ok_or_else(|| item.error("a network mirror's url must start with https://, and any password in it must be percent-encoded"))
}

impl Pattern {
    fn read_list(item: &Item) -> Result<Vec<Self>> {
        let read = |text: &str| {
            Self::parse(text).ok_or_else(|| {
                item.error(format!(
                    "each entry of `{}` must be [host/]namespace/name, where `*` stands for a whole part", item.key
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
