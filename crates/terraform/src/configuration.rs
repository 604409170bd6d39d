//! Validating and applying a provider's configuration.
//!
//! An SDKv2 provider checks every one of its resource schemas while it validates a configuration,
//! which takes seconds for a large one. So a clean result is remembered, and suffices to plan and
//! read. But validation can depend on the provider's environment and working folder too, so a change
//! needs a result from the same ones. Without it, validation runs in the background.

use std::io;

use ferrospan_proto::tfplugin6 as wire;
use tracing::Instrument;

use crate::diagnostic::triage;
use crate::rpc::{self, CLIENT_CAPABILITIES, Connection};
use crate::schema::index::Index;
use crate::{Block, Diagnostic, Error, Kind, Provider, Type, Value, process};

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
    /// What was last found valid, by this process or by one in the same surroundings.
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

    /// Gives another process the configuration of the first. Its warnings have been heard already.
    pub(crate) async fn configure_likewise(&self, connection: &Connection) -> Result<(), Error> {
        self.verify_configuration().await?;
        let applied = self.0.config.lock().await.applied.clone();
        let reply = connection.call(configure_request(applied)).await?;
        triage(reply.diagnostics, &mut Vec::new())
    }

    /// Has the process validate `config`, and returns its warnings, unless it has done so already.
    async fn verify(
        &self,
        state: &mut ConfigState,
        config: wire::DynamicValue,
    ) -> Result<Option<Vec<Diagnostic>>, Error> {
        if state.verified.as_ref() == Some(&config) {
            return Ok(None);
        }
        let reply = self.call(validate_request(config.clone())).await?;
        self.accept(state, config, reply).map(Some)
    }

    /// Verifies the applied configuration before a change asks for that. A failure is left for the
    /// change to meet again and report, since a preview has no need of the result.
    async fn verify_ahead(self) -> Option<()> {
        let mut state = self.0.config.lock().await;
        let config = state.applied.clone();
        let config = config.filter(|it| state.verified.as_ref() != Some(it))?;
        let connection = self.connection().await.ok()?;
        let reply = connection.attempt(validate_request(config.clone())).await?;
        self.accept(&mut state, config, reply).ok().map(|_| ())
    }

    /// Records a validation that found no error, and returns its warnings.
    fn accept(
        &self,
        state: &mut ConfigState,
        config: wire::DynamicValue,
        reply: wire::validate_provider_config::Response,
    ) -> Result<Vec<Diagnostic>, Error> {
        let mut warnings = Vec::new();
        triage(reply.diagnostics, &mut warnings)?;
        if let Some(cache) = &self.0.cache {
            let remembered = cache
                .remember_validation(&config.msgpack, &warnings)
                .and_then(|()| cache.remember_validation(&self.in_surroundings(&config)?, &[]));
            if let Err(error) = remembered {
                tracing::debug!("the validation cannot be cached: {error}");
            }
        }
        state.verified = Some(config);
        Ok(warnings)
    }

    /// Whether a process in the same surroundings has found `config` valid.
    fn was_verified_here(&self, config: &wire::DynamicValue) -> bool {
        self.0.cache.as_ref().is_some_and(|cache| {
            let subject = self.in_surroundings(config);
            subject.is_ok_and(|subject| cache.recall_validation(&subject).is_some())
        })
    }

    /// MessagePack marks its own end, so this is never another configuration's encoding.
    fn in_surroundings(&self, config: &wire::DynamicValue) -> io::Result<Vec<u8>> {
        let surroundings = process::surroundings(&self.0.options)?;
        Ok([config.msgpack.as_slice(), &surroundings].concat())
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
            tracing::debug!("the cache remembers that these settings are valid");
            warnings.extend(recalled);
            return Ok(());
        }
        let mut state = self.provider.0.config.lock().await;
        let found = self.provider.verify(&mut state, encoded).await?;
        warnings.extend(found.into_iter().flatten());
        Ok(())
    }

    /// What the provider finds wrong with its own schemas. Only SDKv2 has such a check; the
    /// Framework's fails the schema call instead.
    pub async fn self_check(&self) -> Result<Vec<Diagnostic>, Error> {
        let config = rpc::encode(&self.block.empty_value(), &self.ty)?;
        let reply = self.provider.call(validate_request(config)).await?;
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
        let config = rpc::encode(config, &self.ty)?;
        let request = configure_request(Some(config.clone()));
        triage(self.provider.call(request).await?.diagnostics, warnings)?;
        let mut state = self.provider.0.config.lock().await;
        if self.provider.was_verified_here(&config) {
            state.verified = Some(config.clone());
        } else if state.verified.as_ref() != Some(&config) {
            tracing::debug!(
                "this folder and environment are new, so the settings are validated again before any change"
            );
        }
        state.applied = Some(config);
        self.provider.0.extra.retire();
        // Only now, since no provider expects to be validated while it is being configured.
        tokio::spawn(self.provider.clone().verify_ahead().in_current_span());
        Ok(())
    }
}

fn validate_request(config: wire::DynamicValue) -> wire::validate_provider_config::Request {
    let config = Some(config);
    wire::validate_provider_config::Request { config }
}

fn configure_request(config: Option<wire::DynamicValue>) -> wire::configure_provider::Request {
    wire::configure_provider::Request {
        terraform_version: format!("{}+ferrospan", crate::TERRAFORM_VERSION),
        config,
        client_capabilities: CLIENT_CAPABILITIES,
    }
}
