use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use ferrospan_provider::{Context, Error, Package, Result, async_trait};
use serde::Deserialize;

use super::{ResourceType, Schemas};
use crate::sync::Memo;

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
        let key = (of.package().to_owned(), of.version.clone());
        let types = self.by_name_and_version.get(key, load(context, of)).await?;
        let maps = types.get(&of.token).cloned();
        maps.ok_or_else(|| {
            Error::failed(format_args!(
                "the schema that was found has no type {}",
                of.token
            ))
        })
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
    let schema: Schema = serde_json::from_str(schema)
        .map_err(|error| Error::failed(format_args!("its schema is not valid: {error}")))?;
    let string_maps = |resource: Resource| {
        let inputs = resource.input_properties.into_iter();
        let maps = inputs.filter(|(_, input)| input.is_string_map() && !resource.is_component);
        maps.map(|(name, _)| name).collect()
    };
    Ok(schema
        .resources
        .into_iter()
        .map(|(token, resource)| (token, string_maps(resource)))
        .collect())
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Schema {
    resources: HashMap<String, Resource>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Resource {
    is_component: bool,
    input_properties: HashMap<String, Type>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Type {
    r#type: Option<String>,
    #[serde(rename = "$ref")]
    reference: Option<String>,
    additional_properties: Option<Box<Type>>,
}

impl Type {
    /// A reference outranks the `type` beside it.
    fn is(&self, name: &str) -> bool {
        self.r#type.as_deref() == Some(name) && self.reference.is_none()
    }

    /// A map that does not say what it holds holds strings.
    fn is_string_map(&self) -> bool {
        self.is("object")
            && self
                .additional_properties
                .as_ref()
                .is_none_or(|values| values.is("string"))
    }
}
