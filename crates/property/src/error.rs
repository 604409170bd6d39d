use std::fmt;

use crate::{Path, Segment};

/// A value that cannot be encoded, decoded or converted, and where the trouble is.
///
/// It quotes no value, and its path stops at a secret.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    path: Path,
    reason: String,
}

/// Enough of a path to find a place; the rest of a runaway one is noise.
const SHOWN_SEGMENTS: usize = 48;

impl Error {
    pub(crate) fn new(reason: impl fmt::Display) -> Self {
        Self {
            path: Path::root(),
            reason: reason.to_string(),
        }
    }

    /// The same error, as the container of the value at `segment` sees it.
    pub(crate) fn under(mut self, segment: impl Into<Segment>) -> Self {
        self.path.push_front(segment.into());
        self
    }

    /// The same error without its path, which would show the keys inside a secret.
    pub(crate) fn opaque(self) -> Self {
        Self::new(self.reason)
    }

    /// Where the trouble is.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// What the trouble is.
    pub fn reason(&self) -> &str {
        &self.reason
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.path.segments() {
            [] => {}
            long if long.len() > SHOWN_SEGMENTS => {
                write!(f, "{}...: ", Path::from(long[..SHOWN_SEGMENTS].to_vec()))?;
            }
            _ => write!(f, "{}: ", self.path)?,
        }
        f.write_str(&self.reason)
    }
}

impl std::error::Error for Error {}
