//! The life cycle of a managed resource, as OpenTofu runs it.

mod apply;
mod consistency;
mod list;
mod object;
mod pairing;
mod plan;
mod propose;
mod read;
#[cfg(test)]
mod tests;
mod validity;
mod violation;

use ferrospan_proto::tfplugin6 as wire;

pub use self::apply::ApplyError;
pub use self::list::{Listed, Listing};
pub use self::object::{Identity, Object, StoredObject};
pub use self::plan::{Action, Plan};
use crate::diagnostic::triage;
use crate::extra_process::Route;
use crate::rpc::{self, CLIENT_CAPABILITIES, Call};
use crate::schema::{IdentitySchema, Schema};
use crate::value::salvage::Salvaged;
use crate::{Block, Diagnostic, Error, Kind, Provider, Type, Value};

/// One resource type of a provider.
///
/// Each operation adds the provider's warnings to `warnings`, whether or not it succeeds.
#[derive(Debug)]
pub struct Resource {
    provider: Provider,
    name: String,
    schema: Schema,
    ty: Type,
    identity: Option<IdentitySchema>,
}

impl Provider {
    /// Decodes the schema of one resource type.
    pub async fn resource(&self, name: &str) -> Result<Resource, Error> {
        let kind = Kind::Resource;
        let schemas = self.look_up(kind, name, |index| {
            Ok((index.schema(kind, name)?, index.identity(name)?))
        });
        let (schema, identity) = schemas.await?;
        Ok(Resource {
            provider: self.clone(),
            name: name.to_owned(),
            ty: schema.block.implied_type(),
            schema,
            identity,
        })
    }
}

impl Resource {
    /// The Terraform name of the type.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The attributes and blocks.
    pub fn block(&self) -> &Block {
        &self.schema.block
    }

    /// The version of the schema, which is stored with each state.
    pub fn schema_version(&self) -> i64 {
        self.schema.version
    }

    /// Whether the provider gives objects of this type an [`Identity`].
    pub fn has_identity(&self) -> bool {
        self.identity.is_some()
    }

    /// What to keep of an object, so that [`Resource::upgrade`] can load it again.
    pub fn stored(&self, object: &Object) -> StoredObject {
        StoredObject {
            schema_version: self.schema.version,
            state: object.state.clone(),
            private: object.private.clone(),
            identity: object.identity.clone(),
            tainted: object.tainted,
        }
    }

    /// A stored object as it is, with no call to the provider, if the current schema describes it.
    pub fn unchanged(&self, stored: &StoredObject) -> Option<Object> {
        let identity_version = stored.identity.as_ref().map(|it| it.version);
        let is_current = stored.schema_version == self.schema.version
            && identity_version.is_none_or(|it| self.identity.iter().any(|own| own.version == it));
        let json = stored.state.to_json().ok().filter(|_| is_current)?;
        let mut state = Value::from_json(&json, &self.ty).ok()?;
        fill_absent_blocks(self.block(), &mut state);
        Some(Object {
            state,
            private: stored.private.clone(),
            identity: stored.identity.clone(),
            tainted: stored.tainted,
        })
    }

    /// Checks a configuration, which may hold unknowns.
    pub async fn validate(
        &self,
        config: &Value,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<(), Error> {
        let request = wire::validate_resource_config::Request {
            type_name: self.name.clone(),
            config: self.encode(config)?,
            client_capabilities: CLIENT_CAPABILITIES,
        };
        triage(self.call(request).await?.diagnostics, warnings)
    }

    fn route(&self) -> Route {
        self.provider.0.extra.route(&self.name)
    }

    async fn call<C: Call>(&self, request: C) -> Result<C::Response, Error> {
        self.provider.call_at(&self.route(), request).await
    }

    fn encode(&self, value: &Value) -> Result<Option<wire::DynamicValue>, Error> {
        rpc::encode(value, &self.ty).map(Some)
    }

    /// A state or plan from a reply. Write-only values are removed, should the provider return any.
    fn decode(&self, value: Option<wire::DynamicValue>) -> Result<Value, Error> {
        let mut value = rpc::decode(value, &self.ty)?;
        drop_write_only(self.block(), &mut value);
        Ok(value)
    }

    /// Like [`Resource::decode`], with `fallback` in place of the parts that cannot be used.
    fn decode_in_part(
        &self,
        value: Option<wire::DynamicValue>,
        fallback: &Value,
    ) -> Result<Salvaged, Error> {
        let mut salvaged = rpc::decode_in_part(value, &self.ty, fallback)?;
        drop_write_only(self.block(), &mut salvaged.value);
        Ok(salvaged)
    }

    fn encode_identity(&self, identity: Option<&Identity>) -> Option<wire::ResourceIdentityData> {
        let ty = &self.identity.as_ref()?.ty;
        let value = Value::from_json(&identity?.json, ty).ok()?;
        let identity_data = rpc::encode(&value, ty).ok();
        Some(wire::ResourceIdentityData { identity_data })
    }

    /// Providers work without an identity, so an unusable one is dropped rather than fail a call
    /// that may have changed the object.
    fn decode_identity(&self, data: Option<wire::ResourceIdentityData>) -> Option<Identity> {
        let schema = self.identity.as_ref()?;
        let value = rpc::decode(data?.identity_data, &schema.ty).ok()?;
        let json = value.to_json().ok().filter(|_| !value.is_null())?;
        Some(Identity::new(schema.version, json))
    }
}

fn drop_write_only(block: &Block, object: &mut Value) {
    block.edit_members(object, &|member, value| {
        if member.write_only {
            *value = Value::Null;
        }
    });
}

/// Turns null block collections into empty ones, which is how a configuration says "none".
fn fill_absent_blocks(block: &Block, object: &mut Value) {
    block.edit_members(object, &|member, value| {
        if value.is_null() {
            *value = member.absent_value();
        }
    });
}
