//! What is particular to Unix.

use std::io;

use tokio::signal::unix::{SignalKind, signal};

/// Starts catching SIGINT and SIGTERM now, and returns a future of the first to arrive.
pub(super) fn termination() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut terminate = signal(SignalKind::terminate())?;
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    })
}
