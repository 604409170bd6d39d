//! One Terraform provider as a Pulumi plugin of its own.

mod apply;
mod customization;

use std::sync::Arc;

use ferrospan_provider::{Context, Error, Parameters, Result};

pub(crate) use self::apply::{Customizations, Misfit};
pub use self::customization::{AutoName, ResourceCustomization, TokenNaming, TypeName};
use crate::package::{Package, Parameter};
use crate::validation::{Finding, Severity};
use crate::{Bridge, Plugin, schema};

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
#[derive(Clone, Debug)]
#[must_use]
pub struct Wrapper {
    plugin: Plugin,
    arguments: Vec<String>,
}

/// What a wrapping plugin has in place of a `Parameterize` call.
#[derive(Clone)]
pub(crate) struct Wrapped {
    pub(crate) parameters: Parameters,
    pub(crate) index: Option<&'static [u8]>,
}

impl Wrapper {
    /// The package has the name and version of `plugin`. `arguments` name the provider as they
    /// would for `pulumi package add`.
    pub fn new(plugin: Plugin, arguments: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let arguments = arguments.into_iter().map(Into::into).collect();
        Self { plugin, arguments }
    }

    /// Lets `naming` choose each type's module and name.
    pub fn with_tokens(mut self, naming: impl TokenNaming) -> Self {
        self.plugin.customizations.tokens = Some(Arc::new(naming));
        self
    }

    /// Customizes the resource type with this Terraform name.
    pub fn with_resource(
        mut self,
        terraform_name: impl Into<String>,
        customization: impl ResourceCustomization,
    ) -> Self {
        let resources = &mut self.plugin.customizations.resources;
        resources.insert(terraform_name.into(), Arc::new(customization));
        self
    }

    /// Runs the provider, validates its whole schema and every customization, and returns the bytes
    /// to embed: the schema's index, and the exact version that it is for.
    ///
    /// # Errors
    /// If the provider cannot be run, or any [`Finding`] is an error. The message lists them all.
    pub async fn build(mut self) -> Result<Vec<u8>> {
        let parameters = Parameters::Args(self.arguments);
        self.plugin.wrapped = Some(Wrapped {
            parameters: parameters.clone(),
            index: None,
        });
        let package = Package::open(&Context::default(), &self.plugin, parameters).await?;
        let validated = schema::validate(&self.plugin, &package).await;
        let index = package.provider.index().await;
        package.provider.shut_down().await;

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
    pub fn into_bridge(mut self, built: &'static [u8]) -> Result<Bridge> {
        let mut parts = built.splitn(2, |byte| *byte == b'\n');
        let (value, index) = match (parts.next(), parts.next()) {
            (Some(pinned), Some(index)) => (pinned.to_vec(), Some(index)),
            _ => (
                Parameter::from_arguments(&self.arguments)?
                    .to_value()
                    .into_bytes(),
                None,
            ),
        };
        let (name, version) = (self.plugin.name.clone(), self.plugin.version.clone());
        let parameters = Parameters::Value {
            name,
            version,
            value,
        };
        self.plugin.wrapped = Some(Wrapped { parameters, index });
        Ok(Bridge::new(self.plugin))
    }
}
