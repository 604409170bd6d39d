//! Providers written over serde structs.
//!
//! Implement [`Resource`], [`Function`], [`Component`], [`Method`] or [`Config`], and serve them with
//! [`Native`]. The package schema, input checking, previews, secrets and diffs follow from the
//! structs, which derive `Serialize`, `Deserialize` and schemars' `JsonSchema`.
//!
//! | In the struct | In Pulumi |
//! |---|---|
//! | A doc comment, `#[deprecated]` | The description, the deprecation |
//! | `Option<T>`, `#[serde(default)]` | An optional property, with its default |
//! | `Vec<T>`, a set, a map with string keys | An array, an array whose order is no change, a map |
//! | Another struct, an enum without data | A named type |
//! | An enum with data, `serde_json::Value` | `Any`, which serde checks once it is known |
//! | [`Asset`], [`Archive`] | An asset, an archive. A change is one of its hash |
//! | [`ResourceReference`] | A resource, of any type or [of one](refers_to) |
//! | [`Secret<T>`] | A secret |
//! | [`Output<T>`] | In a component, a value that may be unknown and has dependencies |
//! | `#[schemars(transform = in_place)]` | An input that changes [without a replacement](in_place) |
//! | `#[schemars(transform = stable)]` | An output that [no update changes](stable) |
//!
//! Properties have serde's names, so most structs want `#[serde(rename_all = "camelCase")]`.

mod component;
mod config;
mod function;
mod life_cycle;
mod marks;
mod method;
mod model;
mod outcome;
mod provider;
mod resource;
mod secrecy;
mod time_limit;
mod wrappers;

pub use ferrospan_property::{
    Archive, ArchiveEntry, ArchiveSource, Asset, AssetSource, ResourceReference,
};
use schemars::{JsonSchema, Schema};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub use self::component::Component;
pub use self::config::{Config, Configured};
pub use self::function::Function;
pub use self::marks::{in_place, refers_to, stable};
pub use self::method::Method;
pub(crate) use self::model::refusal;
pub use self::outcome::{Created, Failure, Outcome};
pub use self::provider::Native;
pub use self::resource::{Resource, State};
pub use self::wrappers::{Output, Secret};

/// A struct of inputs or outputs, or `()` for none. Deriving the three traits implements it.
pub trait Properties: Serialize + DeserializeOwned + JsonSchema + Send + Sync + 'static {}

impl<T: Serialize + DeserializeOwned + JsonSchema + Send + Sync + 'static> Properties for T {}

fn schema_of<T: JsonSchema>() -> Schema {
    schemars::schema_for!(T)
}
