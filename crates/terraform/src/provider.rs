use std::fmt;
use std::sync::Arc;

use ferrospan_proto::tfplugin6 as wire;
use tokio::sync::{Mutex, OnceCell, RwLock};
use tracing::Instrument;

use crate::cache::BinaryCache;
use crate::configuration::ConfigState;
use crate::diagnostic::triage;
use crate::extra_process::ExtraProcess;
use crate::lease::Leases;
use crate::rpc::{self, Call, Connection};
use crate::schema::index::{Capabilities, Index, LookupError};
use crate::{Block, Error, Kind, Options, Type, Value};

/// One provider: its schema, and a process that starts when it is first needed.
///
/// Clones share the process, which holds one configuration and serves calls concurrently. It is
/// killed when the last clone is dropped or this process dies; [`Provider::shut_down`] is gentler.
#[derive(Clone)]
pub struct Provider(pub(crate) Arc<Shared>);

pub(crate) struct Shared {
    pub(crate) options: Options,
    connection: OnceCell<Connection>,
    pub(crate) extra: ExtraProcess,
    index: RwLock<Index>,
    pub(crate) capabilities: Capabilities,
    pub(crate) cache: Option<BinaryCache>,
    pub(crate) config: Mutex<ConfigState>,
    pub(crate) leases: Leases,
}

impl Provider {
    /// Opens a provider's schema: from the cache if it is there, and otherwise by asking.
    pub async fn open(options: Options) -> Result<Self, Error> {
        let cache = options.cache()?;
        let cached = cache.as_ref().filter(|_| !options.refresh_schema);
        let embedded = options.index.and_then(Index::in_memory);
        let place = if embedded.is_some() {
            "this plugin"
        } else {
            "the cache"
        };
        let (index, connection) = match embedded.or_else(|| Index::open(&cached?.index_path())) {
            Some(index) => {
                tracing::debug!("the schema's index is in {place}");
                (index, None)
            }
            None => {
                match options.refresh_schema {
                    true => {
                        tracing::debug!("the schema is to be read afresh, so the provider is asked")
                    }
                    false => tracing::debug!(
                        "the schema's index is not in the cache, so the provider is asked"
                    ),
                }
                let connection = Connection::launch(&options).await?;
                (
                    build_index(&connection, &options, cache.as_ref()).await?,
                    Some(connection),
                )
            }
        };
        Ok(Self(Arc::new(Shared {
            options,
            connection: OnceCell::new_with(connection),
            extra: ExtraProcess::default(),
            capabilities: index.capabilities(),
            index: RwLock::new(index),
            cache,
            config: Mutex::default(),
            leases: Leases::default(),
        })))
    }

    /// The names of everything of one kind that the provider offers, in byte order.
    pub async fn names(&self, kind: Kind) -> Vec<String> {
        self.0.index.read().await.names(kind).cloned().collect()
    }

    /// Whether the provider offers something of this kind and name.
    pub async fn has(&self, kind: Kind, name: &str) -> bool {
        self.0.index.read().await.has(kind, name)
    }

    /// The whole schema as bytes for [`Options::index`], for a program to embed. Only the same
    /// release of this crate can read them.
    pub async fn index(&self) -> Result<Vec<u8>, Error> {
        self.look_up(Kind::Resource, "all types", Index::to_bytes)
            .await
    }

    /// Decodes the members of anything but a function.
    pub async fn block(&self, kind: Kind, name: &str) -> Result<Block, Error> {
        Ok(self
            .look_up(kind, name, |index| index.schema(kind, name))
            .await?
            .block)
    }

    /// Whether the provider offers [`Resource::move_from`](crate::Resource::move_from). It may still
    /// refuse any pair of types.
    pub fn moves_state(&self) -> bool {
        self.0.capabilities.moves_state
    }

    /// Starts the process in the background. A failure is reported by the first call that needs it.
    pub fn start(&self) {
        let provider = self.clone();
        let starting = async move { provider.connection().await.map(|_| ()) };
        tokio::spawn(starting.in_current_span());
    }

    /// Asks the provider to wind up its running calls, which then return what they achieved.
    pub async fn stop(&self) -> Result<(), Error> {
        let extra = self.0.extra.running();
        let first = self.0.connection.get();
        let mut outcome = Ok(());
        for connection in first.into_iter().chain(extra.iter().map(Arc::as_ref)) {
            outcome = outcome.and(stop(connection).await);
        }
        outcome
    }

