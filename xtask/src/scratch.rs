//! What keeps a Pulumi command offline and away from the user's own home, stacks and account.

use std::ffi::OsString;
use std::path::Path;

use anyhow::Result;
use fs_err as fs;

use crate::tools;

/// The variables that confine Pulumi to `home` and to a file backend in `state`.
pub fn pulumi_environment(home: &Path, state: &Path) -> Vec<(&'static str, OsString)> {
    let mut backend = OsString::from("file://");
    backend.push(state);
    vec![
        ("PULUMI_HOME", home.into()),
        ("PULUMI_BACKEND_URL", backend),
        ("PULUMI_CONFIG_PASSPHRASE", "scratch".into()),
        ("PULUMI_SKIP_UPDATE_CHECK", "true".into()),
        ("PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION", "true".into()),
        ("PULUMI_DISABLE_REGISTRY_RESOLVE", "true".into()),
    ]
}

/// Puts the YAML host among the plugins of the Pulumi home `home`. On `PATH` it would draw a warning.
pub fn install_yaml_host(home: &Path) -> Result<()> {
    let folder = home.join("plugins/language-yaml-v1.0.0");
    fs::create_dir_all(&folder)?;
    Ok(fs::os::unix::fs::symlink(
        tools::YAML_HOST.path()?,
        folder.join("pulumi-language-yaml"),
    )?)
}
