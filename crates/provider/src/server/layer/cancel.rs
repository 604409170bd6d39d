use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::time::timeout;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tower::ServiceExt;

use crate::server::rpc::{Rpc, RpcMethod, RpcService};
use crate::{Error, Result};

/// How long the provider's hook may delay the reply to `Cancel`. The engine reports a crash if
/// that takes five seconds.
const CANCEL_GRACE: Duration = Duration::from_secs(1);

/// The calls that are running, and the means to stop them.
///
/// `Cancel` reaches the calls in flight and no later ones, since an attached process goes on to
/// serve other runs. A create, update or delete is told through its token, and runs to its end on
/// a task of its own, whatever becomes of its client. Any other call is dropped.
pub(crate) struct InFlight {
    closed: CancellationToken,
    /// The child of `closed` that the next `Cancel` fires and replaces.
    current: Mutex<CancellationToken>,
    changes: TaskTracker,
}

impl InFlight {
    pub(crate) fn new() -> Self {
        let closed = CancellationToken::new();
        Self {
            current: Mutex::new(closed.child_token()),
            closed,
            changes: TaskTracker::new(),
        }
    }

    /// Cancels every call, present and future.
    pub(crate) fn close(&self) {
        self.closed.cancel();
        self.changes.close();
    }

    pub(crate) fn closed(&self) -> impl Future<Output = ()> + use<> {
        self.closed.clone().cancelled_owned()
    }

    /// Waits until this is closed and no change is running.
    pub(crate) async fn changes_ended(&self) {
        self.changes.wait().await;
    }

    pub(super) async fn run(self: Arc<Self>, mut call: Rpc, inner: RpcService) -> Result<Vec<u8>> {
        if call.method == RpcMethod::Cancel {
            return Ok(self.cancel(call, inner).await);
        }
        let token = self.current.lock().clone();
        call.cancellation = token.clone();
        if !call.method.is_change() {
            let reply = token.run_until_cancelled(inner.oneshot(call)).await;
            return reply.unwrap_or_else(|| Err(Error::cancelled()));
        }
        // Checked once tracked, so that a shutdown either waits for the change or prevents it.
        let change = self.changes.spawn(async move {
            if token.is_cancelled() {
                return Err(Error::cancelled());
            }
            inner.oneshot(call).await
        });
        change.await.map_err(Error::internal)?
    }

    /// Always succeeds, with the encoding of an empty message.
    async fn cancel(&self, call: Rpc, inner: RpcService) -> Vec<u8> {
        std::mem::replace(&mut *self.current.lock(), self.closed.child_token()).cancel();
        let _ = timeout(CANCEL_GRACE, tokio::spawn(inner.oneshot(call))).await;
        Vec::new()
    }
}