    /// Closes all ephemeral resources, ends each process that was started, and waits until it is gone.
    pub async fn shut_down(&self) {
        self.0.leases.close_all().await;
        for connection in self.0.extra.running() {
            connection.shut_down().await;
        }
        if let Some(connection) = self.0.connection.get() {
            connection.shut_down().await;
        }
    }

    pub(crate) async fn call<C: Call>(&self, request: C) -> Result<C::Response, Error> {
        self.connection().await?.call(request).await
    }

    pub(crate) async fn connection(&self) -> Result<&Connection, Error> {
        self.0.connection.get_or_try_init(|| self.launch()).await
    }

    pub(crate) async fn launch(&self) -> Result<Connection, Error> {
        let connection = Connection::launch(&self.0.options).await?;
        // Such a provider may set itself up inside the schema call.
        if !self.0.capabilities.schema_call_optional {
            connection
                .call(wire::get_provider_schema::Request {})
                .await?;
        }
        Ok(connection)
    }

    /// Decodes one entry of the index, and rebuilds the index if that entry is damaged.
    pub(crate) async fn look_up<T>(
        &self,
        kind: Kind,
        name: &str,
        entry: impl Fn(&Index) -> Result<T, LookupError>,
    ) -> Result<T, Error> {
        let mut found = entry(&*self.0.index.read().await);
        if matches!(found, Err(LookupError::Damaged)) {
            let mut index = self.0.index.write().await;
            if matches!(entry(&index), Err(LookupError::Damaged)) {
                tracing::debug!("the schema's index is damaged at {name}, so it is built again");
                *index = build_index(
                    self.connection().await?,
                    &self.0.options,
                    self.0.cache.as_ref(),
                )
                .await?;
            }
            found = entry(&index);
        }
        let name = name.to_owned();
        found.map_err(|error| match error {
            LookupError::Missing => Error::UnknownType { kind, name },
            LookupError::Unusable(problem) => Error::UnusableSchema { name, problem },
            LookupError::Damaged => Error::UnusableSchema {
                name,
                problem: "the cache does not keep what is written to it; check its disk".into(),
            },
        })
    }

    /// The `provider_meta` of a request: null if the provider has such a schema, else nothing.
    pub(crate) fn meta(&self) -> Result<Option<wire::DynamicValue>, Error> {
        let null = || rpc::encode(&Value::Null, &Type::Dynamic);
        self.0
            .capabilities
            .takes_provider_meta
            .then(null)
            .transpose()
    }
}

async fn stop(connection: &Connection) -> Result<(), Error> {
    let reply = connection.call(wire::stop_provider::Request {}).await?;
    if reply.error.is_empty() {
        return Ok(());
    }
    Err(Error::Transport {
        call: wire::stop_provider::Request::NAME,
        problem: reply.error,
    })
}

async fn build_index(
    connection: &Connection,
    options: &Options,
    cache: Option<&BinaryCache>,
) -> Result<Index, Error> {
    let mut schemas = connection
        .call(wire::get_provider_schema::Request {})
        .await?;
    triage(std::mem::take(&mut schemas.diagnostics), &mut Vec::new())?;
    let identities = wire::get_resource_identity_schemas::Request {};
    let identities = connection.call_if_known(identities).await?.schemas;

    let executable = std::path::absolute(&options.executable).unwrap_or_default();
    let index = Index::encode(&executable, connection.protocol, schemas, identities)
        .ok()
        .and_then(|bytes| {
            // Reading from the file frees the memory that the whole schema takes.
            let stored = cache.filter(|cache| {
                let outcome = cache.store_index(&bytes);
                let note =
                    |error: &_| tracing::debug!("the schema's index cannot be cached: {error}");
                outcome.inspect_err(note).is_ok()
            });
            stored
                .and_then(|cache| Index::open(&cache.index_path()))
                .or_else(|| Index::in_memory(bytes))
        });
    index.ok_or_else(|| Error::UnusableSchema {
        name: "all types".into(),
        problem: "it is too large to index".into(),
    })
}

impl fmt::Debug for Provider {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let executable = &self.0.options.executable;
        f.debug_struct("Provider")
            .field("executable", executable)
            .finish_non_exhaustive()
    }
}
