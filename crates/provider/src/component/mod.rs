//! Components: resources that are made of other resources.

mod callbacks;
mod context;
mod provider;
mod schema;

use async_trait::async_trait;
use ferrospan_property::Map;

pub(crate) use self::callbacks::CallbackServer;
pub use self::context::ComponentContext;
pub use self::provider::Components;
pub use self::schema::ComponentSchema;
use crate::provider::unsupported;
use crate::{CallRequest, CallResponse, ConstructRequest, Result};

/// One type of component, which [`Components`] serves.
#[async_trait]
#[allow(unused_variables)]
pub trait Component: Send + Sync + 'static {
    /// The type, such as `acme:index:Database`.
    fn token(&self) -> &str;

    /// Its part of the package schema.
    fn schema(&self) -> ComponentSchema;

    /// Registers the children, and returns the outputs. It runs in every preview and update, and
    /// not in a refresh or destroy that skips the program. An error aborts the deployment.
    ///
    /// The component itself is registered, with the caller's options, when the context first needs
    /// it, so an error before that registers nothing. Its outputs are stored, but for those that
    /// hold one of the context's handles, which only the caller receives. Its inputs are not.
    async fn construct(&self, context: &ComponentContext, request: ConstructRequest)
    -> Result<Map>;

    /// Runs the method `<token>/<name>` of the component that `context` is about. Unimplemented by
    /// default.
    async fn call(&self, context: &ComponentContext, request: CallRequest) -> Result<CallResponse> {
        Err(unsupported("call", &request.token))
    }
}
