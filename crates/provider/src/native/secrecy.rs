//! Keeping secrets around code that sees them as plain values.

use ferrospan_property::{Map, Secrets, Value};

use crate::Error;

/// Makes each property secret if `secret` is true.
pub(super) fn secret_if(properties: Map, secret: bool) -> Map {
    let mark = |(key, value): (String, Value)| (key, value.secret_if(secret));
    properties.into_iter().map(mark).collect()
}

/// `error` without the secrets that `bags` hold.
pub(super) fn masked(error: Error, bags: &[&Map]) -> Error {
    error.masked(&Secrets::of(bags.iter().flat_map(|bag| bag.values())))
}

impl Error {
    pub(super) fn masked(self, secrets: &Secrets) -> Self {
        let message = secrets.mask(self.message());
        self.with_message(message)
    }
}
