use std::any::Any;
use std::fmt;

use ferrospan_property::Map;

/// The result of a provider's method.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. The user reads the message, so it must hold no secret.
#[derive(Clone, Debug, PartialEq)]
pub struct Error {
    kind: ErrorKind,
    message: String,
}

/// What the engine should make of an [`Error`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The operation failed and changed nothing.
    Failed,
    /// The request is wrong, and would be at any time.
    InvalidArgument,
    /// The request came too early, or the engine is too old for it.
    FailedPrecondition,
    /// The provider does not offer this.
    Unimplemented,
    /// The operation stopped because it was cancelled.
    Cancelled,
    /// The provider has a bug.
    Internal,
    /// Required configuration is missing. The CLI shows how to set each key.
    MissingConfig(Vec<MissingKey>),
    /// The operation failed, but there is an object that the state must record.
    Partial(Box<PartialState>),
}

/// A configuration key that must be set.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MissingKey {
    /// The key with its package, such as `aws:region`.
    pub name: String,
    /// What the key is for.
    pub description: String,
}

impl MissingKey {
    /// The key `name`, with what it is for.
    pub fn new(name: impl Into<String>, description: impl Into<String>) -> Self {
        Self {
            name: name.into(),
            description: description.into(),
        }
    }
}

/// An object that exists, but is not as the program asked.
///
/// After `create` or `update` the engine stores it, fails the run and calls `update` on the next.
/// After a refresh it stores it and warns. After `delete` it keeps the old state.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PartialState {
    /// The object's ID, which must not be empty.
    pub id: String,
    /// The object as it is now, wholly known.
    pub outputs: Map,
    /// The inputs that describe it now. The engine uses them only in a refresh.
    pub inputs: Option<Map>,
    /// What went wrong. The user sees these, and the state keeps them unencrypted.
    pub reasons: Vec<String>,
}

impl PartialState {
    /// The object `id` as it is now, and the first reason why that is not as asked.
    pub fn new(id: impl Into<String>, outputs: Map, reason: impl Into<String>) -> Self {
        Self {
            id: id.into(),
            outputs,
            inputs: None,
            reasons: vec![reason.into()],
        }
    }

    /// Sets the inputs.
    #[must_use]
    pub fn with_inputs(mut self, inputs: Map) -> Self {
        self.inputs = Some(inputs);
        self
    }
}

impl Error {
    fn new(kind: ErrorKind, message: impl fmt::Display) -> Self {
        let message = message.to_string();
        Self { kind, message }
    }

    /// The operation failed and changed nothing.
    pub fn failed(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Failed, message)
    }

    /// As [`failed`](Self::failed), with the messages of `error` and of each of its sources.
    pub fn from_error(error: &(dyn std::error::Error + 'static)) -> Self {
        let chain = std::iter::successors(Some(error), |error| error.source());
        let messages: Vec<_> = chain.map(ToString::to_string).collect();
        Self::failed(messages.join(": "))
    }

    /// The request is wrong, and would be at any time.
    pub fn invalid_argument(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::InvalidArgument, message)
    }

    /// The request came too early, or the engine is too old for it.
    pub fn failed_precondition(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::FailedPrecondition, message)
    }

    /// The provider does not offer this.
    pub fn unimplemented(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Unimplemented, message)
    }

    /// The operation stopped because it was cancelled, and changed nothing.
    pub fn cancelled() -> Self {
        Self::new(ErrorKind::Cancelled, "the operation was cancelled")
    }

    /// The provider has a bug.
    pub fn internal(message: impl fmt::Display) -> Self {
        Self::new(ErrorKind::Internal, message)
    }

    /// `configure` lacks these keys.
    pub fn missing_config(keys: Vec<MissingKey>) -> Self {
        let names: Vec<_> = keys.iter().map(|key| key.name.as_str()).collect();
        let message = format!("missing required configuration: {}", names.join(", "));
        Self::new(ErrorKind::MissingConfig(keys), message)
    }

    /// The operation failed, but there is an object that the state must record.
    pub fn partial(state: PartialState) -> Self {
        let message = state.reasons.join("; ");
        Self::new(ErrorKind::Partial(Box::new(state)), message)
    }

    pub(crate) fn with_message(self, message: String) -> Self {
        Self { message, ..self }
    }

    /// What the engine should make of this error.
    pub fn kind(&self) -> &ErrorKind {
        &self.kind
    }

    /// What the user reads.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The kind alone.
    pub fn into_kind(self) -> ErrorKind {
        self.kind
    }
}

pub(crate) fn panic_message(payload: &(dyn Any + Send)) -> &str {
    let formatted = payload.downcast_ref::<String>().map(String::as_str);
    let literal = payload.downcast_ref::<&str>().copied();
    formatted.or(literal).unwrap_or("no message")
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

impl From<std::io::Error> for Error {
    fn from(error: std::io::Error) -> Self {
        Self::from_error(&error)
    }
}

impl From<ferrospan_property::Error> for Error {
    fn from(error: ferrospan_property::Error) -> Self {
        Self::failed(error)
    }
}

impl From<ferrospan_transforms::Error> for Error {
    fn from(error: ferrospan_transforms::Error) -> Self {
        Self::failed(error)
    }
}

impl From<Error> for ferrospan_transforms::Error {
    fn from(error: Error) -> Self {
        Self::new(error)
    }
}
