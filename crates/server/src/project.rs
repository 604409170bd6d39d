//! The Pulumi project around the working directory.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde::de::value::MapAccessDeserializer;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::plugin::{GO_PLUGIN, OWN_NAME};

const FILE_NAMES: [&str; 3] = ["Pulumi.yaml", "Pulumi.yml", "Pulumi.json"];

pub(crate) struct Project {
    pub(crate) file: PathBuf,
    /// The arguments of each package that is a Terraform provider, by the package's name.
    pub(crate) packages: BTreeMap<String, Vec<String>>,
}

#[derive(Deserialize)]
struct Manifest {
    packages: Option<BTreeMap<String, Entry>>,
}

/// A package is a map, or just a source with no parameters.
struct Entry(Option<Parameterized>);

#[derive(Default, Deserialize)]
#[serde(default)]
struct Parameterized {
    source: String,
    parameters: Vec<String>,
}

/// Not an untagged enum, which would read the version `3.10` as a number and lose its zero.
impl<'de> Deserialize<'de> for Entry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self(None))
    }
}

impl<'de> Visitor<'de> for Entry {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("a package's source, or a map with its source and parameters")
    }

    fn visit_str<E>(self, _: &str) -> Result<Self, E> {
        Ok(Self(None))
    }

    fn visit_map<M: MapAccess<'de>>(self, map: M) -> Result<Self, M::Error> {
        Parameterized::deserialize(MapAccessDeserializer::new(map))
            .map(Some)
            .map(Self)
    }
}

impl Project {
    /// The nearest project file, in the working directory or above it.
    pub(crate) fn locate() -> Option<PathBuf> {
        let here = std::env::current_dir().ok()?;
        let mut candidates = here
            .ancestors()
            .flat_map(|folder| FILE_NAMES.map(|name| folder.join(name)));
        candidates.find(|file| file.is_file())
    }

    pub(crate) fn find() -> anyhow::Result<Self> {
        let file = Self::locate()
            .context("there is no Pulumi.yaml here or above. Run this in a Pulumi project")?;
        let packages = packages(&fs_err::read_to_string(&file)?);
        let packages =
            packages.with_context(|| format!("cannot read the packages in {}", file.display()))?;
        Ok(Self { file, packages })
    }

    pub(crate) fn folder(&self) -> &Path {
        self.file.parent().unwrap_or(&self.file)
    }
}

/// Whether a package with this declaration is served by us, or by the Go plugin.
pub(crate) fn is_terraform_provider(source: &str, parameters: &[String]) -> bool {
    let path = source.split('@').next();
    let plugin = path.and_then(|path| path.rsplit('/').next());
    plugin.is_some_and(|plugin| [OWN_NAME, GO_PLUGIN].contains(&plugin)) && !parameters.is_empty()
}

fn packages(yaml: &str) -> anyhow::Result<BTreeMap<String, Vec<String>>> {
    let manifest: Manifest = serde_saphyr::from_str(yaml)?;
    let ours = |(name, Entry(entry))| {
        let Parameterized { source, parameters } = entry?;
        is_terraform_provider(&source, &parameters).then_some((name, parameters))
    };
    Ok(manifest
        .packages
        .unwrap_or_default()
        .into_iter()
        .filter_map(ours)
        .collect())
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_terraform_providers_are_listed() {
        let yaml = "\u{feff}name: app\r\npackages:\r\n  plain: aws@7.0.0\r\n  \
            other: { source: hcl, parameters: [x] }\r\n  \
            a: { source: ferrospan@0.1.0, parameters: [hashicorp/random, 3.10] }\r\n  \
            b: { source: pulumi/terraform-provider, version: 1.1.0, parameters: [./p, --include, x] }\r\n";
        let packages = super::packages(yaml).unwrap();
        assert_eq!(Vec::from_iter(packages.keys()), ["a", "b"]);
        assert_eq!(packages["a"], ["hashicorp/random", "3.10"]);
        assert_eq!(packages["b"], ["./p", "--include", "x"]);
    }
}
