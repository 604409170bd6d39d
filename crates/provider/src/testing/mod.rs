//! Driving any [`Provider`] in-process, as the engine would.
//!
//! A [`Harness`] makes the engine's calls in the engine's order, and fails when the provider breaks
//! one of these rules:
//!
//! - Its schema has well-formed tokens, no dangling reference, and requires only what it defines.
//! - What a preview shows as known is what the change then gives.
//! - A change leaves an ID, no unknown, and no secret input in plaintext.
//! - Right after a change, a refresh or an import, the same inputs change nothing.
//! - The new object survives the deletion of the one that it replaced.
//!
//! The [crate's page](crate) has an example.

mod resource;
mod rules;
mod schema;

use std::fmt;
use std::sync::Arc;

use ferrospan_property::{Map, Token, Urn, Value, to_value};
use serde::Serialize;

pub use self::resource::{Op, Step, TestResource};
use crate::message::*;
use crate::native::refusal;
use crate::{Context, Error, Provider, Result};

/// A provider under test.
///
/// Properties are anything that serializes to an object: a struct, `json!`, or a [`Map`], which can
/// also hold secrets and unknowns.
#[derive(Clone)]
pub struct Harness {
    provider: Arc<dyn Provider>,
    context: Context,
    schema: Arc<serde_json::Value>,
}

impl Harness {
    /// Starts `provider`, validates its schema and configures it with `settings`, or `()` for none.
    pub async fn start(provider: impl Provider, settings: impl Serialize) -> Result<Self> {
        let context = Context::default();
        provider.handshake(&context).await?;
        let response = provider.get_schema(&context, GetSchemaRequest::new());
        let schema = schema::validated(&response.await?.schema)?;

        let package = schema["name"].as_str().unwrap_or_default();
        let urn = urn(&Token::of_provider(package), "default");
        let request = CheckRequest::new(urn, properties(&settings)?);
        let checked = provider.check_config(&context, request).await?;
        let settings = accepted("the configuration is", checked)?;
        let request = ConfigureRequest::new(settings);
        provider.configure(&context, request).await?;
        Ok(Self {
            provider: Arc::new(provider),
            context,
            schema: Arc::new(schema),
        })
    }

    /// Has the provider open a sub-package from `arguments`, and returns its validated schema.
    pub async fn parameterize(
        &self,
        arguments: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<serde_json::Value> {
        let request = ParameterizeRequest::args(arguments);
        let package = self.provider.parameterize(&self.context, request).await?;
        let request = GetSchemaRequest {
            subpackage_name: Some(package.name),
            subpackage_version: Some(package.version),
        };
        let response = self.provider.get_schema(&self.context, request).await?;
        schema::validated(&response.schema)
    }

    /// The package schema.
    pub fn schema(&self) -> &serde_json::Value {
        &self.schema
    }

    /// A resource of the type `token`, which does not exist yet.
    pub fn resource(&self, token: &str, name: &str) -> TestResource {
        TestResource::new(self.clone(), urn(token, name))
    }

    /// Calls the function `token`.
    pub async fn invoke(&self, token: &str, args: impl Serialize) -> Result<Map> {
        let args = properties(&args)?;
        let request = InvokeRequest::new(token, args.clone());
        let response = self.provider.invoke(&self.context, request).await?;
        if !response.failures.is_empty() {
            return Err(refusal("the arguments are", &response.failures));
        }
        rules::is_storable(&response.result, &args)?;
        Ok(response.result)
    }

    /// Takes one resource through its whole life, and tells what each of `inputs` did to it.
    ///
    /// Each is previewed, applied and refreshed in turn, and then the resource is destroyed.
    pub async fn life_cycle(
        &self,
        token: &str,
        inputs: impl IntoIterator<Item = impl Serialize>,
    ) -> Result<Vec<Op>> {
        let (mut resource, mut ops) = (self.resource(token, "test"), Vec::new());
        for inputs in inputs {
            ops.push(resource.up(&inputs).await?.op);
            resource.refresh().await?;
            rules::is_settled("a refresh", &resource.preview(&inputs).await?)?;
        }
        resource.destroy().await?;
        Ok(ops)
    }
}

impl fmt::Debug for Harness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let package = self.schema["name"].as_str().unwrap_or_default();
        f.debug_tuple("Harness").field(&package).finish()
    }
}

fn urn(token: &str, name: &str) -> Urn {
    Urn::new("test", "test", token, name)
}

fn properties(value: &impl Serialize) -> Result<Map> {
    match to_value(value)? {
        Value::Object(properties) => Ok(properties),
        Value::Null => Ok(Map::new()),
        other => Err(Error::invalid_argument(format!(
            "properties must be an object, and these are {}",
            other.kind()
        ))),
    }
}

fn accepted(subject: &str, checked: CheckResponse) -> Result<Map> {
    match checked.failures.as_slice() {
        [] => Ok(checked.inputs),
        failures => Err(refusal(subject, failures)),
    }
}
