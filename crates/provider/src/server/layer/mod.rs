//! What happens around every call. Each layer is a function of the call and the service within.

mod cancel;
mod limit;
mod panic;
mod trace;

use std::sync::Arc;

use tower::layer::layer_fn;
use tower::{Layer, ServiceBuilder, service_fn};

pub(super) use self::cancel::InFlight;
use super::call::{Call, CallService};
use super::dispatch::Dispatcher;
use crate::Result;

/// The whole stack, outermost first.
pub(super) fn stack(dispatcher: Dispatcher, in_flight: Arc<InFlight>) -> CallService {
    let dispatcher = Arc::new(dispatcher);
    let dispatch = service_fn(move |call| dispatcher.clone().dispatch(call));
    ServiceBuilder::new()
        .layer(around(move |call, inner| {
            in_flight.clone().run(call, inner)
        }))
        // Below cancellation, so that a change is traced to its end even if its client has left.
        .layer(around(trace::record))
        .layer(around(limit::refuse_large_reply))
        .layer(around(panic::capture))
        .service(CallService::new(dispatch))
}

fn around<F, R>(wrap: F) -> impl Layer<CallService, Service = CallService>
where
    F: Fn(Call, CallService) -> R + Clone + Send + Sync + 'static,
    R: Future<Output = Result<Vec<u8>>> + Send + 'static,
{
    layer_fn(move |inner: CallService| {
        let wrap = wrap.clone();
        CallService::new(service_fn(move |call| wrap(call, inner.clone())))
    })
}
