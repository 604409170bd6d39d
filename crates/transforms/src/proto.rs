//! Options and handles as the engine's messages, for code that talks to the resource monitor.
//!
//! The types here are those of `ferrospan-proto`, and follow its versions.

use ferrospan_proto::pulumirpc::{Callback, TransformResourceOptions};
use prost::bytes::Bytes;

use crate::wire::options;
use crate::{Handle, ResourceOptions, Result};

/// Encodes a resource's options.
pub fn encode_options(options: &ResourceOptions) -> Result<TransformResourceOptions> {
    options::encode(options)
}

/// Decodes a resource's options. The replacement trigger comes apart from `message`, as the bytes
/// of a `google.protobuf.Value`, since it may be nested too deep for prost.
pub fn decode_options(
    message: TransformResourceOptions,
    replacement_trigger: Option<Bytes>,
) -> Result<ResourceOptions> {
    Ok(ResourceOptions {
        replacement_trigger: options::decode_trigger(replacement_trigger)?,
        ..options::decode(message)?
    })
}

/// Encodes a handle.
pub fn encode_handle(handle: &Handle) -> Callback {
    Callback {
        target: handle.target().to_string(),
        token: handle.expose_token().to_owned(),
        accepts_byte_string: handle.accepts_bytes(),
    }
}
