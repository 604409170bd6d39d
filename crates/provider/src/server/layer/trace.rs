use std::time::Instant;

use tower::ServiceExt;
use tracing::Instrument;

use crate::Result;
use crate::server::call::{Call, CallService};

/// Gives the call a span, and records how it ended. No part of a request or reply is recorded.
pub(super) async fn record(call: Call, inner: CallService) -> Result<Vec<u8>> {
    let span = tracing::debug_span!("call", method = ?call.method);
    let started = Instant::now();
    let reply = inner.oneshot(call).instrument(span.clone()).await;
    tracing::debug!(parent: span, elapsed = ?started.elapsed(), ok = reply.is_ok(), "answered");
    reply
}
