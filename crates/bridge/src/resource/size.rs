//! Whether a resource fits the messages that will have to carry it.

use ferrospan_property::{Map, Value};
use ferrospan_provider::Error;

/// What providers take in one message.
const MAX_REQUEST_MIB: usize = 256;
/// A request to plan holds the prior state, the proposed state and the configuration.
const COPIES_IN_A_PLAN: usize = 3;
/// The outputs that come with an error are cut down past 8 MiB. This leaves room for their encoding.
const MAX_BYTES_WITH_AN_ERROR: usize = 4 << 20;

/// A create needs fewer copies than a plan, so it could make an object that no later run can handle.
pub(super) fn refuse_too_large(inputs: &Map) -> Result<(), Error> {
    let size = bytes_in(inputs);
    if size * COPIES_IN_A_PLAN <= MAX_REQUEST_MIB << 20 {
        return Ok(());
    }
    Err(Error::invalid_argument(format!(
        "the inputs take {} MiB, and the limit is {} MiB: a plan holds them {COPIES_IN_A_PLAN} \
         times, and providers take at most {MAX_REQUEST_MIB} MiB. Give the provider a file's path \
         instead of its content, if it can take one",
        size.div_ceil(1 << 20),
        MAX_REQUEST_MIB / COPIES_IN_A_PLAN
    )))
}

pub(super) fn fits_in_an_error(outputs: &Map) -> bool {
    bytes_in(outputs) <= MAX_BYTES_WITH_AN_ERROR
}

/// Roughly what the properties take in any binary encoding.
fn bytes_in(properties: &Map) -> usize {
    fn size(value: &Value) -> usize {
        const FRAMING: usize = 9;
        let content = match value.exposed() {
            Value::String(text) => text.len(),
            Value::Bytes(bytes) => bytes.len(),
            Value::Array(elements) => elements.iter().map(size).sum(),
            Value::Object(entries) => bytes_in(entries),
            _ => 0,
        };
        FRAMING + content
    }
    let sizes = properties.iter();
    sizes.map(|(key, value)| key.len() + size(value)).sum()
}
