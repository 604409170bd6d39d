#![doc = include_str!("../README.md")]

mod asset;
mod dependency;
mod encoding;
mod error;
mod glob;
mod path;
mod reference;
mod secrets;
mod suggestion;
mod token;
mod typed;
mod urn;
mod value;
mod wrapper;

pub use asset::{Archive, ArchiveEntry, ArchiveSource, Asset, AssetSource};
#[cfg(feature = "proto")]
pub use encoding::proto;
pub use encoding::{MAX_DEPTH, UNKNOWN_STRING};
pub use error::Error;
pub use glob::matches_glob;
pub use path::{ParsePathError, Path, Segment};
pub use reference::{ResourceId, ResourceReference};
pub use secrets::Secrets;
pub use suggestion::nearest;
pub use token::Token;
pub use typed::{from_exposed, from_value, to_value};
pub use urn::{ParseUrnError, Urn};
pub use value::{Map, Value};
pub use wrapper::{Output, Secret};
