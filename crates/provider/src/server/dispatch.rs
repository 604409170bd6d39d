//! From a [`Rpc`] to the provider's method, and back.

use std::sync::Arc;

use ferrospan_property::Urn;
use ferrospan_proto::pulumirpc as pb;
use parking_lot::Mutex;
use prost::Message;
use prost::bytes::Bytes;
use tracing::{Span, field};

use super::engine::{RemoteEngine, refuse_if_too_old};
use super::monitor::RemoteMonitor;
use super::rpc::{Rpc, RpcMethod};
use super::wire::component::{self, Caller};
use super::wire::{reply, request};
use crate::{Changes, Context, DiffResponse, Error, HandshakeResponse, Provider, Result};

/// The encoding of `google.protobuf.Empty`.
const EMPTY: Vec<u8> = Vec::new();

pub(super) struct Dispatcher {
    provider: Arc<dyn Provider>,
    session: Mutex<Session>,
}

/// What was agreed with the latest engine. An attached process meets a new one on each run.
#[derive(Default)]
struct Session {
    context: Context,
    accepted: HandshakeResponse,
}

impl Dispatcher {
    pub(super) fn new(provider: Arc<dyn Provider>, engine: Option<&str>) -> Result<Self> {
        let session = Mutex::default();
        let dispatcher = Self { provider, session };
        dispatcher.attach(engine.unwrap_or_default())?;
        Ok(dispatcher)
    }

    pub(super) async fn dispatch(self: Arc<Self>, call: Rpc) -> Result<Vec<u8>> {
        let context = self.session.lock().context.clone();
        let context = context.with_cancellation(call.cancellation);
        let (provider, body) = (&*self.provider, call.body);
        // The engine sends no call about a resource or a component until these have succeeded.
        if matches!(call.method, RpcMethod::CheckConfig | RpcMethod::Configure) {
            refuse_if_too_old(&context).await?;
        }
        match call.method {
            RpcMethod::Handshake => self.handshake(&context, body).await,
            RpcMethod::Attach => {
                self.attach(&request::plain::<pb::PluginAttach>(body)?.address)?;
                Ok(EMPTY)
            }
            RpcMethod::GetPluginInfo => {
                let version = provider.version().map(|version| version.to_string());
                let version = version.unwrap_or_default();
                Ok(pb::PluginInfo { version }.encode_to_vec())
            }
            RpcMethod::Parameterize => {
                let request = request::parameterize(body)?;
                Ok(reply::parameterize(
                    provider.parameterize(&context, request).await?,
                ))
            }
            RpcMethod::GetSchema => {
                let request = request::get_schema(body)?;
                let schema = provider.get_schema(&context, request).await?.schema;
                Ok(pb::GetSchemaResponse { schema }.encode_to_vec())
            }
            RpcMethod::GetMapping => {
                let request = request::get_mapping(body)?;
                Ok(reply::get_mapping(
                    provider.get_mapping(&context, request).await?,
                ))
            }
            RpcMethod::GetMappings => {
                let request = request::get_mappings(body)?;
                let providers = provider.get_mappings(&context, request).await?.providers;
                Ok(pb::GetMappingsResponse { providers }.encode_to_vec())
            }
            RpcMethod::Configure => self.configure(context, body).await,
            RpcMethod::CheckConfig | RpcMethod::Check => {
                self.check(call.method, context, body).await
            }
            RpcMethod::DiffConfig | RpcMethod::Diff => self.diff(call.method, context, body).await,
            RpcMethod::Create => self.create(context, body).await,
            RpcMethod::Read => {
                let request = request::read(body)?;
                let context = about(context, &request.urn);
                let found = provider.read(&context, request).await?;
                if found.is_none() {
                    tracing::debug!("tells Pulumi that there is no such object");
                }
                reply::read(found)
            }
            RpcMethod::List => {
                let stream = call
                    .stream
                    .ok_or_else(|| Error::internal("List has no stream"))?;
                super::list::answer(provider, &context, body, stream).await
            }
            RpcMethod::Update => self.update(context, body).await,
            RpcMethod::Delete => {
                let request = request::delete(body)?;
                let context = about(context, &request.urn);
                provider.delete(&context, request).await.map(|()| EMPTY)
            }
            RpcMethod::Invoke => {
                let request = request::invoke(body)?;
                Span::current().record("function", field::display(&request.token));
                reply::invoke(provider.invoke(&context, request).await?)
            }
            RpcMethod::Construct => self.construct(context, body).await,
            RpcMethod::Call => self.call(context, body).await,
            RpcMethod::Cancel => {
                provider.cancel(&context).await;
                Ok(EMPTY)
            }
        }
    }

