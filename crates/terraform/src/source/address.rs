use std::fmt;
use std::str::FromStr;

const DEFAULT_HOST: &str = "registry.opentofu.org";
const DEFAULT_NAMESPACE: &str = "hashicorp";

/// A provider's identity, written `[[host/]namespace/]name` in any letter case.
///
/// No part can hold a `/` or be `..`, so each is safe as a folder name and in a URL's path.
///
/// ```
/// # use ferrospan_terraform::source::Address;
/// let address: Address = "Random".parse()?;
/// assert_eq!(address.to_string(), "registry.opentofu.org/hashicorp/random");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Address {
    host: Host,
    namespace: String,
    name: String,
}

impl Address {
    /// The registry that the provider comes from, even when a mirror serves it.
    pub fn host(&self) -> &Host {
        &self.host
    }

    /// The publisher, such as `hashicorp`.
    pub fn namespace(&self) -> &str {
        &self.namespace
    }

    /// The last part, such as `random`. Terraform calls it the provider's type.
    pub fn name(&self) -> &str {
        &self.name
    }
}

impl FromStr for Address {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<Self, AddressError> {
        let invalid = |reason: String| AddressError {
            what: "provider address",
            text: text.to_owned(),
            reason,
        };
        // What stands before an `@` and a host is a URL's password.
        if let Some((_, rest)) = text.rsplit_once('@').filter(|(_, rest)| rest.contains('/')) {
            return Err(AddressError {
                text: format!("...@{rest}"),
                ..invalid("write it as [host/]namespace/name, with no user or password".into())
            });
        }
        let lower = text.trim().to_lowercase();
        let (host, namespace, name) = match *lower.split('/').collect::<Vec<_>>() {
            [name] => (DEFAULT_HOST, DEFAULT_NAMESPACE, name),
            [namespace, name] => (DEFAULT_HOST, namespace, name),
            [host, namespace, name] => (host, namespace, name),
            _ => return Err(invalid("write it as [host/]namespace/name".into())),
        };
        if let Some((provider, version)) = lower.split_once('@') {
            return Err(invalid(format!(
                "give the version separately: {provider} {version}"
            )));
        }
        for (part, value) in [("namespace", namespace), ("name", name)] {
            if !is_label(value) || value.contains("--") {
                return Err(invalid(format!(
                    "the {part} must be letters and digits, with single hyphens between them"
                )));
            }
        }
        if let Some(rest) = name.strip_prefix("terraform-") {
            let short = rest.strip_prefix("provider-").unwrap_or(rest);
            return Err(invalid(format!(
                "a name never starts with \"terraform-\"; try {namespace}/{short}"
            )));
        }
        Ok(Self {
            host: host.parse().map_err(|e: AddressError| invalid(e.reason))?,
            namespace: namespace.to_owned(),
            name: name.to_owned(),
        })
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}/{}", self.host, self.namespace, self.name)
    }
}

/// A host name in lower case, with its port unless that is 443.
///
/// The default is the public registry, `registry.opentofu.org`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Host(String);

impl Host {
    /// The host as it appears in addresses.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl Default for Host {
    fn default() -> Self {
        Self(DEFAULT_HOST.to_owned())
    }
}

impl FromStr for Host {
    type Err = AddressError;

    fn from_str(text: &str) -> Result<Self, AddressError> {
        let invalid = || AddressError {
            what: "host",
            text: text.to_owned(),
            reason: "a host is a name such as registry.example.com, with an optional :port".into(),
        };
        let (name, port) = text.split_once(':').unwrap_or((text, "443"));
        let port: u16 = port.parse().map_err(|_| invalid())?;
        if !name.split('.').all(is_label) {
            return Err(invalid());
        }
        let name = name.to_lowercase();
        Ok(Self(if port == 443 {
            name
        } else {
            format!("{name}:{port}")
        }))
    }
}

impl fmt::Display for Host {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

fn is_label(text: &str) -> bool {
    !text.is_empty()
        && !text.starts_with('-')
        && !text.ends_with('-')
        && text.chars().all(|c| c.is_alphanumeric() || c == '-')
}

/// Text that is not an [`Address`] or a [`Host`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{text:?} is not a {what}: {reason}")]
pub struct AddressError {
    what: &'static str,
    text: String,
    reason: String,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_are_completed_and_normalised() {
        for (text, full) in [
            ("random", "registry.opentofu.org/hashicorp/random"),
            ("Backblaze/B2", "registry.opentofu.org/backblaze/b2"),
            ("Example.COM:443/a-b/c", "example.com/a-b/c"),
            ("localhost:8443/a/b", "localhost:8443/a/b"),
        ] {
            assert_eq!(text.parse::<Address>().unwrap().to_string(), full);
        }
    }

    #[test]
    fn a_bad_address_says_what_is_wrong() {
        for (text, reason) in [
            ("", "the name must be"),
            ("a/b/c/d", "[host/]namespace/name"),
            ("https://example.com/a/b", "[host/]namespace/name"),
            ("../a/b", "a host is a name"),
            ("example.com:99999/a/b", "a host is a name"),
            ("example.com/../b", "the namespace must be"),
            (
                "https://me:pw@example.com/a/b",
                "\"...@example.com/a/b\" is not",
            ),
            ("a/b_c", "the name must be"),
            ("a/b--c", "the name must be"),
            ("acme/terraform-provider-dns", "try acme/dns"),
            ("hashicorp/random@3.6.0", "hashicorp/random 3.6.0"),
        ] {
            let message = text.parse::<Address>().unwrap_err().to_string();
            assert!(message.contains(reason), "{text}: {message}");
        }
    }
}
