//! The provider and its customizations, which the build script and the plugin share.

use ferrospan_bridge::{Kind, Plugin, ResourceCustomization, TypeName, Wrapper};
use ferrospan_property::Map;
use ferrospan_provider::Version;

/// The executable to wrap, if the build was told of one.
pub(crate) const PROVIDER: Option<&str> = option_env!("TERRAFORM_PROVIDER_RANDOM");

/// The published SDK asks for the plugin `random` at exactly its own version.
pub(crate) fn random() -> Wrapper {
    let plugin = Plugin::new("random", Version::new(4, 21, 4));
    Wrapper::new(plugin, [PROVIDER.unwrap_or("./terraform-provider-random")])
        .with_tokens(|ty: &mut TypeName| {
            if ty.kind == Kind::Resource {
                ty.name.insert_str(0, "Random");
            }
        })
        .with_resource("random_password", Password)
}

struct Password;

impl ResourceCustomization for Password {
    /// An ID is never encrypted, so this one must not depend on what the provider puts in `id`.
    fn id(&self, _outputs: &Map) -> Option<String> {
        Some("none".into())
    }
}
