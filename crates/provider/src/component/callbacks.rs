use std::sync::Arc;

use ferrospan_transforms::Callbacks;
use tokio::sync::OnceCell;

use crate::{CallRequest, ComponentContext, Context, Error, Result};

/// Serves the transforms of components and methods, from when the first of those runs.
#[derive(Default)]
pub(crate) struct CallbackServer(OnceCell<Arc<Callbacks>>);

impl CallbackServer {
    pub(super) async fn get(&self) -> Result<&Arc<Callbacks>> {
        let bind = || async { Callbacks::bind().await.map(Arc::new) };
        let bound = self.0.get_or_try_init(bind).await;
        bound.map_err(|error| Error::failed(format!("cannot listen on 127.0.0.1: {error}")))
    }

    /// The context of a method, which is about its receiver.
    pub(crate) async fn method_context(
        &self,
        context: &Context,
        request: &CallRequest,
    ) -> Result<ComponentContext> {
        let receiver = request.receiver().ok_or_else(|| {
            let method = &request.token;
            Error::invalid_argument(format!(
                "the method {method} needs its component as `__self__`"
            ))
        })?;
        let context = context.masking(&[&request.args]);
        ComponentContext::new(&context, self.get().await?, receiver.urn.clone(), None)
    }
}
