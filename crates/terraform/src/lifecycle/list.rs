//! Finding the remote objects of a type.

use std::fmt;

use ferrospan_proto::tfplugin6 as wire;
use prost::bytes::Bytes;
use tonic::Streaming;

use super::{Identity, Resource};
use crate::diagnostic::triage;
use crate::{Diagnostic, Error, Kind, Path, Type, Value, rpc};

/// The protocol has no word for "all".
const NO_LIMIT: i32 = i32::MAX;

/// The objects that a provider is finding. Dropping this ends the search.
pub struct Listing<'a> {
    resource: &'a Resource,
    events: Streaming<Bytes>,
}

/// One object that a provider has found.
#[derive(Debug)]
#[non_exhaustive]
pub struct Listed {
    /// Its JSON is an ID for [`Resource::import`].
    pub identity: Identity,
    /// What the provider calls it, for people.
    pub display_name: String,
}

impl Resource {
    /// Validates `config`, the arguments of the [`Kind::List`] of this name, and starts the search.
    /// `limit` is a hint: the provider may find more.
    pub async fn list(
        &self,
        config: &Value,
        limit: Option<usize>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Listing<'_>, Error> {
        let block = self.provider.block(Kind::List, &self.name).await?;
        let config = Some(rpc::encode(config, &block.implied_type())?);
        let limit = limit.and_then(|it| i32::try_from(it).ok());
        let limit = i64::from(limit.unwrap_or(NO_LIMIT));
        let validation = wire::validate_list_resource_config::Request {
            type_name: self.name.clone(),
            config: config.clone(),
            include_resource_object: Some(rpc::encode(&Value::Bool(false), &Type::Bool)?),
            limit: Some(rpc::encode(&Value::Number(limit.into()), &Type::Number)?),
        };
        triage(self.provider.call(validation).await?.diagnostics, warnings)?;
        let request = wire::list_resource::Request {
            type_name: self.name.clone(),
            config,
            include_resource_object: false,
            limit,
        };
        Ok(Listing {
            resource: self,
            events: self.provider.connection().await?.stream(request).await?,
        })
    }
}

impl Listing<'_> {
    /// The next object, as soon as the provider has found it.
    pub async fn next(&mut self, warnings: &mut Vec<Diagnostic>) -> Result<Option<Listed>, Error> {
        type Search = wire::list_resource::Request;
        let connection = self.resource.provider.connection().await?;
        while let Some(event) = connection.next_reply::<Search>(&mut self.events).await? {
            let is_only_a_warning = event.identity.is_none() && !event.diagnostic.is_empty();
            triage(event.diagnostic, warnings)?;
            if is_only_a_warning {
                continue;
            }
            let identity = self
                .resource
                .decode_identity(event.identity)
                .ok_or_else(|| {
                    let summary = "Provider produced an invalid list";
                    Diagnostic::provider_fault(
                        summary,
                        "An object has no identity",
                        Path::default(),
                    )
                })?;
            return Ok(Some(Listed {
                identity,
                display_name: event.display_name,
            }));
        }
        Ok(None)
    }
}

impl fmt::Debug for Listing<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Listing").field(&self.resource.name).finish()
    }
}
