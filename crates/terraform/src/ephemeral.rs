//! Ephemeral resources: short-lived values, such as tokens, that no state may keep.

use std::sync::{Mutex, PoisonError};
use std::time::{Duration, SystemTime};

use ferrospan_proto::tfplugin6 as wire;
use tokio::sync::watch;
use tokio::task::JoinSet;

use crate::diagnostic::triage;
use crate::rpc::{self, CLIENT_CAPABILITIES};
use crate::{Block, Diagnostic, Error, Kind, Provider, Type, Value};

/// Keeps a provider whose deadline has always passed already from being called in a tight loop.
const MIN_RENEWAL_INTERVAL: Duration = Duration::from_millis(100);
const CLOSE_TIMEOUT: Duration = Duration::from_secs(2);

/// One ephemeral resource type of a provider.
#[derive(Debug)]
pub struct Ephemeral {
    provider: Provider,
    name: String,
    block: Block,
    ty: Type,
}

/// The open ephemeral resources of one provider, each with a task that renews and closes it.
#[derive(Default)]
pub(crate) struct Leases {
    keepers: Mutex<JoinSet<()>>,
    closing: watch::Sender<bool>,
}

struct Lease {
    provider: Provider,
    type_name: String,
    private: Option<Vec<u8>>,
    renew_at: Option<SystemTime>,
}

impl Provider {
    /// Decodes the schema of one ephemeral resource type.
    pub async fn ephemeral(&self, name: &str) -> Result<Ephemeral, Error> {
        let block = self.block(Kind::Ephemeral, name).await?;
        Ok(Ephemeral {
            provider: self.clone(),
            name: name.to_owned(),
            ty: block.implied_type(),
            block,
        })
    }
}

impl Ephemeral {
    /// The arguments and results.
    pub fn block(&self) -> &Block {
        &self.block
    }

    /// Checks the arguments, which may hold unknowns.
    pub async fn validate(
        &self,
        config: &Value,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<(), Error> {
        let request = wire::validate_ephemeral_resource_config::Request {
            type_name: self.name.clone(),
            config: Some(rpc::encode(config, &self.ty)?),
        };
        triage(self.provider.call(request).await?.diagnostics, warnings)
    }

    /// Opens one, with validated, wholly known arguments. It is renewed whenever the provider asks,
    /// until [`Provider::shut_down`] closes it. `on_failure` hears if either goes wrong.
    pub async fn open(
        &self,
        config: &Value,
        warnings: &mut Vec<Diagnostic>,
        on_failure: impl Fn(Error) + Send + Sync + 'static,
    ) -> Result<Value, Error> {
        let request = wire::open_ephemeral_resource::Request {
            type_name: self.name.clone(),
            config: Some(rpc::encode(config, &self.ty)?),
            client_capabilities: CLIENT_CAPABILITIES,
        };
        let reply = self.provider.call(request).await?;
        triage(reply.diagnostics, warnings)?;
        let lease = Lease {
            provider: self.provider.clone(),
            type_name: self.name.clone(),
            private: reply.private,
            renew_at: reply.renew_at.and_then(|time| time.try_into().ok()),
        };
        let leases = &self.provider.0.leases;
        let keeper = lease.keep(leases.closing.subscribe(), on_failure);
        leases
            .keepers
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .spawn(keeper);
        rpc::decode_result(reply.result, &self.ty)
    }
}

impl Leases {
    pub(crate) async fn close_all(&self) {
        self.closing.send_replace(true);
        let mut keepers =
            std::mem::take(&mut *self.keepers.lock().unwrap_or_else(PoisonError::into_inner));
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
