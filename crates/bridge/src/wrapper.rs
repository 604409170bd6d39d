//! One Terraform provider as a Pulumi plugin of its own.

use std::fmt;
use std::sync::Arc;

use ferrospan_provider::{Context, Error, Result, SubPackage};

use crate::customization::{Customizations, ResourceCustomization, TokenNaming};
use crate::package::{Parameter, Plugin, SchemaSource};
use crate::provider::{Bridge, Wrapped};
use crate::schema::{self, Finding, Severity};

/// A Terraform provider under its own Pulumi name, with no parameterization.
///
/// A build script and the plugin's `main` make the same wrapper. The first calls
/// [`build`](Self::build) and writes the result to a file; the second includes that file's bytes
/// and calls [`into_bridge`](Self::into_bridge).
///
/// ```
/// use ferrospan_bridge::{Plugin, TypeName, Wrapper};
/// use ferrospan_provider::{Provider, Version};
///
/// let plugin = Plugin::new("acme", Version::new(1, 0, 0));
/// let wrapper = Wrapper::new(plugin, ["./terraform-provider-acme"])
///     .with_tokens(|ty: &mut TypeName| ty.module = "cloud".into());
/// let bridge = wrapper.into_bridge(&[])?;
/// assert_eq!(bridge.version(), Some(Version::new(1, 0, 0)));
/// # Ok::<(), ferrospan_provider::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Wrapper {
    plugin: Plugin,
    arguments: Vec<String>,
    customizations: Customizations,
}

impl Wrapper {
    /// The package has the name and version of `plugin`. `arguments` name the provider as they
    /// would for `pulumi package add`. [`build`](Self::build) embeds the file of `--mapping`, and
    /// customizations in code go on top of it.
    pub fn new(plugin: Plugin, arguments: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let arguments = arguments.into_iter().map(Into::into).collect();
        Self {
            plugin,
            arguments,
            customizations: Customizations::default(),
        }
    }

    /// Lets `naming` choose each type's module and name.
    pub fn with_tokens(mut self, naming: impl TokenNaming) -> Self {
        self.customizations.tokens = Some(Arc::new(naming));
        self
    }

    /// Customizes the resource type with this Terraform name.
    pub fn with_resource(
        mut self,
        terraform_name: impl Into<String>,
        customization: impl ResourceCustomization,
    ) -> Self {
        let resources = &mut self.customizations.resources;
        resources.insert(terraform_name.into(), Arc::new(customization));
        self
    }

    /// Runs the provider, validates its whole schema and every customization, and returns the bytes
    /// to embed: the schema's index, and the exact version that it is for.
    ///
    /// # Errors
    /// If the provider cannot be run, or any [`Finding`] is an error. The message lists them all.
    pub async fn build(self) -> Result<Vec<u8>> {
        let given = Parameter::from_arguments(&self.arguments)?;
        let wrapped = self.wrapped(given.to_value().as_bytes(), SchemaSource::Provider);
        let package = wrapped.open(&Context::default(), &self.plugin).await?;
        let validated = schema::validate(&self.plugin, &package).await;
        let (index, mapping_errors) = (
            package.provider.index().await,
            package.mapping_errors().await,
        );
        package.provider.shut_down().await;
        if let Some(file) = &given.mapping_file {
            file.check(mapping_errors)?;
        }

        let (_, findings) = validated?;
        let is_error = |finding: &&Finding| finding.severity == Severity::Error;
        let errors: String = findings
            .iter()
            .filter(is_error)
            .map(|error| format!("\n  {error}"))
            .collect();
        if !errors.is_empty() {
            return Err(Error::failed(format!(
                "the package {} has errors:{errors}",
                package.name
            )));
        }
        let parameter = package.parameter.to_value();
        Ok([parameter.as_bytes(), b"\n", &index.map_err(Error::failed)?].concat())
    }

    /// The provider to serve. `built` is what [`build`](Self::build) returned in this same release
    /// of Ferrospan, which spares even the first start all work on the schema. If it is empty, the
    /// schema is fetched and cached as for any other provider.
    ///
    /// # Errors
    /// If the wrapper's arguments are malformed.
    pub fn into_bridge(self, built: &'static [u8]) -> Result<Bridge> {
        let mut parts = built.splitn(2, |byte| *byte == b'\n');
        let wrapped = match (parts.next(), parts.next()) {
            (Some(pinned), Some(index)) => self.wrapped(pinned, SchemaSource::Embedded(index)),
            _ => {
                let given = Parameter::from_arguments(&self.arguments)?;
                given
                    .mapping_file
                    .iter()
                    .try_for_each(|file| file.check(Vec::new()))?;
                self.wrapped(given.to_value().as_bytes(), SchemaSource::Cache)
            }
        };
        Ok(Bridge::wrapping(self.plugin, wrapped))
    }

    fn wrapped(&self, parameter_value: &[u8], schema: SchemaSource) -> Wrapped {
        let Plugin { name, version, .. } = &self.plugin;
        Wrapped {
            described: SubPackage::new(name, version.clone(), parameter_value),
            schema,
            customizations: self.customizations.clone(),
        }
    }
}

impl fmt::Debug for Wrapper {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Wrapper").field(&self.plugin).finish()
    }
}
