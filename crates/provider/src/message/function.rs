use ferrospan_property::{Map, ResourceReference, Value};

use crate::CheckFailure;

/// A function to run.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct InvokeRequest {
    /// The function, such as `aws:index/getRegion:getRegion`.
    pub token: String,
    /// Its arguments, from which the engine has dropped any unknown.
    pub args: Map,
    /// Whether this is a preview. An old engine always says no.
    pub preview: bool,
}

impl InvokeRequest {
    /// A request outside a preview.
    pub fn new(token: impl Into<String>, args: Map) -> Self {
        Self {
            token: token.into(),
            args,
            preview: false,
        }
    }
}

/// A function's result, or what is wrong with its arguments.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct InvokeResponse {
    /// The result.
    pub result: Map,
    /// Every problem found. Any one fails the call.
    pub failures: Vec<CheckFailure>,
}

impl InvokeResponse {
    /// A success.
    pub fn new(result: Map) -> Self {
        Self {
            result,
            failures: Vec::new(),
        }
    }

    /// A refusal of the arguments.
    pub fn failed(failures: Vec<CheckFailure>) -> Self {
        Self {
            result: Map::new(),
            failures,
        }
    }
}

/// A method to run.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CallRequest {
    /// The method, as `<resource type>/<name>`.
    pub token: String,
    /// Its arguments, with the receiver under `__self__`.
    pub args: Map,
    /// The project's name.
    pub project: String,
    /// The stack's name.
    pub stack: String,
    /// Whether this is a preview.
    pub preview: bool,
}

impl CallRequest {
    /// The argument that holds the receiver.
    pub const RECEIVER: &str = "__self__";

    /// A request outside a preview, from no stack in particular.
    pub fn new(token: impl Into<String>, args: Map) -> Self {
        Self {
            token: token.into(),
            args,
            project: String::new(),
            stack: String::new(),
            preview: false,
        }
    }

    /// The resource whose method this is.
    pub fn receiver(&self) -> Option<&ResourceReference> {
        match self.args.get(Self::RECEIVER)?.exposed() {
            Value::Resource(reference) => Some(reference),
            _ => None,
        }
    }
}

/// A method's result, or what is wrong with its arguments.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CallResponse {
    /// The result, which may hold unknowns in a preview.
    pub result: Map,
    /// Every problem found. Any one fails the call.
    pub failures: Vec<CheckFailure>,
}

impl CallResponse {
    /// A success.
    pub fn new(result: Map) -> Self {
        let failures = Vec::new();
        Self { result, failures }
    }

    /// A refusal of the arguments.
    pub fn failed(failures: Vec<CheckFailure>) -> Self {
        let result = Map::new();
        Self { result, failures }
    }
}
