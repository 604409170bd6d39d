use ferrospan_property::Value;
use ferrospan_terraform as tf;

use crate::shape::{Fields, Mode};

/// The ID of a resource that has none fit to use. No operation but import reads an ID.
pub const MISSING_ID: &str = "missing ID";

/// The object's `id` attribute, if that is a string that is always set and may be stored in clear.
pub(crate) fn resource_id(
    fields: &Fields,
    state: &tf::Value,
    inputs: &ferrospan_property::Map,
) -> Option<String> {
    let field = fields.by_terraform_name("id")?;
    let is_secret = field.secret || inputs.get(&field.name).is_some_and(Value::is_secret);
    match state.member("id") {
        tf::Value::String(id) if !id.is_empty() && !is_secret && field.mode != Mode::Optional => {
            Some(id.clone())
        }
        _ => None,
    }
}