    async fn handshake(&self, stale: &Context, body: Bytes) -> Result<Vec<u8>> {
        let (address, handshake) = request::handshake(body)?;
        self.amend_context(|context| context.with_handshake(handshake));
        self.attach(&address)?;
        let context = self.session.lock().context.clone();
        let context = context.with_cancellation(stale.cancellation_token());
        let accepted = self.provider.handshake(&context).await?;
        self.session.lock().accepted = accepted;
        Ok(reply::handshake(accepted))
    }

    async fn configure(&self, mut context: Context, body: Bytes) -> Result<Vec<u8>> {
        let request = request::configure(body)?;
        if let Some(urn) = &request.urn {
            context = about(context, urn);
        }
        self.provider.configure(&context, request).await?;
        Ok(reply::configure(self.session.lock().accepted))
    }

    async fn check(&self, method: RpcMethod, context: Context, body: Bytes) -> Result<Vec<u8>> {
        let request = request::check(body)?;
        let context = about(context, &request.urn);
        reply::check(match method {
            RpcMethod::CheckConfig => self.provider.check_config(&context, request).await?,
            _ => self.provider.check(&context, request).await?,
        })
    }

    async fn diff(&self, method: RpcMethod, context: Context, body: Bytes) -> Result<Vec<u8>> {
        let request = request::diff(body)?;
        let context = about(context, &request.urn);
        let response = match method {
            RpcMethod::DiffConfig => self.provider.diff_config(&context, request).await?,
            _ => self.provider.diff(&context, request).await?,
        };
        tracing::debug!("tells Pulumi {}", verdict(&response));
        Ok(reply::diff(&response))
    }

    async fn create(&self, context: Context, body: Bytes) -> Result<Vec<u8>> {
        let request = request::create(body)?;
        let (context, preview) = (about(context, &request.urn), request.preview);
        reply::create(self.provider.create(&context, request).await?, preview)
    }

    async fn update(&self, context: Context, body: Bytes) -> Result<Vec<u8>> {
        let request = request::update(body)?;
        let (id, preview) = (request.id.clone(), request.preview);
        let context = about(context, &request.urn);
        reply::update(self.provider.update(&context, request).await?, &id, preview)
    }

    async fn construct(&self, context: Context, body: Bytes) -> Result<Vec<u8>> {
        let (request, caller) = component::construct(body)?;
        let context = in_deployment(context, &caller, request.preview)?;
        let context = about(context, &request.urn);
        caller.construct_reply(self.provider.construct(&context, request).await?)
    }

    async fn call(&self, context: Context, body: Bytes) -> Result<Vec<u8>> {
        let as_outputs = self.session.lock().accepted.accepts_outputs;
        let (request, caller) = component::call(body, as_outputs)?;
        let context = in_deployment(context, &caller, request.preview)?;
        caller.call_reply(self.provider.call(&context, request).await?)
    }

    /// Sends later calls' messages to the engine at `address`, unless that is empty.
    fn attach(&self, address: &str) -> Result<()> {
        if !address.is_empty() {
            let handshake = self.session.lock().context.handshake().cloned();
            let engine = Arc::new(RemoteEngine::new(address, handshake.unwrap_or_default())?);
            self.amend_context(|context| context.with_engine(engine));
        }
        Ok(())
    }

    fn amend_context(&self, amend: impl FnOnce(Context) -> Context) {
        let mut session = self.session.lock();
        session.context = amend(session.context.clone());
    }
}

/// Puts the call's messages, and its part of the debug log, under the resource `urn`.
fn about(context: Context, urn: &Urn) -> Context {
    Span::current().record("urn", field::display(urn));
    context.with_urn(urn.clone())
}

/// It names only top-level properties, since deeper keys may be data.
fn verdict(response: &DiffResponse) -> String {
    let (step, causes) = match (response.changes, response.replaces()) {
        (Changes::None, _) => return "that nothing changes".into(),
        (Changes::Undecided, _) => return "to compare the inputs itself".into(),
        (Changes::Some, replaces) if replaces.is_empty() => ("update", response.diffs()),
        (Changes::Some, replaces) => ("replace", replaces),
    };
    match causes.is_empty() {
        true => format!("to {step} it"),
        false => format!("to {step} it, for {}", causes.join(", ")),
    }
}

/// Gives `context` the caller's resource monitor, if it has one.
fn in_deployment(context: Context, caller: &Caller, preview: bool) -> Result<Context> {
    Ok(match caller.monitor_address.as_str() {
        "" => context,
        address => context.with_monitor(Arc::new(RemoteMonitor::new(address, preview)?)),
    })
}
