//! The CLI configuration that OpenTofu and Terraform read: `.tofurc`, `.terraformrc` and their kin.
//!
//! As in OpenTofu, a mistake costs a warning and the setting that it is in. Only one in
//! `provider_installation` is an error, since without that block the public registry would be asked.

mod credentials;
mod installation;
mod patience;
mod places;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use ferrospan_terraform::source::{Address, Host, Progress, SourceError};
use reqwest::Url;

use self::credentials::Credentials;
pub(crate) use self::credentials::{Token, how_to_authenticate};
pub(crate) use self::installation::DevOverride;
use self::installation::Installation;
pub(crate) use self::patience::Patience;
use crate::Result;
use crate::environment::Environment;
use crate::hcl::{self, Item};
use crate::method::{Method, filesystem};

const INSTALLATION: &str = "provider_installation";

/// Every valid setting, including those that have no bearing on us.
const SETTINGS: [&str; 13] = [
    "credentials",
    "credentials_helper",
    "disable_checkpoint",
    "disable_checkpoint_signature",
    "host",
    "oci_credentials",
    "oci_default_credentials",
    "plugin_cache_dir",
    "plugin_cache_may_break_dependency_lock_file",
    INSTALLATION,
    "providers",
    "provisioners",
    "registry_protocols",
];

/// All of the user's configuration files and variables, merged.
#[derive(Default)]
pub(crate) struct Config {
    pub(crate) credentials: Credentials,
    /// What `host` blocks put in the place of discovery. `None` is a host that serves no providers.
    pub(crate) services: BTreeMap<Host, Option<Url>>,
    pub(crate) patience: Patience,
    /// OpenTofu's own cache, and where the user named it.
    plugin_cache: Option<(PathBuf, String)>,
    installation: Option<Installation>,
}

impl Config {
    pub(crate) fn load(environment: &Environment, progress: &Progress) -> Result<Self> {
        const PLUGIN_CACHE: &str = "TF_PLUGIN_CACHE_DIR";

        let mut config = Self {
            plugin_cache: environment
                .path(PLUGIN_CACHE)
                .map(|folder| (folder, PLUGIN_CACHE.into())),
            patience: Patience::of_variables(environment, progress),
            ..Self::default()
        };
        for file in places::config_files(environment, progress) {
            for item in read(&file, progress)? {
                if item.key != INSTALLATION {
                    tolerate(config.add(&item, environment, progress), progress);
                } else if config.installation.is_some() {
                    return Err(item.error("only one provider_installation block is allowed"));
                } else {
                    config.installation = Some(Installation::read(&item, environment, progress)?);
                }
            }
        }
        if let Some((_, place)) = config.plugin_cache.take_if(|(folder, _)| !folder.is_dir()) {
            progress.warn(format!(
                "{place}: the plugin cache is not a folder, so it is not used. Create the folder."
            ));
        }
        Ok(config)
    }

    pub(crate) fn plugin_cache(&self) -> Option<&Path> {
        self.plugin_cache
            .as_ref()
            .map(|(folder, _)| folder.as_path())
    }

    pub(crate) fn dev_override(&self, address: &Address) -> Option<&DevOverride> {
        self.installation.as_ref()?.dev_overrides.get(address)
    }

    /// Where to look for a provider, in order.
    pub(crate) fn methods(
        &self,
        address: &Address,
        environment: &Environment,
    ) -> Result<Vec<Method>> {
        if let Some(installation) = &self.installation {
            return Ok(installation.methods_for(address));
        }
        let mut methods = Vec::new();
        for root in places::implied_mirrors(environment) {
            if root.is_dir() && !filesystem::versions(&root, address)?.is_empty() {
                methods.push(Method::FilesystemMirror(root));
            }
        }
        if methods.is_empty() {
            methods.push(Method::Direct { retries: None });
        }
        Ok(methods)
    }

    fn add(&mut self, item: &Item, environment: &Environment, progress: &Progress) -> Result<()> {
        let mut each = |add: &dyn Fn(&mut Self, &Item) -> Result<()>| {
            for inner in item.items()? {
                tolerate(add(self, inner), progress);
            }
            Ok(())
        };
        match item.key.as_str() {
            "credentials" => each(&|config, block| config.credentials.add_token(block)),
            "credentials_helper" => {
                each(&|config, block| config.credentials.set_helper(block, environment))
            }
            "host" => each(&Self::add_host),
            "registry_protocols" => each(&|config, setting| config.patience.add(setting)),
            "plugin_cache_dir" => {
                let folder = environment.expand(item.line()?);
                if self.plugin_cache.is_none() && !folder.is_empty() {
                    self.plugin_cache = Some((environment.resolve(folder), item.place()));
                }
                Ok(())
            }
            key if SETTINGS.contains(&key) => Ok(()),
            _ => Err(unknown(item)),
        }
    }

    fn add_host(&mut self, block: &Item) -> Result<()> {
        self.services.insert(host_of(block)?, providers_url(block)?);
        Ok(())
    }
}

/// The settings of a file that can be read.
fn read(file: &Path, progress: &Progress) -> Result<Vec<Item>> {
    let parsed = match hcl::read(file, &SETTINGS) {
        Ok(Some(parsed)) => parsed,
        Ok(None) => {
            progress.warn(format!(
                "The CLI configuration {} does not exist.",
                file.display()
            ));
            return Ok(Vec::new());
        }
        Err(error) => {
            progress.warn(format!(
                "A file of the CLI configuration is ignored: {error}"
            ));
            return Ok(Vec::new());
        }
    };
    for fault in parsed.faults {
        if fault.may_hide(INSTALLATION) {
            return Err(fault.error.with_hint(
                "Mend that line. Until then, the provider_installation block cannot be read.",
            ));
        }
        tolerate::<()>(Err(fault.error), progress);
    }
    Ok(parsed.items)
}

/// Turns a mistake in a setting into a warning.
fn tolerate<T>(setting: Result<T>, progress: &Progress) -> Option<T> {
    setting
        .inspect_err(|mistake| progress.warn(format!("{mistake}. The setting is ignored.")))
        .ok()
}

/// The host that labels a block.
fn host_of(block: &Item) -> Result<Host> {
    block.key.parse().map_err(|_| {
        block.error("the label must be a host name such as registry.example.com, with no https://, path or underscore")
    })
}

fn providers_url(host: &Item) -> Result<Option<Url>> {
    let Some(services) = host.find("services")? else {
        return Ok(None);
    };
    let Some(item) = services.find("providers.v1")? else {
        return Ok(None);
    };
    let url = item.text()?;
    let url = Url::parse(&format!("https://{}/", host.key)).and_then(|base| base.join(url));
    url.map(Some)
        .map_err(|error| item.error(format!("providers.v1 is not a URL: {error}")))
}

/// OpenTofu ignores these in silence, but a misspelt mirror means the public registry.
fn unknown(item: &Item) -> SourceError {
    item.error("there is no setting of this name")
}
