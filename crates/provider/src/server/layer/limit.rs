use tower::ServiceExt;

use crate::server::rpc::{Rpc, RpcService};
use crate::{Error, MAX_MESSAGE_BYTES, Result};

/// Replaces a reply that the engine would refuse with an error that says why.
pub(super) async fn refuse_large_reply(call: Rpc, inner: RpcService) -> Result<Vec<u8>> {
    let method = call.method;
    let reply = inner.oneshot(call).await?;
    if reply.len() > MAX_MESSAGE_BYTES {
        let (size, limit) = (reply.len().div_ceil(1 << 20), MAX_MESSAGE_BYTES >> 20);
        return Err(Error::failed(format!(
            "the reply to {method:?} takes {size} MiB, and Pulumi accepts at most {limit} MiB"
        )));
    }
    Ok(reply)
}
