//! The provider registry protocol: discovery, versions, and the signed description of a package.

use ferrospan_terraform::source::{
    Address, Host, SourceError, SourceErrorKind, Version, published,
};
use reqwest::Url;
use serde::Deserialize;

use super::{Location, Packed, offered};
use crate::http::{self, Document, Identity, bad_reply};
use crate::release::Release;
use crate::session::Session;
use crate::signature::{self, Verdict};
use crate::{Result, hashes};

/// A registry whose provider service has been found.
#[derive(Clone)]
pub(crate) struct Registry {
    base: Url,
    identity: Identity,
}

#[derive(Deserialize)]
struct Services {
    #[serde(rename = "providers.v1")]
    providers: Option<String>,
}

#[derive(Deserialize)]
struct Versions {
    versions: Option<Vec<Offer>>,
    warnings: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct Offer {
    version: String,
}

#[derive(Deserialize)]
struct Package {
    protocols: Option<Vec<String>>,
    os: String,
    arch: String,
    filename: String,
    download_url: String,
    shasum: String,
    shasums_url: String,
    shasums_signature_url: Option<String>,
    signing_keys: Option<SigningKeys>,
}

#[derive(Deserialize)]
struct SigningKeys {
    gpg_public_keys: Option<Vec<PublicKey>>,
}

#[derive(Deserialize)]
struct PublicKey {
    ascii_armor: String,
}

impl Registry {
    /// Finds the provider service of `host`, from a `host` block or else by asking it.
    pub(crate) async fn discover(session: &Session, host: &Host) -> Result<Self> {
        let no_service = || {
            SourceError::new(
                SourceErrorKind::NotFound,
                format!("{host} is not a provider registry"),
            )
            .with_hint("Check the host in the provider's address, and any `host` block for it.")
        };
        let identity = session.identity(host).await?;
        if let Some(configured) = session.config.services.get(host) {
            return Ok(Self {
                base: configured.clone().ok_or_else(no_service)?,
                identity,
            });
        }

        let asked = Url::parse(&format!("https://{host}/.well-known/terraform.json"))
            .map_err(|_| no_service())?;
        let answer = session
            .http
            .json::<Services>(&asked, &identity)
            .await?
            .ok_or_else(no_service)?;
        let base = http::resolve(&answer.url, &answer.body.providers.ok_or_else(no_service)?)?;
        // A host may name any server as its own service, but a host that it redirected to may not.
        let is_own = [&answer.url, &base]
            .iter()
            .any(|url| url.origin() == asked.origin());
        let identity = if is_own {
            identity
        } else {
            session.identity(&http::host_of(&base)?).await?
        };
        if identity.token.is_some() && base.scheme() != "https" {
            return Err(bad_reply(
                &answer.url,
                "names an http service, to which a token cannot safely be sent",
            ));
        }
        Ok(Self { base, identity })
    }

    pub(super) async fn versions(
        &self,
        session: &Session,
        address: &Address,
    ) -> Result<Vec<Version>> {
        let url = self.url(address, "versions");
        let Some(Document { body, .. }) =
            session.http.json::<Versions>(&url, &self.identity).await?
        else {
            return Ok(Vec::new());
        };
        for warning in body.warnings.iter().flatten() {
            session
                .progress
                .warn(format!("The registry says of {address}: {warning}"));
        }
        let texts = body.versions.iter().flatten().map(|offer| &offer.version);
        Ok(offered(texts, &url, &session.progress))
    }

    /// Finds a package, and checks that its publisher signed its checksum.
    pub(super) async fn locate(
        &self,
        session: &Session,
        release: &Release,
        retries: Option<u32>,
    ) -> Result<Option<Location>> {
        let Release {
            address,
            version,
            platform,
        } = release;
        let url = self.url(
            address,
            &format!(
                "{}/download/{}/{}",
                published(version),
                platform.os,
                platform.arch
            ),
        );
        let Some(document) = session.http.json::<Package>(&url, &self.identity).await? else {
            return Ok(None);
        };
        let Document { url, body: package } = &document;
        if (&package.os, &package.arch) != (&platform.os, &platform.arch) {
            return Err(bad_reply(
                url,
                format!("describes a package for {}_{}", package.os, package.arch),
            ));
        }
        check_protocols(package.protocols.as_deref().unwrap_or_default())?;

        let sums = session
            .http
            .bytes(&http::resolve(url, &package.shasums_url)?)
            .await?;
        check_signature(session, release, &document, &sums).await?;
        let sums = String::from_utf8_lossy(&sums);
        let promised = hashes::of_archive(&package.shasum);
        if !listed(&sums).any(|(hash, name)| hash == promised && name == package.filename) {
            return Err(untrusted(format!(
                "the registry's checksum for {} is not the one in the publisher's list",
                package.filename
            )));
        }
        Ok(Some(Location::Packed(Packed::Download {
            url: http::resolve(url, &package.download_url)?,
            promised: vec![promised],
            signed: listed(&sums).map(|(hash, _)| hash).collect(),
            retries,
        })))
    }

