//! What the project says of a package. A registration names no more than its type, so this is the
//! only way to learn that its package is parameterized, and how.

use std::collections::BTreeMap;

use ferrospan_provider::{PackageSpec, Project, Result};

#[derive(Default)]
pub(super) struct Declared {
    project: Option<Project>,
    pub(super) packages: BTreeMap<String, PackageSpec>,
}

impl Declared {
    pub(super) fn read() -> Result<Self> {
        let Some(project) = Project::current()? else {
            return Ok(Self::default());
        };
        Ok(Self {
            packages: project.packages()?,
            project: Some(project),
        })
    }

    /// A YAML program's resources name no version, and the package's parameters may allow any.
    pub(super) fn sdk_version(&self, package: &str) -> Option<String> {
        let project = self
            .project
            .as_ref()
            .filter(|_| self.packages.contains_key(package))?;
        Some(project.sdk_version(package)?.to_string())
    }
}
