//! Calls to a running provider, in either protocol.
//!
//! Every message that we exchange has the same wire form in protocols 5 and 6, apart from the
//! attributes of a schema, which travel undecoded. So one client serves both, with the types of
//! protocol 6 and a table of method names.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use ferrospan_proto::plugin::grpc_controller_client::GrpcControllerClient;
use ferrospan_proto::plugin::grpc_stdio_client::GrpcStdioClient;
use ferrospan_proto::tfplugin6 as wire;
use prost::Message;
use serde::{Deserialize, Serialize};
use tonic::client::Grpc;
use tonic::codegen::http::uri::PathAndQuery;
use tonic::transport::{Channel, Endpoint};
use tonic::{Code, Status};
use tonic_prost::ProstCodec;

use crate::call_log::CallLog;
use crate::process::Process;
use crate::value::msgpack;
use crate::{Diagnostic, Error, Options, Path, Type, Value};

/// What providers themselves accept and send.
const MAX_MESSAGE_SIZE: usize = 256 << 20;
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(1);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Protocol {
    V5,
    V6,
}

/// A request, with its response and its method's name in each protocol.
pub(crate) trait Call: Message + 'static {
    type Response: Message + Default + 'static;
    const NAME: &str;
    const V5_PATH: &str;
    const V6_PATH: &str;
}

macro_rules! calls {
    ($($module:ident: $v5:ident, $v6:ident $(-> $response:ty)?;)*) => {$(
        impl Call for wire::$module::Request {
            type Response = calls!(@first $($response,)? wire::$module::Response);
            const NAME: &str = stringify!($v6);
            const V5_PATH: &str = concat!("/tfplugin5.Provider/", stringify!($v5));
            const V6_PATH: &str = concat!("/tfplugin6.Provider/", stringify!($v6));
        }
    )*};
    (@first $first:ty $(, $rest:ty)?) => { $first };
}

calls! {
    get_provider_schema: GetSchema, GetProviderSchema -> RawSchemas;
    get_resource_identity_schemas: GetResourceIdentitySchemas, GetResourceIdentitySchemas -> RawIdentities;
    validate_provider_config: PrepareProviderConfig, ValidateProviderConfig;
    configure_provider: Configure, ConfigureProvider;
    stop_provider: Stop, StopProvider;
    validate_resource_config: ValidateResourceTypeConfig, ValidateResourceConfig;
    upgrade_resource_state: UpgradeResourceState, UpgradeResourceState;
    upgrade_resource_identity: UpgradeResourceIdentity, UpgradeResourceIdentity;
    read_resource: ReadResource, ReadResource;
    plan_resource_change: PlanResourceChange, PlanResourceChange;
    apply_resource_change: ApplyResourceChange, ApplyResourceChange;
    import_resource_state: ImportResourceState, ImportResourceState;
    validate_data_resource_config: ValidateDataSourceConfig, ValidateDataResourceConfig;
    read_data_source: ReadDataSource, ReadDataSource;
    call_function: CallFunction, CallFunction;
    validate_ephemeral_resource_config: ValidateEphemeralResourceConfig, ValidateEphemeralResourceConfig;
    open_ephemeral_resource: OpenEphemeralResource, OpenEphemeralResource;
    renew_ephemeral_resource: RenewEphemeralResource, RenewEphemeralResource;
    close_ephemeral_resource: CloseEphemeralResource, CloseEphemeralResource;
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
}

/// The identity schemas, likewise.
#[derive(Message)]
pub(crate) struct RawIdentities {
    #[prost(btree_map = "string, bytes", tag = "1")]
    pub(crate) schemas: BTreeMap<String, Vec<u8>>,
}

/// A provider's process and the channel to it.
pub(crate) struct Connection {
    pub(crate) protocol: Protocol,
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
                let (process, handshake) = Process::launch(options).await.map_err(failed)?;
                (Some(process), handshake)
            }
        };
        let connect = async { Endpoint::from_shared(handshake.uri)?.connect().await };
        let channel = connect.await;
        let connection = Self {
            protocol: handshake.protocol,
            channel: channel
                .map_err(|error| failed(format!("its socket cannot be reached: {error}")))?,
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
            while let Some(chunk) = stream.message().await? {
                logs.write(&chunk.data);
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

    /// For a method that older providers lack, where lacking it means an empty answer.
    pub(crate) async fn call_if_known<C: Call>(&self, request: C) -> Result<C::Response, Error> {
        match self.send(request).await {
            Ok(response) => Ok(response),
            Err(status) if status.code() == Code::Unimplemented => Ok(C::Response::default()),
            Err(status) => Err(self.explain(C::NAME, &status).await),
        }
    }

    async fn send<C: Call>(&self, request: C) -> Result<C::Response, Status> {
        tracing::debug!(call = C::NAME, "calling the provider");
        // The transport would only break off the stream.
        if request.encoded_len() > MAX_MESSAGE_SIZE {
            let limit = MAX_MESSAGE_SIZE >> 20;
            let problem = format!("the request is too large: providers take at most {limit} MiB");
            return Err(Status::out_of_range(problem));
        }
        let path = PathAndQuery::from_static(match self.protocol {
            Protocol::V5 => C::V5_PATH,
            Protocol::V6 => C::V6_PATH,
        });
        let mut client = Grpc::new(self.channel.clone())
            .max_decoding_message_size(MAX_MESSAGE_SIZE)
            .max_encoding_message_size(MAX_MESSAGE_SIZE);
        client
            .ready()
            .await
            .map_err(|error| Status::from_error(error.into()))?;
        let started = Instant::now();
        let response = client
            .unary(tonic::Request::new(request), path, ProstCodec::default())
            .await;
        if let Some(log) = &self.call_log {
            log.record(
                C::NAME,
                started,
                response.as_ref().map_or_else(Status::code, |_| Code::Ok),
            );
        }
        Ok(response?.into_inner())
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

pub(crate) const CLIENT_CAPABILITIES: Option<wire::ClientCapabilities> =
    Some(wire::ClientCapabilities {
        deferral_allowed: false,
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
        Value::from_json(&String::from_utf8_lossy(&json), ty)
    } else {
        Ok(Value::Null)
    };
    decoded.map_err(Error::MalformedReply)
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
