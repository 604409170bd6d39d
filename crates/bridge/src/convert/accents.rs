//! Terraform composes the accents in every text, so inputs must be composed to be matched with a state.

use std::borrow::Cow;

use ferrospan_property::{Map, Value};
use ferrospan_terraform as tf;

/// `inputs` as a provider receives them.
pub(crate) fn composed(inputs: &Map) -> Cow<'_, Map> {
    fn is_ascii(value: &Value) -> bool {
        value.exposed().as_str().is_none_or(str::is_ascii)
            && value.exposed().children().all(is_ascii)
    }
    fn compose(value: &mut Value) {
        match value.exposed_mut() {
            Value::String(text) => {
                if let tf::Value::String(composed) = tf::Value::string(text) {
                    *text = composed;
                }
            }
            Value::Array(elements) => elements.iter_mut().for_each(compose),
            Value::Object(entries) => entries.values_mut().for_each(compose),
            _ => {}
        }
    }
    let mut inputs = Cow::Borrowed(inputs);
    if !inputs.values().all(is_ascii) {
        inputs.to_mut().values_mut().for_each(compose);
    }
    inputs
}

/// Makes each of the provider's `outputs` secret whose input is.
pub(crate) fn carry_secrets(shape: &ferrospan_diff::Shape, inputs: &Map, outputs: &mut Map) {
    if inputs.values().any(Value::contains_secret) {
        ferrospan_diff::carry_secrets(shape, &composed(inputs), outputs);
    }
}
