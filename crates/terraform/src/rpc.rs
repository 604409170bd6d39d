//! Calls to a running provider, in either protocol.
//!
//! Every message that we exchange has the same wire form in protocols 5 and 6, apart from the
//! attributes of a schema, which travel undecoded. So one client serves both, with the types of
//! protocol 6 and a table of method names.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::pin::pin;
use std::time::{Duration, Instant};

use ferrospan_proto::plugin::grpc_controller_client::GrpcControllerClient;
use ferrospan_proto::plugin::grpc_stdio_client::GrpcStdioClient;
use ferrospan_proto::{raw, tfplugin6 as wire};
use prost::Message;
use prost::bytes::Bytes;
use serde::{Deserialize, Serialize};
use tonic::client::Grpc;
use tonic::codegen::http::uri::PathAndQuery;
use tonic::transport::{Channel, Endpoint};
use tonic::{Code, Status, Streaming};

use crate::call_log::CallLog;
use crate::process::Process;
use crate::value::salvage::{Encoded, Salvaged, salvage};
use crate::value::{bytes, json, msgpack};
use crate::{Diagnostic, Error, Options, Path, Type, Value, reply, unary};

/// What providers themselves accept and send.
pub(crate) const MAX_MESSAGE_SIZE: usize = 256 << 20;
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(1);
/// The debug log mentions a call that takes longer while it is still running, as it may never end.
const SLOW_CALL: Duration = Duration::from_secs(2);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Protocol {
    V5,
    V6,
}

/// A request, with its response and its method's name in each protocol.
pub(crate) trait Call: Message + 'static {
    type Response: Message + Default + 'static;
    /// The number of the response's field of diagnostics.
    const DIAGNOSTICS: Option<u32>;
    const NAME: &str;
    const V5_PATH: &str;
    const V6_PATH: &str;
}

macro_rules! calls {
    ($($module:ident: $v5:ident, $v6:ident, $diagnostics:expr $(=> $response:ty)?;)*) => {$(
        impl Call for wire::$module::Request {
            type Response = calls!(@first $($response,)? wire::$module::Response);
            const DIAGNOSTICS: Option<u32> = $diagnostics;
            const NAME: &str = stringify!($v6);
            const V5_PATH: &str = concat!("/tfplugin5.Provider/", stringify!($v5));
            const V6_PATH: &str = concat!("/tfplugin6.Provider/", stringify!($v6));
        }
    )*};
    (@first $first:ty $(, $rest:ty)?) => { $first };
}

calls! {
    get_provider_schema: GetSchema, GetProviderSchema, Some(4) => RawSchemas;
    get_resource_identity_schemas: GetResourceIdentitySchemas, GetResourceIdentitySchemas, None => RawIdentities;
    validate_provider_config: PrepareProviderConfig, ValidateProviderConfig, Some(2);
    configure_provider: Configure, ConfigureProvider, Some(1);
    stop_provider: Stop, StopProvider, None;
    validate_resource_config: ValidateResourceTypeConfig, ValidateResourceConfig, Some(1);
    upgrade_resource_state: UpgradeResourceState, UpgradeResourceState, Some(2);
    upgrade_resource_identity: UpgradeResourceIdentity, UpgradeResourceIdentity, Some(2);
    read_resource: ReadResource, ReadResource, Some(2);
    plan_resource_change: PlanResourceChange, PlanResourceChange, Some(4);
    apply_resource_change: ApplyResourceChange, ApplyResourceChange, Some(3);
    import_resource_state: ImportResourceState, ImportResourceState, Some(2);
    move_resource_state: MoveResourceState, MoveResourceState, Some(2);
    validate_data_resource_config: ValidateDataSourceConfig, ValidateDataResourceConfig, Some(1);
    read_data_source: ReadDataSource, ReadDataSource, Some(2);
    call_function: CallFunction, CallFunction, None;
    validate_ephemeral_resource_config: ValidateEphemeralResourceConfig, ValidateEphemeralResourceConfig, Some(1);
    open_ephemeral_resource: OpenEphemeralResource, OpenEphemeralResource, Some(1);
    renew_ephemeral_resource: RenewEphemeralResource, RenewEphemeralResource, Some(1);
    close_ephemeral_resource: CloseEphemeralResource, CloseEphemeralResource, Some(1);
    validate_list_resource_config: ValidateListResourceConfig, ValidateListResourceConfig, Some(1);
    list_resource: ListResource, ListResource, Some(4) => wire::list_resource::Event;
}

