use std::fmt;

/// The result of a transform.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a transform failed. The user reads the message, so it must hold no secret.
///
/// Say only what is wrong: the names of the transform and of the resource are added for you.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    message: String,
    attributed: bool,
}

impl Error {
    /// An error with this message.
    pub fn new(message: impl fmt::Display) -> Self {
        Self {
            message: message.to_string(),
            attributed: false,
        }
    }

    /// An error with the messages of `error` and of each of its sources.
    pub fn from_error(error: &(dyn std::error::Error + 'static)) -> Self {
        let chain = std::iter::successors(Some(error), |error| error.source());
        let messages: Vec<_> = chain.map(ToString::to_string).collect();
        Self::new(messages.join(": "))
    }

    /// What the user reads.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// Names the culprit, unless a transform further in has been named already.
    pub(crate) fn attribute(self, transform: &str, subject: &str) -> Self {
        if self.attributed {
            return self;
        }
        Self {
            message: format!("the transform `{transform}` failed on {subject}: {self}"),
            attributed: true,
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

macro_rules! error_from {
    ($($source:ident),*) => {$(
        impl From<ferrospan_property::$source> for Error {
            fn from(error: ferrospan_property::$source) -> Self {
                Self::new(error)
            }
        }
    )*};
}

error_from!(Error, ParsePathError, ParseUrnError);
