//! Renewing and closing ephemeral resources, such as tokens.

use std::time::{Duration, SystemTime};

use ferrospan_proto::tfplugin6 as wire;
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::task::JoinSet;

use crate::diagnostic::triage;
use crate::{Error, Provider};

/// Keeps a provider whose deadline has always passed already from being called in a tight loop.
const MIN_RENEWAL_INTERVAL: Duration = Duration::from_millis(100);
const CLOSE_TIMEOUT: Duration = Duration::from_secs(2);

/// The open ephemeral resources of one provider, each with a task that renews and closes it.
#[derive(Default)]
pub(crate) struct Leases {
    keepers: Mutex<JoinSet<()>>,
    closing: watch::Sender<bool>,
}

pub(crate) struct Lease {
    pub(crate) provider: Provider,
    pub(crate) type_name: String,
    pub(crate) private: Option<Vec<u8>>,
    pub(crate) renew_at: Option<SystemTime>,
}

impl Leases {
    pub(crate) fn hold(&self, lease: Lease, on_failure: impl Fn(Error) + Send + Sync + 'static) {
        let keeper = lease.keep(self.closing.subscribe(), on_failure);
        self.keepers.lock().spawn(keeper);
    }

    pub(crate) async fn close_all(&self) {
        self.closing.send_replace(true);
        let mut keepers = std::mem::take(&mut *self.keepers.lock());
        let closed = async { while keepers.join_next().await.is_some() {} };
        let _ = tokio::time::timeout(CLOSE_TIMEOUT, closed).await;
    }
}

impl Lease {
    async fn keep(mut self, mut closing: watch::Receiver<bool>, on_failure: impl Fn(Error)) {
        loop {
            let wait = match self.renew_at.take() {
                Some(time) => time.duration_since(SystemTime::now()).unwrap_or_default(),
                None => Duration::MAX,
            };
            let closed = closing.wait_for(|closing| *closing);
            if tokio::time::timeout(wait.max(MIN_RENEWAL_INTERVAL), closed)
                .await
                .is_ok()
            {
                return self.close().await.unwrap_or_else(on_failure);
            }
            self.renew().await.unwrap_or_else(&on_failure);
        }
    }

    async fn renew(&mut self) -> Result<(), Error> {
        let request = wire::renew_ephemeral_resource::Request {
            type_name: self.type_name.clone(),
            private: self.private.clone(),
        };
        let reply = self.provider.call(request).await?;
        triage(reply.diagnostics, &mut Vec::new())?;
        self.private = reply.private;
        self.renew_at = reply.renew_at.and_then(|time| time.try_into().ok());
        Ok(())
    }

    async fn close(self) -> Result<(), Error> {
        let Self {
            provider,
            type_name,
            private,
            ..
        } = self;
        let reply = provider
            .call(wire::close_ephemeral_resource::Request { type_name, private })
            .await?;
        triage(reply.diagnostics, &mut Vec::new())
    }
}
