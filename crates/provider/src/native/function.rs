use async_trait::async_trait;
use serde_json::{Value as Json, json};

use super::model::{Model, Side, Source, Writer};
use super::secrecy::{Mask, secret_if};
use super::{Properties, schema_of};
use crate::{CheckFailure, Context, InvokeRequest, InvokeResponse, Provider, Result};

/// A function that programs can call. Secrets are kept as for a [`Resource`](super::Resource).
#[async_trait]
pub trait Function: Send + Sync + 'static {
    /// Its arguments. Their doc comment describes the function.
    type Inputs: Properties;

    /// Its result.
    type Outputs: Properties;

    /// Runs it. Previews do too, so it must change nothing.
    async fn invoke(&self, context: &Context, inputs: Self::Inputs) -> Result<Self::Outputs>;
}

/// A typed function as a provider of nothing else.
pub(super) struct Invoker<F> {
    function: F,
    pub(super) inputs: Model,
    pub(super) outputs: Model,
}

impl<F: Function> Invoker<F> {
    pub(super) fn new(name: &str, function: F) -> Self {
        Self {
            function,
            inputs: Model::read(&schema_of::<F::Inputs>(), name),
            outputs: Model::read(&schema_of::<F::Outputs>(), name),
        }
    }

    pub(super) fn schema(&self, writer: &mut Writer) -> Json {
        let mut function = json!({
            "inputs": writer.properties(&self.inputs, Side::Input),
            "outputs": writer.properties(&self.outputs, Side::Output),
        });
        let inputs = function["inputs"].as_object_mut();
        if let Some(description) = inputs.and_then(|inputs| inputs.remove("description")) {
            function["description"] = description;
        }
        function
    }
}

#[async_trait]
impl<F: Function> Provider for Invoker<F> {
    async fn invoke(&self, context: &Context, request: InvokeRequest) -> Result<InvokeResponse> {
        let mut args = request.args;
        let inputs = match self.inputs.check(&mut args, Source::Program) {
            Ok(Some(inputs)) => inputs,
            Ok(None) => {
                let failure = CheckFailure::new("a function's arguments must all be known");
                return Ok(InvokeResponse::failed(vec![failure]));
            }
            Err(failures) => return Ok(InvokeResponse::failed(failures)),
        };
        let result = self.function.invoke(context, inputs).await;
        let result = result.map_err(|error| Mask::of(&[&args]).error(error))?;
        let is_secret = self.inputs.has_undeclared_secret(&args);
        let result = secret_if(self.outputs.encode(&result)?, is_secret);
        Ok(InvokeResponse::new(result))
    }
}
