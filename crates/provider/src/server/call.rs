use prost::bytes::Bytes;
use tokio_util::sync::CancellationToken;
use tower::util::BoxCloneSyncService;

use crate::Error;

/// A request on its way to the provider, not yet decoded.
pub(super) struct Call {
    pub(super) method: Method,
    pub(super) body: Bytes,
    pub(super) cancellation: CancellationToken,
}

/// Answers a [`Call`] with an encoded reply. Each layer wraps one of these in another.
pub(super) type CallService = BoxCloneSyncService<Call, Vec<u8>, Error>;

macro_rules! methods {
    ($($method:ident),*) => {
        /// The RPCs of `pulumirpc.ResourceProvider` that we serve.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(super) enum Method {
            $($method),*
        }

        impl Method {
            pub(super) fn from_path(path: &str) -> Option<Self> {
                match path.strip_prefix("/pulumirpc.ResourceProvider/")? {
                    $(stringify!($method) => Some(Self::$method),)*
                    _ => None,
                }
            }
        }
    };
}

methods! {
    Handshake, Attach, GetPluginInfo, Parameterize, GetSchema, GetMapping, GetMappings,
    CheckConfig, DiffConfig, Configure, Check, Diff, Create, Read, Update, Delete, Invoke,
    Construct, Call, Cancel
}

impl Method {
    /// Whether the call may change a remote object, and so must run to its end.
    pub(super) fn is_change(self) -> bool {
        matches!(self, Self::Create | Self::Update | Self::Delete)
    }
}
