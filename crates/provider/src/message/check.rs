use std::fmt;

use ferrospan_property::{Map, Path, Urn};

/// Inputs to validate, of a resource or of the provider itself.
///
/// `Debug` shows only the properties' names, since configuration arrives with secrets unwrapped.
#[derive(Clone, PartialEq)]
#[non_exhaustive]
pub struct CheckRequest {
    /// The resource.
    pub urn: Urn,
    /// The program's inputs, with `ignoreChanges` applied except in a replacement.
    pub inputs: Map,
    /// The previous checked inputs. Empty for a create or a replacement.
    pub old_inputs: Map,
    /// The stored outputs, if there are any and the engine is new enough to send them.
    pub old_outputs: Option<Map>,
    /// The only randomness to use, so that a saved plan can be replayed. It differs on each other
    /// run, so a stable name must be copied from `old_inputs`. It may be empty.
    pub random_seed: Vec<u8>,
    /// The stack's auto-naming setting, or none to name as the provider sees fit.
    pub autonaming: Option<Autonaming>,
}

impl CheckRequest {
    /// A request about a resource that does not exist yet.
    pub fn new(urn: Urn, inputs: Map) -> Self {
        Self {
            urn,
            inputs,
            old_inputs: Map::new(),
            old_outputs: None,
            random_seed: Vec::new(),
            autonaming: None,
        }
    }
}

impl fmt::Debug for CheckRequest {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CheckRequest")
            .field("urn", &self.urn)
            .field("inputs", &self.inputs.keys())
            .finish_non_exhaustive()
    }
}

/// How to name a resource that the program left unnamed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Autonaming {
    /// Use this name, adjusted to the resource's rules if need be.
    Propose(String),
    /// Use exactly this name, or fail.
    Enforce(String),
    /// Generate no name.
    Disable,
}

/// The inputs to store, or what is wrong with them.
///
/// `Debug` shows only the properties' names, as for [`CheckRequest`].
#[derive(Clone, PartialEq)]
#[non_exhaustive]
pub struct CheckResponse {
    /// What the state stores, and what later calls receive.
    pub inputs: Map,
    /// Every problem found. Any one fails the resource.
    pub failures: Vec<CheckFailure>,
}

impl CheckResponse {
    /// Accepts `inputs`.
    pub fn new(inputs: Map) -> Self {
        Self {
            inputs,
            failures: Vec::new(),
        }
    }

    /// Adds to the failures.
    #[must_use]
    pub fn with_failures(mut self, failures: impl IntoIterator<Item = CheckFailure>) -> Self {
        self.failures.extend(failures);
        self
    }
}

impl fmt::Debug for CheckResponse {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CheckResponse")
            .field("inputs", &self.inputs.keys())
            .field("failures", &self.failures)
            .finish()
    }
}

/// One thing that is wrong with inputs or arguments.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CheckFailure {
    /// The property at fault, or the root if no single one is. The CLI may print its value.
    pub path: Path,
    /// What is wrong, and what to do.
    pub reason: String,
}

impl CheckFailure {
    /// A failure of the inputs as a whole.
    pub fn new(reason: impl Into<String>) -> Self {
        Self::at(Path::root(), reason)
    }

    /// A failure of the property at `path`.
    pub fn at(path: Path, reason: impl Into<String>) -> Self {
        let reason = reason.into();
        Self { path, reason }
    }
}
