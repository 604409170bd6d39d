use std::fmt;
use std::sync::Arc;

/// Something that the user should see while a provider is installed. It displays as one line.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// Part of a package has arrived. A source sends a few of these a second at most.
    Downloading {
        /// The provider and its version, for people to read.
        package: String,
        /// The bytes so far. A retry starts again from zero.
        received: u64,
        /// The bytes in all, if the server said.
        total: Option<u64>,
    },
    /// A step of unknown length has begun. The next event supersedes it.
    Status(String),
    /// Something that the user should still see after the installation has succeeded.
    Warning(String),
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mebibytes = |bytes: u64| bytes as f64 / f64::from(1 << 20);
        match self {
            Self::Downloading {
                package,
                received,
                total,
            } => {
                write!(f, "Downloading {package}: {:.1}", mebibytes(*received))?;
                if let Some(total) = total {
                    write!(f, " of {:.1}", mebibytes(*total))?;
                }
                f.write_str(" MiB")
            }
            Self::Status(text) | Self::Warning(text) => f.write_str(text),
        }
    }
}

/// Where a source sends its [`Event`]s. The default discards them.
#[derive(Clone, Default)]
pub struct Progress(Option<Arc<dyn Fn(Event) + Send + Sync>>);

impl Progress {
    /// Passes each event to `sink`, which may be called from any thread and must not block.
    pub fn new(sink: impl Fn(Event) + Send + Sync + 'static) -> Self {
        Self(Some(Arc::new(sink)))
    }

    /// Sends an event.
    pub fn send(&self, event: Event) {
        if let Some(sink) = &self.0 {
            sink(event);
        }
    }

    /// Sends an [`Event::Status`].
    pub fn status(&self, text: impl Into<String>) {
        self.send(Event::Status(text.into()));
    }

    /// Sends an [`Event::Warning`].
    pub fn warn(&self, text: impl Into<String>) {
        self.send(Event::Warning(text.into()));
    }
}

impl fmt::Debug for Progress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Progress").finish_non_exhaustive()
    }
}
