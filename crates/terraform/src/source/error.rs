use std::{fmt, io};

/// Why a provider could not be installed.
///
/// Its text is complete: what failed, on what, and on a second line what to try.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourceError {
    kind: SourceErrorKind,
    problem: String,
    hint: Option<String>,
}

/// The broad cause of a [`SourceError`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SourceErrorKind {
    /// The user's settings or lock file cannot be used.
    Settings,
    /// No source has the provider.
    NotFound,
    /// The provider has no version that the constraints allow.
    NoMatchingVersion,
    /// The version has no build that runs here.
    Unsupported,
    /// A server refused the credentials, or wanted some.
    Unauthorized,
    /// A server could not be reached, or its answer made no sense.
    Network,
    /// The package is damaged, or is not the one that was signed or locked.
    Untrusted,
    /// A local file could not be read or written.
    Io,
}

impl SourceError {
    /// An error whose `problem` says what failed, and on what.
    pub fn new(kind: SourceErrorKind, problem: impl Into<String>) -> Self {
        Self {
            kind,
            problem: problem.into(),
            hint: None,
        }
    }

    /// Says, in whole sentences, what to try.
    #[must_use]
    pub fn with_hint(mut self, hint: impl Into<String>) -> Self {
        self.hint = Some(hint.into());
        self
    }

    /// Puts what was being done in front of the problem.
    #[must_use]
    pub fn context(mut self, context: impl fmt::Display) -> Self {
        self.problem = format!("{context}: {}", self.problem);
        self
    }

    /// The broad cause.
    pub fn kind(&self) -> SourceErrorKind {
        self.kind
    }
}

impl fmt::Display for SourceError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.problem)?;
        self.hint.iter().try_for_each(|hint| write!(f, "\n{hint}"))
    }
}

impl std::error::Error for SourceError {}

impl From<io::Error> for SourceError {
    fn from(error: io::Error) -> Self {
        Self::new(SourceErrorKind::Io, error.to_string())
    }
}
