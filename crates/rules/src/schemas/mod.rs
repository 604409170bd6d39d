//! Which input of a type takes its tags.

mod loaded;
mod project;

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use ferrospan_property::Path;
use ferrospan_provider::{Context, Error, PackageSpec, Result, async_trait};
use ferrospan_transforms::Registration;

pub use self::loaded::LoadedSchemas;
use self::project::Project;
use crate::edit::Place;
use crate::sync::Memo;

/// Where a type has both, as Google's do, `tags` is not the free-form one.
const TAG_INPUTS: [&str; 2] = ["labels", "tags"];

/// The packages of dynamic providers, whose types have no schema.
const SCHEMALESS: [&str; 2] = ["pulumi-nodejs", "pulumi-python"];

/// What `tags` needs to know of other packages.
#[async_trait]
pub trait Schemas: Send + Sync + 'static {
    /// The names of the type's inputs that are maps of strings. A component has none.
    ///
    /// A policy asks once for each type, concurrently. An error becomes one warning for the whole
    /// package, and the resource goes untagged.
    async fn string_maps(&self, context: &Context, of: &ResourceType) -> Result<BTreeSet<String>>;
}

/// A resource's type, and all that is known of its package.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ResourceType {
    /// Such as `aws:s3/bucket:Bucket`.
    pub token: String,
    /// The package's version, if the resource or the project tells it.
    pub version: Option<String>,
    /// Where to download its plugin, if the resource says.
    pub download_url: Option<String>,
    /// The package's entry under `packages` in `Pulumi.yaml`, if it has one.
    pub declaration: Option<PackageSpec>,
}

impl ResourceType {
    /// A type of whose package only the name is known.
    pub fn new(token: impl Into<String>) -> Self {
        Self {
            token: token.into(),
            version: None,
            download_url: None,
            declaration: None,
        }
    }

    /// The package's name.
    pub fn package(&self) -> &str {
        package_of(&self.token)
    }
}

pub(crate) fn package_of(token: &str) -> &str {
    token.split(':').next().unwrap_or(token)
}

pub(crate) struct TagInputs {
    schemas: Arc<dyn Schemas>,
    project: OnceLock<Result<Project>>,
    by_type_and_version: Memo<(String, Option<String>), Result<Option<Place>>>,
}

impl TagInputs {
    pub(crate) fn new(schemas: Arc<dyn Schemas>) -> Self {
        Self {
            schemas,
            project: OnceLock::new(),
            by_type_and_version: Memo::default(),
        }
    }

    pub(crate) async fn of(
        &self,
        context: &Context,
        resource: &Registration,
    ) -> Result<Option<Place>> {
        let key = (
            resource.type_token().to_owned(),
            resource.options.version.clone(),
        );
        self.by_type_and_version
            .get(key, self.ask(context, resource))
            .await
    }

    async fn ask(&self, context: &Context, resource: &Registration) -> Result<Option<Place>> {
        let package = package_of(resource.type_token());
        if SCHEMALESS.contains(&package) {
            return Ok(None);
        }
        // The engine starts a plugin in the program's folder.
        let read = || Project::around(&std::env::current_dir().map_err(Error::failed)?);
        let project = self
            .project
            .get_or_init(read)
            .as_ref()
            .map_err(Error::clone)?;
        let of = ResourceType {
            token: resource.type_token().to_owned(),
            version: resource
                .options
                .version
                .clone()
                .or_else(|| project.yaml_sdk_version(package)),
            download_url: resource.options.plugin_download_url.clone(),
            declaration: project.packages.get(package).cloned(),
        };
        let maps = self.schemas.string_maps(context, &of).await?;
        let input = TAG_INPUTS.into_iter().find(|name| maps.contains(*name));
        Ok(input.map(|name| Place(Path::root().join(name))))
    }
}
