use std::time::Duration;

use ferrospan_property::{Map, Path, Urn};

/// A resource to create.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CreateRequest {
    /// The resource.
    pub urn: Urn,
    /// What `check` returned.
    pub inputs: Map,
    /// Whether to predict the outputs and change nothing. Only then may anything be unknown.
    pub preview: bool,
    /// The user's `customTimeouts.create`, which the provider enforces.
    pub timeout: Option<Duration>,
}

impl CreateRequest {
    /// A real create with no timeout.
    pub fn new(urn: Urn, inputs: Map) -> Self {
        Self {
            urn,
            inputs,
            preview: false,
            timeout: None,
        }
    }
}

/// A resource that was created, or the prediction of one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CreateResponse {
    /// Its ID, which may be empty only in a preview. It is stored unencrypted.
    pub id: String,
    /// All its outputs.
    pub outputs: Map,
}

impl CreateResponse {
    /// The resource `id`.
    pub fn new(id: impl Into<String>, outputs: Map) -> Self {
        let id = id.into();
        Self { id, outputs }
    }

    /// A prediction, whose ID is not known.
    pub fn preview(outputs: Map) -> Self {
        Self::new("", outputs)
    }
}

/// A resource to read. An import has only the ID; a refresh adds what the state holds.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ReadRequest {
    /// The resource.
    pub urn: Urn,
    /// Its stored ID, or the one that the user gave.
    pub id: String,
    /// Its stored outputs, or the properties given to `get`, which may be empty.
    pub outputs: Option<Map>,
    /// Its stored inputs.
    pub inputs: Option<Map>,
    /// The user's `customTimeouts.read`, which the provider enforces.
    pub timeout: Option<Duration>,
}

impl ReadRequest {
    /// An import of `id`.
    pub fn new(urn: Urn, id: impl Into<String>) -> Self {
        Self {
            urn,
            id: id.into(),
            outputs: None,
            inputs: None,
            timeout: None,
        }
    }
}

/// A resource as it is now.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ReadResponse {
    /// Its ID, which replaces the stored one and must not be empty.
    pub id: String,
    /// All its outputs.
    pub outputs: Map,
    /// The inputs that describe it. Without them a refresh keeps the stored ones, and an import
    /// fails as unsupported.
    pub inputs: Option<Map>,
}

impl ReadResponse {
    /// The resource `id`, with no inputs.
    pub fn new(id: impl Into<String>, outputs: Map) -> Self {
        Self {
            id: id.into(),
            outputs,
            inputs: None,
        }
    }

    /// Sets the inputs.
    #[must_use]
    pub fn with_inputs(mut self, inputs: Map) -> Self {
        self.inputs = Some(inputs);
        self
    }
}

/// A resource to change in place.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct UpdateRequest {
    /// The resource.
    pub urn: Urn,
    /// Its ID, which an update cannot change.
    pub id: String,
    /// Its stored outputs.
    pub old_outputs: Map,
    /// Its stored inputs.
    pub old_inputs: Map,
    /// What `check` returned.
    pub inputs: Map,
    /// The places where the live object must be left as it is.
    pub ignore_changes: Vec<Path>,
    /// Whether to predict the outputs and change nothing. Only then may anything be unknown.
    pub preview: bool,
    /// The user's `customTimeouts.update`, which the provider enforces.
    pub timeout: Option<Duration>,
}

impl UpdateRequest {
    /// A real update with no old inputs, nothing ignored and no timeout.
    pub fn new(urn: Urn, id: impl Into<String>, old_outputs: Map, inputs: Map) -> Self {
        Self {
            urn,
            id: id.into(),
            old_outputs,
            old_inputs: Map::new(),
            inputs,
            ignore_changes: Vec::new(),
            preview: false,
            timeout: None,
        }
    }
}

/// A resource that was changed, or the prediction of that.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct UpdateResponse {
    /// All its outputs, not only those that changed.
    pub outputs: Map,
}

impl UpdateResponse {
    /// A response with these outputs.
    pub fn new(outputs: Map) -> Self {
        Self { outputs }
    }
}

/// A resource to delete.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct DeleteRequest {
    /// The resource. In a replacement its successor has the same URN.
    pub urn: Urn,
    /// Its ID.
    pub id: String,
    /// Its stored outputs.
    pub outputs: Map,
    /// Its stored inputs.
    pub inputs: Map,
    /// The user's `customTimeouts.delete`, which the provider enforces.
    pub timeout: Option<Duration>,
}

impl DeleteRequest {
    /// A request with no inputs and no timeout.
    pub fn new(urn: Urn, id: impl Into<String>, outputs: Map) -> Self {
        Self {
            urn,
            id: id.into(),
            outputs,
            inputs: Map::new(),
            timeout: None,
        }
    }
}
