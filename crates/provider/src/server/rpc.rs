use prost::bytes::Bytes;
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;
use tower::util::BoxCloneSyncService;

use crate::Error;

/// A request on its way to the provider, not yet decoded.
pub struct Rpc {
    /// What is asked.
    pub method: RpcMethod,
    pub(super) body: Bytes,
    pub(super) cancellation: CancellationToken,
    /// For a call that streams: where the messages before its last go.
    pub(super) stream: Option<mpsc::Sender<Result<Vec<u8>, Error>>>,
}

/// Answers an [`Rpc`] with an encoded reply. Each layer wraps one of these in another.
pub type RpcService = BoxCloneSyncService<Rpc, Vec<u8>, Error>;

macro_rules! methods {
    ($($method:ident),*) => {
        /// The RPCs of `pulumirpc.ResourceProvider` that we serve.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        #[allow(missing_docs)]
        #[non_exhaustive]
        pub enum RpcMethod {
            $($method),*
        }

        impl RpcMethod {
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
    CheckConfig, DiffConfig, Configure, Check, Diff, Create, Read, List, Update, Delete, Invoke,
    Construct, Call, Cancel
}

impl RpcMethod {
    /// Whether the call may change a remote object, and so must run to its end.
    pub fn is_change(self) -> bool {
        matches!(self, Self::Create | Self::Update | Self::Delete)
    }
}
