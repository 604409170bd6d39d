use async_trait::async_trait;
use ferrospan_property::Map;
use serde_json::{Value as Json, json};

use super::model::{Model, Side, Source, Writer, refusal};
use super::secrecy::masked;
use super::{Properties, schema_of};
use crate::{ComponentContext, ComponentSchema, ConstructRequest, Error, Result};

/// A resource that is made of other resources: [`Component`](crate::Component) over structs.
///
/// Give a field the type [`Output`](super::Output) if it may come from another resource. Any other
/// takes only a known value, and no secret unless it is a [`Secret`](super::Secret).
#[async_trait]
pub trait Component: Send + Sync + 'static {
    /// What the program sets. Its doc comment describes the component.
    type Inputs: Properties;

    /// What the program can read.
    type Outputs: Properties;

    /// Registers the children. It runs in every preview and update.
    async fn construct(
        &self,
        context: &ComponentContext,
        inputs: Self::Inputs,
    ) -> Result<Self::Outputs>;
}

/// A typed component as an untyped one.
pub(super) struct Constructor<C> {
    component: C,
    token: String,
    definition: Json,
    pub(super) inputs: Model,
    pub(super) outputs: Model,
}

impl<C: Component> Constructor<C> {
    pub(super) fn new(token: &str, name: &str, component: C, writer: &mut Writer) -> Self {
        let inputs = Model::read(&schema_of::<C::Inputs>(), name);
        let outputs = Model::read(&schema_of::<C::Outputs>(), name);
        Self {
            component,
            token: token.to_owned(),
            definition: json!(writer.resource((&inputs, Side::ComponentInput), &[&outputs])),
            inputs,
            outputs,
        }
    }
}

#[async_trait]
impl<C: Component> crate::Component for Constructor<C> {
    fn token(&self) -> &str {
        &self.token
    }

    fn schema(&self) -> ComponentSchema {
        ComponentSchema::new(self.definition.clone())
    }

    async fn construct(
        &self,
        context: &ComponentContext,
        mut request: ConstructRequest,
    ) -> Result<Map> {
        let checked = self.inputs.check(&mut request.inputs, Source::Caller);
        let subject = || format!("the inputs of {} '{}' are", self.token, request.urn.name());
        let inputs = checked.map_err(|failures| refusal(&subject(), &failures))?;
        let inputs = inputs.ok_or_else(|| Error::internal(format!("{} unknown", subject())))?;
        let outputs = self.component.construct(context, inputs).await;
        let outputs = outputs.map_err(|error| masked(error, &[&request.inputs]))?;
        self.outputs.encode(&outputs)
    }
}
