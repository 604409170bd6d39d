//! From a [`Call`] to the provider's method, and back.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use ferrospan_proto::pulumirpc as pb;
use prost::Message;
use prost::bytes::Bytes;

use super::call::{Call, Method};
use super::engine::RemoteEngine;
use super::monitor::RemoteMonitor;
use super::wire::component::{self, Caller};
use super::wire::{reply, request};
use crate::{Context, HandshakeResponse, Provider, Result};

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

    pub(super) async fn dispatch(self: Arc<Self>, call: Call) -> Result<Vec<u8>> {
        let context = self.session().context.clone();
        let context = context.with_cancellation(call.cancellation);
        let (provider, body) = (&*self.provider, call.body);
        match call.method {
            Method::Handshake => self.handshake(&context, body).await,
            Method::Attach => {
                self.attach(&request::plain::<pb::PluginAttach>(body)?.address)?;
                Ok(EMPTY)
            }
            Method::GetPluginInfo => {
                let version = provider.version().map(|version| version.to_string());
                let version = version.unwrap_or_default();
                Ok(pb::PluginInfo { version }.encode_to_vec())
            }
            Method::Parameterize => {
                let request = request::parameterize(body)?;
                Ok(reply::parameterize(
                    provider.parameterize(&context, request).await?,
                ))
            }
            Method::GetSchema => {
                let request = request::get_schema(body)?;
                let schema = provider.get_schema(&context, request).await?.schema;
                Ok(pb::GetSchemaResponse { schema }.encode_to_vec())
            }
            Method::GetMapping => {
                let request = request::get_mapping(body)?;
                Ok(reply::get_mapping(
                    provider.get_mapping(&context, request).await?,
                ))
            }
            Method::GetMappings => {
                let request = request::get_mappings(body)?;
                let providers = provider.get_mappings(&context, request).await?.providers;
                Ok(pb::GetMappingsResponse { providers }.encode_to_vec())
            }
            Method::Configure => self.configure(context, body).await,
            Method::CheckConfig | Method::Check => self.check(call.method, context, body).await,
            Method::DiffConfig | Method::Diff => self.diff(call.method, context, body).await,
            Method::Create => self.create(context, body).await,
            Method::Read => {
                let request = request::read(body)?;
                let context = context.with_urn(request.urn.clone());
                reply::read(provider.read(&context, request).await?)
            }
            Method::Update => self.update(context, body).await,
            Method::Delete => {
                let request = request::delete(body)?;
                let context = context.with_urn(request.urn.clone());
                provider.delete(&context, request).await.map(|()| EMPTY)
            }
            Method::Invoke => {
                reply::invoke(provider.invoke(&context, request::invoke(body)?).await?)
            }
            Method::Construct => self.construct(context, body).await,
            Method::Call => self.call(context, body).await,
            Method::Cancel => {
                provider.cancel(&context).await;
                Ok(EMPTY)
            }
        }
    }

    async fn handshake(&self, stale: &Context, body: Bytes) -> Result<Vec<u8>> {
        let (address, handshake) = request::handshake(body)?;
        self.amend_context(|context| context.with_handshake(handshake));
        self.attach(&address)?;
        let context = self.session().context.clone();
        let context = context.with_cancellation(stale.cancellation_token());
        let accepted = self.provider.handshake(&context).await?;
        self.session().accepted = accepted;
        Ok(reply::handshake(accepted))
    }

    async fn configure(&self, mut context: Context, body: Bytes) -> Result<Vec<u8>> {
        let request = request::configure(body)?;
        if let Some(urn) = &request.urn {
            context = context.with_urn(urn.clone());
        }
        self.provider.configure(&context, request).await?;
        Ok(reply::configure(self.session().accepted))
    }

    async fn check(&self, method: Method, context: Context, body: Bytes) -> Result<Vec<u8>> {
        let request = request::check(body)?;
        let context = context.with_urn(request.urn.clone());
        reply::check(match method {
            Method::CheckConfig => self.provider.check_config(&context, request).await?,
            _ => self.provider.check(&context, request).await?,
        })
    }

    async fn diff(&self, method: Method, context: Context, body: Bytes) -> Result<Vec<u8>> {
        let request = request::diff(body)?;
        let context = context.with_urn(request.urn.clone());
        Ok(reply::diff(&match method {
            Method::DiffConfig => self.provider.diff_config(&context, request).await?,
            _ => self.provider.diff(&context, request).await?,
        }))
    }

    async fn create(&self, context: Context, body: Bytes) -> Result<Vec<u8>> {
        let request = request::create(body)?;
        let (context, preview) = (context.with_urn(request.urn.clone()), request.preview);
        reply::create(self.provider.create(&context, request).await?, preview)
    }

    async fn update(&self, context: Context, body: Bytes) -> Result<Vec<u8>> {
        let request = request::update(body)?;
        let (id, preview) = (request.id.clone(), request.preview);
        let context = context.with_urn(request.urn.clone());
        reply::update(self.provider.update(&context, request).await?, &id, preview)
    }

    async fn construct(&self, context: Context, body: Bytes) -> Result<Vec<u8>> {
        let (request, caller) = component::construct(body)?;
        let context = in_deployment(context, &caller, request.preview)?;
        let context = context.with_urn(request.urn.clone());
        caller.construct_reply(self.provider.construct(&context, request).await?)
    }

    async fn call(&self, context: Context, body: Bytes) -> Result<Vec<u8>> {
        let as_outputs = self.session().accepted.accepts_outputs;
        let (request, caller) = component::call(body, as_outputs)?;
        let context = in_deployment(context, &caller, request.preview)?;
        caller.call_reply(self.provider.call(&context, request).await?)
    }

    /// Sends later calls' messages to the engine at `address`, unless that is empty.
    fn attach(&self, address: &str) -> Result<()> {
        if !address.is_empty() {
            let handshake = self.session().context.handshake().cloned();
            let engine = Arc::new(RemoteEngine::new(address, handshake.unwrap_or_default())?);
            self.amend_context(|context| context.with_engine(engine));
        }
        Ok(())
    }

    fn amend_context(&self, amend: impl FnOnce(Context) -> Context) {
        let mut session = self.session();
        session.context = amend(session.context.clone());
    }

    fn session(&self) -> MutexGuard<'_, Session> {
        self.session.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Gives `context` the caller's resource monitor, if it has one.
fn in_deployment(context: Context, caller: &Caller, preview: bool) -> Result<Context> {
    Ok(match caller.monitor_address.as_str() {
        "" => context,
        address => context.with_monitor(Arc::new(RemoteMonitor::new(address, preview)?)),
    })
}
