//! The bridge as a Pulumi provider.

mod config;
mod package;
mod transfer;

use std::collections::BTreeSet;
use std::fmt;
use std::sync::Arc;

use ferrospan_provider::schema::Resource;
use ferrospan_provider::{
    Context, Error, Parameterize, Parameterized, Provider, Result, SubPackage, async_trait,
};
use ferrospan_terraform::Kind;

use self::package::PackageProvider;
pub(crate) use self::package::Wrapped;
use crate::package::{Package, Parameter, Plugin, SchemaSource};
use crate::schema::{self, Finding};

/// A Pulumi provider that becomes whichever Terraform provider `Parameterize` names.
pub struct Bridge {
    /// The plugin before it is parameterized, or a wrapper's only package.
    base: Arc<PackageProvider>,
    /// A wrapper has none.
    parameterized: Option<Parameterized<TerraformProviders>>,
}

impl Bridge {
    /// A bridge that has yet to be parameterized.
    pub fn new(plugin: Plugin) -> Self {
        let base = Arc::new(PackageProvider::new(plugin.clone(), None, None));
        let (name, source) = (plugin.name.clone(), TerraformProviders(plugin));
        let parameterized = Some(Parameterized::replacement(name, base.clone(), source));
        Self {
            base,
            parameterized,
        }
    }

    pub(crate) fn wrapping(plugin: Plugin, wrapped: Wrapped) -> Self {
        Self {
            base: Arc::new(PackageProvider::new(plugin, None, Some(wrapped))),
            parameterized: None,
        }
    }

    /// Checks the package's whole schema and mapping, and has the provider check itself. The
    /// findings come with the gravest first.
    pub async fn validate(&self) -> Result<Vec<Finding>> {
        let provider = self.provider();
        let package = provider.package(&Context::default()).await?;
        Ok(schema::validate(&provider.plugin, package).await?.1)
    }

    /// A table of one type's members, with Terraform's names beside Pulumi's. `name` is its
    /// Terraform name or its token. The layout is for people, and may change.
    pub async fn outline(&self, name: &str) -> Result<String> {
        schema::outline(self.provider().package(&Context::default()).await?, name).await
    }

    /// One resource's entry in the package schema, at the cost of that type alone. A reference in
    /// it may lack the suffix that a clash with another resource's types would give.
    pub async fn resource_schema(&self, token: &str) -> Result<Resource> {
        schema::of_resource(self.provider().package(&Context::default()).await?, token).await
    }

    /// The package schema with no resources or functions but `tokens`.
    pub async fn partial_schema(&self, tokens: &BTreeSet<String>) -> Result<String> {
        let provider = self.provider();
        let package = provider.package(&Context::default()).await?;
        let is_wanted = |token: &str| tokens.contains(token);
        Ok(schema::generate(&provider.plugin, package, is_wanted)
            .await?
            .0)
    }

    /// The token of a resource type, given its Terraform name or any spelling that Pulumi takes.
    pub async fn resource_token(&self, name: &str) -> Result<String> {
        let provider = self.provider();
        let package = provider.package(&Context::default()).await?;
        let mut found = package.find(name)?.into_iter();
        let resource = found.find(|(_, target)| target.kind == Kind::Resource);
        let none =
            || Error::invalid_argument(format!("{name} is a function, and no resource type"));
        Ok(resource.ok_or_else(none)?.0.to_owned())
    }

    /// The token of each of the provider's resource types, with those that `--include` or
    /// `--exclude` left out of the package.
    pub async fn resource_tokens(&self) -> Result<Vec<String>> {
        let provider = self.provider();
        Ok(provider
            .package(&Context::default())
            .await?
            .all_resource_tokens())
    }

    fn provider(&self) -> Arc<PackageProvider> {
        let package = self
            .parameterized
            .as_ref()
            .and_then(|it| it.packages().pop());
        package.unwrap_or_else(|| self.base.clone())
    }
}

impl Provider for Bridge {
    fn inner(&self) -> Option<&dyn Provider> {
        Some(
            self.parameterized
                .as_ref()
                .map_or(&*self.base as _, |it| it as _),
        )
    }
}

impl fmt::Debug for Bridge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Bridge").field(&self.base.plugin).finish()
    }
}

/// The packages that a plugin can become.
struct TerraformProviders(Plugin);

#[async_trait]
impl Parameterize for TerraformProviders {
    type Package = PackageProvider;

    async fn resolve(&self, context: &Context, arguments: Vec<String>) -> Result<SubPackage> {
        self.0
            .resolve(context, Parameter::from_arguments(&arguments)?)
            .await
    }

    async fn open(&self, context: &Context, package: &SubPackage) -> Result<PackageProvider> {
        let package = Package::open(context, &self.0, package, SchemaSource::Cache).await?;
        Ok(PackageProvider::new(self.0.clone(), Some(package), None))
    }

    async fn open_resolved(
        &self,
        context: &Context,
        package: &SubPackage,
    ) -> Result<PackageProvider> {
        let package = Package::open(context, &self.0, package, SchemaSource::Provider).await?;
        Ok(PackageProvider::new(self.0.clone(), Some(package), None))
    }
}
