//! `__meta`: a JSON string with what the provider needs beside the state itself.
//!
//! The Go plugin reads `private_state` and `schema_version`, and ignores the member `ferrospan`,
//! which holds all that we store beyond it.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use ferrospan_property::Value;
use ferrospan_terraform as tf;
use serde::{Deserialize, Serialize};

/// The format of [`Extension`]. A change of meaning needs a new version and a migration.
const FORMAT_VERSION: u32 = 1;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct Meta {
    #[serde(skip_serializing_if = "Option::is_none")]
    ferrospan: Option<Extension>,
    /// Base64.
    #[serde(skip_serializing_if = "String::is_empty")]
    private_state: String,
    /// Decimal, and left out if zero.
    #[serde(skip_serializing_if = "String::is_empty")]
    schema_version: String,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Extension {
    version: u32,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    tainted: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    identity: Option<Identity>,
    /// The digits of each number that a float cannot hold, by its JSON pointer into the state.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    numbers: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
struct Identity {
    version: i64,
    json: String,
}

impl Meta {
    pub(super) fn of(object: &tf::StoredObject) -> Self {
        let mut numbers = BTreeMap::new();
        if object
            .state
            .any(&|value| matches!(value, tf::Value::Number(n) if !n.fits_f64()))
        {
            visit_numbers(&mut object.state.clone(), "", &mut |pointer, number| {
                if !number.fits_f64() {
                    numbers.insert(pointer.to_owned(), number.to_string());
                }
            });
        }
        let is_needed = object.tainted || object.identity.is_some() || !numbers.is_empty();
        let extension = Extension {
            version: FORMAT_VERSION,
            tainted: object.tainted,
            identity: object.identity.as_ref().map(|identity| Identity {
                version: identity.version,
                json: identity.json.clone(),
            }),
            numbers,
        };
        Self {
            ferrospan: is_needed.then_some(extension),
            private_state: BASE64_STANDARD.encode(&object.private),
            schema_version: match object.schema_version {
                0 => String::new(),
                version => version.to_string(),
            },
        }
    }

    /// The output, unless there is nothing to say. Only the version is sure to hold no secret.
    pub(super) fn encode(&self) -> Option<Value> {
        let is_secret = self.ferrospan.is_some() || !self.private_state.is_empty();
        let json = serde_json::to_string(self)
            .ok()
            .filter(|json| json != "{}")?;
        Some(Value::String(json).secret_if(is_secret))
    }

    pub(super) fn decode(stored: Option<&Value>) -> Result<Self, String> {
        /// Read first, since the rest of a later format may not parse.
        #[derive(Deserialize)]
        struct Versioned {
            ferrospan: Version,
        }
        #[derive(Deserialize)]
        struct Version {
            version: u32,
        }

        let json = match stored.map(Value::exposed) {
            None | Some(Value::Null) => return Ok(Self::default()),
            Some(stored) => stored.as_str().ok_or("is not a string")?,
        };
        if let Ok(Versioned {
            ferrospan: Version { version },
        }) = serde_json::from_str(json)
            && version > FORMAT_VERSION
        {
            return Err(format!(
                "has format {version}, from a later release of Ferrospan than this one, which reads \
                 formats up to {FORMAT_VERSION}. Upgrade the plugin"
            ));
        }
        serde_json::from_str(json).map_err(|_| "is not the JSON that a plugin writes there".into())
    }

    /// Completes `state`, whose numbers have been through floats.
    pub(super) fn restore(self, mut state: tf::Value) -> Result<tf::StoredObject, String> {
        let extension = self.ferrospan.unwrap_or_default();
        if !extension.numbers.is_empty() {
            visit_numbers(&mut state, "", &mut |pointer, number| {
                let exact = extension
                    .numbers
                    .get(pointer)
                    .and_then(|digits| digits.parse().ok());
                // A number that was edited in the state since no longer rounds to the same float.
                let rounded = |exact: &tf::Number| exact.to_f64().clamp(f64::MIN, f64::MAX);
                if let Some(exact) = exact.filter(|exact| rounded(exact) == number.to_f64()) {
                    *number = exact;
                }
            });
        }
        let version = match self.schema_version.as_str() {
            "" => 0,
            version => version
                .parse()
                .map_err(|_| "has a schema version that is no number")?,
        };
        let mut object = tf::StoredObject::new(version, state);
        let private = BASE64_STANDARD.decode(&self.private_state);
        object.private = private.map_err(|_| "has private state that is not base64")?;
        object.identity = extension
            .identity
            .map(|it| tf::Identity::new(it.version, it.json));
        object.tainted = extension.tainted;
        Ok(object)
    }
}

fn visit_numbers(
    value: &mut tf::Value,
    pointer: &str,
    visit: &mut impl FnMut(&str, &mut tf::Number),
) {
    match value {
        tf::Value::Number(number) => visit(pointer, number),
        tf::Value::List(elements) | tf::Value::Set(elements) | tf::Value::Tuple(elements) => {
            for (index, element) in elements.iter_mut().enumerate() {
                visit_numbers(element, &format!("{pointer}/{index}"), visit);
            }
        }
        tf::Value::Map(entries) | tf::Value::Object(entries) => {
            for (key, entry) in entries {
                let key = key.replace('~', "~0").replace('/', "~1");
                visit_numbers(entry, &format!("{pointer}/{key}"), visit);
            }
        }
        tf::Value::Dynamic(_, value) => visit_numbers(value, &format!("{pointer}/value"), visit),
        _ => {}
    }
}
