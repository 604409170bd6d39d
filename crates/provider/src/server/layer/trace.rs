use std::time::Instant;

use tower::ServiceExt;
use tracing::Instrument;
use tracing::field::Empty;

use crate::Result;
use crate::debug_log::Relay;
use crate::server::rpc::{Rpc, RpcService};

/// Gives the call a span, and records how it ended. The dispatcher names the call's resource or
/// function there, and no other part of a request or reply is recorded.
pub(super) async fn record(call: Rpc, inner: RpcService, relay: Option<Relay>) -> Result<Vec<u8>> {
    let span = tracing::debug_span!("call", method = ?call.method, urn = Empty, function = Empty);
    let started = Instant::now();
    let reply = inner.oneshot(call).instrument(span.clone()).await;
    let outcome = if reply.is_ok() { "answered" } else { "failed" };
    tracing::debug!(parent: &span, "{outcome} after {:.1?}", started.elapsed());
    // The reply may be the last thing that the engine waits for.
    if let Some(relay) = relay {
        relay.flush().await;
    }
    reply
}
