//! Cancellation and shutdown.

use std::future::pending;
use std::sync::{Arc, Mutex, mpsc};
use std::time::Duration;

use ferrospan_property::Map;
use ferrospan_proto::pulumirpc as pb;
use ferrospan_provider::*;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};
use tokio_util::sync::CancellationToken;
use tonic::Code;

use crate::harness::{Plugin, URN, connect, create_request, detail, wire};

/// Reports what happens to it. Nothing that it does ends unprompted.
struct Slow {
    events: UnboundedSender<&'static str>,
    shut_down: CancellationToken,
}

impl Slow {
    fn report(&self, event: &'static str) {
        let _ = self.events.send(event);
    }
}

#[async_trait]
impl Provider for Slow {
    async fn check(&self, _: &Context, _: CheckRequest) -> Result<CheckResponse> {
        self.report("checking");
        pending().await
    }

    /// Ends when cancelled.
    async fn create(&self, context: &Context, _: CreateRequest) -> Result<CreateResponse> {
        self.report("creating");
        context.cancelled().await;
        tokio::task::yield_now().await;
        self.report("created");
        Err(Error::partial(PartialState::new(
            "half",
            Map::new(),
            "interrupted",
        )))
    }

    /// Ignores cancellation, and ends only after the shutdown hook.
    async fn delete(&self, _: &Context, _: DeleteRequest) -> Result<()> {
        self.report("deleting");
        self.shut_down.cancelled().await;
        self.report("deleted");
        Ok(())
    }

    async fn cancel(&self, _: &Context) {
        pending().await
    }

    async fn shutdown(&self) {
        self.report("shutdown");
        self.shut_down.cancel();
    }
}

async fn bind() -> (Server, UnboundedReceiver<&'static str>) {
    let (events, received) = unbounded_channel();
    let shut_down = CancellationToken::new();
    let server = Server::bind(Arc::new(Slow { events, shut_down })).await;
    (server.unwrap(), received)
}

/// A plugin in the middle of a create, with that call's task.
async fn creating() -> (
    Plugin,
    UnboundedReceiver<&'static str>,
    tokio::task::JoinHandle<tonic::Status>,
) {
    let (server, mut events) = bind().await;
    let plugin = Plugin::run(server).await;
    let mut client = plugin.client();
    let create = tokio::spawn(async move { client.create(create_request()).await.unwrap_err() });
    assert_eq!(events.recv().await, Some("creating"));
    (plugin, events, create)
}

fn recorded_id(status: &tonic::Status) -> String {
    detail::<pb::ErrorResourceInitFailed>(status, "ErrorResourceInitFailed").id
}

#[tokio::test]
async fn cancel_drops_a_check_lets_a_create_report_and_replies_despite_a_stuck_hook() {
    let (plugin, mut events, create) = creating().await;
    let mut client = plugin.client();
    let request = pb::CheckRequest {
        urn: URN.into(),
        ..Default::default()
    };
    let check = tokio::spawn(async move { client.check(request).await });
    assert_eq!(events.recv().await, Some("checking"));

    let (mut first, mut second) = (plugin.client(), plugin.client());
    tokio::try_join!(first.cancel(()), second.cancel(())).unwrap();
    assert_eq!(check.await.unwrap().unwrap_err().code(), Code::Cancelled);
    assert_eq!(recorded_id(&create.await.unwrap()), "half");
}

#[tokio::test]
async fn a_create_outlives_its_client() {
    let (plugin, mut events, create) = creating().await;
    create.abort();
    assert!(create.await.unwrap_err().is_cancelled());
    // On the same connection, so the server has seen the reset by the time that it answers.
    plugin.client().get_plugin_info(()).await.unwrap();
    plugin.stop.cancel();
    assert_eq!(events.recv().await, Some("created"));
}

#[tokio::test]
async fn stopping_delivers_a_creates_reply_and_then_runs_the_hook() {
    let (plugin, mut events, create) = creating().await;
    plugin.stop.cancel();
    plugin.running.await.unwrap().unwrap();
    assert_eq!(
        [events.try_recv(), events.try_recv()],
        [Ok("created"), Ok("shutdown")]
    );
    assert_eq!(recorded_id(&create.await.unwrap()), "half");
}

#[tokio::test]
async fn a_stubborn_change_neither_blocks_the_hook_nor_is_dropped() {
    let (server, mut events) = bind().await;
    let plugin = Plugin::run(server).await;
    let mut client = plugin.client();
    let request = pb::DeleteRequest {
        urn: URN.into(),
        ..Default::default()
    };
    let delete = tokio::spawn(async move { client.delete(request).await });
    assert_eq!(events.recv().await, Some("deleting"));
    plugin.stop.cancel();
    plugin.running.await.unwrap().unwrap();
    assert_eq!(
        [events.try_recv(), events.try_recv()],
        [Ok("shutdown"), Ok("deleted")]
    );
    delete.await.unwrap().unwrap();
}

#[tokio::test]
async fn the_server_stops_when_its_engine_is_gone() {
    let engine = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
    let (server, mut events) = bind().await;
    let plugin = Plugin::run(server.launched_by(engine.local_addr().unwrap().to_string())).await;
    // A probe that finds the engine stops nothing.
    engine.accept().await.unwrap();
    plugin.client().get_plugin_info(()).await.unwrap();
    assert!(events.is_empty());
    drop(engine);
    plugin.running.await.unwrap().unwrap();
    assert_eq!(events.try_recv(), Ok("shutdown"));
}

/// Its check computes, without ever yielding, until a diff is answered.
struct Busy {
    started: UnboundedSender<()>,
    diffed: (mpsc::Sender<()>, Mutex<mpsc::Receiver<()>>),
}

#[async_trait]
impl Provider for Busy {
    async fn check(&self, _: &Context, request: CheckRequest) -> Result<CheckResponse> {
        self.started.send(()).unwrap();
        let diffed = self.diffed.1.lock().unwrap();
        let waited = diffed.recv_timeout(Duration::from_secs(20));
        waited.map_err(Error::failed)?;
        Ok(CheckResponse::new(request.inputs))
    }

    async fn diff(&self, _: &Context, _: DiffRequest) -> Result<DiffResponse> {
        self.diffed.0.send(()).unwrap();
        Ok(DiffResponse::undecided())
    }
}

#[tokio::test]
async fn other_calls_are_answered_while_a_large_one_computes() {
    let ((started, mut starts), (sender, receiver)) = (unbounded_channel(), mpsc::channel());
    let diffed = (sender, Mutex::new(receiver));
    let mut client = connect(Busy { started, diffed }).await;
    let large = pb::CheckRequest {
        urn: URN.into(),
        news: wire("text", "x".repeat(1 << 20)),
        ..Default::default()
    };
    let mut other = client.clone();
    let check = tokio::spawn(async move { other.check(large).await });
    starts.recv().await.unwrap();
    let small = pb::DiffRequest {
        urn: URN.into(),
        ..Default::default()
    };
    client.diff(small).await.unwrap();
    check.await.unwrap().unwrap();
}
