//! `ferrospan lock`, and the installer that enforces what it writes.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use clap::Args;
use ferrospan_bridge::Parameter;
use ferrospan_registry::{Installer, LockRequest, Locked, Platform};
use ferrospan_terraform::source::{Address, Constraints, published};

use crate::bar::Bar;
use crate::home::download_dir;
use crate::inspect::print;
use crate::project::Project;

pub(crate) const LOCK_FILE: &str = ".terraform.lock.hcl";

#[derive(Args)]
pub(crate) struct Lock {
    /// A provider's address, such as `hashicorp/random`. The default is each provider of the Pulumi project
    provider: Option<Address>,
    /// A version or a constraint, such as `~> 3.6`. The default is the one in `Pulumi.yaml`
    #[arg(long, requires = "provider")]
    version: Option<Constraints>,
    /// The platforms to record checksums for, such as `linux_amd64,darwin_arm64`. The default is this machine's
    #[arg(long = "platform", value_name = "OS_ARCH", value_delimiter = ',')]
    platforms: Vec<Platform>,
    /// Lock the newest version that is allowed, even if another is locked already
    #[arg(long)]
    upgrade: bool,
}

impl Lock {
    pub(crate) async fn run(self) -> anyhow::Result<()> {
        let bar = Bar::new();
        let mut request = LockRequest::new(self.providers()?);
        request.platforms.extend(self.platforms);
        request.upgrade = self.upgrade;
        request.progress = bar.progress();
        let report = installer()?.lock(request).await?;
        drop(bar);

        for locked in &report {
            print(&describe(locked))?;
        }
        if report
            .iter()
            .any(|locked| locked.previous.as_ref() != Some(&locked.version))
        {
            print(&format!(
                "Commit {}, and run `pulumi install` so that each SDK is of the locked version.",
                root()?.join(LOCK_FILE).display()
            ))?;
        }
        Ok(())
    }

    fn providers(&self) -> anyhow::Result<Vec<(Address, Constraints)>> {
        let Some(address) = &self.provider else {
            let project = Project::find()?;
            let providers = remote_packages(&project)?;
            ensure!(
                !providers.is_empty(),
                "{} has no provider from a registry among its packages. Add one with \
                 `pulumi package add`, or name one to lock",
                project.file.display()
            );
            return Ok(providers);
        };
        let mut providers = vec![(address.clone(), self.version.clone().unwrap_or_default())];
        if self.version.is_none() && ferrospan_provider::Project::current()?.is_some() {
            let declared = remote_packages(&Project::find()?)?;
            providers.extend(declared.into_iter().filter(|(other, _)| other == address));
        }
        Ok(providers)
    }
}

/// The source of every provider that is not a local file.
pub(crate) fn installer() -> anyhow::Result<Installer> {
    let (installer, root) = (Installer::new(download_dir()?), root()?);
    Ok(installer
        .with_lock_file(root.join(LOCK_FILE))
        .with_base_folder(root))
}

/// The project's root, which need not be the folder that Pulumi starts a plugin in. Empty, and so
/// the working folder, outside a project.
fn root() -> anyhow::Result<PathBuf> {
    let project = ferrospan_provider::Project::current()?;
    Ok(project.map(|it| it.root().to_owned()).unwrap_or_default())
}

fn remote_packages(project: &Project) -> anyhow::Result<Vec<(Address, Constraints)>> {
    let mut providers = Vec::new();
    for (name, words) in &project.packages {
        let request = Parameter::from_arguments(words).and_then(|it| it.install_request());
        let request = request.with_context(|| {
            format!(
                "cannot read the package {name} in {}",
                project.file.display()
            )
        })?;
        providers.extend(request.map(|request| (request.address, request.constraints)));
    }
    Ok(providers)
}

fn describe(locked: &Locked) -> String {
    let change = match (&locked.previous, locked.new_hashes) {
        (None, _) => "locked".to_owned(),
        (Some(previous), _) if *previous != locked.version => {
            format!("was {}", published(previous))
        }
        (Some(_), 0) => "unchanged".to_owned(),
        (Some(_), count) => format!("hashes added: {count}"),
    };
    format!(
        "{} {} ({change})",
        locked.address,
        published(&locked.version)
    )
}
