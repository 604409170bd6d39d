use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use ferrospan_provider::schema::PackageSchema;
use ferrospan_provider::{Context, Error, Package, Result, async_trait};

use super::memo::Memo;
use super::{ResourceType, Schemas};

/// The inputs that are maps of strings, by type.
type StringMaps = HashMap<String, BTreeSet<String>>;

/// Has the engine load a package's whole schema, once, and keeps only what is asked for here.
///
/// It needs Pulumi 3.248, and finds a parameterized package only if `Pulumi.yaml` declares it.
#[derive(Debug, Default)]
pub struct LoadedSchemas {
    by_name_and_version: Memo<(String, Option<String>), Result<Arc<StringMaps>>>,
}

#[async_trait]
impl Schemas for LoadedSchemas {
    async fn string_maps(&self, context: &Context, of: &ResourceType) -> Result<BTreeSet<String>> {
        let maps = self.package(context, of).await?.get(&of.token).cloned();
        maps.ok_or_else(|| {
            Error::failed(format_args!(
                "the schema that was found has no type {}",
                of.token
            ))
        })
    }

    async fn resource_types(&self, context: &Context, of: &ResourceType) -> Result<Vec<String>> {
        Ok(self.package(context, of).await?.keys().cloned().collect())
    }
}

impl LoadedSchemas {
    async fn package(&self, context: &Context, of: &ResourceType) -> Result<Arc<StringMaps>> {
        let key = (of.package().to_owned(), of.version.clone());
        self.by_name_and_version.get(key, load(context, of)).await
    }
}

async fn load(context: &Context, of: &ResourceType) -> Result<Arc<StringMaps>> {
    let package = match &of.declaration {
        Some(spec) if !spec.parameters.is_empty() || spec.source != of.package() => {
            context.resolve_package(spec.clone()).await?
        }
        plain => {
            let declared = plain.as_ref();
            let mut package = Package::new(of.package());
            package.version = of.version.clone().or_else(|| declared?.version.clone());
            package.download_url = of
                .download_url
                .clone()
                .or_else(|| declared?.download_url.clone());
            package
        }
    };
    let schema = context.load_schema(package).await?;
    let digest = tokio::task::spawn_blocking(move || digest(&schema));
    digest.await.map_err(Error::internal)?.map(Arc::new)
}

fn digest(schema: &str) -> Result<StringMaps> {
    let resources = PackageSchema::from_json(schema)?.resources;
    let entry = |token: &str| {
        let resource = resources.get(token)?.unwrap_or_default();
        Ok((token.to_owned(), resource.string_map_inputs()))
    };
    resources.tokens().map(entry).collect()
}
