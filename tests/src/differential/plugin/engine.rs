//! The engine's side of the connection, which a plugin needs for its log messages.

use std::sync::{Arc, Mutex};

use ferrospan_proto::pulumirpc as rpc;
use ferrospan_proto::pulumirpc::engine_server::{Engine, EngineServer};
use tonic::transport::Server;
use tonic::transport::server::TcpIncoming;
use tonic::{Request, Response, Status};

use crate::Client;

/// Gives a plugin an engine, which lasts as long as the client.
pub(super) fn attach(client: &Client) -> Result<Messages, Status> {
    let messages = Messages::default();
    let engine = EngineServer::new(messages.clone());
    client.call(async |plugin| {
        let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into())?.with_nodelay(Some(true));
        let address = incoming.local_addr()?.to_string();
        tokio::spawn(Server::builder().serve_with_incoming(engine, incoming));
        plugin.attach(rpc::PluginAttach { address }).await
    })?;
    Ok(messages)
}

/// An engine that accepts everything, and keeps the notes.
#[derive(Clone, Default)]
pub(super) struct Messages(Arc<Mutex<Vec<String>>>);

impl Messages {
    /// Those since this was last asked.
    pub(super) fn take(&self) -> Vec<String> {
        std::mem::take(&mut *self.0.lock().unwrap())
    }
}

type Reply<T> = Result<Response<T>, Status>;

fn accept<T: Default>() -> Reply<T> {
    Ok(Response::new(T::default()))
}

#[tonic::async_trait]
impl Engine for Messages {
    async fn log(&self, request: Request<rpc::LogRequest>) -> Reply<()> {
        let request = request.into_inner();
        if request.severity() == rpc::LogSeverity::Info {
            self.0.lock().unwrap().push(request.message);
        }
        accept()
    }

    async fn get_root_resource(
        &self,
        _: Request<rpc::GetRootResourceRequest>,
    ) -> Reply<rpc::GetRootResourceResponse> {
        accept()
    }

    async fn set_root_resource(
        &self,
        _: Request<rpc::SetRootResourceRequest>,
    ) -> Reply<rpc::SetRootResourceResponse> {
        accept()
    }

    async fn start_debugging(&self, _: Request<rpc::StartDebuggingRequest>) -> Reply<()> {
        accept()
    }

    async fn require_pulumi_version(
        &self,
        _: Request<rpc::RequirePulumiVersionRequest>,
    ) -> Reply<rpc::RequirePulumiVersionResponse> {
        accept()
    }
}
