//! The resource monitor as the program sees it. The engine ignores a stack transform's edit of
//! `dependsOn`, so an edge is added here, to the program's own request.

use std::io;
use std::sync::Arc;

use ferrospan_property::{Urn, proto};
use ferrospan_proto::pulumirpc::RegisterResourceRequest;
use ferrospan_transforms::Registration;
use prost::Message as _;
use prost::bytes::Bytes;
use tokio_util::sync::CancellationToken;
use tonic::Status;

use crate::proxy::{self, Call, Message, Upstream};
use crate::{Run, Supervisor};

const REGISTER_RESOURCE: &str = "/pulumirpc.ResourceMonitor/RegisterResource";

/// The fields of a registration that say what the resource is. The rest pass unread.
#[derive(prost::Message)]
struct Declared {
    #[prost(string, tag = "1")]
    type_token: String,
    #[prost(string, tag = "2")]
    name: String,
    #[prost(string, tag = "3")]
    parent: String,
    #[prost(bool, tag = "4")]
    custom: bool,
    #[prost(bytes = "bytes", tag = "5")]
    properties: Bytes,
}

struct Monitor {
    upstream: Upstream,
    run: Run,
    supervisor: Arc<dyn Supervisor>,
}

/// Stands in front of the monitor at `address` until the run ends, and returns its own address.
pub(crate) async fn serve(
    address: &str,
    run: &Run,
    supervisor: Arc<dyn Supervisor>,
    stop: CancellationToken,
) -> io::Result<String> {
    let (upstream, run) = (Upstream::new(address), run.clone());
    let monitor = Arc::new(Monitor {
        upstream,
        run,
        supervisor,
    });
    let answer = move |call: Call| {
        let monitor = monitor.clone();
        async move {
            match call.path() {
                REGISTER_RESOURCE => call.answer(|it| monitor.register(it)).await,
                _ => call.pass_to(&monitor.upstream).await,
            }
        }
    };
    let (port, _) = proxy::listen(answer, stop).await?;
    Ok(format!("127.0.0.1:{port}"))
}

impl Monitor {
    async fn register(&self, request: Message) -> Result<Message, Status> {
        let (urn, resource) = self.read(request.body.clone()).map_err(|problem| {
            Status::invalid_argument(format!("cannot read a resource's registration: {problem}"))
        })?;
        let reply = async {
            let added = self.supervisor.dependencies(&urn, resource).await;
            let added = added.map_err(|error| Status::unknown(error.to_string()))?;
            let edges = RegisterResourceRequest {
                dependencies: added.into_iter().map(String::from).collect(),
                ..Default::default()
            };
            self.upstream
                .call(REGISTER_RESOURCE, request.merged_with(&edges))
                .await
        };
        let reply = reply.await;
        self.supervisor.answered(&urn, reply.is_ok());
        reply
    }

    fn read(&self, request: Bytes) -> Result<(Urn, Registration), Box<dyn std::error::Error>> {
        let Declared {
            type_token,
            name,
            parent,
            custom,
            properties,
        } = Declared::decode(request)?;
        let top_level = Urn::new(&self.run.stack, &self.run.project, &type_token, &name);
        let declare = if custom {
            Registration::custom
        } else {
            Registration::component
        };
        let mut resource = declare(type_token, name, proto::from_bytes(properties)?);
        if !parent.is_empty() {
            resource = resource.with_parent(parent.parse()?);
        }
        Ok((resource.urn().unwrap_or(top_level), resource))
    }
}
