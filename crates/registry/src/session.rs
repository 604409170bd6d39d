//! One operation's view of the user's sources: which versions there are, and where each package is.

use std::collections::BTreeMap;
use std::path::Path;

use ferrospan_terraform::source::{
    Address, Constraints, Host, InstallRequest, Progress, SourceError, SourceErrorKind, Version,
    published,
};
use tokio::sync::Mutex;

use crate::Result;
use crate::archive::Archive;
use crate::config::Config;
use crate::environment::Environment;
use crate::http::{self, Http, Identity};
use crate::lock_file::Entry;
use crate::method::{Location, Method, Packed, Registry, filesystem};
use crate::release::Release;

pub(crate) struct Session {
    pub(crate) environment: Environment,
    pub(crate) config: Config,
    pub(crate) http: Http,
    pub(crate) progress: Progress,
    /// Remembered, since a credentials helper may be slow or may ask the user.
    identities: Mutex<BTreeMap<Host, Identity>>,
    registries: Mutex<BTreeMap<Host, Registry>>,
}

impl Session {
    /// Reads the settings. Nothing else is touched until it is needed.
    pub(crate) fn open(environment: Environment, progress: Progress) -> Result<Self> {
        let config = Config::load(&environment, &progress)?;
        Ok(Self {
            http: Http::new(&environment, config.patience, progress.clone()),
            config,
            environment,
            progress,
            identities: Mutex::default(),
            registries: Mutex::default(),
        })
    }

    /// The locked version, else the pinned one, else the newest that any source offers.
    pub(crate) async fn choose(
        &self,
        request: &InstallRequest,
        locked: Option<&Entry>,
    ) -> Result<Version> {
        let InstallRequest {
            address,
            constraints,
            ..
        } = request;
        match (locked, constraints.pinned()) {
            (Some(Entry { version, .. }), _)
                if constraints.is_any() || constraints.allows(version) =>
            {
                Ok(version.clone())
            }
            (Some(entry), _) => Err(entry.conflict(address, constraints)),
            (None, Some(version)) => Ok(version.clone()),
            (None, None) => request.choose(&self.versions(address).await?).cloned(),
        }
    }

    /// The package from the first source that has it.
    pub(crate) async fn locate(&self, release: &Release) -> Result<Location> {
        let Release {
            address,
            version,
            platform,
        } = release;
        for method in self.methods(address)? {
            if let Some(location) = method.locate(self, release).await? {
                tracing::debug!("{release} comes from {method}");
                return Ok(location);
            }
        }
        // Either the provider is missing, or the version, or else only this platform's build.
        let exact = InstallRequest::new(address.clone(), Constraints::exactly(version.clone()));
        exact.choose(&self.versions(address).await?)?;
        Err(SourceError::new(
            SourceErrorKind::Unsupported,
            format!("there is no package for {platform}"),
        )
        .with_hint(
            "Choose a version that was built for this platform, or add that build to your mirror.",
        ))
    }

    /// Opens a zip file. A download goes into a nameless file in `scratch`, so none is ever left behind.
    pub(crate) async fn fetch(
        &self,
        release: &Release,
        packed: Packed,
        scratch: &Path,
    ) -> Result<Archive> {
        Ok(match packed {
            Packed::File(path) => Archive {
                file: fs_err::File::open(&path)?.into(),
                origin: path.display().to_string(),
                promised: Vec::new(),
            },
            Packed::Download {
                url,
                promised,
                retries,
                ..
            } => {
                let Release {
                    address,
                    version,
                    platform,
                } = release;
                let package = format!(
                    "{}/{} {} ({platform})",
                    address.namespace(),
                    address.name(),
                    published(version)
                );
                let file = self
                    .http
                    .download(&url, &package, retries, || tempfile::tempfile_in(scratch))
                    .await?;
                Archive {
                    file,
                    origin: http::shown(&url),
                    promised,
                }
            }
        })
    }

    pub(crate) async fn identity(&self, host: &Host) -> Result<Identity> {
        remember(&self.identities, host, async {
            let token = self
                .config
                .credentials
                .token(host, &self.environment)
                .await?;
            Ok(Identity {
                host: host.clone(),
                token,
            })
        })
        .await
    }

    pub(crate) async fn registry(&self, host: &Host) -> Result<Registry> {
        remember(&self.registries, host, Registry::discover(self, host)).await
    }

    /// The versions of all sources together. There is at least one.
    async fn versions(&self, address: &Address) -> Result<Vec<Version>> {
        let methods = self.methods(address)?;
        let mut versions = Vec::new();
        for method in &methods {
            versions.extend(method.versions(self, address).await?);
        }
        versions.sort();
        versions.dedup();
        if versions.is_empty() {
            Err(not_found(address, &methods))
        } else {
            Ok(versions)
        }
    }

    fn methods(&self, address: &Address) -> Result<Vec<Method>> {
        let methods = self.config.methods(address, &self.environment)?;
        if methods.is_empty() {
            let problem =
                format!("no method in your provider_installation block applies to {address}");
            return Err(
                SourceError::new(SourceErrorKind::NotFound, problem).with_hint(
                    "Check each `include` and `exclude`, hosts too, or add a `direct {}` block.",
                ),
            );
        }
        Ok(methods)
    }
}

async fn remember<T: Clone>(
    known: &Mutex<BTreeMap<Host, T>>,
    host: &Host,
    find: impl Future<Output = Result<T>>,
) -> Result<T> {
    let mut known = known.lock().await;
    if let Some(value) = known.get(host) {
        return Ok(value.clone());
    }
    let value = find.await?;
    known.insert(host.clone(), value.clone());
    Ok(value)
}

fn not_found(address: &Address, methods: &[Method]) -> SourceError {
    let places: Vec<_> = methods.iter().map(Method::to_string).collect();
    let namesake = methods.iter().find_map(|method| match method {
        Method::FilesystemMirror(root) => filesystem::namesake(root, address),
        _ => None,
    });
    let hint = match namesake {
        Some(other) => format!(
            "The mirror has {other}. The host is part of the address, so write that in full."
        ),
        None => {
            "Check the spelling, and the namespace: without one, hashicorp is meant.".to_owned()
        }
    };
    SourceError::new(
        SourceErrorKind::NotFound,
        format!("{address} is not in {}", places.join(" or ")),
    )
    .with_hint(hint)
}

/// Runs work that reads or writes a whole package, off the runtime's own threads.
pub(crate) async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let outcome = tokio::task::spawn_blocking(work).await;
    outcome.map_err(|error| SourceError::new(SourceErrorKind::Io, error.to_string()))?
}
