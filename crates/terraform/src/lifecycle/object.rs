use std::fmt;

use crate::Value;

/// A remote object, as the running provider describes it.
#[derive(Clone)]
#[non_exhaustive]
pub struct Object {
    /// The state, wholly known and of the resource's current type.
    pub state: Value,
    /// The provider's own notes. They are opaque, and may hold secrets.
    pub private: Vec<u8>,
    /// What identifies the object, if the provider says.
    pub identity: Option<Identity>,
    /// Its creation failed part-way, so the next plan replaces it.
    pub tainted: bool,
}

/// A remote object as it was stored, perhaps by another release of the provider.
#[derive(Clone)]
#[non_exhaustive]
pub struct StoredObject {
    /// The schema version at the time of storing.
    pub schema_version: i64,
    /// The state. Only its JSON form counts, so a list may stand for a set and a map for an object.
    pub state: Value,
    /// See [`Object::private`].
    pub private: Vec<u8>,
    /// See [`Object::identity`].
    pub identity: Option<Identity>,
    /// See [`Object::tainted`].
    pub tainted: bool,
}

/// The attributes by which a provider recognises a remote object.
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Identity {
    /// The version of the identity's schema.
    pub version: i64,
    /// The attributes, as state JSON.
    pub json: String,
}

impl Object {
    /// An untainted object with no private data and no identity.
    pub fn new(state: Value) -> Self {
        Self {
            state,
            private: Vec::new(),
            identity: None,
            tainted: false,
        }
    }
}

impl StoredObject {
    /// An untainted object with no private data and no identity.
    pub fn new(schema_version: i64, state: Value) -> Self {
        Self {
            schema_version,
            state,
            private: Vec::new(),
            identity: None,
            tainted: false,
        }
    }
}

impl Identity {
    /// An identity as it was stored.
    pub fn new(version: i64, json: String) -> Self {
        Self { version, json }
    }
}

impl fmt::Debug for Object {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Object")
            .field("tainted", &self.tainted)
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for StoredObject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let version = &self.schema_version;
        f.debug_struct("StoredObject")
            .field("schema_version", version)
            .finish_non_exhaustive()
    }
}

impl fmt::Debug for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Identity")
            .field("version", &self.version)
            .finish_non_exhaustive()
    }
}
