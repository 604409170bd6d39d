//! A Terraform object as Pulumi outputs, and back. The format is the Go plugin's, so that a stack
//! can move between the two plugins in either direction.

mod delta;
mod fit;
mod id;
mod meta;
mod renamed;
#[cfg(test)]
mod tests;

use ferrospan_property::Map;
use ferrospan_terraform as tf;

pub(crate) use self::fit::Fit;
pub use self::id::MISSING_ID;
pub(crate) use self::id::resource_id;
use self::meta::Meta;
pub(crate) use self::meta::Provenance;
pub(crate) use self::renamed::has_former_names;
use crate::convert::to_terraform;
use crate::mapping::{DELTA_KEY, META_KEY};
use crate::shape::Fields;

/// Adds to `outputs`, which show the object's state, all else that [`load`] needs to rebuild it.
///
/// This cannot fail: by now the provider may have changed something that the state must record.
pub(crate) fn store(fields: &Fields, object: &tf::StoredObject, inputs: &Map, outputs: &mut Map) {
    let delta = delta::describe(fields, &object.state, inputs, outputs);
    outputs.insert(DELTA_KEY.into(), delta);
    outputs.extend(
        Meta::of(object)
            .encode()
            .map(|meta| (META_KEY.into(), meta)),
    );
}

/// Whether `outputs` have none of our bookkeeping: a person wrote them, or an early Go plugin did.
pub(crate) fn is_bare(outputs: &Map) -> bool {
    !outputs.contains_key(META_KEY) && !outputs.contains_key(DELTA_KEY)
}

/// Rebuilds the object that `outputs` record. The error says which part is damaged.
pub(crate) fn load(fields: &Fields, outputs: &Map) -> Result<tf::StoredObject, String> {
    let meta =
        Meta::decode(outputs.get(META_KEY)).map_err(|problem| format!("'{META_KEY}' {problem}"))?;
    let state = match outputs.get(DELTA_KEY) {
        Some(delta) => {
            delta::recover(outputs, delta).map_err(|problem| format!("'{DELTA_KEY}' {problem}"))?
        }
        // State from before there were deltas can only be read by the current schema.
        None => {
            let mut state = to_terraform(fields, outputs).value;
            if !state.is_wholly_known() {
                state = fit_loosely(fields, outputs, state);
            }
            state
        }
    };
    meta.restore(state)
        .map_err(|problem| format!("'{META_KEY}' {problem}"))
}

/// Where an old value does not fit the current schema, the provider's upgrader gets it as it is.
fn fit_loosely(fields: &Fields, outputs: &Map, mut state: tf::Value) -> tf::Value {
    if let tf::Value::Object(attributes) = &mut state {
        for field in fields.iter() {
            let ill_typed = attributes
                .get_mut(&field.terraform_name)
                .filter(|value| !value.is_wholly_known());
            if let Some(attribute) = ill_typed {
                let stored = outputs
                    .get(&field.name)
                    .and_then(|value| delta::verbatim(value).ok());
                *attribute = stored.unwrap_or_default();
            }
        }
    }
    state
}
