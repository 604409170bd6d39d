//! Where rules learn which types a package has, and which take tags.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use ferrospan_bridge::{Bridge, Parameter, Plugin};
use ferrospan_provider::{
    Context, Error, ParameterizeRequest, Provider, Result, Version, async_trait,
};
use ferrospan_rules::{LoadedSchemas, ResourceType, Schemas};
use tokio::sync::Mutex;

use crate::project::is_terraform_provider;
use crate::pulumi::SchemaLoader;

type NameAndVersion = (String, Option<String>);

/// Answers for a Terraform provider from its index, which spares the engine generating and loading
/// the whole schema, and asks the engine about any other package.
pub(crate) struct IndexedSchemas {
    plugin: Plugin,
    bridged: Mutex<HashMap<NameAndVersion, Result<Arc<Bridge>>>>,
    others: LoadedSchemas,
}

impl IndexedSchemas {
    pub(crate) fn new(plugin: Plugin) -> Self {
        Self {
            plugin,
            bridged: Mutex::default(),
            others: LoadedSchemas::default(),
        }
    }

    /// The provider is launched only if it has no index yet, and does not stay running.
    async fn open(
        &self,
        context: &Context,
        of: &ResourceType,
        arguments: &[String],
    ) -> Result<Arc<Bridge>> {
        let (mut parameter, mut version) =
            (Parameter::from_arguments(arguments)?, Version::new(0, 0, 0));
        if let Some(text) = &of.version {
            let invalid = |_| Error::invalid_argument(format!("'{text}' is not a version"));
            version = text.trim_start_matches('v').parse().map_err(invalid)?;
            parameter.set_version(&version);
        }
        let bridge = Bridge::new(self.plugin.clone());
        let request = ParameterizeRequest::value(of.package(), version, parameter.to_value());
        bridge.parameterize(context, request).await?;
        bridge.shutdown().await;
        Ok(Arc::new(bridge))
    }

    /// The package of a type, if it is a Terraform provider.
    async fn bridge(&self, context: &Context, of: &ResourceType) -> Option<Result<Arc<Bridge>>> {
        let package = of
            .declaration
            .as_ref()
            .filter(|it| is_terraform_provider(it))?;
        let key = (of.package().to_owned(), of.version.clone());
        let mut bridged = self.bridged.lock().await;
        if !bridged.contains_key(&key) {
            bridged.insert(
                key.clone(),
                self.open(context, of, &package.parameters).await,
            );
        }
        bridged.get(&key).cloned()
    }
}

#[async_trait]
impl Schemas for IndexedSchemas {
    async fn string_maps(&self, context: &Context, of: &ResourceType) -> Result<BTreeSet<String>> {
        match self.bridge(context, of).await {
            Some(bridge) => Ok(bridge?
                .resource_schema(&of.token)
                .await?
                .string_map_inputs()),
            None => {
                self.others
                    .string_maps(&able_to_load(context, of), of)
                    .await
            }
        }
    }

    async fn resource_types(&self, context: &Context, of: &ResourceType) -> Result<Vec<String>> {
        match self.bridge(context, of).await {
            Some(bridge) => bridge?.resource_tokens().await,
            None => {
                self.others
                    .resource_types(&able_to_load(context, of), of)
                    .await
            }
        }
    }
}

/// A command has no engine, and a language host is not told where the engine resolves packages.
fn able_to_load(context: &Context, of: &ResourceType) -> Context {
    match context.handshake() {
        Some(it) if it.resolver_address.is_some() || of.declaration.is_none() => context.clone(),
        _ => context.clone().with_engine(Arc::new(SchemaLoader)),
    }
}
