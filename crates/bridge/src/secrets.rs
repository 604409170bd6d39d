//! Following secrets by their text, to wherever a provider copies or quotes them.

use std::collections::BTreeSet;
use std::sync::{Mutex, MutexGuard, PoisonError};

use ferrospan_property::{Map, Value};
use ferrospan_terraform as tf;

/// A shorter secret turns up inside other text by chance, so only a whole value or word counts.
const MIN_DISTINCTIVE_LENGTH: usize = 8;
const MASK: &str = "[secret]";

/// Every distinctive secret that this process has met. A message can quote another call's secret:
/// a crash's trace goes to whichever call notices the crash first.
fn ever_met() -> MutexGuard<'static, BTreeSet<String>> {
    static EVER_MET: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
    EVER_MET.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The text of every string and number inside a secret.
#[derive(Clone, Default)]
pub(crate) struct Secrets(BTreeSet<String>);

impl Secrets {
    pub(crate) fn learn(&mut self, properties: &Map) {
        let properties = properties
            .iter()
            .filter(|(key, _)| !crate::state::RESERVED_KEYS.contains(&key.as_str()));
        properties.for_each(|(_, value)| self.learn_value(value, false));
    }

    fn learn_value(&mut self, value: &Value, inside_secret: bool) {
        let is_secret = inside_secret || value.is_secret();
        match value.exposed() {
            Value::Array(elements) => elements
                .iter()
                .for_each(|it| self.learn_value(it, is_secret)),
            Value::Object(entries) => entries
                .values()
                .for_each(|it| self.learn_value(it, is_secret)),
            Value::String(text) if is_secret && !text.is_empty() => {
                self.insert(text.clone());
                // The provider gets it in Unicode's composed form.
                if let tf::Value::String(composed) = tf::Value::string(text) {
                    self.insert(composed);
                }
            }
            Value::Number(number) if is_secret => self.insert(number.to_string()),
            _ => {}
        }
    }

    fn insert(&mut self, text: String) {
        if text.len() >= MIN_DISTINCTIVE_LENGTH && !self.0.contains(&text) {
            ever_met().insert(text.clone());
        }
        self.0.insert(text);
    }

    /// Forgets the text that `value` has in the clear.
    fn forget(&mut self, value: &Value) {
        match value {
            Value::Array(elements) => elements.iter().for_each(|it| self.forget(it)),
            Value::Object(entries) => entries.values().for_each(|it| self.forget(it)),
            Value::String(text) => drop(self.0.remove(text)),
            _ => {}
        }
    }

    /// Whether any part of `properties` holds one of these secrets.
    pub(crate) fn occur_in(&self, properties: &Map) -> bool {
        !self.0.is_empty()
            && properties
                .values()
                .any(|value| self.mark(&mut value.clone()))
    }

    /// Makes each output secret that holds one of these, unless the program gave it in the clear.
    pub(crate) fn mark_copies(&self, inputs: &Map, outputs: &mut Map) {
        for (key, output) in outputs.iter_mut().filter(|_| !self.0.is_empty()) {
            if inputs.get(key) != Some(output) {
                self.mark(output);
            }
        }
    }

    fn mark(&self, value: &mut Value) -> bool {
        let is_copy = match value {
            Value::String(text) => self.is_in(text),
            Value::Object(entries) if entries.keys().any(|key| self.is_distinctly_in(key)) => true,
            Value::Object(entries) => {
                return entries
                    .values_mut()
                    .fold(false, |any, it| self.mark(it) | any);
            }
            Value::Array(elements) => {
                return elements
                    .iter_mut()
                    .fold(false, |any, it| self.mark(it) | any);
            }
            _ => false,
        };
        *value = std::mem::take(value).secret_if(is_copy);
        is_copy
    }

    pub(crate) fn is_in(&self, text: &str) -> bool {
        self.0.contains(text) || self.is_distinctly_in(text)
    }

