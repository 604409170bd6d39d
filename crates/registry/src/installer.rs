//! The [`ProviderSource`]: from a request to an executable, through the lock file and the cache.

use std::path::{Path, PathBuf};

use ferrospan_terraform::source::{
    InstallRequest, Installed, Progress, ProviderSource, SourceError, Version, find_executable,
};

use crate::cache::{Cached, Slot};
use crate::environment::Environment;
use crate::lock_file::{Entry, LockFile};
use crate::method::Location;
use crate::release::Release;
use crate::session::Session;
use crate::{Platform, Result};

const ALLOW_UNLOCKED: &str = "FERROSPAN_ALLOW_UNLOCKED_VERSIONS";

/// Installs providers from wherever the user's OpenTofu or Terraform settings say.
///
/// Making one costs nothing. Each call reads the settings afresh, and uses the network only for a
/// version that is not pinned or not cached. Calls need a Tokio runtime.
#[derive(Clone, Debug)]
pub struct Installer {
    cache: PathBuf,
    pub(crate) lock_file: Option<PathBuf>,
    environment: Option<Environment>,
}

impl Installer {
    /// An installer that keeps what it downloads in the folder `cache`.
    pub fn new(cache: impl Into<PathBuf>) -> Self {
        Self {
            cache: cache.into(),
            lock_file: None,
            environment: None,
        }
    }

    /// Enforces the `.terraform.lock.hcl` at `path`, if it exists. [`lock`](Self::lock) writes it.
    #[must_use]
    pub fn with_lock_file(mut self, path: impl Into<PathBuf>) -> Self {
        self.lock_file = Some(path.into());
        self
    }

    /// Reads `HOME`, `TF_CLI_CONFIG_FILE`, `TF_TOKEN_*` and the like from `variables` alone.
    ///
    /// Proxies and trusted certificates still follow the process's environment.
    #[must_use]
    pub fn with_environment(
        mut self,
        variables: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>,
    ) -> Self {
        self.environment = Some(Environment::new(variables));
        self
    }

    pub(crate) fn session(&self, progress: &Progress) -> Result<Session> {
        let environment = self
            .environment
            .clone()
            .unwrap_or_else(Environment::of_process);
        Session::open(environment, progress.clone())
    }

    /// What the lock file holds the request to, if anything.
    fn lock_entry(&self, session: &Session, request: &InstallRequest) -> Result<Option<Entry>> {
        let InstallRequest {
            address,
            constraints,
            progress,
            ..
        } = request;
        let Some(path) = &self.lock_file else {
            return Ok(None);
        };
        let Some(mut file) = LockFile::read(path)? else {
            return Ok(None);
        };
        let path = path.display();
        let Some(entry) = file.entries.remove(address) else {
            progress.warn(format!(
                "{address} is not in {path}. Run `ferrospan lock` to add it."
            ));
            return Ok(None);
        };
        let Some(other) = constraints
            .pinned()
            .filter(|version| **version != entry.version)
        else {
            return Ok(Some(entry));
        };
        // After an upgrade, a resource is still deleted and refreshed by the version that made it.
        if session.environment.is_true(ALLOW_UNLOCKED) {
            progress.warn(format!(
                "{address} {other} is not the version in {path}, so it is not checked against it."
            ));
            return Ok(None);
        }
        Err(entry.conflict(address, constraints).with_hint(format!(
            "To use {}, run `pulumi install` or add the package again. To lock {other}, run \
             `ferrospan lock {address} --version {other} --upgrade`. If only the stack's state still \
             needs {other}, set {ALLOW_UNLOCKED}=true for this one operation.",
            entry.version
        )))
    }
}

#[async_trait::async_trait]
impl ProviderSource for Installer {
    async fn install(&self, request: InstallRequest) -> Result<Installed> {
        let session = self.session(&request.progress)?;
        if let Some(folder) = session.config.dev_override(&request.address) {
            return overridden(folder, &request);
        }
        let locked = self.lock_entry(&session, &request)?;
        let version = session.choose(&request, locked.as_ref()).await?;
        let release = Release {
            address: request.address,
            version,
            platform: Platform::current(),
        };
        let slot = Slot::new(&self.cache, release.clone(), locked)?;
        let installed = provide(&session, &release, &slot).await;
        installed.map_err(|error| error.context(format!("cannot install {release}")))
    }
}

fn overridden(folder: &Path, request: &InstallRequest) -> Result<Installed> {
    let InstallRequest {
        address,
        constraints,
        progress,
        ..
    } = request;
    let executable =
        find_executable(&std::path::absolute(folder)?, address.name()).map_err(|error| {
            error.context(format!("cannot use the dev_overrides entry for {address}"))
        })?;
    progress.warn(format!(
        "dev_overrides puts {} in the place of {address}, whatever its version and the lock file say.",
        executable.display()
    ));
    let version = constraints
        .pinned()
        .cloned()
        .unwrap_or(Version::new(0, 0, 0));
    Ok(Installed::new(address.clone(), version, executable))
}

/// The cached package, or else a fresh one.
async fn provide(session: &Session, release: &Release, slot: &Slot) -> Result<Installed> {
    let objection = match slot.look(&session.progress).await? {
        Cached::Usable(installed) => return Ok(installed),
        Cached::Unusable(objection) => Some(objection),
        Cached::Absent => None,
    };
    if let Some(root) = &session.config.plugin_cache
        && let Some(installed) = slot.borrow_from_cache(root, &session.progress).await
    {
        return Ok(installed);
    }
    let fresh = install(session, release, slot).await;
    fresh.map_err(|error| match objection {
        Some(objection) => cannot_replace(&objection, error),
        None => error,
    })
}

async fn install(session: &Session, release: &Release, slot: &Slot) -> Result<Installed> {
    let packed = match session.locate(release).await? {
        Location::Unpacked(folder) => return slot.borrow(&folder).await,
        Location::Packed(packed) => packed,
    };
    let lock = slot.lock(&session.progress).await?;
    if let Cached::Usable(by_another_process) = slot.look_locked(&lock).await? {
        return Ok(by_another_process);
    }
    let archive = session.fetch(release, packed, slot.scratch()).await?;
    session
        .progress
        .status(format!("Checking and unpacking {release}"));
    slot.fill(archive, lock).await
}

fn cannot_replace(objection: &SourceError, error: SourceError) -> SourceError {
    let objection = objection.to_string();
    let problem = objection.lines().next().unwrap_or_default();
    error.context(format!(
        "the cached copy is refused ({problem}), and fetching it again failed"
    ))
}