/// The schema response with each schema left as bytes, which is how the index stores it.
#[derive(Message)]
pub(crate) struct RawSchemas {
    #[prost(bytes = "vec", tag = "1")]
    pub(crate) provider: Vec<u8>,
    #[prost(btree_map = "string, bytes", tag = "2")]
    pub(crate) resources: BTreeMap<String, Vec<u8>>,
    #[prost(btree_map = "string, bytes", tag = "3")]
    pub(crate) data_sources: BTreeMap<String, Vec<u8>>,
    #[prost(message, repeated, tag = "4")]
    pub(crate) diagnostics: Vec<wire::Diagnostic>,
    #[prost(bytes = "vec", optional, tag = "5")]
    pub(crate) provider_meta: Option<Vec<u8>>,
    #[prost(message, optional, tag = "6")]
    pub(crate) capabilities: Option<wire::ServerCapabilities>,
    #[prost(btree_map = "string, bytes", tag = "7")]
    pub(crate) functions: BTreeMap<String, Vec<u8>>,
    #[prost(btree_map = "string, bytes", tag = "8")]
    pub(crate) ephemerals: BTreeMap<String, Vec<u8>>,
    #[prost(btree_map = "string, bytes", tag = "9")]
    pub(crate) lists: BTreeMap<String, Vec<u8>>,
}

/// The identity schemas, likewise.
#[derive(Message)]
pub(crate) struct RawIdentities {
    #[prost(btree_map = "string, bytes", tag = "1")]
    pub(crate) schemas: BTreeMap<String, Vec<u8>>,
}

/// A provider's process and the connections to it.
pub(crate) struct Connection {
    pub(crate) protocol: Protocol,
    unary: unary::Client,
    /// For streams, and for the plugin system's own services.
    channel: Channel,
    /// Absent for a provider that someone else runs.
    process: Option<Process>,
    call_log: Option<CallLog>,
}

impl Connection {
    pub(crate) async fn launch(options: &Options) -> Result<Self, Error> {
        let failed = |problem| options.launch_error(problem);
        let call_log = options.call_log.as_deref().map(CallLog::open).transpose();
        let call_log =
            call_log.map_err(|error| failed(format!("its call log cannot be opened: {error}")))?;
        let (process, handshake) = match &options.reattach {
            Some(running) => (None, running.0.clone()),
            None => {
                let started = Instant::now();
                let (process, handshake) = Process::launch(options).await.map_err(failed)?;
                tracing::debug!("started the provider in {:.1?}", started.elapsed());
                (Some(process), handshake)
            }
        };
        let unreachable =
            |error: &dyn Display| failed(format!("its socket cannot be reached: {error}"));
        let unary = unary::Client::connect(&handshake.uri).await;
        let endpoint = Endpoint::from_shared(handshake.uri);
        let connection = Self {
            protocol: handshake.protocol,
            unary: unary.map_err(|error| unreachable(&error))?,
            channel: endpoint
                .map_err(|error| unreachable(&error))?
                .connect_lazy(),
            process,
            call_log,
        };
        connection.drain_stdio();
        Ok(connection)
    }

    /// What the provider prints after its handshake arrives on a stream, and blocks it if unread.
    fn drain_stdio(&self) {
        let Some(logs) = self.process.as_ref().map(|process| process.logs.clone()) else {
            return;
        };
        let mut client = GrpcStdioClient::new(self.channel.clone());
        tokio::spawn(async move {
            let mut stream = client.stream_stdio(()).await?.into_inner();
            let mut lines = logs.by_line();
            while let Some(chunk) = stream.message().await? {
                lines.write(&chunk.data);
            }
            Ok::<_, Status>(())
        });
    }

