use crate::Urn;

/// A reference to a resource, from which an SDK can rebuild the resource's object.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ResourceReference {
    /// Which resource.
    pub urn: Urn,
    /// Its provider's name for it.
    pub id: ResourceId,
    /// The version of the package that defines its type.
    pub package_version: Option<String>,
}

/// The ID in a [`ResourceReference`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ResourceId {
    /// The resource is a component, and so has no ID.
    Component,
    /// The resource is yet to be created.
    Unknown,
    /// The ID, which is never empty.
    Known(String),
}

impl ResourceReference {
    /// A reference that names no package version.
    pub fn new(urn: Urn, id: ResourceId) -> Self {
        Self {
            urn,
            id,
            package_version: None,
        }
    }
}
