//! Keeping secrets around code that sees them as plain values.

use ferrospan_property::{Map, Value};

use crate::Error;

/// Makes each property secret if `secret` is true.
pub(super) fn secret_if(properties: Map, secret: bool) -> Map {
    let mark = |(key, value): (String, Value)| (key, value.secret_if(secret));
    properties.into_iter().map(mark).collect()
}

/// The secret texts of a call, to take out of what it says.
pub(crate) struct Mask(Vec<String>);

impl Mask {
    pub(crate) fn of(bags: &[&Map]) -> Self {
        let mut mask = Self(Vec::new());
        let values = bags.iter().flat_map(|bag| bag.values());
        values.for_each(|value| mask.gather(value, false));
        // One secret may contain another.
        mask.0.sort_by_key(|text| std::cmp::Reverse(text.len()));
        mask
    }

    fn gather(&mut self, value: &Value, enclosed: bool) {
        let secret = enclosed || value.is_secret();
        match value.exposed() {
            Value::String(text) if secret && !text.is_empty() => {
                self.0
                    .extend([text.escape_debug().to_string(), text.clone()]);
            }
            Value::Array(items) => items.iter().for_each(|item| self.gather(item, secret)),
            Value::Object(map) => map.values().for_each(|member| self.gather(member, secret)),
            _ => {}
        }
    }

    pub(crate) fn finds(&self, text: &str) -> bool {
        self.0.iter().any(|secret| text.contains(secret))
    }

    pub(super) fn text(&self, text: &str) -> String {
        let Some(secret) = self.0.iter().find(|secret| text.contains(*secret)) else {
            return text.to_owned();
        };
        let pieces: Vec<_> = text.split(secret).map(|piece| self.text(piece)).collect();
        pieces.join("[secret]")
    }

    pub(super) fn error(&self, error: Error) -> Error {
        let message = self.text(error.message());
        error.with_message(message)
    }
}
