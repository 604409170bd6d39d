//! The one place where an [`Error`] becomes a gRPC status.
//!
//! A status travels in HTTP/2 trailers, and a client that finds those too large reports a broken
//! stream in its place. The engine's limit is 16 MiB, after escaping and base64.

use ferrospan_property::{Map, proto};
use ferrospan_proto::pulumirpc as pb;
use pb::configure_error_missing_keys::MissingKey as WireMissingKey;
use prost::Message;
use prost_types::{Any, Struct};
use tonic::{Code, Status};

use crate::{Error, ErrorKind, MissingKey, PartialState};

/// Room for a long stack trace. Nobody reads more.
const MAX_TEXT_BYTES: usize = 32 << 10;

const MAX_REASONS: usize = 32;

/// The room for a partial failure's outputs and inputs together.
const MAX_STATE_BYTES: usize = 8 << 20;

pub(super) fn from_error(error: Error) -> Status {
    let message = abridge(error.message());
    let (code, detail) = match error.into_kind() {
        ErrorKind::Failed => (Code::Unknown, None),
        ErrorKind::Internal => (Code::Internal, None),
        ErrorKind::InvalidArgument => (Code::InvalidArgument, None),
        ErrorKind::FailedPrecondition => (Code::FailedPrecondition, None),
        ErrorKind::Unimplemented => (Code::Unimplemented, None),
        ErrorKind::Cancelled => (Code::Cancelled, None),
        ErrorKind::MissingConfig(keys) => (Code::InvalidArgument, Some(missing_keys(keys))),
        ErrorKind::Partial(state) => (Code::Unknown, Some(init_failed(*state))),
    };
    let Some(detail) = detail else {
        return Status::new(code, message);
    };
    let envelope = tonic_types::Status {
        code: code.into(),
        message: message.clone(),
        details: vec![detail],
    };
    Status::with_details(code, message, envelope.encode_to_vec().into())
}

/// Cuts the middle out of a long text, since the cause may be at either end.
fn abridge(text: &str) -> String {
    if text.len() <= MAX_TEXT_BYTES {
        return text.to_owned();
    }
    let head = text.floor_char_boundary(MAX_TEXT_BYTES / 2);
    let tail = text.ceil_char_boundary(text.len() - MAX_TEXT_BYTES / 2);
    let (start, cut, end) = (&text[..head], tail - head, &text[tail..]);
    format!("{start}\n[{cut} bytes left out]\n{end}")
}

fn pack(name: &str, detail: &impl Message) -> Any {
    Any {
        type_url: format!("type.googleapis.com/pulumirpc.{name}"),
        value: detail.encode_to_vec(),
    }
}

fn missing_keys(keys: Vec<MissingKey>) -> Any {
    let encode = |MissingKey { name, description }| WireMissingKey { name, description };
    let missing_keys = keys.into_iter().map(encode).collect();
    let detail = pb::ConfigureErrorMissingKeys { missing_keys };
    pack("ConfigureErrorMissingKeys", &detail)
}

fn init_failed(state: PartialState) -> Any {
    let reasons = state.reasons.iter().take(MAX_REASONS);
    let mut reasons: Vec<_> = reasons.map(|reason| abridge(reason)).collect();
    if state.reasons.len() > MAX_REASONS {
        reasons.push(format!("and {} more", state.reasons.len() - MAX_REASONS));
    }
    let mut room = MAX_STATE_BYTES;
    let (outputs, lost) = salvage(state.outputs, &mut room);
    if !lost.is_empty() {
        let lost = abridge(&lost.join(", "));
        reasons.push(format!(
            "these outputs could not be recorded, so run `pulumi refresh`: {lost}"
        ));
    }
    // Absent inputs keep the stored ones, which is better than some of the new.
    let inputs = state.inputs.map(|inputs| salvage(inputs, &mut room));
    let detail = pb::ErrorResourceInitFailed {
        id: state.id,
        properties: Some(outputs),
        inputs: inputs.and_then(|(inputs, lost)| lost.is_empty().then_some(inputs)),
        reasons,
        ..Default::default()
    };
    pack("ErrorResourceInitFailed", &detail)
}

/// Encodes the properties that the engine can store, smallest first while there is `room`, and
/// names the rest. One bad property must not cost the record of the whole object.
fn salvage(bag: Map, room: &mut usize) -> (Struct, Vec<String>) {
    let (mut sound, mut lost) = (Vec::new(), Vec::new());
    for (key, value) in bag {
        let known = !value.contains_unknown();
        match proto::to_struct(&Map::from([(key.clone(), value)])) {
            Ok(property) if known => sound.push((property.encoded_len(), property)),
            _ => lost.push(key),
        }
    }
    sound.sort_by_key(|(size, _)| *size);
    let mut kept = Struct::default();
    for (size, property) in sound {
        if size <= *room {
            *room -= size;
            kept.fields.extend(property.fields);
        } else {
            lost.extend(property.fields.into_keys());
        }
    }
    (kept, lost)
}
