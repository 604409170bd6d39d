//! What a move between Terraform and Pulumi asks of the bridge, beside Pulumi's own calls.

use ferrospan_property::{Map, Urn};
use ferrospan_provider::{Context, Result};
use ferrospan_terraform as tf;

use super::Bridge;
use crate::resource::{Operation, on_behalf_of};
use crate::state::Provenance;
use crate::transfer::{Adopted, Configured, Setting, TerraformObject};

impl Bridge {
    /// Describes an object of a Terraform state as the resource `urn`. The bridge must be configured.
    /// The provider is asked to validate and to plan, and never to read or change the object.
    ///
    /// The record keeps `serial` until it is replaced, and [`serial_of`](Self::serial_of) reads it.
    pub async fn adopt(
        &self,
        context: &Context,
        (urn, serial): (&Urn, &str),
        object: &TerraformObject,
        configured: Option<&Configured>,
    ) -> Result<Adopted> {
        let provider = self.provider();
        let ty = provider.resource_type(context, urn.type_token()).await?;
        let session = provider.session()?;
        let mut operation = Operation::new(context, &session, &ty, urn.clone());
        let outcome = on_behalf_of("Adopt", urn, operation.adopt(object, configured, serial)).await;
        operation.conclude(outcome).await
    }

    /// What tells the record with these outputs from every other.
    pub fn serial_of(outputs: &Map) -> Option<String> {
        Provenance::of(outputs).serial
    }

    /// The object that a stack stores for a resource of the type `token`. It needs no configuration.
    pub async fn export(
        &self,
        token: &str,
        inputs: &Map,
        outputs: &Map,
    ) -> Result<TerraformObject> {
        let ty = self
            .provider()
            .resource_type(&Context::default(), token)
            .await?;
        ty.export(inputs, outputs)
    }

    /// The settings that the provider takes.
    pub async fn settings(&self) -> Result<Vec<Setting>> {
        let provider = self.provider();
        let package = provider.package(&Context::default()).await?;
        Ok(provider.config(package).await?.settings())
    }

    /// Settings with their types and their secrets: those of a `provider` block whose values are
    /// `literal`, and over them those that a stack's configuration has `given` as text.
    pub async fn typed_settings(&self, literal: &tf::Value, given: &Map) -> Result<Map> {
        let provider = self.provider();
        let package = provider.package(&Context::default()).await?;
        provider.config(package).await?.typed(literal, given)
    }
}
