use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use async_trait::async_trait;
use ferrospan_property::{Map, Token, Value};
use semver::Version;

use super::CallbackServer;
use crate::message::*;
use crate::schema::PackageSchema;
use crate::{Component, ComponentContext, Context, Declaration, Provider, ResourceKind, Result};

/// A [`Provider`] that serves [`Component`]s, and leaves everything else to another provider.
///
/// A component joins the schema of the package that its token names, and no other.
pub struct Components {
    inner: Arc<dyn Provider>,
    inner_accepts_outputs: AtomicBool,
    components: BTreeMap<String, Box<dyn Component>>,
    pub(crate) callbacks: Arc<CallbackServer>,
}

impl Components {
    /// The package `name`, with nothing in it yet.
    pub fn new(name: impl Into<String>, version: Version) -> Self {
        let name = name.into();
        Self::beside(EmptyPackage { name, version })
    }

    /// All that `provider` serves.
    pub fn beside(provider: impl Provider) -> Self {
        Self {
            inner: Arc::new(provider),
            inner_accepts_outputs: AtomicBool::new(false),
            components: BTreeMap::new(),
            callbacks: Arc::default(),
        }
    }

    /// Adds `component`, in place of any with the same token.
    #[must_use]
    pub fn with(mut self, component: impl Component) -> Self {
        let token = component.token().to_owned();
        self.components.insert(token, Box::new(component));
        self
    }

    fn of_package<'a>(&'a self, name: &'a str) -> impl Iterator<Item = &'a dyn Component> {
        let components = self.components.values().map(|component| &**component);
        components.filter(move |component| Token::parse(component.token()).package == name)
    }

    /// Our handshake asked for outputs, which the inner provider may not have.
    fn for_inner(&self, bag: Map) -> Map {
        if self.inner_accepts_outputs.load(Relaxed) {
            return bag;
        }
        let plain = Value::Object(bag).strip_dependencies();
        plain.into_object().unwrap_or_default()
    }
}

#[async_trait]
impl Provider for Components {
    fn inner(&self) -> Option<&dyn Provider> {
        Some(&*self.inner)
    }

    async fn handshake(&self, context: &Context) -> Result<HandshakeResponse> {
        let mut accepted = self.inner.handshake(context).await?;
        self.inner_accepts_outputs
            .store(accepted.accepts_outputs, Relaxed);
        accepted.accepts_outputs = true;
        Ok(accepted)
    }

    async fn get_schema(
        &self,
        context: &Context,
        request: GetSchemaRequest,
    ) -> Result<GetSchemaResponse> {
        let subpackage = request.subpackage_name.clone();
        let response = self.inner.get_schema(context, request).await?;
        // A schema can take tens of megabytes, so one that gains nothing is not parsed.
        if subpackage.is_some_and(|name| self.of_package(&name).next().is_none()) {
            return Ok(response);
        }
        let mut package = PackageSchema::from_json(&response.schema)?;
        for component in self.of_package(&package.name.clone()) {
            component
                .schema()
                .merge_into(&mut package, component.token())?;
        }
        package.to_json().map(GetSchemaResponse::new)
    }

    async fn construct(
        &self,
        context: &Context,
        mut request: ConstructRequest,
    ) -> Result<ConstructResponse> {
        let urn = request.urn.clone();
        let Some(component) = self.components.get(urn.type_token()) else {
            request.inputs = self.for_inner(request.inputs);
            return self.inner.construct(context, request).await;
        };
        let kind = ResourceKind::Component;
        let mut own = Declaration::new(kind, urn.type_token(), urn.name(), Map::new());
        own.options = request.options.clone();
        own.parent = request.parent.clone();
        let context = context.masking(&[&request.inputs]);
        let context = ComponentContext::new(
            &context,
            self.callbacks.get().await?,
            urn.clone(),
            Some(own),
        )?;
        let outputs = component.construct(&context, request).await?;
        context.register_outputs(&urn, outputs.clone()).await?;
        Ok(ConstructResponse::new(urn, outputs))
    }

    async fn call(&self, context: &Context, mut request: CallRequest) -> Result<CallResponse> {
        let owner = request.token.rsplit_once('/');
        let Some(component) = owner.and_then(|(token, _)| self.components.get(token)) else {
            request.args = self.for_inner(request.args);
            return self.inner.call(context, request).await;
        };
        let context = self.callbacks.method_context(context, &request).await?;
        component.call(&context, request).await
    }
}

impl fmt::Debug for Components {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Components")
            .field(&self.components.keys())
            .finish()
    }
}

struct EmptyPackage {
    name: String,
    version: Version,
}

#[async_trait]
impl Provider for EmptyPackage {
    fn version(&self) -> Option<Version> {
        Some(self.version.clone())
    }

    async fn get_schema(&self, _: &Context, _: GetSchemaRequest) -> Result<GetSchemaResponse> {
        let schema = PackageSchema::new(&self.name, &self.version);
        schema.to_json().map(GetSchemaResponse::new)
    }
}
