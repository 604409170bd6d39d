use async_trait::async_trait;

use super::model::{Model, Source};
use super::secrecy::{masked, secret_if};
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
        let result = self
            .function
            .invoke(&context.masking(&[&args]), inputs)
            .await;
        let result = result.map_err(|error| masked(error, &[&args]))?;
        let is_secret = self.inputs.has_undeclared_secret(&args);
        let result = secret_if(self.outputs.encode(&result)?, is_secret);
        Ok(InvokeResponse::new(result))
    }
}
