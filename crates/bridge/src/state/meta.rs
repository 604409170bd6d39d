//! `__meta`: a JSON string with what the provider needs beside the state itself.
//!
//! The Go plugin reads `private_state` and `schema_version`, and ignores the member `ferrospan`,
//! which holds all that we store beyond it.

use std::collections::BTreeMap;

use base64::prelude::{BASE64_STANDARD, Engine};
use ferrospan_property::{Map, Value};
use ferrospan_terraform as tf;
use serde::{Deserialize, Serialize};

use crate::mapping::META_KEY;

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
    #[serde(flatten)]
    provenance: Provenance,
}

/// Where a record in the stack comes from. Only its digests and map keys are secret, and other plugins and
/// release 0.1.0 store none of it.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Provenance {
    /// Terraform's name for the type that wrote the state. An alias can give it to another.
    #[serde(rename = "type", skip_serializing_if = "Option::is_none")]
    pub(crate) terraform_type: Option<String>,
    /// Random, and kept for the record's life. It tells an old object from a replacement that has
    /// the very same state.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) serial: Option<String>,
    /// The object existed before the record did.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub(crate) imported: bool,
    /// A digest of each write-only input as it was last sent, by its path.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) write_only: Option<BTreeMap<String, String>>,
    /// What the Terraform state that it came from marked, until the object is changed. Terraform
    /// plans an update for any other marks.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) sensitive: Option<Vec<tf::Path>>,
}

impl Provenance {
    /// What `outputs` say of themselves. If `__meta` is damaged, loading them reports that.
    pub(crate) fn of(outputs: &Map) -> Self {
        let meta = Meta::decode(outputs.get(META_KEY)).unwrap_or_default();
        meta.ferrospan.unwrap_or_default().provenance
    }

    /// Adds this to outputs that [`store`](super::store) has completed, with a serial if it has none.
    pub(crate) fn add_to(mut self, outputs: &mut Map) {
        let random = || getrandom::u64().ok().map(|serial| format!("{serial:016x}"));
        self.serial = self.serial.or_else(random);
        let mut meta = Meta::decode(outputs.get(META_KEY)).unwrap_or_default();
        let extension = meta.ferrospan.get_or_insert_default();
        (extension.version, extension.provenance) = (FORMAT_VERSION, self);
        outputs.extend(meta.encode().map(|meta| (META_KEY.into(), meta)));
    }
}

impl Extension {
    /// Whether it says anything of the object itself.
    fn describes_object(&self) -> bool {
        let has_digests = self.provenance.write_only.iter().any(|it| !it.is_empty());
        let steps = self
            .provenance
            .sensitive
            .iter()
            .flatten()
            .flat_map(tf::Path::steps);
        let has_keys = steps
            .into_iter()
            .any(|step| matches!(step, tf::Step::Key(_)));
        self.tainted
            || self.identity.is_some()
            || !self.numbers.is_empty()
            || has_digests
            || has_keys
    }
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
        let extension = Extension {
            version: FORMAT_VERSION,
            tainted: object.tainted,
            identity: object.identity.as_ref().map(|identity| Identity {
                version: identity.version,
                json: identity.json.clone(),
            }),
            numbers,
            provenance: Provenance::default(),
        };
        Self {
            ferrospan: Some(extension).filter(Extension::describes_object),
            private_state: BASE64_STANDARD.encode(&object.private),
            schema_version: match object.schema_version {
                0 => String::new(),
                version => version.to_string(),
            },
        }
    }

    /// The output, unless there is nothing to say. What the provider wrote may hold a secret.
    pub(super) fn encode(&self) -> Option<Value> {
        let is_secret = self.ferrospan.iter().any(Extension::describes_object)
            || !self.private_state.is_empty();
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
