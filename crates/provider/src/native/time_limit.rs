use std::pin::pin;
use std::time::Duration;

use tokio_util::sync::CancellationToken;

use crate::Context;

/// Asks an operation to stop once the user's timeout has passed.
pub(super) struct TimeLimit {
    token: CancellationToken,
    timeout: Option<Duration>,
}

impl TimeLimit {
    /// The context to give the operation, and the limit to run it under.
    pub(super) fn on(context: &Context, timeout: Option<Duration>) -> (Context, Self) {
        let token = context.cancellation_token();
        let limited = context.clone().with_cancellation(token.clone());
        (limited, Self { token, timeout })
    }

    pub(super) async fn run<T>(self, operation: impl Future<Output = T>) -> T {
        let mut operation = pin!(operation);
        if let Some(timeout) = self.timeout {
            match tokio::time::timeout(timeout, &mut operation).await {
                Ok(ended) => return ended,
                Err(_) => self.token.cancel(),
            }
        }
        operation.await
    }
}
