//! The operations that change nothing: loading or moving stored state, refreshing and importing.

use std::cmp::Ordering;

use ferrospan_proto::tfplugin6 as wire;

use super::violation::{INVALID_OBJECT, Violation};
use super::{Identity, Object, Resource, StoredObject, fill_absent_blocks};
use crate::diagnostic::triage;
use crate::rpc::{self, CLIENT_CAPABILITIES};
use crate::schema::IdentitySchema;
use crate::value::salvage::Salvaged;
use crate::{Diagnostic, Error, Path, Type, Value, deferral};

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
        let reply = self.call(request).await?;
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
        let reply = self.call(request).await?;
        triage(reply.diagnostics, warnings)?;
        Ok(self.decode_identity(reply.upgraded_identity))
    }

    /// Has the provider turn the stored state of another type into an object of this one.
    /// `provider_address` is the full address of the provider that wrote it.
    pub async fn move_from(
        &self,
        provider_address: &str,
        source_type: &str,
        stored: StoredObject,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Object, Error> {
        let request = wire::move_resource_state::Request {
            source_provider_address: provider_address.to_owned(),
            source_type_name: source_type.to_owned(),
            source_schema_version: stored.schema_version,
            source_state: raw_state(stored.state.to_json().map_err(Error::InvalidValue)?),
            target_type_name: self.name.clone(),
            source_private: stored.private,
            source_identity_schema_version: stored.identity.as_ref().map_or(0, |it| it.version),
            source_identity: stored.identity.and_then(|it| raw_state(it.json)),
        };
        let reply = self.call(request).await?;
        triage(reply.diagnostics, warnings)?;
        let state = self.decode_existing(reply.target_state)?;
        Ok(Object {
            state: state.ok_or_else(|| unusable_state("It moved the stored state to null"))?,
            private: reply.target_private,
            identity: self.decode_identity(reply.target_identity),
            tainted: stored.tainted,
        })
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
        let reply = self.call(request).await?;
        triage(reply.diagnostics, warnings)?;
        deferral::refuse::<wire::read_resource::Request>(reply.deferred)?;
        let Salvaged { value, flaws } = self.decode_in_part(reply.new_state, &object.state)?;
        let flaws = flaws.into_iter().map(|it| Violation::unusable(it, "old"));
        warnings.extend(self.describe(INVALID_OBJECT, flaws.collect()));
        Ok(self.existing(value)?.map(|state| Object {
            state,
            private: reply.private,
            identity: self.decode_identity(reply.new_identity),
            tainted: object.tainted,
        }))
    }

    /// Finds an existing object by the ID that the provider documents for imports, or by its
    /// identity as a JSON object.
    pub async fn import(
        &self,
        id: &str,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Option<Object>, Error> {
        let identity = self.identity_in(id)?;
        let request = wire::import_resource_state::Request {
            type_name: self.name.clone(),
            id: if identity.is_none() { id } else { "" }.to_owned(),
            client_capabilities: CLIENT_CAPABILITIES,
            identity,
        };
        let reply = self.call(request).await?;
        triage(reply.diagnostics, warnings)?;
        deferral::refuse::<wire::import_resource_state::Request>(reply.deferred)?;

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

    fn identity_in(&self, id: &str) -> Result<Option<wire::ResourceIdentityData>, Error> {
        let is_object = serde_json::from_str::<serde_json::Map<_, _>>(id).is_ok();
        let Some(IdentitySchema { ty, .. }) = self.identity.as_ref().filter(|_| is_object) else {
            return Ok(None);
        };
        let identity = Value::from_json(id, ty).map_err(|_| {
            let detail = format!("An identity of this type has the form {}.", ty.to_json()[1]);
            Diagnostic::new("The JSON is no identity", detail, Path::default())
        })?;
        let identity_data = Some(rpc::encode(&identity, ty)?);
        Ok(Some(wire::ResourceIdentityData { identity_data }))
    }

    fn decode_existing(&self, state: Option<wire::DynamicValue>) -> Result<Option<Value>, Error> {
        self.existing(self.decode(state)?)
    }

    fn existing(&self, mut state: Value) -> Result<Option<Value>, Error> {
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
