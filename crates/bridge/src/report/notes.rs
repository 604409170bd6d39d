//! How much the note beside a diff says.

const VARIABLE: &str = "FERROSPAN_NOTES";

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Notes {
    Off,
    /// Paths and kinds, and only such values as are in the clear anyway.
    Discreet,
    /// Every value that is no secret, even one that Pulumi was asked to hide.
    Values,
}

impl Notes {
    pub(crate) fn from_env() -> Self {
        match std::env::var(VARIABLE).as_deref() {
            Ok("off") => Self::Off,
            Ok("values") => Self::Values,
            _ => Self::Discreet,
        }
    }
}