    fn url(&self, address: &Address, rest: &str) -> Url {
        http::below(
            &self.base,
            &format!("{}/{}/{rest}", address.namespace(), address.name()),
        )
    }
}

fn check_protocols(protocols: &[String]) -> Result<()> {
    let is_ours = |protocol: &String| matches!(protocol.split('.').next(), Some("5" | "6"));
    if protocols.is_empty() || protocols.iter().any(is_ours) {
        return Ok(());
    }
    let problem = format!(
        "it speaks plugin protocol {}, not 5 or 6",
        protocols.join(" and ")
    );
    Err(SourceError::new(SourceErrorKind::Unsupported, problem)
        .with_hint("Choose another version."))
}

async fn check_signature(
    session: &Session,
    release: &Release,
    document: &Document<Package>,
    sums: &[u8],
) -> Result<()> {
    let Document { url, body: package } = document;
    let keys = package
        .signing_keys
        .as_ref()
        .and_then(|keys| keys.gpg_public_keys.as_deref());
    let keys = keys.unwrap_or_default();
    if keys.is_empty() {
        // The public registry lists many providers whose authors never gave it a key.
        if *release.address.host() != Host::default()
            || session
                .environment
                .is_true("OPENTOFU_ENFORCE_GPG_VALIDATION")
        {
            return Err(untrusted(
                "the registry lists no key to check its signature with",
            ));
        }
        session.progress.warn(format!(
            "The registry has no key for {release}, so its signature is not checked."
        ));
        return Ok(());
    }

    let signature_url = package
        .shasums_signature_url
        .as_deref()
        .ok_or_else(|| untrusted("it has no signature"))?;
    let signature = session
        .http
        .bytes(&http::resolve(url, signature_url)?)
        .await?;
    match signature::verify(
        sums,
        &signature,
        keys.iter().map(|key| key.ascii_armor.as_str()),
    ) {
        Verdict::Valid => Ok(()),
        Verdict::Expired
            if session
                .environment
                .is_true("OPENTOFU_ENFORCE_GPG_EXPIRATION") =>
        {
            Err(untrusted(
                "its signing key has expired, and OPENTOFU_ENFORCE_GPG_EXPIRATION is set",
            ))
        }
        Verdict::Expired => {
            session
                .progress
                .warn(format!("The key that signed {release} has expired."));
            Ok(())
        }
        Verdict::Revoked => Err(untrusted("its signing key has been revoked")),
        Verdict::Invalid => Err(untrusted(
            "the signature on its checksums matches none of the registry's keys",
        )),
        Verdict::UnreadableKey => Err(SourceError::new(
            SourceErrorKind::Untrusted,
            "its signature cannot be checked, since a key that the registry lists is not an armoured OpenPGP public key",
        )
        .with_hint("Tell whoever runs the registry, or install the provider from a mirror.")),
        Verdict::Unsupported(what) => Err(SourceError::new(
            SourceErrorKind::Unsupported,
            format!("its signature cannot be checked, since Ferrospan does not support the {what}"),
        )
        .with_hint("Fetch the provider with `tofu providers mirror`, and name that folder as a filesystem_mirror.")),
        Verdict::Unreadable => Err(untrusted("its signature is not a binary OpenPGP signature")),
    }
}

/// The `zh:` hash and the file name on each line of `sha256sum`'s output.
fn listed(sums: &str) -> impl Iterator<Item = (String, &str)> {
    sums.lines().filter_map(|line| {
        let (sum, name) = line.trim_start().split_once(char::is_whitespace)?;
        let is_sha256 = sum.len() == 64 && sum.chars().all(|c| c.is_ascii_hexdigit());
        is_sha256.then(|| (hashes::of_archive(sum), name.trim().trim_start_matches('*')))
    })
}

fn untrusted(problem: impl Into<String>) -> SourceError {
    SourceError::new(SourceErrorKind::Untrusted, problem)
        .with_hint("The package cannot be traced to its publisher. Tell the publisher, or choose another version.")
}
