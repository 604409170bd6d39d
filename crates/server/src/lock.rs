//! `ferrospan lock`, and the installer that enforces what it writes.

use std::path::PathBuf;

use anyhow::{Context, ensure};
use clap::Args;
use ferrospan_bridge::install_request;
use ferrospan_registry::{Installer, LockRequest, Locked, Platform};
use ferrospan_terraform::source::{Address, Constraints};

use crate::bar::Bar;
use crate::home::download_dir;
use crate::inspect::print;
use crate::project::Project;

const LOCK_FILE: &str = ".terraform.lock.hcl";

#[derive(Args)]
pub(crate) struct Lock {
    /// An address such as hashicorp/random. The default is every package of the Pulumi project here
    provider: Option<Address>,
    /// A version or a constraint, such as "~> 3.6". The default is the project's
    #[arg(long, requires = "provider")]
    version: Option<Constraints>,
    /// A platform to lock for, such as linux_amd64 or darwin_arm64. The default is this one
    #[arg(long = "platform", value_name = "OS_ARCH", value_delimiter = ',')]
    platforms: Vec<Platform>,
    /// Move to the newest version allowed, rather than keep the one that is locked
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
                lock_file().display()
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
        if self.version.is_none() && Project::locate().is_some() {
            let declared = remote_packages(&Project::find()?)?;
            providers.extend(declared.into_iter().filter(|(other, _)| other == address));
        }
        Ok(providers)
    }
}

/// The source of every provider that is not a local file.
pub(crate) fn installer() -> anyhow::Result<Installer> {
    Ok(Installer::new(download_dir()?).with_lock_file(lock_file()))
}

/// Beside the project file, which can be above the folder that Pulumi starts a plugin in.
fn lock_file() -> PathBuf {
    Project::locate()
        .unwrap_or_default()
        .with_file_name(LOCK_FILE)
}

fn remote_packages(project: &Project) -> anyhow::Result<Vec<(Address, Constraints)>> {
    let mut providers = Vec::new();
    for (name, words) in &project.packages {
        let request = install_request(words).with_context(|| {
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
        (Some(previous), _) if *previous != locked.version => format!("was {previous}"),
        (Some(_), 0) => "unchanged".to_owned(),
        (Some(_), count) => format!("hashes added: {count}"),
    };
    format!("{} {} ({change})", locked.address, locked.version)
}
