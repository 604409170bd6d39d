use std::fmt;
use std::path::PathBuf;
use std::sync::Arc;

use ferrospan_provider::{Package, Version};
use ferrospan_terraform::source::ProviderSource;

/// The executable that serves a [`Bridge`](crate::Bridge), and what it brings along.
#[derive(Clone)]
pub struct Plugin {
    pub(crate) name: String,
    pub(crate) version: Version,
    pub(crate) source: Option<Arc<dyn ProviderSource>>,
    pub(crate) cache_dir: Option<PathBuf>,
    pub(crate) download_url: Option<String>,
}

impl Plugin {
    /// The plugin `pulumi-resource-<name>`. Generated SDKs ask for it by this name and version.
    ///
    /// As it stands, it takes only local providers and caches nothing.
    pub fn new(name: impl Into<String>, version: Version) -> Self {
        Self {
            name: name.into(),
            version,
            source: None,
            cache_dir: None,
            download_url: None,
        }
    }

    /// The plugin as an SDK asks for it.
    pub fn descriptor(&self) -> Package {
        let mut package = Package::new(&self.name);
        package.version = Some(self.version.to_string());
        package.download_url.clone_from(&self.download_url);
        package
    }

    /// Whether it stands in for Pulumi's Go plugin, whose schemas it must then give.
    pub(crate) fn is_drop_in(&self) -> bool {
        self.name == "terraform-provider"
    }

    /// Installs providers that are given by address from `source`.
    #[must_use]
    pub fn with_source(mut self, source: Arc<dyn ProviderSource>) -> Self {
        self.source = Some(source);
        self
    }

    /// Keeps providers' schemas in `folder`, which makes every start after the first fast.
    #[must_use]
    pub fn with_cache_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.cache_dir = Some(folder.into());
        self
    }

    /// Puts `url` in every schema as `pluginDownloadURL`, from which Pulumi installs the plugin
    /// where it is missing. SDKs and stacks store it in the clear, so it must hold no credential.
    #[must_use]
    pub fn with_download_url(mut self, url: impl Into<String>) -> Self {
        self.download_url = Some(url.into());
        self
    }
}

impl fmt::Debug for Plugin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut plugin = f.debug_struct("Plugin");
        plugin
            .field("name", &self.name)
            .field("version", &self.version)
            .finish_non_exhaustive()
    }
}
