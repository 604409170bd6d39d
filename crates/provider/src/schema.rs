//! Adding to a package schema.

use serde_json::Value as Json;

use crate::{Error, Result};

pub(crate) fn parse(schema: &str) -> Result<Json> {
    serde_json::from_str(schema).map_err(not_json)
}

pub(crate) fn not_json(error: serde_json::Error) -> Error {
    Error::internal(format!("the package schema is malformed: {error}"))
}

/// The package of a token such as `aws:s3/bucket:Bucket`.
pub(crate) fn package_of(token: &str) -> &str {
    token.split(':').next().unwrap_or_default()
}

/// Whether Pulumi takes `name` as a package's, or as the last part of a token.
pub(crate) fn is_name(name: &str) -> bool {
    let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || "-_".contains(letter);
    name.starts_with(|first: char| first.is_ascii_alphabetic()) && name.chars().all(is_allowed)
}

/// Puts `entry` at `path`, unless something else is there.
pub(crate) fn insert(mut place: &mut Json, path: &[&str], entry: Json) -> Result<()> {
    let clash = || {
        let path = path.join(".");
        Error::internal(format!(
            "cannot add `{path}` to the schema: something else is in its place. Rename one of the two"
        ))
    };
    for key in path {
        if !place.is_object() && !place.is_null() {
            return Err(clash());
        }
        place = &mut place[key];
    }
    if !place.is_null() && *place != entry {
        return Err(clash());
    }
    *place = entry;
    Ok(())
}
