//! `Construct` and `Call`, whose bags come and go with dependencies.

use std::collections::BTreeMap;

use ferrospan_property::{Map, Urn, Value, proto};
use ferrospan_proto::{pulumirpc as pb, raw};
use ferrospan_transforms::ResourceOptions;
use pb::register_resource_request::{CustomTimeouts, ResourceHooksBinding};
use prost::Message;
use prost::bytes::Bytes;
use prost_types::Struct;

use super::monitor::plain_bag;
use super::reply::{bag, failures};
use super::request::{malformed, plain, present, urn, with_bags};
use crate::{CallRequest, CallResponse, ConstructRequest, ConstructResponse, Error, Result};

/// What a request says of the engine that sent it.
pub(crate) struct Caller {
    pub(crate) monitor_address: String,
    accepts_outputs: bool,
}

impl Caller {
    fn bag(&self, map: Map) -> Result<Struct> {
        if self.accepts_outputs {
            bag(&map)
        } else {
            plain_bag(map)
        }
    }

    pub(crate) fn construct_reply(&self, response: ConstructResponse) -> Result<Vec<u8>> {
        let entry = |urns| pb::construct_response::PropertyDependencies { urns };
        let message = pb::ConstructResponse {
            urn: response.urn.into(),
            state_dependencies: dependencies_by_key(&response.outputs, entry),
            state: Some(self.bag(response.outputs)?),
        };
        Ok(message.encode_to_vec())
    }

    pub(crate) fn call_reply(&self, response: CallResponse) -> Result<Vec<u8>> {
        let entry = |urns| pb::call_response::ReturnDependencies { urns };
        let message = pb::CallResponse {
            return_dependencies: dependencies_by_key(&response.result, entry),
            r#return: Some(self.bag(response.result)?),
            failures: failures(response.failures),
        };
        Ok(message.encode_to_vec())
    }
}

pub(crate) fn construct(body: Bytes) -> Result<(ConstructRequest, Caller)> {
    let (message, [inputs, timeouts, hooks, trigger]): (pb::ConstructRequest, _) =
        raw::decode_except(body, [10, 19, 26, 30]).map_err(malformed)?;
    let options = pb::TransformResourceOptions {
        depends_on: message.dependencies,
        protect: message.protect,
        retain_on_delete: message.retain_on_delete,
        deleted_with: message.deleted_with,
        delete_before_replace: message.delete_before_replace,
        ignore_changes: message.ignore_changes,
        replace_on_changes: message.replace_on_changes,
        replace_with: message.replace_with,
        additional_secret_outputs: message.additional_secret_outputs,
        aliases: message.aliases,
        providers: message.providers,
        // The protocol declares each of these twice, with the same fields.
        custom_timeouts: timeouts.map(plain::<CustomTimeouts>).transpose()?,
        hooks: hooks.map(plain::<ResourceHooksBinding>).transpose()?,
        ..Default::default()
    };
    let inputs = proto::from_bytes(inputs.unwrap_or_default()).map_err(Error::invalid_argument)?;
    let sources = message.input_dependencies.into_iter();
    let setting = |(key, text): (String, String)| {
        let secret = message.config_secret_keys.contains(&key);
        (key, Value::String(text).secret_if(secret))
    };
    let parent = present(message.parent).map(urn).transpose()?;
    let request = ConstructRequest {
        urn: match &parent {
            Some(parent) => parent.child(&message.r#type, &message.name),
            None => Urn::new(
                &message.stack,
                &message.project,
                &message.r#type,
                &message.name,
            ),
        },
        parent,
        inputs: with_dependencies(inputs, sources.map(|(key, input)| (key, input.urns)))?,
        options: ResourceOptions::from_proto(options, trigger).map_err(malformed)?,
        config: message.config.into_iter().map(setting).collect(),
        organization: message.organization,
        preview: message.dry_run,
    };
    let caller = Caller {
        monitor_address: message.monitor_endpoint,
        accepts_outputs: message.accepts_output_values,
    };
    Ok((request, caller))
}

/// Arguments become outputs only for a provider that takes them.
pub(crate) fn call(body: Bytes, as_outputs: bool) -> Result<(CallRequest, Caller)> {
    let (message, [args]): (pb::CallRequest, _) = with_bags(body, [2])?;
    let sources = message.arg_dependencies.into_iter().filter(|_| as_outputs);
    let sources = sources.map(|(key, arg)| (key, arg.urns));
    let request = CallRequest {
        token: message.tok,
        args: with_dependencies(args.unwrap_or_default(), sources)?,
        project: message.project,
        stack: message.stack,
        preview: message.dry_run,
    };
    let caller = Caller {
        monitor_address: message.monitor_endpoint,
        accepts_outputs: message.accepts_output_values,
    };
    Ok((request, caller))
}

/// Wraps each property in the dependencies that the engine lists for it and it does not yet carry.
pub(super) fn with_dependencies(
    mut bag: Map,
    sources: impl Iterator<Item = (String, Vec<String>)>,
) -> Result<Map> {
    for (key, urns) in sources {
        let Some(value) = bag.get_mut(&key) else {
            continue;
        };
        let carried = value.dependencies();
        let mut urns = urns.into_iter().map(urn).collect::<Result<Vec<_>>>()?;
        urns.retain(|urn| !carried.contains(urn));
        *value = std::mem::take(value).depending_on(urns);
    }
    Ok(bag)
}

/// The dependencies of each property, in whichever message `entry` makes.
pub(super) fn dependencies_by_key<T>(
    bag: &Map,
    entry: fn(Vec<String>) -> T,
) -> BTreeMap<String, T> {
    let urns = |value: &Value| value.dependencies().into_iter().map(String::from).collect();
    let entries = bag
        .iter()
        .map(|(key, value)| (key.clone(), entry(urns(value))));
    entries.collect()
}
