//! What a provider's answers must hold to. No message quotes a value.

use ferrospan_property::{Map, Path, Secrets, Value};

use super::{Op, Step};
use crate::{Error, Result};

pub(super) fn broken(problem: impl std::fmt::Display) -> Error {
    Error::internal(format!("the provider broke a rule: {problem}"))
}

pub(super) fn is_an_id(id: &str, inputs: &Map) -> Result<()> {
    if id.is_empty() {
        return Err(broken("the ID is empty"));
    }
    match Secrets::of(inputs.values()).is_quoted_in(id) {
        true => Err(broken("the ID, which is never encrypted, holds a secret")),
        false => Ok(()),
    }
}

pub(super) fn is_storable(outputs: &Map, inputs: &Map) -> Result<()> {
    match outputs.iter().find(|(_, value)| value.contains_unknown()) {
        Some((key, _)) => Err(broken(format!("`{key}` is unknown outside a preview"))),
        None => keeps_secrets(outputs, inputs),
    }
}

pub(super) fn keeps_secrets(outputs: &Map, inputs: &Map) -> Result<()> {
    let secrets = Secrets::of(inputs.values());
    // What the program gave in plaintext may resemble a secret by chance.
    let is_echo = |key, value| inputs.get(key) == Some(value);
    let mut own = outputs.iter().filter(|(key, it)| !is_echo(*key, *it));
    match own.find(|(_, value)| leaks(value, &secrets)) {
        Some((key, _)) => Err(broken(format!("`{key}` has a secret input in plaintext"))),
        None => Ok(()),
    }
}

fn leaks(value: &Value, secrets: &Secrets) -> bool {
    match value {
        Value::String(text) => secrets.is_quoted_in(text),
        _ => value.children().any(|child| leaks(child, secrets)),
    }
}

pub(super) fn is_settled(event: &str, next: &Step) -> Result<()> {
    let Step { op, changes, .. } = next;
    match op {
        Op::Same => Ok(()),
        _ => Err(broken(format!(
            "right after {event}, the same inputs give {op:?} of [{}]",
            changes.join(", ")
        ))),
    }
}

pub(super) fn is_as_predicted(predicted: &Map, actual: &Map) -> Result<()> {
    // A provider keeps its own records under such keys, and the CLI shows none of them.
    let shown = predicted.iter().filter(|(key, _)| !key.starts_with("__"));
    let mut surprises = shown.filter_map(|(key, value)| {
        let actual = actual.get(key).unwrap_or(&Value::Null);
        surprise(Path::root().join(key.as_str()), value, actual)
    });
    match surprises.next() {
        Some(path) => Err(broken(format!("`{path}` is not what the preview showed"))),
        None => Ok(()),
    }
}

/// The first place where a known value of `predicted` is not that of `actual`.
fn surprise(path: Path, predicted: &Value, actual: &Value) -> Option<Path> {
    let is_secret = predicted.is_secret() || actual.is_secret();
    let found = match (predicted.exposed(), actual.exposed()) {
        (Value::Unknown, _) => None,
        (Value::Object(predicted), Value::Object(actual)) => {
            predicted.iter().find_map(|(key, value)| {
                let actual = actual.get(key).unwrap_or(&Value::Null);
                surprise(path.clone().join(key.as_str()), value, actual)
            })
        }
        (Value::Array(predicted), Value::Array(actual)) if predicted.len() == actual.len() => {
            let mut pairs = predicted.iter().zip(actual).enumerate();
            pairs.find_map(|(index, (one, other))| surprise(path.clone().join(index), one, other))
        }
        (predicted, actual) => (predicted != actual).then(|| path.clone()),
    };
    // A secret's keys are secret too.
    found.map(|found| if is_secret { path } else { found })
}
