//! The secrets that a provider has been given, and so may copy or quote.

mod in_flight;

use std::ops::Deref;
use std::sync::Arc;

use ferrospan_property::{self as property, Map, Value};

use self::in_flight::Lease;
pub(crate) use self::in_flight::mask_provider_output;
use crate::mapping::RESERVED_KEYS;

/// The secrets of one call, or of the provider's settings. While any clone lives, they are also masked
/// in what the provider says about no call in particular.
#[derive(Clone, Default)]
pub(crate) struct Secrets {
    known: property::Secrets,
    leases: Vec<Arc<Lease>>,
}

impl Secrets {
    pub(crate) fn learn(&mut self, properties: &Map) {
        let new = self.known.learn(values(properties));
        if !new.is_empty() {
            self.leases.push(Arc::new(Lease::new(new)));
        }
    }

    /// Learns the secrets in what a program gave, and that the rest is none.
    pub(crate) fn learn_given(&mut self, properties: &Map) {
        self.learn(properties);
        self.known.allow(values(properties));
    }

    /// Learns the secrets, and in this call's own messages takes every other string for one too.
    pub(crate) fn suspect(&mut self, properties: &Map) {
        self.learn(properties);
        let strings = values(properties).map(|it| Value::secret(without_numbers(it.clone())));
        self.known.learn(&strings.collect::<Vec<_>>());
    }

    /// Makes each output secret that holds one of these, unless the program gave it in the clear.
    pub(crate) fn mark_copies(&self, inputs: &Map, outputs: &mut Map) {
        self.known.mark_copies(inputs, outputs.values_mut());
    }

    /// These, and the distinctive secrets of other calls. A provider that batches its requests gives
    /// one error to all of them.
    pub(crate) fn with_other_calls(&self) -> property::Secrets {
        let mut secrets = self.known.clone();
        secrets.include(&in_flight::all().distinctive());
        secrets
    }

    /// These, and every secret of other calls. A crash's trace goes to the call that notices first.
    pub(crate) fn with_all_in_flight(&self) -> property::Secrets {
        let mut secrets = self.known.clone();
        secrets.include(&in_flight::all());
        secrets
    }
}

impl Deref for Secrets {
    type Target = property::Secrets;

    fn deref(&self) -> &Self::Target {
        &self.known
    }
}

fn values(properties: &Map) -> impl Iterator<Item = &Value> {
    let own = properties.iter();
    own.filter_map(|(key, value)| (!RESERVED_KEYS.contains(&key.as_str())).then_some(value))
}

fn without_numbers(value: Value) -> Value {
    match value.into_exposed() {
        Value::Number(_) => Value::Null,
        other => other.map_children(without_numbers),
    }
}

/// Marks the outputs that copy a secret of the `settings` or the `inputs`, and keeps secret what an
/// output held as a secret and holds still. A secret that has left the inputs can outlast them there,
/// as when an update fails.
pub(crate) fn follow(settings: &Secrets, inputs: &Map, old_outputs: &Map, outputs: &mut Map) {
    let mut secrets = settings.known.clone();
    secrets.learn(values(inputs));
    let has_old_secrets = values(old_outputs).any(Value::contains_secret);
    if secrets.is_empty() && !has_old_secrets {
        return;
    }
    secrets.allow(values(inputs));
    secrets.mark_copies(inputs, outputs.values_mut());

    let mut given = property::Secrets::default();
    given.allow(values(inputs).filter(|_| has_old_secrets));
    for (key, output) in outputs {
        if let Some(old) = old_outputs.get(key).filter(|_| !output.is_secret()) {
            let mut held = given.clone();
            held.learn([old]);
            held.mark_copies(inputs, [output]);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::properties;

    #[test]
    fn an_old_secret_stays_one_until_the_program_reveals_it() {
        let old = properties(r#"{"all": {"a": {"$": "old"}, "b": {"$": "shown"}}}"#);
        let inputs = properties(r#"{"tags": {"a": {"$": "new"}, "b": "shown"}}"#);
        let mut outputs = properties(r#"{"all": {"a": "old", "b": "shown"}, "other": "old"}"#);
        follow(&Secrets::default(), &inputs, &old, &mut outputs);
        let expected = r#"{"all": {"a": {"$": "old"}, "b": "shown"}, "other": "old"}"#;
        assert_eq!(outputs, properties(expected));
    }

    #[test]
    fn only_a_crash_or_a_log_loses_the_short_secrets_of_other_calls() {
        let mut other = Secrets::default();
        other.learn(&properties(r#"{"a": {"$": ["qzpw", "qz-long-secret"]}}"#));
        let (own, text) = (Secrets::default(), "qzpw qz-long-secret");
        assert_eq!(own.mask(text), text);
        assert_eq!(own.with_other_calls().mask(text), "qzpw [secret]");
        assert_eq!(own.with_all_in_flight().mask(text), "[secret] [secret]");
    }
}
