//! Pulumi's names for Terraform's. Stacks and generated SDKs hold these names, so every usual rule,
//! however odd, matches the Go plugin and must never change.

mod asset;
mod case;
mod file;
mod inflect;
mod modules;
mod overrides;
mod properties;
mod tokens;

pub use asset::{AssetForm, AssetInput, HashFormat};
pub(crate) use case::{camel_case, lower_first, snake_case, upper_first};
pub(crate) use file::MappingFile;
pub(crate) use inflect::{plural, singular};
pub use overrides::{AutoName, TypeName};
pub(crate) use overrides::{Mapping, MappingError, ResourceMapping, is_identifier, no_such};
pub(crate) use properties::{is_usual_name, property_names, reserved_name_aliases};
pub(crate) use tokens::{Target, Tokens};

pub(crate) const META_KEY: &str = "__meta";
pub(crate) const DELTA_KEY: &str = "__pulumi_raw_state_delta";
/// Pulumi's SDKs and other bridges note in this key which inputs were defaults.
pub(crate) const DEFAULTS_KEY: &str = "__defaults";

/// The keys among a resource's properties that are bookkeeping.
pub(crate) const RESERVED_KEYS: [&str; 3] = [META_KEY, DELTA_KEY, DEFAULTS_KEY];

/// `wanted`, or else the first of `wantedV2`, `wantedV3`... that is free.
pub(crate) fn first_free(wanted: &str, mut is_free: impl FnMut(&str) -> bool) -> String {
    let mut name = wanted.to_owned();
    for attempt in 2.. {
        if is_free(&name) {
            break;
        }
        name = format!("{wanted}V{attempt}");
    }
    name
}
