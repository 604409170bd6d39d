//! What we ask of the resource monitor, and its replies.

use std::collections::BTreeSet;

use ferrospan_property::{Map, ResourceId, Token, UNKNOWN_STRING, Urn, Value};
use ferrospan_proto::pulumirpc as pb;
use ferrospan_transforms::Handle;
use pb::register_resource_request::PropertyDependencies;
use prost::bytes::Bytes;
use prost_types::Struct;

use super::component::{dependencies_by_key, with_dependencies};
use super::reply::bag;
use super::request::{urn, with_bags};
use crate::{Declaration, Error, FunctionCall, Package, RegisteredResource, ResourceKind, Result};

/// Encodes a bag for a peer that takes no outputs.
pub(crate) fn plain_bag(map: Map) -> Result<Struct> {
    let plain = Value::Object(map).strip_dependencies();
    bag(&plain.into_object().unwrap_or_default())
}

pub(crate) fn package(package: &Package) -> pb::RegisterPackageRequest {
    let package = package.clone();
    pb::RegisterPackageRequest {
        name: package.plugin,
        version: package.version.unwrap_or_default(),
        download_url: package.download_url.unwrap_or_default(),
        checksums: package.checksums,
        parameterization: package.parameterization.map(|it| pb::Parameterization {
            name: it.name,
            version: it.version,
            value: it.value,
        }),
        extension: None,
    }
}

pub(crate) fn declaration(
    resource: Declaration,
    package_ref: String,
) -> Result<pb::RegisterResourceRequest> {
    let options = resource.options.to_proto()?;
    let by_key = dependencies_by_key(&resource.properties, |urns| PropertyDependencies { urns });
    let implicit = by_key.values().flat_map(|property| property.urns.clone());
    let dependencies: BTreeSet<_> = implicit.chain(options.depends_on).collect();
    let remote = resource.kind == ResourceKind::Packaged;
    Ok(pb::RegisterResourceRequest {
        r#type: resource.type_token,
        name: resource.name,
        parent: resource.parent.map(String::from).unwrap_or_default(),
        custom: resource.kind == ResourceKind::Custom,
        remote,
        object: Some(if remote {
            bag(&resource.properties)?
        } else {
            plain_bag(resource.properties)?
        }),
        dependencies: dependencies.into_iter().collect(),
        property_dependencies: by_key,
        package_ref,
        transforms: resource.transforms.iter().map(Handle::to_proto).collect(),

        protect: options.protect,
        retain_on_delete: options.retain_on_delete,
        deleted_with: options.deleted_with,
        delete_before_replace: options.delete_before_replace.unwrap_or_default(),
        delete_before_replace_defined: options.delete_before_replace.is_some(),
        ignore_changes: options.ignore_changes,
        replace_on_changes: options.replace_on_changes,
        hide_diffs: options.hide_diff,
        replace_with: options.replace_with,
        replacement_trigger: options.replacement_trigger,
        additional_secret_outputs: options.additional_secret_outputs,
        aliases: options.aliases,
        import_id: options.import,
        custom_timeouts: options.custom_timeouts,
        hooks: options.hooks,
        provider: options.provider,
        providers: options.providers,
        version: options.version,
        plugin_download_url: options.plugin_download_url,
        plugin_checksums: options.plugin_checksums,

        accept_secrets: true,
        accept_resources: true,
        accepts_byte_string: true,
        alias_specs: true,
        supports_partial_values: true,
        supports_result_reporting: true,
        ..Default::default()
    })
}

pub(crate) fn registered(
    reply: Bytes,
    kind: ResourceKind,
    preview: bool,
) -> Result<RegisteredResource> {
    let (message, [outputs]): (pb::RegisterResourceResponse, _) = with_bags(reply, [3])?;
    if message.result != i32::from(pb::Result::Success) {
        return Err(Error::failed("its step failed, or was skipped"));
    }
    let sources = message.property_dependencies.into_iter();
    let sources = sources.map(|(key, property)| (key, property.urns));
    Ok(RegisteredResource {
        urn: urn(message.urn)?,
        id: id(&message.id, kind == ResourceKind::Custom),
        outputs: with_dependencies(outputs.unwrap_or_default(), sources)?,
        incomplete: preview || message.unknown,
    })
}

/// Reads the result of `getResource`.
pub(crate) fn found(urn: &Urn, mut result: Map, preview: bool) -> RegisteredResource {
    let text = |key| result.get(key).and_then(Value::as_str).unwrap_or_default();
    let custom = !text("provider").is_empty() || Token::parse(urn.type_token()).is_provider();
    let id = id(text("id"), custom);
    let outputs = result.remove("state").and_then(Value::into_object);
    RegisteredResource {
        urn: urn.clone(),
        id,
        outputs: outputs.unwrap_or_default(),
        incomplete: preview,
    }
}

/// A resource that had no step, since something that it depends on failed.
pub(crate) fn skipped(urn: &Urn) -> RegisteredResource {
    RegisteredResource {
        incomplete: true,
        ..RegisteredResource::new(urn.clone(), ResourceId::Unknown, Map::new())
    }
}

/// A call of a method of `urn` that the engine must refuse, since its package does not exist.
pub(crate) fn probe(urn: &str) -> Result<pb::ResourceCallRequest> {
    let receiver = Map::from([("urn".into(), urn.into())]);
    Ok(pb::ResourceCallRequest {
        tok: "none:index:none".into(),
        args: Some(bag(&Map::from([(
            crate::CallRequest::RECEIVER.into(),
            receiver.into(),
        )]))?),
        package_ref: "none".into(),
        ..Default::default()
    })
}

fn id(text: &str, custom: bool) -> ResourceId {
    match text {
        "" | UNKNOWN_STRING if custom => ResourceId::Unknown,
        "" => ResourceId::Component,
        id => ResourceId::Known(id.to_owned()),
    }
}

pub(crate) fn function(
    call: FunctionCall,
    package_ref: String,
) -> Result<pb::ResourceInvokeRequest> {
    let options = call.options;
    Ok(pb::ResourceInvokeRequest {
        tok: call.token,
        args: Some(plain_bag(call.args)?),
        parent: call.parent.map(String::from).unwrap_or_default(),
        package_ref,
        provider: options
            .provider
            .map(|it| it.to_string())
            .unwrap_or_default(),
        version: options.version.unwrap_or_default(),
        plugin_download_url: options.plugin_download_url.unwrap_or_default(),
        plugin_checksums: options.plugin_checksums,
        accept_resources: true,
        accepts_byte_string: true,
        ..Default::default()
    })
}

pub(crate) fn result(reply: Bytes, token: &str) -> Result<Option<Map>> {
    let (message, [result]): (pb::ResourceInvokeResponse, _) = with_bags(reply, [1])?;
    if message.failures.is_empty() {
        return Ok((!message.unknown).then(|| result.unwrap_or_default()));
    }
    let describe = |failure: &pb::CheckFailure| match failure.property.as_str() {
        "" => failure.reason.clone(),
        path => format!("{path}: {}", failure.reason),
    };
    let failures: Vec<_> = message.failures.iter().map(describe).collect();
    let failures = failures.join("; ");
    Err(Error::failed(format!(
        "{token} refused its arguments: {failures}"
    )))
}
