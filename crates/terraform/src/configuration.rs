//! Validating and applying a provider's configuration.
//!
//! An SDKv2 provider checks every one of its resource schemas while it validates a configuration,
//! which takes seconds for a large one. So a clean result is remembered, and suffices to plan and
//! read. But validation can depend on the environment too, so it runs for real before any change.

use ferrospan_proto::tfplugin6 as wire;

use crate::diagnostic::triage;
use crate::rpc::{self, CLIENT_CAPABILITIES};
use crate::schema::index::Index;
use crate::{Block, Diagnostic, Error, Kind, Provider, Type, Value};

/// Providers gate features on this. It names the release whose part we play.
const TERRAFORM_VERSION: &str = "1.12.0+ferrospan";

/// A provider's own settings.
#[derive(Debug)]
pub struct Configuration {
    provider: Provider,
    block: Block,
    ty: Type,
}

#[derive(Default)]
pub(crate) struct ConfigState {
    /// What the process was configured with.
    applied: Option<wire::DynamicValue>,
    /// What the process itself last found valid.
    verified: Option<wire::DynamicValue>,
}

impl Provider {
    /// Decodes the schema of the provider's settings.
    pub async fn configuration(&self) -> Result<Configuration, Error> {
        let schema = self.look_up(
            Kind::Resource,
            "the provider's settings",
            Index::configuration,
        );
        let block = schema.await?.block;
        Ok(Configuration {
            provider: self.clone(),
            ty: block.implied_type(),
            block,
        })
    }

    /// Must succeed before a remote object is changed.
    pub(crate) async fn verify_configuration(&self) -> Result<(), Error> {
        let mut state = self.0.config.lock().await;
        let applied = state.applied.clone().ok_or(Error::NotConfigured)?;
        self.verify(&mut state, applied).await.map(|_| ())
    }

    /// Has the process validate `config`, and returns its warnings, unless it has done so already.
    async fn verify(
        &self,
        state: &mut ConfigState,
        config: wire::DynamicValue,
    ) -> Result<Option<Vec<Diagnostic>>, Error> {
        let config = Some(config);
        if state.verified == config {
            return Ok(None);
        }
        let request = wire::validate_provider_config::Request {
            config: config.clone(),
        };
        let mut warnings = Vec::new();
        triage(self.call(request).await?.diagnostics, &mut warnings)?;
        state.verified = config;
        Ok(Some(warnings))
    }
}

impl Configuration {
    /// The settings that the provider takes.
    pub fn block(&self) -> &Block {
        &self.block
    }

    /// Checks a configuration, which may hold unknowns.
    pub async fn validate(
        &self,
        config: &Value,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<(), Error> {
        let encoded = rpc::encode(config, &self.ty)?;
        let cache = self.provider.0.cache.as_ref();
        if let Some(recalled) = cache.and_then(|cache| cache.recall_validation(&encoded.msgpack)) {
            warnings.extend(recalled);
            return Ok(());
        }
        let mut state = self.provider.0.config.lock().await;
        let Some(found) = self.provider.verify(&mut state, encoded.clone()).await? else {
            return Ok(());
        };
        if let Some(cache) = cache
            && let Err(error) = cache.remember_validation(config, &encoded.msgpack, &found)
        {
            tracing::debug!(%error, "the validation was not cached");
        }
        warnings.extend(found);
        Ok(())
    }

    /// What the provider finds wrong with its own schemas. Only SDKv2 has such a check; the
    /// Framework's fails the schema call instead.
    pub async fn self_check(&self) -> Result<Vec<Diagnostic>, Error> {
        let config = Some(rpc::encode(&self.block.empty_value(), &self.ty)?);
        let reply = self
            .provider
            .call(wire::validate_provider_config::Request { config })
            .await?;
        let mut errors = match triage(reply.diagnostics, &mut Vec::new()) {
            Err(Error::Diagnostics(errors)) => errors,
            _ => Vec::new(),
        };
        // The others are about the empty configuration.
        errors.retain(|error| error.summary == "InternalValidate");
        Ok(errors)
    }

    /// Validates a configuration and hands it to the provider. Only the second step adds warnings.
    pub async fn apply(&self, config: &Value, warnings: &mut Vec<Diagnostic>) -> Result<(), Error> {
        self.validate(config, &mut Vec::new()).await?;
        let config = Some(rpc::encode(config, &self.ty)?);
        let request = wire::configure_provider::Request {
            terraform_version: TERRAFORM_VERSION.into(),
            config: config.clone(),
            client_capabilities: CLIENT_CAPABILITIES,
        };
        triage(self.provider.call(request).await?.diagnostics, warnings)?;
        self.provider.0.config.lock().await.applied = config;
        Ok(())
    }
}
