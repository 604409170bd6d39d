//! From the wire form of one type's schema to the model.

use ferrospan_proto::{tfplugin5, tfplugin6};
use prost::Message;

use super::{
    Block, Body, Docs, IdentitySchema, Member, Nested, Nesting, Parameter, Schema, Signature,
};
use crate::Type;
use crate::rpc::Protocol;

/// The error says what is wrong with the schema.
type Decoded<T> = Result<T, String>;

pub(super) fn schema(protocol: Protocol, bytes: &[u8]) -> Decoded<Schema> {
    match protocol {
        Protocol::V5 => v5::schema(message(bytes)?),
        Protocol::V6 => v6::schema(message(bytes)?),
    }
}

/// The protocols number an attribute's fields differently, so each has its own message types. They
/// name the fields alike, and differ in meaning only by `$body`.
macro_rules! schema_decoder {
    ($module:ident, $wire:ident, $body:path) => {
        mod $module {
            use super::*;
            use $wire::schema::nested_block::NestingMode;

            pub(super) fn schema(wire: $wire::Schema) -> Decoded<Schema> {
                Ok(Schema {
                    version: wire.version,
                    block: block(wire.block.unwrap_or_default())?,
                })
            }

            fn block(wire: $wire::schema::Block) -> Decoded<Block> {
                let attributes = wire.attributes.into_iter().map(attribute);
                let blocks = wire.block_types.into_iter().map(nested_block);
                Ok(Block {
                    members: attributes.chain(blocks).collect::<Decoded<_>>()?,
                    docs: docs(wire.description, wire.deprecated, wire.deprecation_message),
                })
            }

            pub(super) fn attribute(
                mut wire: $wire::schema::Attribute,
            ) -> Decoded<(String, Member)> {
                let member = Member {
                    body: $body(&mut wire)
                        .map_err(|problem| format!("{}: {problem}", wire.name))?,
                    required: wire.required,
                    optional: wire.optional,
                    computed: wire.computed,
                    sensitive: wire.sensitive,
                    write_only: wire.write_only,
                    docs: docs(wire.description, wire.deprecated, wire.deprecation_message),
                };
                Ok((wire.name, member))
            }

            fn nested_block(wire: $wire::schema::NestedBlock) -> Decoded<(String, Member)> {
                let nesting = match wire.nesting() {
                    NestingMode::Single => Nesting::Single,
                    NestingMode::Group => Nesting::Group,
                    NestingMode::List => Nesting::List,
                    NestingMode::Set => Nesting::Set,
                    NestingMode::Map => Nesting::Map,
                    NestingMode::Invalid => return Err(format!("{}: no nesting", wire.type_name)),
                };
                let block = block(wire.block.unwrap_or_default())
                    .map_err(|problem| format!("{}.{problem}", wire.type_name))?;
                let docs = block.docs.clone();
                let nested = Nested {
                    min_items: usize::try_from(wire.min_items).unwrap_or(0),
                    max_items: usize::try_from(wire.max_items).ok().filter(|max| *max > 0),
                    ..Nested::new(nesting, block)
                };
                let member = Member {
                    required: nested.min_items > 0,
                    optional: nested.min_items == 0,
                    docs,
                    ..Member::new(Body::Blocks(nested))
                };
                Ok((wire.type_name, member))
            }
        }
    };
}

schema_decoder!(v5, tfplugin5, v5_body);
schema_decoder!(v6, tfplugin6, v6_body);

fn v5_body(wire: &mut tfplugin5::schema::Attribute) -> Decoded<Body> {
    ty(&wire.r#type).map(Body::Leaf)
}

fn v6_body(wire: &mut tfplugin6::schema::Attribute) -> Decoded<Body> {
    use tfplugin6::schema::object::NestingMode;

    let Some(object) = wire.nested_type.take() else {
        return ty(&wire.r#type).map(Body::Leaf);
    };
    let nesting = match object.nesting() {
        NestingMode::Single => Nesting::Single,
        NestingMode::List => Nesting::List,
        NestingMode::Set => Nesting::Set,
        NestingMode::Map => Nesting::Map,
        NestingMode::Invalid => return Err("no nesting".into()),
    };
    let attributes = object.attributes.into_iter().map(v6::attribute);
    let block = attributes.collect::<Decoded<_>>()?;
    Ok(Body::Attributes(Nested::new(nesting, block)))
}

pub(super) fn signature(bytes: &[u8]) -> Decoded<Signature> {
    let wire: tfplugin6::Function = message(bytes)?;
    let parameter = |wire: tfplugin6::function::Parameter| {
        Ok(Parameter {
            ty: ty(&wire.r#type)?,
            name: wire.name,
            nullable: wire.allow_null_value,
            allows_unknown: wire.allow_unknown_values,
            description: wire.description,
        })
    };
    let description = if wire.description.is_empty() {
        wire.summary
    } else {
        wire.description
    };
    Ok(Signature {
        parameters: wire
            .parameters
            .into_iter()
            .map(parameter)
            .collect::<Decoded<_>>()?,
        variadic: wire.variadic_parameter.map(parameter).transpose()?,
        result: ty(&wire.r#return.unwrap_or_default().r#type)?,
        docs: docs(description, false, wire.deprecation_message),
    })
}

pub(super) fn identity(bytes: &[u8]) -> Decoded<IdentitySchema> {
    let wire: tfplugin6::ResourceIdentitySchema = message(bytes)?;
    let attributes = wire.identity_attributes.into_iter();
    let attributes = attributes.map(|attribute| Ok((attribute.name, ty(&attribute.r#type)?)));
    Ok(IdentitySchema {
        version: wire.version,
        ty: Type::object(attributes.collect::<Decoded<Vec<_>>>()?),
    })
}

fn docs(description: String, deprecated: bool, message: String) -> Docs {
    Docs {
        description,
        deprecation: (deprecated || !message.is_empty()).then_some(message),
    }
}

fn ty(json: &[u8]) -> Decoded<Type> {
    Type::parse(json).map_err(|_| format!("unreadable type {}", String::from_utf8_lossy(json)))
}

fn message<M: Message + Default>(bytes: &[u8]) -> Decoded<M> {
    M::decode(bytes).map_err(|error| error.to_string())
}
