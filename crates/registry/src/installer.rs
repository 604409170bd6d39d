//! The [`ProviderSource`]: from a request to an executable, through the lock file and the cache.

use std::path::PathBuf;

use ferrospan_terraform::source::{
    Executable, InstallRequest, Installed, Progress, ProviderSource, SourceError, SourceErrorKind,
    Version, published,
};

use crate::cache::{Cached, Slot};
use crate::config::DevOverride;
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
    base: PathBuf,
    pub(crate) lock_file: Option<PathBuf>,
    environment: Option<Environment>,
}

impl Installer {
    /// An installer that keeps what it downloads in the folder `cache`.
    pub fn new(cache: impl Into<PathBuf>) -> Self {
        Self {
            cache: cache.into(),
            base: PathBuf::new(),
            lock_file: None,
            environment: None,
        }
    }

    /// Looks for `terraform.d/plugins` in `folder`, and starts relative paths there: the cache's,
    /// and those in settings and variables. What the working directory has comes first.
    #[must_use]
    pub fn with_base_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.base = folder.into();
        self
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
        let variables = variables
            .into_iter()
            .map(|(name, value)| (name, Into::<String>::into(value)));
        self.environment = Some(Environment::new(variables));
        self
    }

    pub(crate) fn session(&self, progress: &Progress) -> Result<Session> {
        let environment = self
            .environment
            .clone()
            .unwrap_or_else(Environment::of_process);
        Session::open(environment.based_in(&self.base), progress.clone())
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
        let other = published(other);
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
            published(&entry.version)
        )))
    }
}

#[async_trait::async_trait]
impl ProviderSource for Installer {
    async fn install(&self, request: InstallRequest) -> Result<Installed> {
        let session = self.session(&request.progress)?;
        if let Some(entry) = session.config.dev_override(&request.address) {
            return overridden(entry, &request);
        }
        let locked = self.lock_entry(&session, &request)?;
        let version = session.choose(&request, locked.as_ref()).await?;
        let reason = match (&locked, request.constraints.pinned()) {
            (Some(_), _) => "the one in the lock file",
            (None, Some(_)) => "the one that was asked for",
            (None, None) => "the newest that is allowed",
        };
        tracing::debug!(
            "the version of {} is {}, {reason}",
            request.address,
            published(&version)
        );
        let release = Release {
            address: request.address,
            version,
            platform: Platform::current(),
        };
        let slot = Slot::new(&self.base.join(&self.cache), release.clone(), locked)?;
        let installed = provide(&session, &release, &slot).await;
        installed.map_err(|error| error.context(format!("cannot install {release}")))
    }
}

fn overridden(entry: &DevOverride, request: &InstallRequest) -> Result<Installed> {
    let InstallRequest {
        address,
        constraints,
        progress,
        ..
    } = request;
    let Executable(executable) = Executable::in_folder(
        &std::path::absolute(&entry.folder)?,
        address.name(),
    )
    .map_err(|_| {
        let problem = format!(
            "{}: the dev_overrides folder cannot be read, or holds no terraform-provider-{}",
            entry.place,
            address.name()
        );
        SourceError::new(SourceErrorKind::Settings, problem)
            .with_hint("Build the provider into that folder, or remove the entry.")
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

/// The package in our cache, else the one in OpenTofu's, else a fresh one.
async fn provide(session: &Session, release: &Release, slot: &Slot) -> Result<Installed> {
    let objection = match slot.look(&session.progress).await? {
        Cached::Usable(installed) => {
            tracing::debug!("{release} is in the download cache");
            share(session, slot).await;
            return Ok(installed);
        }
        Cached::Unusable(objection) => {
            tracing::debug!(
                "the download cache's copy of {release} is refused: {}",
                first_line(&objection)
            );
            Some(objection)
        }
        Cached::Absent => {
            tracing::debug!("{release} is not in the download cache");
            None
        }
    };
    if let Some(root) = session.config.plugin_cache() {
        match slot.look_in_shared(root, &session.progress).await {
            Cached::Usable(installed) => {
                tracing::debug!("{release} is in the plugin cache {}", root.display());
                return Ok(installed);
            }
            Cached::Unusable(error) => session.progress.warn(format!(
                "The copy of {release} in the plugin cache is not used: {}",
                first_line(&error)
            )),
            Cached::Absent => {}
        }
    }
    let fresh = install(session, release, slot).await;
    fresh.map_err(|error| match objection {
        Some(objection) => error.context(format!(
            "the cached copy is refused ({}), and fetching it again failed",
            first_line(&objection)
        )),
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
    let installed = slot.fill(archive, lock).await?;
    share(session, slot).await;
    Ok(installed)
}

/// Our own copy runs either way, so a failure only draws a warning.
async fn share(session: &Session, slot: &Slot) {
    if let Some(root) = session.config.plugin_cache()
        && let Err(error) = slot.copy_to_shared(root).await
    {
        session
            .progress
            .warn(format!("The plugin cache cannot be filled: {error}"));
    }
}

/// An error without its hint.
fn first_line(error: &SourceError) -> String {
    error
        .to_string()
        .lines()
        .next()
        .unwrap_or_default()
        .to_owned()
}
