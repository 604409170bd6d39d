use async_trait::async_trait;
use ferrospan_property::Map;
use schemars::Schema;

use super::{Created, Outcome, Properties, schema_of};
use crate::{CheckFailure, Context, Error, Result};

/// One type of resource. Only [`create`](Self::create) is mandatory.
///
/// No method ever sees an unknown, and a preview changes nothing: it shows the inputs, with each
/// output unknown. A change is asked to stop through [`Context::cancelled`], on Ctrl-C and when the
/// user's `customTimeouts` has passed, and always runs to its end.
///
/// # Secrets
/// An input that arrives secret stays secret. If the struct does not declare it
/// [`Secret`](super::Secret), the code may have copied it anywhere, so all outputs become secret.
/// Secret text is masked in errors and in messages to the [`Context`], but not in an ID.
#[async_trait]
#[allow(unused_variables)]
pub trait Resource: Send + Sync + 'static {
    /// What the program sets. Its doc comment describes the resource.
    type Inputs: Properties;

    /// What the provider decides. The program can read these and the inputs; where both have a
    /// property, it reads this one.
    type Outputs: Properties;

    /// Creates an object.
    async fn create(
        &self,
        context: &Context,
        inputs: Self::Inputs,
    ) -> Outcome<Created<Self::Outputs>>;

    /// Finds what is wrong with inputs that have the right types. It waits until all are known,
    /// which may be after the preview. The default finds nothing.
    fn check(&self, inputs: &Self::Inputs) -> Vec<CheckFailure> {
        Vec::new()
    }

    /// Changes an object. Only inputs marked [`in_place`](super::in_place) differ from those of
    /// `old`.
    ///
    /// None differs when it repeats an update that failed, or when an `onError` hook retries a
    /// create that ended in [`Failure::Partial`](super::Failure::Partial). Success then says that the
    /// object is whole. The default fails, so that the next run replaces what the create left.
    async fn update(
        &self,
        context: &Context,
        old: State<Self>,
        inputs: Self::Inputs,
    ) -> Outcome<Self::Outputs> {
        let problem = "the resource has no `update`, with which to change an input marked `in_place` \
                       or to finish a create";
        Err(Error::internal(problem).into())
    }

    /// Deletes an object, which may be gone already. The default does nothing, which suits a
    /// resource that exists only in the state.
    async fn delete(&self, context: &Context, state: State<Self>) -> Result<()> {
        Ok(())
    }

    /// Reads an object for a refresh; `None` if it is gone. Return changed inputs too, so that the
    /// next update undoes the drift. The default finds no change.
    async fn read(&self, context: &Context, state: State<Self>) -> Result<Option<State<Self>>> {
        Ok(Some(state))
    }

    /// Reads an object that is not in the state, for an import or a program's `get`; `None` if there
    /// is none. Unimplemented by default.
    async fn import(&self, context: &Context, id: String) -> Result<Option<State<Self>>> {
        Err(Error::unimplemented("this resource cannot be imported"))
    }

    /// Whether a replacement deletes first. Say yes if the two objects could have one identity,
    /// since deleting the old one would erase the new. By default it creates first.
    fn delete_before_replace(&self) -> bool {
        false
    }

    /// Brings inputs and outputs that an earlier release stored, in one map, up to today's structs.
    /// It runs whenever state is loaded, so it must leave current state alone.
    fn upgrade(&self, stored: &mut Map) -> Result<()> {
        Ok(())
    }

    /// The JSON Schema of the inputs. Override it for a type that is described at run time, whose
    /// `Inputs` can be `serde_json::Value`.
    fn inputs_schema(&self) -> Schema {
        schema_of::<Self::Inputs>()
    }

    /// As [`inputs_schema`](Self::inputs_schema), for the outputs.
    fn outputs_schema(&self) -> Schema {
        schema_of::<Self::Outputs>()
    }
}

/// An object of the type `R`, as it was last seen.
#[non_exhaustive]
pub struct State<R: Resource + ?Sized> {
    /// Its ID.
    pub id: String,
    /// The inputs that describe it.
    pub inputs: R::Inputs,
    /// What the provider decided.
    pub outputs: R::Outputs,
}

impl<R: Resource + ?Sized> State<R> {
    /// The object `id`.
    pub fn new(id: impl Into<String>, inputs: R::Inputs, outputs: R::Outputs) -> Self {
        Self {
            id: id.into(),
            inputs,
            outputs,
        }
    }
}

/// Shows only the ID, since any property may have been secret.
impl<R: Resource + ?Sized> std::fmt::Debug for State<R> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let mut state = f.debug_struct("State");
        state.field("id", &self.id).finish_non_exhaustive()
    }
}
