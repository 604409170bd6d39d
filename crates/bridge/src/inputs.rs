//! The inputs of a package's resources, for a process that does not serve the package.

use std::collections::BTreeSet;
use std::fmt;

use ferrospan_provider::{Context, Error, Parameters, Result, Version};
use ferrospan_terraform::Kind;

use crate::package::{Origin, Package, Parameter};
use crate::plugin::Plugin;
use crate::shape::{Field, Shape};

/// Tells what a bridged package's resources take, from the cached index and one type at a time.
pub struct ResourceInputs(Package);

impl ResourceInputs {
    /// Opens the package `name`, which `pulumi package add` made from `arguments`.
    ///
    /// Give the `version` that the program uses, if it is known: arguments may allow many, and
    /// choosing among them asks the registry. The provider is launched only if it has no index yet.
    pub async fn open(
        context: &Context,
        plugin: &Plugin,
        name: &str,
        arguments: &[String],
        version: Option<Version>,
    ) -> Result<Self> {
        let mut parameter = Parameter::from_arguments(arguments)?;
        if let (Origin::Remote(remote), Some(version)) = (parameter.origin()?, &version) {
            parameter.pin(remote.url.clone(), version.to_string());
        }
        let parameters = Parameters::Value {
            name: name.to_owned(),
            version: version.unwrap_or(Version::new(0, 0, 0)),
            value: parameter.to_value().into(),
        };
        let package = Package::open(context, plugin, parameters).await?;
        package.provider.shut_down().await;
        Ok(Self(package))
    }

    /// The Pulumi names of the inputs of the type `token` that are maps of strings.
    pub async fn string_maps(&self, token: &str) -> Result<BTreeSet<String>> {
        let Self(package) = self;
        let target = package.target(token, "resource type", |kind| kind == Kind::Resource)?;
        let resource = package.provider.resource(&target.terraform_name).await;
        let fields = package.resource_fields(&resource.map_err(Error::failed)?);
        let is_string_map = |field: &&Field| matches!(&field.shape, Shape::Map(values) if matches!(**values, Shape::String));
        let inputs = fields.iter().filter(|field| field.is_input());
        Ok(inputs
            .filter(is_string_map)
            .map(|field| field.name.clone())
            .collect())
    }
}

impl fmt::Debug for ResourceInputs {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ResourceInputs").field(&self.0.name).finish()
    }
}
