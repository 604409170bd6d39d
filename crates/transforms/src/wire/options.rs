use ferrospan_property::{Urn, Value};
use ferrospan_proto::pulumirpc as pb;
use pb::alias::spec::Parent;
use pb::register_resource_request::{CustomTimeouts as WireTimeouts, ResourceHooksBinding};
use prost::bytes::Bytes;

use super::{malformed, parse_present, present, text};
use crate::{Alias, AliasParent, AliasSpec, CustomTimeouts, Hooks, ResourceOptions, Result};

/// Converts between two structs that list hooks.
macro_rules! hooks {
    ($from:expr => $to:ident) => {{
        let from = $from;
        $to {
            before_create: from.before_create,
            after_create: from.after_create,
            before_update: from.before_update,
            after_update: from.after_update,
            before_delete: from.before_delete,
            after_delete: from.after_delete,
            on_error: from.on_error,
        }
    }};
}

/// The replacement `trigger` comes apart from the message, since it may be too deep for prost.
pub(crate) fn decode(
    message: pb::TransformResourceOptions,
    trigger: Option<Bytes>,
) -> Result<ResourceOptions> {
    // The engine says "none" with a null, as well as by leaving the field out.
    let trigger = trigger.filter(|encoded| !encoded.is_empty());
    let trigger = trigger.map(Value::from_proto).transpose()?;
    let timeouts = message.custom_timeouts.unwrap_or_default();
    let providers = message.providers.into_iter();
    let providers = providers.map(|(package, text)| Ok((package, text.parse()?)));
    let aliases = message.aliases.into_iter().filter_map(|alias| alias.alias);
    Ok(ResourceOptions {
        depends_on: urns(message.depends_on)?,
        protect: message.protect,
        retain_on_delete: message.retain_on_delete,
        deleted_with: parse_present(&message.deleted_with)?,
        delete_before_replace: message.delete_before_replace,
        ignore_changes: message.ignore_changes,
        replace_on_changes: message.replace_on_changes,
        hide_diffs: message.hide_diff,
        replace_with: urns(message.replace_with)?,
        replacement_trigger: trigger.filter(|trigger| !trigger.is_null()),
        additional_secret_outputs: message.additional_secret_outputs,
        aliases: aliases.map(decode_alias).collect::<Result<_>>()?,
        import: present(message.import),
        custom_timeouts: CustomTimeouts {
            create: present(timeouts.create),
            update: present(timeouts.update),
            delete: present(timeouts.delete),
            read: present(timeouts.read),
        },
        hooks: hooks!(message.hooks.unwrap_or_default() => Hooks),
        provider: parse_present(&message.provider)?,
        providers: providers.collect::<Result<_>>()?,
        version: present(message.version),
        plugin_download_url: present(message.plugin_download_url),
        plugin_checksums: message.plugin_checksums,
    })
}

pub(crate) fn encode(options: &ResourceOptions) -> Result<pb::TransformResourceOptions> {
    let timeouts = &options.custom_timeouts;
    let providers = options.providers.iter();
    let providers = providers.map(|(package, provider)| (package.clone(), provider.to_string()));
    let trigger = options.replacement_trigger.as_ref();
    Ok(pb::TransformResourceOptions {
        depends_on: options.depends_on.iter().map(Urn::to_string).collect(),
        protect: options.protect,
        retain_on_delete: options.retain_on_delete,
        deleted_with: text(&options.deleted_with),
        delete_before_replace: options.delete_before_replace,
        ignore_changes: options.ignore_changes.clone(),
        replace_on_changes: options.replace_on_changes.clone(),
        hide_diff: options.hide_diffs.clone(),
        replace_with: options.replace_with.iter().map(Urn::to_string).collect(),
        replacement_trigger: trigger.map(Value::to_proto).transpose()?,
        additional_secret_outputs: options.additional_secret_outputs.clone(),
        aliases: options.aliases.iter().map(encode_alias).collect(),
        import: text(&options.import),
        custom_timeouts: (*timeouts != CustomTimeouts::default()).then(|| WireTimeouts {
            create: text(&timeouts.create),
            update: text(&timeouts.update),
            delete: text(&timeouts.delete),
            read: text(&timeouts.read),
        }),
        hooks: (options.hooks != Hooks::default())
            .then(|| hooks!(options.hooks.clone() => ResourceHooksBinding)),
        provider: text(&options.provider),
        providers: providers.collect(),
        version: text(&options.version),
        plugin_download_url: text(&options.plugin_download_url),
        plugin_checksums: options.plugin_checksums.clone(),
    })
}

fn urns(texts: Vec<String>) -> Result<Vec<Urn>> {
    let urns = texts.into_iter().filter_map(present).map(Urn::try_from);
    urns.collect::<Result<_, _>>().map_err(malformed)
}

fn decode_alias(alias: pb::alias::Alias) -> Result<Alias> {
    let spec = match alias {
        pb::alias::Alias::Urn(urn) => return Ok(Alias::Urn(urn.try_into().map_err(malformed)?)),
        pb::alias::Alias::Spec(spec) => spec,
    };
    let parent = match spec.parent {
        None | Some(Parent::NoParent(false)) => AliasParent::Same,
        Some(Parent::NoParent(true)) => AliasParent::None,
        Some(Parent::ParentUrn(urn)) => {
            parse_present(&urn)?.map_or(AliasParent::Same, AliasParent::Urn)
        }
    };
    Ok(Alias::Spec(AliasSpec {
        name: present(spec.name),
        type_token: present(spec.r#type),
        stack: present(spec.stack),
        project: present(spec.project),
        parent,
    }))
}

fn encode_alias(alias: &Alias) -> pb::Alias {
    let alias = match alias {
        Alias::Urn(urn) => pb::alias::Alias::Urn(urn.to_string()),
        Alias::Spec(spec) => pb::alias::Alias::Spec(pb::alias::Spec {
            name: text(&spec.name),
            r#type: text(&spec.type_token),
            stack: text(&spec.stack),
            project: text(&spec.project),
            parent: match &spec.parent {
                AliasParent::Same => None,
                AliasParent::None => Some(Parent::NoParent(true)),
                AliasParent::Urn(urn) => Some(Parent::ParentUrn(urn.to_string())),
            },
        }),
    };
    pb::Alias { alias: Some(alias) }
}