    fn is_distinctly_in(&self, text: &str) -> bool {
        let mut distinctive = self
            .0
            .iter()
            .filter(|secret| secret.len() >= MIN_DISTINCTIVE_LENGTH);
        text.len() >= MIN_DISTINCTIVE_LENGTH && distinctive.any(|secret| text.contains(secret))
    }

    /// `text` without these secrets or those [`ever_met`], as they are or quoted with escapes.
    pub(crate) fn mask(&self, text: &str) -> String {
        let is_in_word = |letter: Option<char>| letter.is_some_and(char::is_alphanumeric);
        let mut hidden = vec![false; text.len()];
        for secret in self.0.union(&ever_met()) {
            let quoted = serde_json::Value::from(secret.as_str()).to_string();
            let spellings = [secret, &quoted[1..quoted.len() - 1]];
            for (start, found) in spellings
                .into_iter()
                .flat_map(|spelling| text.match_indices(spelling))
            {
                let end = start + found.len();
                let is_word = !is_in_word(text[..start].chars().next_back())
                    && !is_in_word(text[end..].chars().next());
                if is_word || found.len() >= MIN_DISTINCTIVE_LENGTH {
                    hidden[start..end].fill(true);
                }
            }
        }
        let mut masked = String::new();
        for (start, letter) in text.char_indices() {
            match (hidden[start], start > 0 && hidden[start - 1]) {
                (false, _) => masked.push(letter),
                (true, false) => masked.push_str(MASK),
                (true, true) => {}
            }
        }
        masked
    }
}

/// Keeps secret what an output held as a secret and holds still, unless the program now gives it in
/// the clear. A secret that has left the inputs can outlast them there, as when an update fails.
pub(crate) fn keep_secrets(old_outputs: &Map, inputs: &Map, outputs: &mut Map) {
    for (key, output) in outputs {
        let Some(old) = old_outputs.get(key).filter(|old| old.contains_secret()) else {
            continue;
        };
        let mut secrets = Secrets::default();
        secrets.learn_value(old, false);
        inputs.values().for_each(|input| secrets.forget(input));
        secrets.mark(output);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::properties;

    fn secrets() -> Secrets {
        let mut secrets = Secrets::default();
        secrets.learn(&properties(
            r#"{"a": {"$": ["pw", "long\"secret"]}, "b": {"$": 42}, "c": "open"}"#,
        ));
        secrets
    }

    #[test]
    fn copies_become_secret() {
        let mut outputs = properties(
            r#"{"all": {"x": "pw", "y": "upward"}, "url": "a:long\"secret@b", "c": "pw"}"#,
        );
        assert!(secrets().occur_in(&outputs));
        secrets().mark_copies(&properties(r#"{"c": "pw"}"#), &mut outputs);
        let expected = r#"{"all": {"x": {"$": "pw"}, "y": "upward"}, "url": {"$": "a:long\"secret@b"}, "c": "pw"}"#;
        assert_eq!(outputs, properties(expected));
    }

    #[test]
    fn an_old_secret_stays_one_until_the_program_reveals_it() {
        let old = properties(r#"{"all": {"a": {"$": "old"}, "b": {"$": "shown"}}}"#);
        let inputs = properties(r#"{"tags": {"a": {"$": "new"}, "b": "shown"}}"#);
        let mut outputs = properties(r#"{"all": {"a": "old", "b": "shown"}, "other": "old"}"#);
        keep_secrets(&old, &inputs, &mut outputs);
        let expected = r#"{"all": {"a": {"$": "old"}, "b": "shown"}, "other": "old"}"#;
        assert_eq!(outputs, properties(expected));
    }

    #[test]
    fn another_calls_secrets_are_masked_if_they_are_distinctive() {
        secrets();
        let masked = Secrets::default().mask(r#"pw: long"secret"#);
        assert_eq!(masked, "pw: [secret]");
    }

    #[test]
    fn quotations_are_masked() {
        assert_eq!(
            secrets().mask(r#"é "pw" is upward of 42, not 420; got "xlong\"secret" when open"#),
            r#"é "[secret]" is upward of [secret], not 420; got "x[secret]" when open"#
        );
    }
}
