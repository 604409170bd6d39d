//! Where the `Transforms` component learns which types take tags.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use ferrospan_bridge::{Plugin, ResourceInputs};
use ferrospan_provider::{Context, Result, async_trait};
use ferrospan_rules::{LoadedSchemas, ResourceType, Schemas};
use tokio::sync::Mutex;

use crate::project::is_terraform_provider;

type NameAndVersion = (String, Option<String>);

/// Answers for a Terraform provider from its index, which spares the engine generating and loading
/// the whole schema, and asks the engine about any other package.
pub(crate) struct IndexedSchemas {
    plugin: Plugin,
    bridged: Mutex<HashMap<NameAndVersion, Result<Arc<ResourceInputs>>>>,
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

    async fn open(
        &self,
        context: &Context,
        of: &ResourceType,
        arguments: &[String],
    ) -> Result<Arc<ResourceInputs>> {
        let key = (of.package().to_owned(), of.version.clone());
        let mut bridged = self.bridged.lock().await;
        if let Some(known) = bridged.get(&key) {
            return known.clone();
        }
        let version = of.version.as_deref().and_then(|text| text.parse().ok());
        let opened =
            ResourceInputs::open(context, &self.plugin, of.package(), arguments, version).await;
        bridged.entry(key).or_insert(opened.map(Arc::new)).clone()
    }
}

#[async_trait]
impl Schemas for IndexedSchemas {
    async fn string_maps(&self, context: &Context, of: &ResourceType) -> Result<BTreeSet<String>> {
        let bridged = of
            .declaration
            .as_ref()
            .filter(|it| is_terraform_provider(&it.source, &it.parameters));
        match bridged {
            Some(package) => {
                self.open(context, of, &package.parameters)
                    .await?
                    .string_maps(&of.token)
                    .await
            }
            None => self.others.string_maps(context, of).await,
        }
    }
}
