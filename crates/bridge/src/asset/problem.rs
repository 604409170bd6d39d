use std::fmt::Display;
use std::path::Path;

/// Why an asset or an archive cannot be used.
#[derive(Debug)]
pub(super) struct Problem {
    what: String,
    /// The only part that may name a file, which a secret asset must not.
    detail: Option<String>,
    advice: &'static str,
}

impl Problem {
    pub(super) fn new(what: impl Into<String>, advice: &'static str) -> Self {
        Self {
            what: what.into(),
            detail: None,
            advice,
        }
    }

    pub(super) fn about(mut self, detail: impl Display) -> Self {
        self.detail = Some(detail.to_string());
        self
    }

    pub(super) fn unreadable(path: &Path, cause: impl Display) -> Self {
        let advice = "Check the file, and its path, which starts at the program's folder";
        Self::new("cannot be read", advice).about(format!("{}: {cause}", path.display()))
    }

    pub(super) fn unwritable(cause: impl Display) -> Self {
        let advice = "Set TMPDIR to a folder that you can write to, and that has room";
        Self::new("cannot be copied to a temporary file", advice).about(cause)
    }

    pub(super) fn describe(&self, property: &str, is_secret: bool) -> String {
        let Self { what, advice, .. } = self;
        match self.detail.as_ref().filter(|_| !is_secret) {
            Some(detail) => format!("'{property}' {what}: {detail}. {advice}"),
            None => format!("'{property}' {what}. {advice}"),
        }
    }
}
