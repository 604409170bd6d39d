use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;
use tower::ServiceExt;

use crate::error::panic_message;
use crate::server::rpc::{Rpc, RpcService};
use crate::{Error, Result};

/// Makes a panic fail its own call only, so that other changes in flight still reach the state.
pub(super) async fn capture(call: Rpc, inner: RpcService) -> Result<Vec<u8>> {
    let method = call.method;
    let outcome = AssertUnwindSafe(inner.oneshot(call)).catch_unwind().await;
    outcome.unwrap_or_else(|payload| {
        let advice = if method.is_change() {
            " It may have changed the resource first, so check that before you try again."
        } else {
            ""
        };
        let cause = panic_message(&*payload);
        Err(Error::internal(format!(
            "the provider panicked in {method:?}: {cause}. This is a bug in the provider.{advice}"
        )))
    })
}
