//! The traits through which a team shapes the provider that it wraps.

use std::collections::BTreeMap;
use std::sync::Arc;

use ferrospan_property::Map;
use ferrospan_provider::{CheckRequest, CheckResponse, Result};
use ferrospan_terraform::{Object, StoredObject};

use crate::mapping::{AssetInput, AutoName, Mapping, Tokens, TypeName};

/// Chooses tokens. Stacks store them, so an answer must not change between releases.
pub trait TokenNaming: Send + Sync + 'static {
    /// Edits the `module` and `name` that a type would usually get. It runs for each type at every
    /// start.
    fn rename(&self, name: &mut TypeName);
}

impl<F: Fn(&mut TypeName) + Send + Sync + 'static> TokenNaming for F {
    fn rename(&self, name: &mut TypeName) {
        self(name);
    }
}

/// Changes to one resource type. Each default leaves it as the plain bridge has it.
///
/// Inputs and outputs have Pulumi's names, and secrets are wrapped. States have Terraform's names.
#[allow(unused_variables)]
pub trait ResourceCustomization: Send + Sync + 'static {
    /// Other names for some properties: pairs of a Terraform path, such as `cors_rule.max_age`, and
    /// the name that its last part is to have.
    fn property_names(&self) -> Vec<(String, String)> {
        Vec::new()
    }

    /// The attributes to generate, in place of the usual `name`. An empty list turns that off.
    fn auto_names(&self) -> Option<Vec<AutoName>> {
        None
    }

    /// The inputs that take assets and archives.
    fn assets(&self) -> Vec<AssetInput> {
        Vec::new()
    }

    /// The ID of an object, in place of its `id` attribute. It is stored in the clear.
    fn id(&self, outputs: &Map) -> Option<String> {
        None
    }

    /// Whether a replacement deletes the old object first, unless the program says otherwise. The
    /// engine then also deletes every dependent that might need replacing.
    fn delete_before_replace(&self) -> bool {
        false
    }

    /// Runs before auto-naming and validation, and may edit the inputs. It must be deterministic.
    fn before_check(&self, request: &mut CheckRequest) -> Result<()> {
        Ok(())
    }

    /// Runs after validation, and may add failures. Edits to the inputs are not validated.
    fn after_check(&self, response: &mut CheckResponse) -> Result<()> {
        Ok(())
    }

    /// Runs each time that stored state is loaded, before the provider upgrades it. An edit is
    /// stored only by the next refresh or update, so it must be safe to repeat.
    fn before_upgrade(&self, stored: &mut StoredObject) -> Result<()> {
        Ok(())
    }

    /// Likewise, on the upgraded object, which must keep the type of the current schema.
    fn after_upgrade(&self, object: &mut Object) -> Result<()> {
        Ok(())
    }
}

/// For every type that is not customized.
pub(crate) struct Uncustomized;

impl ResourceCustomization for Uncustomized {}

/// All that a wrapper was given.
#[derive(Clone, Default)]
pub(crate) struct Customizations {
    pub(crate) tokens: Option<Arc<dyn TokenNaming>>,
    pub(crate) resources: BTreeMap<String, Arc<dyn ResourceCustomization>>,
}

impl Customizations {
    /// Adds what the traits say to `mapping`, which is that of the package with `tokens`.
    pub(crate) fn add_to(&self, mapping: &mut Mapping, tokens: &Tokens) {
        if let Some(naming) = &self.tokens {
            for (_, target) in tokens.iter() {
                let mut name = mapping.name_of(tokens, target);
                naming.rename(&mut name);
                mapping.set_name(target, name);
            }
        }
        for (name, resource) in &self.resources {
            let mapped = mapping.resources.entry(name.clone()).or_default();
            mapped.property_names.extend(resource.property_names());
            mapped.auto_names = resource.auto_names().or(mapped.auto_names.take());
            mapped.delete_before_replace |= resource.delete_before_replace();
            mapped.assets.extend(resource.assets());
        }
    }
}
