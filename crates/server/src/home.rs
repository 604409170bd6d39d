//! Where Pulumi and we keep things.

use std::env;
use std::path::PathBuf;

use anyhow::Context;

pub(crate) fn pulumi_home() -> anyhow::Result<PathBuf> {
    let home = ferrospan_host::pulumi_home();
    home.context("there is no home folder. Set PULUMI_HOME to where Pulumi keeps its plugins")
}

/// Our own caches, all of which can be rebuilt.
pub(crate) fn cache_dir() -> anyhow::Result<PathBuf> {
    setting("FERROSPAN_CACHE_DIR").map_or_else(|| Ok(pulumi_home()?.join("ferrospan")), Ok)
}

/// Downloaded providers, which we share with the Go plugin.
pub(crate) fn download_dir() -> anyhow::Result<PathBuf> {
    let default = || Ok(pulumi_home()?.join("dynamic_tf_plugins"));
    setting("PULUMI_DYNAMIC_TF_PLUGIN_CACHE_DIR").map_or_else(default, Ok)
}

fn setting(variable: &str) -> Option<PathBuf> {
    env::var_os(variable)
        .filter(|value| !value.is_empty())
        .map(PathBuf::from)
}
