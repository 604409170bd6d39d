//! Pulumi property values, paths and URNs.

mod asset;
mod path;
mod reference;
mod urn;
mod value;
mod wrapper;

pub use asset::{Archive, ArchiveEntry, ArchiveSource, Asset, AssetSource};
pub use path::{ParsePathError, Path, Segment};
pub use reference::{ResourceId, ResourceReference};
pub use urn::{ParseUrnError, Urn};
pub use value::{Map, Value};
pub use wrapper::{Output, Secret};