    pub(crate) async fn call<C: Call>(&self, request: C) -> Result<C::Response, Error> {
        match self.send(request).await {
            Ok(response) => Ok(response),
            Err(status) => Err(self.explain(C::NAME, &status).await),
        }
    }

    /// For a call whose failure nobody will hear of. It leaves a crash's trace for another to report.
    pub(crate) async fn attempt<C: Call>(&self, request: C) -> Option<C::Response> {
        self.send(request).await.ok()
    }

    /// For a method that older providers lack, where lacking it means an empty answer.
    pub(crate) async fn call_if_known<C: Call>(&self, request: C) -> Result<C::Response, Error> {
        match self.send(request).await {
            Ok(response) => Ok(response),
            Err(status) if status.code() == Code::Unimplemented => Ok(C::Response::default()),
            Err(status) => Err(self.explain(C::NAME, &status).await),
        }
    }

    /// Starts a call that has many replies, which [`next_reply`](Self::next_reply) takes.
    pub(crate) async fn stream<C: Call>(&self, request: C) -> Result<Streaming<Bytes>, Error> {
        let started = Instant::now();
        let replies = async {
            let path = self.prepare(&request)?;
            let mut client = Grpc::new(self.channel.clone())
                .max_decoding_message_size(MAX_MESSAGE_SIZE)
                .max_encoding_message_size(MAX_MESSAGE_SIZE);
            let ready = client.ready().await;
            ready.map_err(|error| Status::from_error(error.into()))?;
            let request = tonic::Request::new(request.encode_to_vec());
            client.server_streaming(request, path, raw::Codec).await
        };
        let replies = replies.await;
        self.log::<C, _>(started, &replies);
        match replies {
            Ok(replies) => Ok(replies.into_inner()),
            Err(status) => Err(self.explain(C::NAME, &status).await),
        }
    }

    pub(crate) async fn next_reply<C: Call>(
        &self,
        replies: &mut Streaming<Bytes>,
    ) -> Result<Option<C::Response>, Error> {
        let reply = replies.message().await;
        match reply.and_then(|reply| reply.map(decode_reply::<C>).transpose()) {
            Ok(reply) => Ok(reply),
            Err(status) => Err(self.explain(C::NAME, &status).await),
        }
    }

    async fn send<C: Call>(&self, request: C) -> Result<C::Response, Status> {
        let path = self.prepare(&request)?;
        let started = Instant::now();
        let mut call = pin!(self.unary.call(path, request));
        let reply = tokio::select! {
            biased;
            reply = &mut call => reply,
            () = becomes_slow(), if tracing::enabled!(tracing::Level::DEBUG) => {
                tracing::debug!("the provider's {} is still running", C::NAME);
                call.await
            }
        };
        let reply = reply.and_then(decode_reply::<C>);
        self.log::<C, _>(started, &reply);
        reply
    }

    /// The method's path, if the request can be sent.
    fn prepare<C: Call>(&self, request: &C) -> Result<PathAndQuery, Status> {
        // The transport would only break off the stream.
        if request.encoded_len() > MAX_MESSAGE_SIZE {
            let limit = MAX_MESSAGE_SIZE >> 20;
            let problem = format!("the request is too large: providers take at most {limit} MiB");
            return Err(Status::out_of_range(problem));
        }
        Ok(PathAndQuery::from_static(match self.protocol {
            Protocol::V5 => C::V5_PATH,
            Protocol::V6 => C::V6_PATH,
        }))
    }

    fn log<C: Call, T>(&self, started: Instant, reply: &Result<T, Status>) {
        let (name, duration) = (C::NAME, started.elapsed());
        let code = reply.as_ref().map_or_else(Status::code, |_| Code::Ok);
        match code {
            Code::Ok => tracing::debug!("the provider's {name} took {duration:.1?}"),
            _ => tracing::debug!("the provider's {name} failed ({code:?}) after {duration:.1?}"),
        }
        if let Some(log) = &self.call_log {
            log.record(name, duration, code);
        }
    }

