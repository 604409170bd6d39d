//! What the provider asks of the engine.

use std::sync::{Arc, Mutex};

use ferrospan_property::Map;
use ferrospan_proto::pulumirpc as pb;
use ferrospan_provider::*;
use pb::engine_server::{Engine, EngineServer};
use tonic::transport::server::TcpIncoming;
use tonic::{Code, Request, Response, Status};

use crate::harness::{Bare, Plugin, URN, connect, create_request};

/// Records messages, and refuses a version with the given status.
#[derive(Default)]
struct Recorder {
    logs: Mutex<Vec<pb::LogRequest>>,
    ranges: Mutex<Vec<String>>,
    refusal: Option<Status>,
}

#[async_trait]
impl Engine for Recorder {
    async fn log(&self, request: Request<pb::LogRequest>) -> Result<Response<()>, Status> {
        self.logs.lock().unwrap().push(request.into_inner());
        Ok(().into())
    }

    async fn require_pulumi_version(
        &self,
        request: Request<pb::RequirePulumiVersionRequest>,
    ) -> Result<Response<pb::RequirePulumiVersionResponse>, Status> {
        let range = request.into_inner().pulumi_version_range;
        self.ranges.lock().unwrap().push(range);
        self.refusal
            .clone()
            .map_or(Ok(Response::new(Default::default())), Err)
    }
}

fn start(refusal: Option<Status>) -> (Arc<Recorder>, String) {
    let engine = Arc::new(Recorder {
        refusal,
        ..Recorder::default()
    });
    let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into()).unwrap();
    let address = incoming.local_addr().unwrap().to_string();
    let service = EngineServer::from_arc(engine.clone());
    tokio::spawn(tonic::transport::Server::builder().serve_with_incoming(service, incoming));
    (engine, address)
}

struct Chatty;

#[async_trait]
impl Provider for Chatty {
    async fn handshake(&self, context: &Context) -> Result<HandshakeResponse> {
        context.require_pulumi_version(">=3.259.0").await?;
        let mut response = HandshakeResponse::new();
        response.accepts_bytes = context.handshake().unwrap().accepts_bytes;
        Ok(response)
    }

    async fn create(&self, context: &Context, _: CreateRequest) -> Result<CreateResponse> {
        context.debug("a").await;
        context.info("b").await;
        context.warn("c").await;
        context.error("d").await;
        context.status("e").await;
        Ok(CreateResponse::new("id", Map::new()))
    }
}

fn hello(engine_address: String) -> pb::ProviderHandshakeRequest {
    pb::ProviderHandshakeRequest {
        engine_address,
        accepts_byte_string: true,
        ..Default::default()
    }
}

#[tokio::test]
async fn messages_reach_the_launching_engine_in_order_before_the_reply() {
    let (engine, address) = start(None);
    let server = Server::bind(Arc::new(Chatty)).await.unwrap();
    let plugin = Plugin::run(server.launched_by(address)).await;
    plugin.client().create(create_request()).await.unwrap();

    let logs = engine.logs.lock().unwrap();
    assert!(logs.iter().all(|log| log.urn == URN));
    let seen = logs
        .iter()
        .map(|log| (log.severity().as_str_name(), &*log.message, log.ephemeral));
    let expected = [
        ("DEBUG", "a", false),
        ("INFO", "b", false),
        ("WARNING", "c", false),
        ("ERROR", "d", false),
        ("INFO", "e", true),
    ];
    assert_eq!(Vec::from_iter(seen), expected);
}

#[tokio::test]
async fn an_attached_process_serves_one_run_after_another() {
    let mut client = connect(Chatty).await;
    for _ in 0..2 {
        let (engine, address) = start(None);
        let accepted = client.handshake(hello(address.clone())).await.unwrap();
        assert!(accepted.get_ref().accepts_byte_string);
        client.attach(pb::PluginAttach { address }).await.unwrap();
        client.create(create_request()).await.unwrap();
        client.cancel(()).await.unwrap();
        assert_eq!(engine.logs.lock().unwrap().len(), 5);
    }
}

#[tokio::test]
async fn an_old_pulumi_is_told_which_version_is_needed() {
    for (refusal, finding) in [
        (
            Status::unknown("3.250.0 is not in range"),
            "3.250.0 is not in range",
        ),
        (
            Status::unimplemented(""),
            "this one is too old to report its version",
        ),
    ] {
        let (engine, address) = start(Some(refusal));
        let status = connect(Chatty)
            .await
            .handshake(hello(address))
            .await
            .unwrap_err();
        assert_eq!(*engine.ranges.lock().unwrap(), [">=3.259.0"]);
        assert_eq!(status.code(), Code::FailedPrecondition);
        assert_eq!(
            status.message(),
            format!(
                "this needs Pulumi >=3.259.0 ({finding}). Upgrade the Pulumi CLI and try again"
            )
        );
    }
}

/// The outcomes of `CheckConfig` and `Configure`, with no handshake, which the oldest engines lack.
async fn configure_under(engine: Option<String>) -> [Result<(), Status>; 2] {
    let mut client = connect(Bare).await;
    if let Some(address) = engine {
        client.attach(pb::PluginAttach { address }).await.unwrap();
    }
    let check = pb::CheckRequest {
        urn: URN.into(),
        ..Default::default()
    };
    let configure = pb::ConfigureRequest::default();
    [
        client.check_config(check).await.map(drop),
        client.configure(configure).await.map(drop),
    ]
}

#[tokio::test]
async fn no_provider_is_configured_by_a_pulumi_older_than_the_tested_ones() {
    for refusal in [Status::unknown("3.247.0"), Status::unimplemented("")] {
        let (_, address) = start(Some(refusal));
        for outcome in configure_under(Some(address)).await {
            let status = outcome.unwrap_err();
            assert_eq!(status.code(), Code::FailedPrecondition);
            assert!(status.message().contains("needs Pulumi >=3.248.0"));
        }
    }
}

#[tokio::test]
async fn a_client_that_is_not_shown_to_be_old_may_configure() {
    let (_, recent) = start(None);
    let (_, out_of_reach) = start(Some(Status::unavailable("")));
    for engine in [Some(recent), Some(out_of_reach), None] {
        for outcome in configure_under(engine).await {
            outcome.unwrap();
        }
    }
}
