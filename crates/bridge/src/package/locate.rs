//! From a parameter to an executable on this machine.

use std::path::{Path, PathBuf};

use ferrospan_provider::{Context, Error, LogEntry, Result, Severity, Version};
use ferrospan_terraform::source::{
    Address, Event, InstallRequest, Progress, ProviderSource, find_executable,
};

use ferrospan_terraform::Reattach;

use super::parameter::{Origin, Parameter, Remote};

const EXECUTABLE_PREFIX: &str = "terraform-provider-";
const REATTACH_VARIABLE: &str = "PULUMI_BRIDGE_REATTACH_PROVIDERS";

pub(super) struct Located {
    pub(super) executable: PathBuf,
    /// Such as `aws`.
    pub(super) provider_type: String,
    pub(super) version: Version,
    /// Present for a provider from a registry.
    pub(super) namespace: Option<String>,
    /// See [`ferrospan_terraform::Options::fingerprint`].
    pub(super) fingerprint: Option<String>,
    pub(super) reattach: Option<Reattach>,
}

/// Installs the provider if need be, and pins `parameter` to it.
pub(super) async fn locate(
    context: &Context,
    source: Option<&dyn ProviderSource>,
    parameter: &mut Parameter,
) -> Result<Located> {
    let remote = match parameter.origin()? {
        Origin::Local(path) => return Ok(local(Path::new(path))),
        Origin::Remote(remote) => remote,
    };
    let request = request_for(remote)?;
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
        provider_type: address.name().to_owned(),
        namespace: Some(address.namespace().to_owned()),
        executable: installed.executable,
        reattach: None,
        version,
    })
}

/// What the words of `pulumi package add` ask a [`ProviderSource`] for: nothing, if they name a
/// local executable.
pub fn install_request(arguments: &[String]) -> Result<Option<InstallRequest>> {
    match Parameter::from_arguments(arguments)?.origin()? {
        Origin::Local(_) => Ok(None),
        Origin::Remote(remote) => request_for(remote).map(Some),
    }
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
        provider_type: address.name().to_owned(),
        version: Version::new(0, 0, 0),
        namespace: Some(address.namespace().to_owned()),
        fingerprint: None,
        reattach: Some(running),
    }))
}

fn request_for(remote: &Remote) -> Result<InstallRequest> {
    let address = remote.url.parse().map_err(|error| {
        Error::invalid_argument(format!(
            "{error} (the path of a local provider starts with . or /)"
        ))
    })?;
    let constraints = match remote.version.as_str() {
        "" => Default::default(),
        text => text.parse().map_err(Error::invalid_argument)?,
    };
    Ok(InstallRequest::new(address, constraints))
}

async fn show(context: &Context, event: Event) {
    match event {
        Event::Warning(text) => context.log(LogEntry::new(Severity::Warning, text)).await,
        progress => context.status(progress.to_string()).await,
    }
}

/// Releases are named `terraform-provider-<type>_v<version>`, some with a further `_x5`.
fn local(path: &Path) -> Located {
    let file_name = path.file_name().unwrap_or_default().to_string_lossy();
    let name = file_name
        .rsplit(EXECUTABLE_PREFIX)
        .next()
        .unwrap_or_default();
    let versioned = name.match_indices("_v").find_map(|(start, _)| {
        let version = name[start + 2..].split('_').next()?;
        Some((&name[..start], Version::parse(version).ok()?))
    });
    let (provider_type, version) = versioned.unwrap_or((name, Version::new(0, 0, 0)));

    // As under the Go plugin, the path may leave out the suffix that the file has.
    let sibling = || find_executable(path.parent()?, name).ok();
    let is_abbreviated = !path.exists() && file_name.starts_with(EXECUTABLE_PREFIX);
    Located {
        executable: is_abbreviated
            .then(sibling)
            .flatten()
            .unwrap_or_else(|| path.to_owned()),
        provider_type: provider_type.to_owned(),
        version,
        namespace: None,
        fingerprint: None,
        reattach: None,
    }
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
            let located = local(Path::new(path));
            assert_eq!(
                (&*located.provider_type, &*located.version.to_string()),
                (name, version)
            );
        }
    }
}
