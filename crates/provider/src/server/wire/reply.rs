use ferrospan_property::{Map, Value, proto};
use ferrospan_proto::pulumirpc as pb;
use prost::Message;
use prost_types::Struct;

pub(crate) use super::diff::diff;
use crate::message::*;
use crate::{Error, MAX_MESSAGE_BYTES, PartialState, Result};

pub(super) fn bag(bag: &Map) -> Result<Struct> {
    proto::to_struct(bag).map_err(|error| Error::failed(unsendable(error)))
}

fn unsendable(reason: impl std::fmt::Display) -> String {
    format!("the provider's answer cannot be sent to Pulumi: {reason}")
}

pub(super) fn failures(failures: Vec<CheckFailure>) -> Vec<pb::CheckFailure> {
    let encode = |failure: CheckFailure| pb::CheckFailure {
        property: failure.path.to_string(),
        reason: failure.reason,
    };
    failures.into_iter().map(encode).collect()
}

/// Encodes the reply to a create or update of the object `id`.
///
/// After a real change, a reply that we cannot send, or that the engine would reject, would leave
/// the object out of the state. It becomes a partial failure instead, which records what it can.
fn change<M: Message>(
    id: &str,
    outputs: Map,
    preview: bool,
    message: impl FnOnce(Option<Struct>) -> M,
) -> Result<Vec<u8>> {
    if preview {
        return Ok(message(Some(bag(&outputs)?)).encode_to_vec());
    }
    let reply = proto::to_struct(&outputs).map(|bag| message(Some(bag)).encode_to_vec());
    let reason = match reply {
        Err(error) => unsendable(error),
        Ok(reply) if reply.len() > MAX_MESSAGE_BYTES => unsendable("it is too large"),
        Ok(_) if outputs.values().any(Value::contains_unknown) => {
            unsendable("an output is unknown outside a preview")
        }
        Ok(reply) => return Ok(reply),
    };
    Err(Error::partial(PartialState::new(id, outputs, reason)))
}

pub(crate) fn handshake(accepted: HandshakeResponse) -> Vec<u8> {
    let message = pb::ProviderHandshakeResponse {
        accept_secrets: true,
        accept_resources: true,
        accept_outputs: accepted.accepts_outputs,
        supports_autonaming_configuration: true,
        accepts_byte_string: accepted.accepts_bytes,
        accepts_outputs_in_call: accepted.accepts_outputs,
        ..Default::default()
    };
    message.encode_to_vec()
}

/// The handshake's flags again, for an engine that made none.
pub(crate) fn configure(accepted: HandshakeResponse) -> Vec<u8> {
    let message = pb::ConfigureResponse {
        accept_secrets: true,
        accept_resources: true,
        accept_outputs: accepted.accepts_outputs,
        supports_autonaming_configuration: true,
        supports_preview: true,
    };
    message.encode_to_vec()
}

pub(crate) fn parameterize(package: ParameterizeResponse) -> Vec<u8> {
    let (name, version) = (package.name, package.version.to_string());
    pb::ParameterizeResponse { name, version }.encode_to_vec()
}

pub(crate) fn get_mapping(mapping: Option<GetMappingResponse>) -> Vec<u8> {
    let encode = |GetMappingResponse { provider, data }| pb::GetMappingResponse { provider, data };
    mapping.map(encode).unwrap_or_default().encode_to_vec()
}

pub(crate) fn check(response: CheckResponse) -> Result<Vec<u8>> {
    let message = pb::CheckResponse {
        inputs: Some(bag(&response.inputs)?),
        failures: failures(response.failures),
    };
    Ok(message.encode_to_vec())
}

pub(crate) fn create(response: CreateResponse, preview: bool) -> Result<Vec<u8>> {
    let CreateResponse { id, outputs } = response;
    change(&id, outputs, preview, |properties| pb::CreateResponse {
        id: id.clone(),
        properties,
        ..Default::default()
    })
}

pub(crate) fn read(response: Option<ReadResponse>) -> Result<Vec<u8>> {
    let Some(found) = response else {
        return Ok(pb::ReadResponse::default().encode_to_vec());
    };
    if found.id.is_empty() {
        // The engine would take that for "gone", and drop a live object from the state.
        return Err(Error::internal(unsendable("the resource has no ID")));
    }
    let message = pb::ReadResponse {
        id: found.id,
        properties: Some(bag(&found.outputs)?),
        inputs: found.inputs.as_ref().map(bag).transpose()?,
        ..Default::default()
    };
    Ok(message.encode_to_vec())
}

pub(crate) fn update(response: UpdateResponse, id: &str, preview: bool) -> Result<Vec<u8>> {
    change(id, response.outputs, preview, |properties| {
        pb::UpdateResponse {
            properties,
            ..Default::default()
        }
    })
}

pub(crate) fn invoke(response: InvokeResponse) -> Result<Vec<u8>> {
    let message = pb::InvokeResponse {
        r#return: Some(bag(&response.result)?),
        failures: failures(response.failures),
    };
    Ok(message.encode_to_vec())
}
