//! What rules know of other packages: their types, and which input of each takes its tags.

mod declared;
mod loaded;
mod memo;

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use ferrospan_property::{Path, Token};
use ferrospan_provider::{Context, Error, PackageSpec, Result, async_trait};
use ferrospan_transforms::Registration;

use self::declared::Declared;
pub use self::loaded::LoadedSchemas;
pub(crate) use self::memo::Memo;
use crate::edit::Place;

/// The packages of dynamic providers, whose types have no schema.
const SCHEMALESS: [&str; 2] = ["pulumi-nodejs", "pulumi-python"];

/// What rules need to know of other packages.
#[async_trait]
pub trait Schemas: Send + Sync + 'static {
    /// The names of the type's inputs that are maps of strings. A component has none.
    ///
    /// A policy asks once for each type, concurrently. An error fails the resource, which would
    /// otherwise lose the tags that it has.
    async fn string_maps(&self, context: &Context, of: &ResourceType) -> Result<BTreeSet<String>>;

    /// The tokens of all the resources and components in the package of a type. With an error, which
    /// is the default, rules cannot tell that a `type` is misspelt.
    async fn resource_types(&self, _context: &Context, of: &ResourceType) -> Result<Vec<String>> {
        Err(Error::unimplemented(format!(
            "cannot list the types of {}",
            of.package()
        )))
    }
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
        Token::parse(&self.token).package
    }

    /// The inputs that may take tags, the likeliest first. Where a type has both, `labels` are usually
    /// Kubernetes' own; but Google calls tags labels, and has `tags` for another purpose.
    fn tag_inputs(&self) -> [&'static str; 2] {
        let provider = self
            .declaration
            .as_ref()
            .and_then(|it| it.parameters.iter().find(|it| !it.starts_with('-')));
        let provider = provider
            .and_then(|it| it.rsplit('/').next())
            .unwrap_or_default();
        let is_google = |name: &str| name.contains("google") || name == "gcp";
        match is_google(self.package()) || is_google(provider) {
            true => ["labels", "tags"],
            false => ["tags", "labels"],
        }
    }
}

pub(crate) struct Packages {
    schemas: Arc<dyn Schemas>,
    declared: OnceLock<Result<Declared>>,
    by_type_and_version: Memo<(String, Option<String>), Result<Option<Place>>>,
}

impl Packages {
    pub(crate) fn new(schemas: Arc<dyn Schemas>) -> Self {
        Self {
            schemas,
            declared: OnceLock::new(),
            by_type_and_version: Memo::default(),
        }
    }

    pub(crate) async fn tag_input(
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

    /// Whether the project is known not to declare `package`, which then may have no schema at all.
    pub(crate) fn is_undeclared(&self, package: &str) -> bool {
        self.declared()
            .is_ok_and(|it| !it.packages.contains_key(package))
    }

    /// Whether the project declares `package` with parameters, as it does each Terraform provider.
    pub(crate) fn is_parameterized(&self, package: &str) -> bool {
        let spec = self.declared().ok().and_then(|it| it.packages.get(package));
        spec.is_some_and(|it| !it.parameters.is_empty())
    }

    /// Whether the project added `package` with `--modules`.
    pub(crate) fn has_modules(&self, package: &str) -> bool {
        let spec = self.declared().ok().and_then(|it| it.packages.get(package));
        spec.is_some_and(|it| it.parameters.iter().any(|word| word == "--modules"))
    }

    /// The types in the package of `resource`, if they can be had.
    pub(crate) async fn types_beside(
        &self,
        context: &Context,
        resource: &Registration,
    ) -> Option<Vec<String>> {
        let of = self
            .resource_type(resource)
            .ok()
            .filter(|it| !SCHEMALESS.contains(&it.package()))?;
        self.schemas.resource_types(context, &of).await.ok()
    }

    fn declared(&self) -> Result<&Declared> {
        let declared = self.declared.get_or_init(Declared::read);
        declared.as_ref().map_err(Error::clone)
    }

    async fn ask(&self, context: &Context, resource: &Registration) -> Result<Option<Place>> {
        if SCHEMALESS.contains(&Token::parse(resource.type_token()).package) {
            return Ok(None);
        }
        let of = self.resource_type(resource)?;
        let maps = self.schemas.string_maps(context, &of).await?;
        let input = of.tag_inputs().into_iter().find(|it| maps.contains(*it));
        Ok(input.map(|name| Place(Path::root().join(name))))
    }

    fn resource_type(&self, resource: &Registration) -> Result<ResourceType> {
        let (declared, package) = (
            self.declared()?,
            Token::parse(resource.type_token()).package,
        );
        Ok(ResourceType {
            token: resource.type_token().to_owned(),
            version: match &resource.options.version {
                None => declared.sdk_version(package),
                given => given.clone(),
            },
            download_url: resource.options.plugin_download_url.clone(),
            declaration: declared.packages.get(package).cloned(),
        })
    }
}
