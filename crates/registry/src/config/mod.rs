//! The CLI configuration that OpenTofu and Terraform read: `.tofurc`, `.terraformrc` and their kin.

mod credentials;
mod installation;
mod places;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use ferrospan_terraform::source::{Address, Host, Progress};
use reqwest::Url;

use self::credentials::Credentials;
pub(crate) use self::credentials::{Token, how_to_authenticate};
use self::installation::Installation;
use crate::Result;
use crate::environment::Environment;
use crate::hcl::{self, Item};
use crate::method::{Method, filesystem};

/// Settings that are valid, but have no bearing on us.
const IGNORED: [&str; 8] = [
    "disable_checkpoint",
    "disable_checkpoint_signature",
    "oci_credentials",
    "oci_default_credentials",
    "plugin_cache_may_break_dependency_lock_file",
    "providers",
    "provisioners",
    "registry_protocols",
];

/// All of the user's configuration files, merged.
#[derive(Default)]
pub(crate) struct Config {
    pub(crate) plugin_cache: Option<PathBuf>,
    pub(crate) credentials: Credentials,
    /// What `host` blocks put in the place of discovery. `None` is a host that serves no providers.
    pub(crate) services: BTreeMap<Host, Option<Url>>,
    installation: Option<Installation>,
}

impl Config {
    pub(crate) fn load(environment: &Environment, progress: &Progress) -> Result<Self> {
        let mut config = Self {
            plugin_cache: environment.path("TF_PLUGIN_CACHE_DIR"),
            ..Self::default()
        };
        for file in places::config_files(environment) {
            let Some(items) = hcl::read(&file)? else {
                progress.warn(format!(
                    "The CLI configuration {} does not exist.",
                    file.display()
                ));
                continue;
            };
            for item in &items {
                config.add(item, environment, progress)?;
            }
        }
        Ok(config)
    }

    /// The folder that takes the place of every version of a provider.
    pub(crate) fn dev_override(&self, address: &Address) -> Option<&Path> {
        self.installation
            .as_ref()?
            .dev_overrides
            .get(address)
            .map(PathBuf::as_path)
    }

    /// Where to look for a provider, in order.
    pub(crate) fn methods(&self, address: &Address, environment: &Environment) -> Vec<Method> {
        if let Some(installation) = &self.installation {
            return installation.methods_for(address);
        }
        let local: Vec<_> = places::implied_mirrors(environment)
            .into_iter()
            .filter(|root| filesystem::versions(root, address).is_ok_and(|found| !found.is_empty()))
            .map(Method::FilesystemMirror)
            .collect();
        if local.is_empty() {
            vec![Method::Direct]
        } else {
            local
        }
    }

    fn add(&mut self, item: &Item, environment: &Environment, progress: &Progress) -> Result<()> {
        match item.key.as_str() {
            "plugin_cache_dir" => {
                let folder = environment.expand(item.text()?);
                if self.plugin_cache.is_none() && !folder.is_empty() {
                    self.plugin_cache = Some(folder.into());
                }
            }
            "provider_installation" if self.installation.is_some() => {
                return Err(item.error("only one provider_installation block is allowed"));
            }
            "provider_installation" => {
                self.installation = Some(Installation::read(item, progress)?)
            }
            "credentials" => self.credentials.add_tokens(item)?,
            "credentials_helper" => self.credentials.set_helper(item)?,
            "host" => {
                for block in item.items()? {
                    self.services.insert(host_of(block)?, providers_url(block)?);
                }
            }
            key if IGNORED.contains(&key) => {}
            _ => warn_of_unknown(item, progress),
        }
        Ok(())
    }
}

/// The host that labels a block.
fn host_of(block: &Item) -> Result<Host> {
    block.key.parse().map_err(|error| block.error(error))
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

/// OpenTofu ignores these, so they cannot be errors; but a misspelt mirror means the public registry.
fn warn_of_unknown(item: &Item, progress: &Progress) {
    progress.warn(
        item.error(format!("`{}` is not a setting, and is ignored", item.key))
            .to_string(),
    );
}
