//! The life cycle of a managed resource, as OpenTofu runs it.

mod apply;
mod consistency;
mod object;
mod plan;
mod propose;
mod read;
#[cfg(test)]
mod tests;
mod validity;

use ferrospan_proto::tfplugin6 as wire;

pub use self::apply::ApplyError;
pub use self::object::{Identity, Object, StoredObject};
pub use self::plan::{Action, Plan};
use crate::diagnostic::triage;
use crate::rpc::{self, CLIENT_CAPABILITIES};
use crate::schema::{IdentitySchema, Schema};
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
        triage(self.provider.call(request).await?.diagnostics, warnings)
    }

    fn encode(&self, value: &Value) -> Result<Option<wire::DynamicValue>, Error> {
        rpc::encode(value, &self.ty).map(Some)
    }

    /// A state or plan from a reply. Write-only values are removed, should the provider return any.
    fn decode(&self, value: Option<wire::DynamicValue>) -> Result<Value, Error> {
        let mut value = rpc::decode(value, &self.ty)?;
        self.block().edit_members(&mut value, &|member, value| {
            if member.write_only {
                *value = Value::Null;
            }
        });
        Ok(value)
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

/// Turns null block collections into empty ones, which is how a configuration says "none".
fn fill_absent_blocks(block: &Block, object: &mut Value) {
    block.edit_members(object, &|member, value| {
        if value.is_null() {
            *value = member.absent_value();
        }
    });
}
