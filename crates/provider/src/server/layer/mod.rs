//! What happens around every call. Each layer is a function of the call and the service within.

mod cancel;
mod limit;
mod offload;
mod panic;
mod trace;

use std::sync::Arc;

use tower::layer::layer_fn;
use tower::{Layer, ServiceBuilder, service_fn};

pub(super) use self::cancel::InFlight;
use super::dispatch::Dispatcher;
use super::rpc::{Rpc, RpcService};
use crate::Result;
use crate::debug_log::Relay;

/// A layer that a team has added.
pub(super) type Added = Box<dyn FnOnce(RpcService) -> RpcService + Send + Sync>;

/// The whole stack, outermost first.
pub(super) fn stack(
    dispatcher: Dispatcher,
    in_flight: Arc<InFlight>,
    relay: Option<Relay>,
    added: Vec<Added>,
) -> RpcService {
    let dispatcher = Arc::new(dispatcher);
    let dispatch = service_fn(move |call| dispatcher.clone().dispatch(call));
    let added = added.into_iter().rev();
    ServiceBuilder::new()
        .layer(around(move |call, inner| {
            in_flight.clone().run(call, inner)
        }))
        .layer(around(offload::move_large_call))
        // Below cancellation, so that a change is traced to its end even if its client has left.
        .layer(around(move |call, inner| {
            trace::record(call, inner, relay.clone())
        }))
        .layer(around(limit::refuse_large_reply))
        .layer(around(panic::capture))
        .service(added.fold(RpcService::new(dispatch), |inner, wrap| wrap(inner)))
}

fn around<F, R>(wrap: F) -> impl Layer<RpcService, Service = RpcService>
where
    F: Fn(Rpc, RpcService) -> R + Clone + Send + Sync + 'static,
    R: Future<Output = Result<Vec<u8>>> + Send + 'static,
{
    layer_fn(move |inner: RpcService| {
        let wrap = wrap.clone();
        RpcService::new(service_fn(move |call| wrap(call, inner.clone())))
    })
}
