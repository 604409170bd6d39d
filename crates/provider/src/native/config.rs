use std::fmt;
use std::sync::Arc;

use async_trait::async_trait;
use ferrospan_property::Map;
use parking_lot::RwLock;

use super::model::{Model, Source, refusal};
use super::secrecy::masked;
use super::{Properties, schema_of};
use crate::{CheckRequest, CheckResponse, ConfigureRequest, Context, Error, Provider, Result};

/// A provider's settings. Changing them replaces no resource.
#[async_trait]
pub trait Config: Properties {
    /// Runs before any resource or function. It is the place to read the environment, and to put a
    /// client in a `#[serde(skip)]` field. The default does nothing.
    async fn configure(&mut self, context: &Context) -> Result<()> {
        let _ = context;
        Ok(())
    }
}

/// Where a provider's settings arrive. Give it to [`Native::with_config`](super::Native::with_config),
/// and a clone to each resource, function, component or extension that needs them.
pub struct Configured<C>(Arc<RwLock<Option<Arc<C>>>>);

impl<C> Configured<C> {
    /// A place that is empty until the engine configures the provider.
    pub fn new() -> Self {
        Self(Arc::default())
    }

    /// The settings. They are there for every call but `Parameterize` and `GetSchema`.
    pub fn get(&self) -> Result<Arc<C>> {
        let config = self.0.read().clone();
        config.ok_or_else(|| Error::failed_precondition("the provider has not been configured"))
    }
}

impl<C> Default for Configured<C> {
    fn default() -> Self {
        Self::new()
    }
}

impl<C> Clone for Configured<C> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<C> fmt::Debug for Configured<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Configured").finish_non_exhaustive()
    }
}

/// Typed settings as a provider of nothing else.
pub(super) struct Configurer<C> {
    pub(super) model: Model,
    place: Configured<C>,
    /// The settings are another provider's, of which the struct reads some.
    shares_settings: bool,
}

impl<C: Config> Configurer<C> {
    pub(super) fn new(place: Configured<C>, shares_settings: bool) -> Self {
        let mut model = Model::read(&schema_of::<C>(), "Provider");
        model.forbid(ConfigureRequest::is_engine_key);
        Self {
            model,
            place,
            shares_settings,
        }
    }

    /// Parts `settings` into the struct's and everyone else's.
    fn split(&self, settings: Map) -> (Map, Map) {
        settings.into_iter().partition(|(key, _)| {
            !ConfigureRequest::is_engine_key(key) && (!self.shares_settings || self.model.has(key))
        })
    }
}

#[async_trait]
impl<C: Config> Provider for Configurer<C> {
    async fn check_config(&self, _: &Context, request: CheckRequest) -> Result<CheckResponse> {
        let (mut own, others) = self.split(request.inputs);
        let failures = self.model.check::<C>(&mut own, Source::Config).err();
        own.extend(others);
        Ok(CheckResponse::new(own).with_failures(failures.unwrap_or_default()))
    }

    async fn configure(&self, context: &Context, request: ConfigureRequest) -> Result<()> {
        let (mut own, _) = self.split(request.config);
        // Settings from the state may have been checked by a release that had more of them.
        own.retain(|key, _| self.model.takes(key));
        let checked = self.model.check::<C>(&mut own, Source::Config);
        let config = checked.map_err(|all| refusal("the provider's configuration is", &all))?;
        let unknown = || Error::invalid_argument("the provider's configuration must all be known");
        let mut config = config.ok_or_else(unknown)?;
        let configured = config.configure(&context.masking(&[&own])).await;
        configured.map_err(|error| masked(error, &[&own]))?;
        let mut place = self.place.0.write();
        *place = Some(Arc::new(config));
        Ok(())
    }
}
