use std::sync::Arc;

use async_trait::async_trait;

use super::model::{Model, Source};
use super::secrecy::masked;
use super::{Properties, schema_of};
use crate::component::CallbackServer;
use crate::{
    CallRequest, CallResponse, ComponentContext, Context, Error, Provider, RegisteredResource,
    Result,
};

/// A method of a resource or a component. Its structs follow the rules of a
/// [`Component`](super::Component)'s.
#[async_trait]
pub trait Method: Send + Sync + 'static {
    /// Its arguments, without the receiver. Their doc comment describes the method.
    type Inputs: Properties;

    /// Its result.
    type Outputs: Properties;

    /// Runs it, in previews too. What it registers becomes a child of `receiver`.
    async fn call(
        &self,
        context: &ComponentContext,
        receiver: RegisteredResource,
        inputs: Self::Inputs,
    ) -> Result<Self::Outputs>;
}

/// A typed method as a provider of nothing else.
pub(super) struct MethodCaller<M> {
    method: M,
    callbacks: Arc<CallbackServer>,
    pub(super) inputs: Model,
    pub(super) outputs: Model,
}

impl<M: Method> MethodCaller<M> {
    pub(super) fn new(name: &str, method: M, callbacks: Arc<CallbackServer>) -> Self {
        Self {
            method,
            callbacks,
            inputs: Model::read(&schema_of::<M::Inputs>(), name),
            outputs: Model::read(&schema_of::<M::Outputs>(), name),
        }
    }
}

#[async_trait]
impl<M: Method> Provider for MethodCaller<M> {
    async fn call(&self, context: &Context, mut request: CallRequest) -> Result<CallResponse> {
        let context = self.callbacks.method_context(context, &request).await?;
        request.args.remove(CallRequest::RECEIVER);
        let inputs = match self.inputs.check(&mut request.args, Source::Caller) {
            Ok(inputs) => inputs.ok_or_else(|| Error::internal("the arguments are unknown"))?,
            Err(failures) => return Ok(CallResponse::failed(failures)),
        };
        let urn = context.urn();
        let unregistered =
            || Error::failed_precondition(format!("{urn} is not registered in this run"));
        let receiver = context.find(urn).await?.ok_or_else(unregistered)?;
        let stored = receiver.outputs.clone();
        let result = self.method.call(&context, receiver, inputs).await;
        let result = result.map_err(|error| masked(error, &[&request.args, &stored]))?;
        self.outputs.encode(&result).map(CallResponse::new)
    }
}
