use std::path::PathBuf;

use crate::{Deferral, Diagnostic, Kind, ValueError};

/// A provider could not be started, or did not do what was asked.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The executable could not be started as a provider.
    #[error("cannot start the Terraform provider {}: {problem}", executable.display())]
    #[non_exhaustive]
    Launch {
        /// The file, as it was given.
        executable: PathBuf,
        /// What went wrong, and what to try.
        problem: String,
    },

    /// The provider reported errors, or its reply broke a rule of the life cycle. Never empty.
    #[error("{}", .0.iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n"))]
    Diagnostics(Vec<Diagnostic>),

    /// The provider's process ended during or before a call.
    #[error("the Terraform provider crashed during {call} ({status}){trace}")]
    #[non_exhaustive]
    Crashed {
        /// The call that got no answer.
        call: &'static str,
        /// How the process ended.
        status: String,
        /// The panic trace after a blank line, in the first error that reports this crash.
        trace: String,
    },

    /// A call failed below the level of diagnostics.
    #[error("the Terraform provider failed to answer {call}: {problem}")]
    #[non_exhaustive]
    Transport {
        /// The call that failed.
        call: &'static str,
        /// The gRPC status.
        problem: String,
    },

    /// A reply holds a value that does not fit the provider's own schema.
    #[error(
        "the Terraform provider returned {0}. This is a bug in the provider; report it to its authors"
    )]
    MalformedReply(ValueError),

    /// A value that the caller gave does not fit the schema.
    #[error("a value does not fit the provider's schema: {0}")]
    InvalidValue(ValueError),

    /// The provider offers nothing of that name.
    #[error("the Terraform provider has no {kind} named {name}")]
    #[non_exhaustive]
    UnknownType {
        /// What was asked for.
        kind: Kind,
        /// Its name.
        name: String,
    },

    /// One schema cannot be read. The provider's other types are unaffected.
    #[error("the Terraform provider's schema for {name} cannot be used: {problem}")]
    #[non_exhaustive]
    UnusableSchema {
        /// The type concerned.
        name: String,
        /// What is wrong with it.
        problem: String,
    },

    /// The state was written by a later release of the provider.
    #[error(
        "the stored {what} has schema version {stored}, but this release of the provider knows only \
         versions up to {supported}. Use the release that wrote it, or a later one"
    )]
    #[non_exhaustive]
    NewerState {
        /// `state` or `identity`.
        what: &'static str,
        /// The stored version.
        stored: i64,
        /// The provider's current version.
        supported: i64,
    },

    /// The provider put off a call whose answer is needed now.
    #[error(
        "the Terraform provider put off {call}, because {reason}. Create what it waits for first, \
         or make this depend on it"
    )]
    #[non_exhaustive]
    Deferred {
        /// The call that was put off.
        call: &'static str,
        /// The provider's reason.
        reason: Deferral,
    },

    /// The call needs a configured provider.
    #[error("the Terraform provider has not been configured")]
    NotConfigured,
}

impl Error {
    pub(crate) fn unless_empty(errors: Vec<Diagnostic>) -> Result<(), Self> {
        if errors.is_empty() {
            Ok(())
        } else {
            Err(Self::Diagnostics(errors))
        }
    }
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Diagnostics(vec![diagnostic])
    }
}
