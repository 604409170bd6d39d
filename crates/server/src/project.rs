//! The Terraform providers among the packages of the Pulumi project here.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Context;
use ferrospan_provider::PackageSpec;

use crate::plugin::{GO_PLUGIN, OWN_NAME};

pub(crate) struct Project {
    pub(crate) file: PathBuf,
    /// The arguments of each package that is a Terraform provider, by the package's name.
    pub(crate) packages: BTreeMap<String, Vec<String>>,
}

impl Project {
    pub(crate) fn find() -> anyhow::Result<Self> {
        let project = current()?;
        let packages = project.packages()?.into_iter();
        let ours = packages.filter(|(_, spec)| is_terraform_provider(spec));
        Ok(Self {
            file: project.file().to_owned(),
            packages: ours.map(|(name, spec)| (name, spec.parameters)).collect(),
        })
    }

    pub(crate) fn folder(&self) -> &Path {
        self.file.parent().unwrap_or(&self.file)
    }
}

pub(crate) fn current() -> anyhow::Result<ferrospan_provider::Project> {
    let project = ferrospan_provider::Project::current()?;
    project.context("there is no Pulumi.yaml here or above. Run this in a Pulumi project")
}

/// Whether a package with this declaration is served by us, or by the Go plugin.
pub(crate) fn is_terraform_provider(spec: &PackageSpec) -> bool {
    [OWN_NAME, GO_PLUGIN].contains(&plugin_name(spec)) && !spec.parameters.is_empty()
}

pub(crate) fn plugin_name(spec: &PackageSpec) -> &str {
    let path = spec.source.split('@').next().unwrap_or_default();
    path.rsplit('/').next().unwrap_or(path)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_terraform_provider_has_one_of_two_plugins_and_parameters() {
        for (source, words, expected) in [
            ("ferrospan@0.1.0", 1, true),
            ("pulumi/terraform-provider", 2, true),
            ("ferrospan", 0, false),
            ("hcl", 1, false),
        ] {
            let mut spec = PackageSpec::new(source);
            spec.parameters = vec!["word".into(); words];
            assert_eq!(is_terraform_provider(&spec), expected, "{source}");
        }
    }
}
