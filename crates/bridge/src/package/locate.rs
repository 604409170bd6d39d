//! From a parameter to an executable on this machine.

use std::fmt;
use std::path::PathBuf;

use ferrospan_provider::{Context, Error, LogEntry, Project, Result, Severity, Version};
use ferrospan_terraform::Reattach;
use ferrospan_terraform::source::{Address, Event, Executable, Progress, ProviderSource};

use super::parameter::{Origin, Parameter};

const REATTACH_VARIABLE: &str = "PULUMI_BRIDGE_REATTACH_PROVIDERS";

pub(super) struct Located {
    pub(super) executable: PathBuf,
    /// Such as `aws`.
    pub(super) provider_type: String,
    pub(super) version: Version,
    /// Where it comes from, in words for the debug log.
    pub(super) origin: String,
    /// Present for a provider from a registry.
    pub(super) namespace: Option<String>,
    /// See [`ferrospan_terraform::Options::fingerprint`].
    pub(super) fingerprint: Option<String>,
    pub(super) reattach: Option<Reattach>,
}

impl fmt::Display for Located {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            provider_type,
            version,
            origin,
            ..
        } = self;
        write!(
            f,
            "{provider_type} {version} at {} ({origin})",
            self.executable.display()
        )
    }
}

/// Installs the provider if need be, and pins `parameter` to it.
pub(super) async fn locate(
    context: &Context,
    source: Option<&dyn ProviderSource>,
    parameter: &mut Parameter,
) -> Result<Located> {
    let remote = match parameter.origin()? {
        Origin::Local(path) => return local(path),
        Origin::Remote(remote) => remote,
    };
    let request = remote.install_request()?;
    if let Some(running) = reattached(&request.address)? {
        parameter.pin(request.address.to_string(), running.version.to_string());
        return Ok(running);
    }
    let source = source.ok_or_else(|| {
        Error::invalid_argument(format!(
            "this plugin cannot install {}. Give the path of its executable, starting with . or /",
            remote.url
        ))
    })?;

    let (sender, mut events) = tokio::sync::mpsc::unbounded_channel();
    let progress = Progress::new(move |event| drop(sender.send(event)));
    let mut install = source.install(request.with_progress(progress));
    let installed = loop {
        tokio::select! {
            installed = &mut install => break installed,
            Some(event) = events.recv() => show(context, event).await,
        }
    };
    while let Ok(event) = events.try_recv() {
        show(context, event).await;
    }

    let installed = installed.map_err(Error::failed)?;
    let (address, version) = (&installed.address, installed.version);
    parameter.pin(address.to_string(), version.to_string());
    Ok(Located {
        fingerprint: installed
            .checksum
            .map(|checksum| format!("{address} {version} {checksum}")),
        origin: format!("installed from {address}"),
        provider_type: address.name().to_owned(),
        namespace: Some(address.namespace().to_owned()),
        executable: installed.executable,
        reattach: None,
        version,
    })
}

/// A provider that its author is running under a debugger.
fn reattached(address: &Address) -> Result<Option<Located>> {
    let Some(json) = std::env::var(REATTACH_VARIABLE)
        .ok()
        .filter(|json| !json.is_empty())
    else {
        return Ok(None);
    };
    let found = Reattach::find(&json, address).map_err(|error| {
        Error::invalid_argument(format!(
            "{REATTACH_VARIABLE} cannot be used: {error}. Set it to the JSON that the provider prints when run with -debug"
        ))
    })?;
    Ok(found.map(|running| Located {
        executable: address.to_string().into(),
        origin: format!("already running, by {REATTACH_VARIABLE}"),
        provider_type: address.name().to_owned(),
        version: Version::new(0, 0, 0),
        namespace: Some(address.namespace().to_owned()),
        fingerprint: None,
        reattach: Some(running),
    }))
}

async fn show(context: &Context, event: Event) {
    match event {
        Event::Warning(text) => context.log(LogEntry::new(Severity::Warning, text)).await,
        progress => context.status(progress.to_string()).await,
    }
}

fn local(path: &str) -> Result<Located> {
    let given = Executable(path.into());
    let (provider_type, version) = given.release();
    let found = Project::search(&given.0, |path| Executable::at(path).map(|it| it.0))?;
    Ok(Located {
        // Its launch says why a path that leads nowhere cannot be used.
        executable: found.unwrap_or(given.0),
        origin: "a local file".into(),
        provider_type,
        version: version.unwrap_or(Version::new(0, 0, 0)),
        namespace: None,
        fingerprint: None,
        reattach: None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_local_file_gives_the_name_and_version() {
        for (path, name, version) in [
            ("./terraform-provider-random_v3.6.0_x5", "random", "3.6.0"),
            (
                "/a/terraform-provider-google-beta_v1.0.0-rc.1",
                "google-beta",
                "1.0.0-rc.1",
            ),
            ("./terraform-provider-my_vault", "my_vault", "0.0.0"),
            ("./terraform-provider-x/build/custom", "custom", "0.0.0"),
        ] {
            let located = local(path).unwrap();
            assert_eq!(
                (&*located.provider_type, &*located.version.to_string()),
                (name, version)
            );
        }
    }
}
