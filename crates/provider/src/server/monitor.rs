//! The real resource monitor, over gRPC.

use async_trait::async_trait;
use ferrospan_property::{Map, Urn, Value};
use ferrospan_proto::{pulumirpc as pb, raw};
use ferrospan_transforms::Handle;
use prost::Message;
use prost::bytes::Bytes;
use tonic::Status;
use tonic::codegen::http::uri::PathAndQuery;
use tonic::transport::Channel;

use super::MAX_MESSAGE_BYTES;
use super::engine::{endpoint, refusal};
use super::wire::{monitor, request};
use crate::{Declaration, Error, FunctionCall, Monitor, Package, RegisteredResource, Result};

const GET_RESOURCE: &str = "pulumi:pulumi:getResource";

/// The only sign that a call failed for want of the resource.
const NO_RESOURCE: &str = "unknown resource";

/// The only sign that a call failed for want of the package.
const NO_PACKAGE: &str = "unknown provider package";

pub(super) struct RemoteMonitor {
    channel: Channel,
    preview: bool,
}

impl RemoteMonitor {
    pub(super) fn new(address: &str, preview: bool) -> Result<Self> {
        let channel = endpoint(address)?.connect_lazy();
        Ok(Self { channel, preview })
    }

    /// Leaves the reply as bytes, since its properties may be too deep for prost.
    async fn send(&self, method: &str, request: impl Message) -> Result<Bytes, Status> {
        let path = PathAndQuery::try_from(format!("/pulumirpc.ResourceMonitor/{method}"));
        let path = path.map_err(|error| Status::internal(error.to_string()))?;
        let client = tonic::client::Grpc::new(self.channel.clone());
        let mut client = client.max_decoding_message_size(MAX_MESSAGE_BYTES);
        let ready = client.ready().await;
        ready.map_err(|error| Status::unavailable(error.to_string()))?;
        let request = tonic::Request::new(request.encode_to_vec());
        Ok(client.unary(request, path, raw::Codec).await?.into_inner())
    }

    /// The engine gives the same reference for the same package, so there is nothing to remember.
    async fn package_ref(&self, package: Option<&Package>) -> Result<String> {
        let Some(package) = package else {
            return Ok(String::new());
        };
        let reply = self
            .send("RegisterPackage", monitor::package(package))
            .await;
        let reply = reply.map_err(refusal(format!("use the plugin {}", package.plugin)))?;
        Ok(request::plain::<pb::RegisterPackageResponse>(reply)?.r#ref)
    }

    /// Whether the engine has answered the registration of `urn`, which is what a program waits for
    /// before it names a dependency.
    ///
    /// `getResource` cannot tell: it also finds what was only refreshed, or has yet to be stored. A
    /// method call can, since the engine looks its receiver up among the answered registrations
    /// first. The package, which comes next, is one that does not exist, so no provider is called.
    async fn has_answered(&self, urn: &str) -> Result<bool> {
        match self.send("Call", monitor::probe(urn)?).await {
            Err(status) if status.message().starts_with(NO_RESOURCE) => Ok(false),
            Err(status) if status.message().starts_with(NO_PACKAGE) => Ok(true),
            Err(status) => Err(refusal(format!("look up {urn}"))(status)),
            Ok(_) => Err(cannot_tell(urn)),
        }
    }

    async fn add_transform(&self, method: &str, transform: &Handle) -> Result<()> {
        let reply = self.send(method, transform.to_proto()).await;
        reply.map(drop).map_err(refusal("add a transform".into()))
    }
}

#[async_trait]
impl Monitor for RemoteMonitor {
    async fn register(&self, resource: Declaration) -> Result<RegisteredResource> {
        let action = format!("register {:?} ({})", resource.name, resource.type_token);
        let explain = |error| Error::failed(format!("cannot {action}: {error}"));
        let package_ref = self.package_ref(resource.package.as_ref()).await?;
        let kind = resource.kind;
        let request = monitor::declaration(resource, package_ref).map_err(explain)?;
        let reply = self.send("RegisterResource", request).await;
        let reply = reply.map_err(refusal(action.clone()))?;
        monitor::registered(reply, kind, self.preview).map_err(explain)
    }

    async fn register_outputs(&self, component: &Urn, outputs: Map) -> Result<()> {
        let request = pb::RegisterResourceOutputsRequest {
            urn: component.to_string(),
            outputs: Some(monitor::plain_bag(outputs)?),
        };
        let reply = self.send("RegisterResourceOutputs", request).await;
        let action = format!("store the outputs of {component}");
        reply.map(drop).map_err(refusal(action))
    }

    async fn find(&self, urn: &Urn) -> Result<Option<RegisteredResource>> {
        if !self.has_answered(urn.as_str()).await? {
            return Ok(None);
        }
        // An engine that looked for the package first would say the same of anything.
        if self.has_answered("nothing").await? {
            return Err(cannot_tell(urn.as_str()));
        }
        let args = Map::from([("urn".into(), Value::from(urn.as_str()))]);
        let request = monitor::function(FunctionCall::new(GET_RESOURCE, args), String::new())?;
        let result = match self.send("Invoke", request).await {
            Ok(reply) => monitor::result(reply, GET_RESOURCE)?,
            Err(status) if status.message().contains(NO_RESOURCE) => None,
            Err(status) => return Err(refusal(format!("look up {urn}"))(status)),
        };
        Ok(Some(match result {
            Some(result) => monitor::found(urn, result, self.preview),
            None => monitor::skipped(urn),
        }))
    }

    async fn invoke(&self, function: FunctionCall) -> Result<Option<Map>> {
        let token = function.token.clone();
        let package_ref = self.package_ref(function.package.as_ref()).await?;
        let reply = self
            .send("Invoke", monitor::function(function, package_ref)?)
            .await;
        monitor::result(reply.map_err(refusal(format!("call {token}")))?, &token)
    }

    async fn add_stack_transform(&self, transform: &Handle) -> Result<()> {
        self.add_transform("RegisterStackTransform", transform)
            .await
    }

    async fn add_invoke_transform(&self, transform: &Handle) -> Result<()> {
        self.add_transform("RegisterStackInvokeTransform", transform)
            .await
    }
}

fn cannot_tell(urn: &str) -> Error {
    Error::failed_precondition(format!(
        "this version of Pulumi does not tell whether the step of {urn} has finished, so nothing \
         can safely wait for it. Declare the dependency in the program"
    ))
}
