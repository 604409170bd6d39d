use ferrospan_proto::tfplugin6 as wire;

use crate::diagnostic::triage;
use crate::lease::Lease;
use crate::rpc::{self, CLIENT_CAPABILITIES};
use crate::{Block, Diagnostic, Error, Kind, Provider, Type, Value, deferral};

/// A data source or an ephemeral resource type. Each turns arguments into a result, and has no state.
#[derive(Debug)]
pub struct Query {
    provider: Provider,
    is_ephemeral: bool,
    name: String,
    block: Block,
    ty: Type,
}

impl Provider {
    /// Decodes the schema of one [`Kind::DataSource`] or [`Kind::Ephemeral`].
    pub async fn query(&self, kind: Kind, name: &str) -> Result<Query, Error> {
        let block = self.block(kind, name).await?;
        Ok(Query {
            provider: self.clone(),
            is_ephemeral: kind == Kind::Ephemeral,
            name: name.to_owned(),
            ty: block.implied_type(),
            block,
        })
    }
}

impl Query {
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
        let (type_name, config) = (self.name.clone(), Some(rpc::encode(config, &self.ty)?));
        if self.is_ephemeral {
            let request = wire::validate_ephemeral_resource_config::Request { type_name, config };
            return triage(self.provider.call(request).await?.diagnostics, warnings);
        }
        let request = wire::validate_data_resource_config::Request { type_name, config };
        triage(self.provider.call(request).await?.diagnostics, warnings)
    }

    /// Reads the data source or opens the ephemeral resource, with validated, wholly known arguments.
    ///
    /// An ephemeral resource is renewed whenever the provider asks, until [`Provider::shut_down`]
    /// closes it. `on_lease_failure` is called if either goes wrong.
    pub async fn run(
        &self,
        config: &Value,
        warnings: &mut Vec<Diagnostic>,
        on_lease_failure: impl Fn(Error) + Send + Sync + 'static,
    ) -> Result<Value, Error> {
        let (type_name, config) = (self.name.clone(), Some(rpc::encode(config, &self.ty)?));
        if !self.is_ephemeral {
            let request = wire::read_data_source::Request {
                type_name,
                config,
                provider_meta: self.provider.meta()?,
                client_capabilities: CLIENT_CAPABILITIES,
            };
            let reply = self.provider.call(request).await?;
            triage(reply.diagnostics, warnings)?;
            deferral::refuse::<wire::read_data_source::Request>(reply.deferred)?;
            return rpc::decode_result(reply.state, &self.ty);
        }
        let request = wire::open_ephemeral_resource::Request {
            type_name,
            config,
            client_capabilities: CLIENT_CAPABILITIES,
        };
        let reply = self.provider.call(request).await?;
        triage(reply.diagnostics, warnings)?;
        deferral::refuse::<wire::open_ephemeral_resource::Request>(reply.deferred)?;
        let lease = Lease {
            provider: self.provider.clone(),
            type_name: self.name.clone(),
            private: reply.private,
            renew_at: reply.renew_at.and_then(|time| time.try_into().ok()),
        };
        self.provider.0.leases.hold(lease, on_lease_failure);
        rpc::decode_result(reply.result, &self.ty)
    }
}
