use std::sync::Arc;

use ferrospan_property::{Map, Urn, Value, proto};
use ferrospan_proto::pulumirpc as pb;
use ferrospan_provider::{MAX_MESSAGE_BYTES, Provider, Server};
use prost::Message;
use prost_types::Struct;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use tonic::transport::{Channel, Endpoint};

pub(crate) type Client = pb::resource_provider_client::ResourceProviderClient<Channel>;

pub(crate) const URN: &str = "urn:pulumi:dev::shop::test:index:Thing::thing";

/// A provider with every default.
pub(crate) struct Bare;

impl Provider for Bare {}

/// A running server.
pub(crate) struct Plugin {
    pub(crate) channel: Channel,
    pub(crate) stop: CancellationToken,
    pub(crate) running: JoinHandle<std::io::Result<()>>,
}

impl Plugin {
    pub(crate) async fn start(provider: Arc<dyn Provider>) -> Self {
        Self::run(Server::bind(provider).await.unwrap()).await
    }

    pub(crate) async fn run(server: Server) -> Self {
        let endpoint = Endpoint::try_from(format!("http://127.0.0.1:{}", server.port())).unwrap();
        let stop = CancellationToken::new();
        let running = tokio::spawn(server.run(stop.clone().cancelled_owned()));
        // The limit of Go's gRPC client, and so of the engine.
        let endpoint = endpoint.http2_max_header_list_size(16 << 20);
        Self {
            channel: endpoint.connect().await.unwrap(),
            stop,
            running,
        }
    }

    pub(crate) fn client(&self) -> Client {
        Client::new(self.channel.clone()).max_decoding_message_size(MAX_MESSAGE_BYTES)
    }
}

pub(crate) async fn connect(provider: impl Provider) -> Client {
    Plugin::start(Arc::new(provider)).await.client()
}

pub(crate) fn urn() -> Urn {
    URN.parse().unwrap()
}

pub(crate) fn bag(key: &str, value: impl Into<Value>) -> Map {
    [(key.into(), value.into())].into()
}

pub(crate) fn wire(key: &str, value: impl Into<Value>) -> Option<Struct> {
    proto::to_struct(&bag(key, value)).ok()
}

pub(crate) fn create_request() -> pb::CreateRequest {
    pb::CreateRequest {
        urn: URN.into(),
        ..Default::default()
    }
}

/// The only detail of `status`, which must be a `pulumirpc.<name>`.
pub(crate) fn detail<M: Message + Default>(status: &tonic::Status, name: &str) -> M {
    let envelope = tonic_types::Status::decode(status.details()).unwrap();
    assert_eq!(envelope.code, i32::from(status.code()));
    let [detail] = &envelope.details[..] else {
        panic!("expected one detail in {status}");
    };
    assert_eq!(
        detail.type_url,
        format!("type.googleapis.com/pulumirpc.{name}")
    );
    M::decode(&detail.value[..]).unwrap()
}
