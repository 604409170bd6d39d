//! The executable as a Pulumi plugin.

use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::Arc;

use ferrospan_bridge::{Bridge, Plugin};
use ferrospan_migrate::WithStateOutputs;
use ferrospan_provider::{Components, Version, async_trait};
use ferrospan_rules::Transforms;
use ferrospan_terraform::source::{
    InstallRequest, Installed, ProviderSource, SourceError, SourceErrorKind,
};

use crate::schemas::IndexedSchemas;
use crate::{home, lock};

pub(crate) const EXECUTABLE_PREFIX: &str = "pulumi-resource-";
pub(crate) const CONVERTER_EXECUTABLE: &str = "pulumi-converter-ferrospan";
pub(crate) const GO_PLUGIN: &str = "terraform-provider";
pub(crate) const OWN_NAME: &str = "ferrospan";

/// Where this build's archives are published.
const DOWNLOAD_URL: Option<&str> = option_env!("FERROSPAN_DOWNLOAD_URL");

/// The name and version by which Pulumi knows this plugin.
#[derive(Debug, PartialEq)]
pub(crate) struct Identity {
    pub(crate) name: String,
    pub(crate) version: Version,
}

impl Identity {
    pub(crate) fn own() -> Self {
        Self {
            name: OWN_NAME.into(),
            version: Version::parse(env!("CARGO_PKG_VERSION")).unwrap_or(Version::new(0, 0, 0)),
        }
    }

    /// The plugin that this process was started as, if any. The name that it was called by counts,
    /// so that a link can choose the role.
    pub(crate) fn from_invocation() -> Option<Self> {
        Self::of_executable(&PathBuf::from(std::env::args_os().next()?))
    }

    /// In another plugin's place we report that plugin's version, which SDKs and stacks ask for.
    fn of_executable(path: &Path) -> Option<Self> {
        let name = path
            .file_name()?
            .to_str()?
            .strip_prefix(EXECUTABLE_PREFIX)?;
        let folder = path
            .parent()
            .and_then(Path::file_name)
            .and_then(|folder| folder.to_str());
        let installed = folder.and_then(|folder| Self::of_folder(name, folder));
        let name = name.to_owned();
        Some(installed.filter(|_| name != OWN_NAME).unwrap_or(Self {
            name,
            ..Self::own()
        }))
    }

    /// The version of the plugin `name` that a folder of Pulumi's plugin cache holds, if it does.
    pub(crate) fn of_folder(name: &str, folder: &str) -> Option<Self> {
        let version = folder
            .strip_prefix(&format!("resource-{name}-v"))?
            .parse()
            .ok()?;
        let name = name.to_owned();
        Some(Self { name, version })
    }

    /// Where the executable belongs in Pulumi's plugin cache.
    pub(crate) fn installed_path(&self, pulumi_home: &Path) -> PathBuf {
        let Self { name, version } = self;
        pulumi_home.join(format!(
            "plugins/resource-{name}-v{version}/{EXECUTABLE_PREFIX}{name}"
        ))
    }

    pub(crate) fn into_plugin(self) -> Plugin {
        // The archives have our own name, so a schema that asks for another plugin gets no URL.
        let url = DOWNLOAD_URL.filter(|url| self.name == OWN_NAME && !url.is_empty());
        let mut plugin = Plugin::new(self.name, self.version);
        if let Some(url) = url {
            plugin = plugin.with_download_url(url);
        }
        plugin = match lock::installer() {
            Ok(installer) => plugin.with_source(Arc::new(installer)),
            Err(error) => plugin.with_source(Arc::new(NoInstaller(format!("{error:#}")))),
        };
        // Without a cache, each start is only slower.
        match home::cache_dir() {
            Ok(folder) => plugin.with_cache_dir(folder),
            Err(_) => plugin,
        }
    }
}

/// Keeps the reason why there is no installer until one is needed: local providers need none.
struct NoInstaller(String);

#[async_trait]
impl ProviderSource for NoInstaller {
    async fn install(&self, _: InstallRequest) -> Result<Installed, SourceError> {
        Err(SourceError::new(SourceErrorKind::Settings, &self.0))
    }
}

pub(crate) fn is_converter() -> bool {
    let name = std::env::args_os().next().unwrap_or_default();
    Path::new(&name).ends_with(CONVERTER_EXECUTABLE)
}

pub(crate) async fn serve_converter() -> anyhow::Result<ExitCode> {
    ferrospan_migrate::converter::serve().await?;
    Ok(ExitCode::SUCCESS)
}

pub(crate) async fn serve(identity: Identity) -> anyhow::Result<ExitCode> {
    if std::env::args_os()
        .skip(1)
        .any(|flag| flag == "-version" || flag == "--version")
    {
        println!("{}", identity.version);
    } else {
        let plugin = identity.into_plugin();
        let transforms = Transforms::new(IndexedSchemas::new(plugin.clone()));
        let bridge = WithStateOutputs(Bridge::new(plugin));
        ferrospan_provider::serve(Components::beside(bridge).with(transforms)).await?;
    }
    Ok(ExitCode::SUCCESS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_file_name_picks_the_role() {
        let role = |path| {
            Identity::of_executable(Path::new(path)).map(|it| format!("{} {}", it.name, it.version))
        };
        let own = env!("CARGO_PKG_VERSION");
        assert_eq!(role("bin/ferrospan"), None);
        assert_eq!(
            role("pulumi-resource-ferrospan"),
            Some(format!("ferrospan {own}"))
        );
        assert_eq!(
            role("/p/resource-terraform-provider-v1.1.0/pulumi-resource-terraform-provider"),
            Some("terraform-provider 1.1.0".into())
        );
        assert_eq!(
            role("/bin/pulumi-resource-terraform-provider"),
            Some(format!("terraform-provider {own}"))
        );
    }
}