    async fn explain(&self, call: &'static str, status: &Status) -> Error {
        // A status that the provider sent has no source; one that a broken connection caused does.
        let is_broken = std::error::Error::source(status).is_some()
            || matches!(
                status.code(),
                Code::Unavailable | Code::Internal | Code::Cancelled
            );
        if is_broken
            && let Some(process) = &self.process
            && let Some(exit) = process.exit().await
        {
            return Error::Crashed {
                call,
                trace: exit.trace(),
                status: exit.status,
            };
        }
        let problem = format!("{} ({:?})", status.message(), status.code());
        Error::Transport { call, problem }
    }

    pub(crate) async fn shut_down(&self) {
        let Some(process) = &self.process else { return };
        // The provider exits without answering, so the result says nothing.
        let mut controller = GrpcControllerClient::new(self.channel.clone());
        let request = controller.shutdown(ferrospan_proto::plugin::Empty {});
        let _ = tokio::time::timeout(SHUTDOWN_TIMEOUT, request).await;
        process.end().await;
    }
}

/// It makes no timer until it is polled.
async fn becomes_slow() {
    tokio::time::sleep(SLOW_CALL).await;
}

fn decode_reply<C: Call>(reply: Bytes) -> Result<C::Response, Status> {
    reply::decode(reply, C::DIAGNOSTICS).map_err(|error| Status::internal(error.to_string()))
}

pub(crate) const CLIENT_CAPABILITIES: Option<wire::ClientCapabilities> =
    Some(wire::ClientCapabilities {
        deferral_allowed: true,
        write_only_attributes_allowed: true,
    });

/// A value for a request. Null is sent too, since some providers panic on an absent field.
pub(crate) fn encode(value: &Value, ty: &Type) -> Result<wire::DynamicValue, Error> {
    Ok(wire::DynamicValue {
        msgpack: msgpack::encode(value, ty).map_err(Error::InvalidValue)?,
        json: Vec::new(),
    })
}

/// A value from a reply, in either encoding. An absent one is null.
pub(crate) fn decode(value: Option<wire::DynamicValue>, ty: &Type) -> Result<Value, Error> {
    let wire::DynamicValue { msgpack, json } = value.unwrap_or_default();
    let decoded = if !msgpack.is_empty() {
        msgpack::decode(&msgpack, ty)
    } else if !json.is_empty() {
        Value::from_json(&bytes::to_text(&json), ty)
    } else {
        Ok(Value::Null)
    };
    decoded.map_err(Error::MalformedReply)
}

/// Like [`decode`], for an object that must not be lost. `fallback` stands in for unusable parts.
pub(crate) fn decode_in_part(
    value: Option<wire::DynamicValue>,
    ty: &Type,
    fallback: &Value,
) -> Result<Salvaged, Error> {
    let wire::DynamicValue { msgpack, json } = value.unwrap_or_default();
    let salvaged = if !msgpack.is_empty() {
        salvage(Encoded::Msgpack(&msgpack), ty, fallback)
    } else if !json.is_empty() {
        let json = bytes::to_text(&json);
        json::well_formed(&json).and_then(|raw| salvage(Encoded::Json(raw), ty, fallback))
    } else {
        Ok(Salvaged::whole(Value::Null))
    };
    salvaged.map_err(Error::MalformedReply)
}

/// The result of a data source or an ephemeral resource, which must be a known object.
pub(crate) fn decode_result(value: Option<wire::DynamicValue>, ty: &Type) -> Result<Value, Error> {
    let result = decode(value, ty)?;
    if result.is_null() || !result.is_wholly_known() {
        let (summary, problem) = (
            "Provider produced no result",
            "It is null or holds unknowns",
        );
        return Err(Diagnostic::provider_fault(summary, problem, Path::default()).into());
    }
    Ok(result)
}
