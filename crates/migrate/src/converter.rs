//! The converter plugin, through which `pulumi import --from` takes resources with their outputs.
//!
//! An import file would hold secrets in the clear. So the process that has the resources offers them
//! on a private socket, and the plugin, which Pulumi starts, only passes them on.

use std::convert::Infallible;
use std::io::{self, Write};
use std::net::{Ipv4Addr, SocketAddr};
use std::path::PathBuf;

use ferrospan_property::{Map, Value, proto};
use ferrospan_proto::raw;
use ferrospan_provider::{Error, MAX_MESSAGE_BYTES, Result};
use ferrospan_terraform::scratch;
use prost::Message;
use prost::bytes::Bytes;
use prost_types::Struct;
use tempfile::TempDir;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{UnixListener, UnixStream};
use tokio::task::JoinHandle;
use tonic::body::Body;
use tonic::codegen::http;
use tonic::transport::Server;
use tonic::transport::server::TcpIncoming;
use tonic::{Request, Response, Status};
use tower::service_fn;

use crate::program::Resource;
use crate::provider::Instance;

const CONVERT_STATE: &str = "/pulumirpc.Converter/ConvertState";
const SOCKET: &str = "imports";
const DISCARD: &str = "discarded";
const ONLY_FOR_ADOPT: &str =
    "this converter serves `ferrospan adopt` and `ferrospan import`. Run one of those";

#[derive(Message)]
struct ConvertStateRequest {
    #[prost(string, repeated, tag = "2")]
    args: Vec<String>,
}

#[derive(Message)]
#[prost(skip_debug)]
struct ConvertStateResponse {
    #[prost(message, repeated, tag = "1")]
    resources: Vec<ResourceImport>,
}

#[derive(Message)]
#[prost(skip_debug)]
struct ResourceImport {
    #[prost(string, tag = "1")]
    token: String,
    /// By which another entry names it.
    #[prost(string, tag = "2")]
    variable: String,
    #[prost(string, tag = "3")]
    id: String,
    /// The package's.
    #[prost(string, tag = "4")]
    version: String,
    #[prost(string, tag = "5")]
    download_url: String,
    #[prost(string, tag = "6")]
    name: String,
    #[prost(message, optional, tag = "9")]
    parameterization: Option<Parameterization>,
    #[prost(string, tag = "13")]
    provider: String,
    #[prost(message, optional, tag = "14")]
    inputs: Option<Struct>,
    #[prost(message, optional, tag = "15")]
    outputs: Option<Struct>,
}

#[derive(Message)]
struct Parameterization {
    #[prost(string, tag = "1")]
    plugin_name: String,
    #[prost(string, tag = "2")]
    plugin_version: String,
    #[prost(bytes = "vec", tag = "3")]
    value: Vec<u8>,
}

/// The converter's reply, encoded. It holds secrets in the clear.
pub struct Imports(Vec<u8>);

impl Imports {
    pub(crate) fn new<'a>(
        runtime: &str,
        providers: &[Instance],
        resources: impl Iterator<Item = &'a Resource>,
    ) -> Result<Self> {
        let mut entries = Vec::new();
        for provider in providers {
            if let Some(explicit) = &provider.explicit {
                let mut entry = of_package(provider);
                // Pulumi gives a provider that a YAML program declares the version of its plugin.
                if let Some(it) = entry
                    .parameterization
                    .as_ref()
                    .filter(|_| runtime == "yaml")
                {
                    entry.version.clone_from(&it.plugin_version);
                }
                entries.push(ResourceImport {
                    token: provider.token(),
                    variable: explicit.variable.clone(),
                    name: explicit.name.clone(),
                    inputs: Some(encode(&explicit.name, &provider.checked)?),
                    ..entry
                });
            }
        }
        for resource in resources {
            let (provider, name) = (&providers[resource.provider], &resource.name);
            let inputs = without_unknowns(resource.inputs.clone().into()).into_object();
            entries.push(ResourceImport {
                token: resource.token.clone(),
                variable: resource.variable.clone(),
                name: name.clone(),
                id: resource.id.clone(),
                provider: provider
                    .explicit
                    .as_ref()
                    .map(|it| it.variable.clone())
                    .unwrap_or_default(),
                inputs: Some(encode(name, &inputs.unwrap_or_default())?),
                outputs: Some(encode(name, &resource.outputs)?),
                ..of_package(provider)
            });
        }
        let encoded = ConvertStateResponse { resources: entries }.encode_to_vec();
        if encoded.len() > MAX_MESSAGE_BYTES {
            return Err(Error::failed(format!(
                "Pulumi imports at most {} MiB at once. Adopt the state in parts, with --only",
                MAX_MESSAGE_BYTES >> 20
            )));
        }
        Ok(Self(encoded))
    }

    /// Waits for the plugin to ask, until the offer is dropped.
    pub fn offer(self) -> io::Result<Offer> {
        let folder = scratch::private_folder(&scratch::socket_root(), "ferrospan-imports-")?;
        fs_err::os::unix::fs::symlink("/dev/null", folder.path().join(DISCARD))?;
        let listener = UnixListener::bind(folder.path().join(SOCKET))?;
        let task = tokio::spawn(async move { listener.accept().await?.0.write_all(&self.0).await });
        Ok(Offer { folder, task })
    }
}

