use std::fmt;

use ferrospan_proto::tfplugin6 as wire;

use crate::Error;
use crate::rpc::Call;

/// Why a provider cannot answer yet. It displays as a clause that can follow "because".
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Deferral {
    /// The provider needs more than it can tell from the resource's configuration.
    ResourceConfigUnknown,
    /// The provider's own settings hold unknowns.
    ProviderConfigUnknown,
    /// Something that the resource needs does not exist.
    AbsentPrerequisite,
    /// The provider gave no reason that we know.
    Unexplained,
}

impl From<wire::Deferred> for Deferral {
    fn from(deferred: wire::Deferred) -> Self {
        use wire::deferred::Reason;

        match deferred.reason() {
            Reason::ResourceConfigUnknown => Self::ResourceConfigUnknown,
            Reason::ProviderConfigUnknown => Self::ProviderConfigUnknown,
            Reason::AbsentPrereq => Self::AbsentPrerequisite,
            Reason::Unknown => Self::Unexplained,
        }
    }
}

impl fmt::Display for Deferral {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::ResourceConfigUnknown => {
                "it depends on something that is not known yet, or not there yet"
            }
            Self::ProviderConfigUnknown => "the provider's settings are not known yet",
            Self::AbsentPrerequisite => "something that it needs does not exist yet",
            Self::Unexplained => "the provider is not ready for it",
        })
    }
}

/// Fails if the reply to `C` is deferred. Such a reply holds a placeholder, which looks like an answer.
pub(crate) fn refuse<C: Call>(deferred: Option<wire::Deferred>) -> Result<(), Error> {
    deferred.map_or(Ok(()), |deferred| {
        Err(Error::Deferred {
            call: C::NAME,
            reason: deferred.into(),
        })
    })
}
