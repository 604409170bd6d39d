//! The operations that change nothing: loading stored state, refreshing and importing.

use std::cmp::Ordering;

use ferrospan_proto::tfplugin6 as wire;

use super::{Identity, Object, Resource, StoredObject, fill_absent_blocks};
use crate::diagnostic::triage;
use crate::rpc::CLIENT_CAPABILITIES;
use crate::{Diagnostic, Error, Path, Type, Value};

impl Resource {
    /// Has the provider bring stored state up to its current schema. Every load goes through this.
    pub async fn upgrade(
        &self,
        mut stored: StoredObject,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Object, Error> {
        if !is_outdated("state", stored.schema_version, self.schema.version)? {
            // Providers may drop an attribute without a new version, and then reject state with it.
            drop_unknown_attributes(&mut stored.state, &self.ty);
        }
        let request = wire::upgrade_resource_state::Request {
            type_name: self.name.clone(),
            version: stored.schema_version,
            raw_state: raw_state(stored.state.to_json().map_err(Error::InvalidValue)?),
        };
        let reply = self.provider.call(request).await?;
        triage(reply.diagnostics, warnings)?;
        let state = self.decode_existing(reply.upgraded_state)?;
        Ok(Object {
            state: state.ok_or_else(|| unusable_state("It upgraded the stored state to null"))?,
            private: stored.private,
            identity: match stored.identity {
                Some(identity) => self.upgrade_identity(identity, warnings).await?,
                None => None,
            },
            tainted: stored.tainted,
        })
    }

    async fn upgrade_identity(
        &self,
        stored: Identity,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Option<Identity>, Error> {
        let Some(schema) = &self.identity else {
            return Ok(None);
        };
        if !is_outdated("identity", stored.version, schema.version)? {
            return Ok(Some(stored));
        }
        let request = wire::upgrade_resource_identity::Request {
            type_name: self.name.clone(),
            version: stored.version,
            raw_identity: raw_state(stored.json),
        };
        let reply = self.provider.call(request).await?;
        triage(reply.diagnostics, warnings)?;
        Ok(self.decode_identity(reply.upgraded_identity))
    }

    /// The object as it is now, or `None` if it no longer exists.
    pub async fn read(
        &self,
        object: &Object,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Option<Object>, Error> {
        let request = wire::read_resource::Request {
            type_name: self.name.clone(),
            current_state: self.encode(&object.state)?,
            private: object.private.clone(),
            provider_meta: self.provider.meta()?,
            client_capabilities: CLIENT_CAPABILITIES,
            current_identity: self.encode_identity(object.identity.as_ref()),
        };
        let reply = self.provider.call(request).await?;
        triage(reply.diagnostics, warnings)?;
        Ok(self.decode_existing(reply.new_state)?.map(|state| Object {
            state,
            private: reply.private,
            identity: self.decode_identity(reply.new_identity),
            tainted: object.tainted,
        }))
    }

    /// Finds an existing object by the ID that the provider documents for imports.
    pub async fn import(
        &self,
        id: &str,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Option<Object>, Error> {
        let request = wire::import_resource_state::Request {
            type_name: self.name.clone(),
            id: id.to_owned(),
            client_capabilities: CLIENT_CAPABILITIES,
            identity: None,
        };
        let reply = self.provider.call(request).await?;
        triage(reply.diagnostics, warnings)?;

        // Some providers add related objects of other types, which are not ours to adopt.
        let mut found = reply.imported_resources;
        found.retain(|found| found.type_name == self.name || found.type_name.is_empty());
        if found.len() > 1 {
            let detail = format!(
                "The ID matches {} objects. Use one that matches one.",
                found.len()
            );
            return Err(Diagnostic::new("Ambiguous import ID", detail, Path::default()).into());
        }
        let found = found.pop().unwrap_or_default();
        let Some(state) = self.decode_existing(found.state)? else {
            return Ok(None);
        };
        // What an import returns is a stub, and no proof that the object exists.
        let stub = Object {
            state,
            private: found.private,
            identity: self.decode_identity(found.identity),
            tainted: false,
        };
        self.read(&stub, warnings).await
    }

    fn decode_existing(&self, state: Option<wire::DynamicValue>) -> Result<Option<Value>, Error> {
        let mut state = self.decode(state)?;
        if !state.is_wholly_known() {
            return Err(unusable_state(
                "The state that it returned holds unknown values",
            ));
        }
        fill_absent_blocks(self.block(), &mut state);
        Ok(Some(state).filter(|state| !state.is_null()))
    }
}

fn unusable_state(problem: &str) -> Error {
    Diagnostic::provider_fault(
        "Provider produced an invalid object",
        problem,
        Path::default(),
    )
    .into()
}

fn is_outdated(what: &'static str, stored: i64, supported: i64) -> Result<bool, Error> {
    match stored.cmp(&supported) {
        Ordering::Greater => Err(Error::NewerState {
            what,
            stored,
            supported,
        }),
        ordering => Ok(ordering.is_lt()),
    }
}

fn raw_state(json: String) -> Option<wire::RawState> {
    Some(wire::RawState {
        json: json.into_bytes(),
        ..wire::RawState::default()
    })
}

pub(super) fn drop_unknown_attributes(state: &mut Value, ty: &Type) {
    match (state, ty) {
        (Value::Object(entries) | Value::Map(entries), Type::Object { attributes, .. }) => {
            entries.retain(|name, value| {
                attributes
                    .get(name)
                    .inspect(|ty| drop_unknown_attributes(value, ty))
                    .is_some()
            });
        }
        (Value::Object(entries) | Value::Map(entries), Type::Map(ty)) => {
            entries
                .values_mut()
                .for_each(|value| drop_unknown_attributes(value, ty));
        }
        (Value::List(elements) | Value::Set(elements), Type::List(ty) | Type::Set(ty)) => {
            elements
                .iter_mut()
                .for_each(|value| drop_unknown_attributes(value, ty));
        }
        _ => {}
    }
}