impl std::fmt::Debug for Imports {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Imports").finish_non_exhaustive()
    }
}

fn of_package(provider: &Instance) -> ResourceImport {
    let (plugin, package) = (
        provider.package.plugin.descriptor(),
        &provider.package.described,
    );
    ResourceImport {
        version: package.version.to_string(),
        download_url: plugin.download_url.unwrap_or_default(),
        parameterization: Some(Parameterization {
            plugin_name: plugin.plugin,
            plugin_version: plugin.version.unwrap_or_default(),
            value: package.value.clone(),
        }),
        ..ResourceImport::default()
    }
}

fn encode(name: &str, properties: &Map) -> Result<Struct> {
    proto::to_struct(properties)
        .map_err(|error| Error::failed(format!("Pulumi cannot hold {name}: {error}")))
}

fn without_unknowns(mut value: Value) -> Value {
    let inner = value.exposed_mut();
    if let Value::Object(members) = inner {
        members.retain(|_, it| !it.is_unknown());
    }
    *inner = std::mem::take(inner).map_children(without_unknowns);
    value
}

/// [`Imports`] that the plugin can fetch once.
#[derive(Debug)]
pub struct Offer {
    folder: TempDir,
    task: JoinHandle<io::Result<()>>,
}

impl Offer {
    /// The plugin's one argument.
    pub fn socket(&self) -> PathBuf {
        self.folder.path().join(SOCKET)
    }

    /// The file for `--generate-resources`, which keeps nothing. After a failure, Pulumi otherwise
    /// writes all that the converter gave it into the project, with the secrets in the clear.
    pub fn discard(&self) -> PathBuf {
        self.folder.path().join(DISCARD)
    }
}

impl Drop for Offer {
    fn drop(&mut self) {
        self.task.abort();
    }
}

/// Runs as the plugin, until Pulumi ends the process.
pub async fn serve() -> io::Result<()> {
    let incoming = TcpIncoming::bind(SocketAddr::from((Ipv4Addr::LOCALHOST, 0)))?;
    writeln!(io::stdout(), "{}", incoming.local_addr()?.port())?;
    let service = service_fn(async |request: http::Request<Body>| {
        Ok::<_, Infallible>(match request.uri().path() {
            CONVERT_STATE => {
                tonic::server::Grpc::new(raw::Codec)
                    .unary(service_fn(fetch), request)
                    .await
            }
            _ => Status::unimplemented(ONLY_FOR_ADOPT).into_http(),
        })
    });
    let served = Server::builder()
        .serve_with_incoming(service, incoming)
        .await;
    served.map_err(io::Error::other)
}

async fn fetch(request: Request<Bytes>) -> Result<Response<Vec<u8>>, Status> {
    let request = ConvertStateRequest::decode(request.into_inner()).unwrap_or_default();
    let socket = UnixStream::connect(request.args.concat()).await;
    let mut socket = socket.map_err(|_| Status::invalid_argument(ONLY_FOR_ADOPT))?;
    let mut imports = Vec::new();
    socket.read_to_end(&mut imports).await?;
    Ok(Response::new(imports))
}
