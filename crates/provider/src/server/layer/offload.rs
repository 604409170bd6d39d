use std::thread;

use tokio::runtime::Handle;
use tokio::sync::oneshot;
use tower::ServiceExt;

use crate::server::rpc::{Rpc, RpcMethod, RpcService};
use crate::{Error, Result};

/// Below this, handing a call to another thread costs more than the call's own work.
const MIN_LARGE_REQUEST_BYTES: usize = 16 << 10;

/// That of a main thread, since values are walked by recursion.
const STACK_BYTES: usize = 8 << 20;

/// Gives a call that may compute for long a thread of its own, so that the thread which does the I/O
/// goes on answering `Cancel` and other resources' calls.
pub(super) async fn move_large_call(call: Rpc, inner: RpcService) -> Result<Vec<u8>> {
    let may_reply_at_length = matches!(
        call.method,
        RpcMethod::GetSchema | RpcMethod::GetMapping | RpcMethod::Invoke
    );
    if call.body.len() < MIN_LARGE_REQUEST_BYTES && !may_reply_at_length {
        return inner.oneshot(call).await;
    }
    let (runtime, (mut sender, reply)) = (Handle::current(), oneshot::channel());
    let answer = async move {
        // A call that is dropped here is dropped there.
        let answered = tokio::select! {
            answered = inner.oneshot(call) => answered,
            () = sender.closed() => return,
        };
        let _ = sender.send(answered);
    };
    // Not the runtime's pool, which calls that wait for a slow provider could use up.
    let thread = thread::Builder::new().stack_size(STACK_BYTES);
    thread
        .spawn(move || runtime.block_on(answer))
        .map_err(|error| Error::failed(format!("cannot start a thread for the call: {error}")))?;
    reply.await.map_err(Error::internal)?
}
