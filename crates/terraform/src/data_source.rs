use ferrospan_proto::tfplugin6 as wire;

use crate::diagnostic::triage;
use crate::rpc::{self, CLIENT_CAPABILITIES};
use crate::{Block, Diagnostic, Error, Kind, Provider, Type, Value};

/// One data source of a provider.
#[derive(Debug)]
pub struct DataSource {
    provider: Provider,
    name: String,
    block: Block,
    ty: Type,
}

impl Provider {
    /// Decodes the schema of one data source.
    pub async fn data_source(&self, name: &str) -> Result<DataSource, Error> {
        let block = self.block(Kind::DataSource, name).await?;
        Ok(DataSource {
            provider: self.clone(),
            name: name.to_owned(),
            ty: block.implied_type(),
            block,
        })
    }
}

impl DataSource {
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
        let request = wire::validate_data_resource_config::Request {
            type_name: self.name.clone(),
            config: Some(rpc::encode(config, &self.ty)?),
        };
        triage(self.provider.call(request).await?.diagnostics, warnings)
    }

    /// Reads the data source with validated, wholly known arguments.
    pub async fn read(
        &self,
        config: &Value,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Value, Error> {
        let request = wire::read_data_source::Request {
            type_name: self.name.clone(),
            config: Some(rpc::encode(config, &self.ty)?),
            provider_meta: self.provider.meta()?,
            client_capabilities: CLIENT_CAPABILITIES,
        };
        let reply = self.provider.call(request).await?;
        triage(reply.diagnostics, warnings)?;
        rpc::decode_result(reply.state, &self.ty)
    }
}
