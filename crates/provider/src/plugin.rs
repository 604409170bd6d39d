//! How the engine names other packages.

use std::collections::BTreeMap;

/// A package as `Pulumi.yaml` declares it under `packages`.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PackageSpec {
    /// A plugin's name, a path or a Git URL.
    pub source: String,
    /// The plugin's version.
    pub version: Option<String>,
    /// The words that parameterize it.
    pub parameters: Vec<String>,
    /// Where to download the plugin.
    pub download_url: Option<String>,
}

impl PackageSpec {
    /// Any version of `source`, with no parameters.
    pub fn new(source: impl Into<String>) -> Self {
        Self {
            source: source.into(),
            version: None,
            parameters: Vec::new(),
            download_url: None,
        }
    }
}

/// A plugin, and the package that it is to serve if that is not its own.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Package {
    /// The plugin's name.
    pub plugin: String,
    /// The plugin's version, or none for the newest that is installed.
    pub version: Option<String>,
    /// Where to download the plugin.
    pub download_url: Option<String>,
    /// The checksums of its archives, by `<os>-<arch>`.
    pub checksums: BTreeMap<String, Vec<u8>>,
    /// The package that the plugin becomes.
    pub parameterization: Option<Parameterization>,
}

impl Package {
    /// The own package of any version of `plugin`.
    pub fn new(plugin: impl Into<String>) -> Self {
        Self {
            plugin: plugin.into(),
            version: None,
            download_url: None,
            checksums: BTreeMap::new(),
            parameterization: None,
        }
    }
}

/// A package, and the bytes that make a plugin serve it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Parameterization {
    /// The package's name.
    pub name: String,
    /// The package's version.
    pub version: String,
    /// The `parameter` of its schema.
    pub value: Vec<u8>,
}

impl Parameterization {
    /// The package `name` at `version`, which `value` describes to its plugin.
    pub fn new(name: impl Into<String>, version: impl Into<String>, value: Vec<u8>) -> Self {
        Self {
            name: name.into(),
            version: version.into(),
            value,
        }
    }
}
