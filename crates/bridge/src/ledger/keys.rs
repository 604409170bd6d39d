//! The small hashes by which a delete finds kept objects. Every process computes the same ones.

use std::collections::VecDeque;
use std::sync::Arc;

use ferrospan_property::{Map, Value};
use ferrospan_terraform as tf;
use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::go_json;
use crate::state::Provenance;

/// The values that locate an object lie near the top of its inputs, and are short.
const MAX_VALUES: usize = 128;
const MAX_VALUE_BYTES: usize = 2048;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Key(u64);

impl Key {
    pub(crate) fn of<'a>(parts: impl IntoIterator<Item = &'a str>) -> Self {
        let mut hash = Sha256::new();
        for part in parts {
            hash.update((part.len() as u64).to_be_bytes());
            hash.update(part);
        }
        let digest = hash.finalize();
        Self(u64::from_be_bytes(std::array::from_fn(|at| digest[at])))
    }

    /// Tells two sets of properties apart, whichever of their values are secret.
    pub(crate) fn of_properties(properties: &Map) -> Self {
        let plain = Value::Object(properties.clone()).strip_secrets();
        Self::of([go_json::to_string(&plain).as_str()])
    }

    pub(super) fn to_hex(self) -> String {
        format!("{:016x}", self.0)
    }
}

/// Tells the stack's records apart, even those of one remote object.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum RecordId {
    Serial(Key),
    /// For outputs that were stored without a serial.
    Outputs(Key),
}

impl RecordId {
    pub(crate) fn of(outputs: &Map) -> Self {
        match Provenance::of(outputs).serial {
            Some(serial) => Self::Serial(Key::of([serial.as_str()])),
            None => Self::Outputs(Key::of_properties(outputs)),
        }
    }

    pub(super) fn is_unique(self) -> bool {
        matches!(self, Self::Serial(_))
    }
}

/// The keys of one object, sorted.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(from = "Vec<Key>", into = "Vec<Key>")]
pub(crate) struct Keys(Arc<[Key]>);

impl Keys {
    /// An object's ID, its identity and its configured values. Each counts within the type, and text
    /// also across types, since a bucket and its policy share a name.
    pub(crate) fn of_object(type_name: &str, object: &tf::Object, inputs: &Map) -> Self {
        let mut keys = Vec::new();
        let mut values = configured_values(inputs);
        if let tf::Value::String(id) = object.state.member("id") {
            values.extend(spellings(id).map(Configured::Text));
        }
        for value in &values {
            keys.push(value.within(type_name));
            if let Configured::Text(text) = value {
                keys.push(Key::of([text.as_str()]));
            }
        }
        let identity = object.identity.as_ref();
        keys.extend(identity.map(|identity| Key::of([type_name, "identity", &identity.json])));
        keys.into()
    }

    /// The keys of an object that is still being created. Only its own type finds it, since whatever
    /// finds it must wait for it.
    pub(crate) fn of_inputs(type_name: &str, inputs: &Map) -> Self {
        let values = configured_values(inputs);
        Vec::from_iter(values.iter().map(|value| value.within(type_name))).into()
    }

    pub(super) fn iter(&self) -> impl Iterator<Item = Key> {
        self.0.iter().copied()
    }

    pub(super) fn contains(&self, key: Key) -> bool {
        self.0.binary_search(&key).is_ok()
    }
}

impl From<Vec<Key>> for Keys {
    fn from(mut keys: Vec<Key>) -> Self {
        keys.sort_unstable();
        keys.dedup();
        Self(keys.into())
    }
}

impl From<Keys> for Vec<Key> {
    fn from(keys: Keys) -> Self {
        keys.0.to_vec()
    }
}

enum Configured {
    Text(String),
    Number(f64),
}

impl Configured {
    fn within(&self, type_name: &str) -> Key {
        match self {
            Self::Text(text) => Key::of([type_name, text]),
            Self::Number(number) => Key::of([type_name, &number.to_string()]),
        }
    }
}

/// The strings and numbers in `inputs`, the shallowest first.
fn configured_values(inputs: &Map) -> Vec<Configured> {
    let own = inputs.iter().filter(|(name, _)| !name.starts_with("__"));
    let mut queue: VecDeque<_> = own.map(|(_, value)| value).collect();
    let mut values = Vec::new();
    while values.len() < MAX_VALUES
        && let Some(value) = queue.pop_front()
    {
        match value.exposed() {
            Value::String(text) => values.extend(spellings(text).map(Configured::Text)),
            Value::Number(number) => values.push(Configured::Number(*number)),
            other => queue.extend(other.children().take(MAX_VALUES)),
        }
    }
    values
}

/// A program may name one thing in several ways: `Logs` and `logs`, `./a.txt` and `/srv/a.txt`, or a
/// role by its name and by its ARN. So case is ignored, and the last part counts on its own too.
fn spellings(text: &str) -> impl Iterator<Item = String> {
    let text = Some(text).filter(|text| text.len() <= MAX_VALUE_BYTES);
    let whole = text.unwrap_or_default().trim_end_matches(['/', '.']);
    let last = whole.rsplit_once(['/', ':']).map(|(_, last)| last);
    let parts = [whole].into_iter().chain(last);
    parts.filter(|part| !part.is_empty()).map(str::to_lowercase)
}
