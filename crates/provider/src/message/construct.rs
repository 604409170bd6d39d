use ferrospan_property::{Map, Urn};
use ferrospan_transforms::ResourceOptions;

/// A component to build.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ConstructRequest {
    /// The URN that it will have, which tells its type, name, stack and project.
    pub urn: Urn,
    /// Its parent.
    pub parent: Option<Urn>,
    /// Its inputs. One that came from another resource is an output, and unknown in a preview if
    /// that resource's value is.
    pub inputs: Map,
    /// The caller's options. They take effect only once passed on in a registration.
    pub options: ResourceOptions,
    /// The stack's configuration, as strings under keys such as `aws:region`. Secrets are marked.
    pub config: Map,
    /// The stack's organization.
    pub organization: String,
    /// Whether this is a preview.
    pub preview: bool,
}

impl ConstructRequest {
    /// A request outside a preview, with no parent and no options.
    pub fn new(urn: Urn, inputs: Map) -> Self {
        Self {
            urn,
            parent: None,
            inputs,
            options: ResourceOptions::default(),
            config: Map::new(),
            organization: String::new(),
            preview: false,
        }
    }
}

/// A component that is built.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ConstructResponse {
    /// The URN under which it was registered.
    pub urn: Urn,
    /// What the caller receives. The state holds only what was registered as its outputs.
    pub outputs: Map,
}

impl ConstructResponse {
    /// The component `urn`, with its outputs.
    pub fn new(urn: Urn, outputs: Map) -> Self {
        Self { urn, outputs }
    }
}
