//! Between the engine's messages and ours.
//!
//! Bags are cut out of a message and decoded apart, since prost stops at 33 levels. A response
//! carries only the halves that changed, since the engine replaces whatever is present.

mod invocation;
pub(crate) mod options;
mod received;
mod registration;

use std::fmt::Display;

use ferrospan_property::{Map, proto};
use prost::Message;
use prost::bytes::Bytes;

pub(crate) use self::received::Received;
use crate::{Error, Result};

/// The largest request or response, which is also the engine's limit.
pub(crate) const MAX_MESSAGE_BYTES: usize = 400 << 20;

/// `TransformResponse` and `TransformInvokeResponse` alike, with their fields left encoded.
#[derive(Message)]
struct Response {
    #[prost(bytes = "bytes", optional, tag = "1")]
    bag: Option<Bytes>,
    #[prost(bytes = "bytes", optional, tag = "2")]
    options: Option<Bytes>,
}

fn malformed(reason: impl Display) -> Error {
    Error::new(format_args!("cannot read a transform's message: {reason}"))
}

fn decode<M: Message + Default>(body: impl Into<Bytes>) -> Result<M> {
    M::decode(body.into()).map_err(malformed)
}

fn encode_bag(bag: &Map) -> Result<Bytes> {
    Ok(proto::to_struct(bag)?.encode_to_vec().into())
}

fn present(text: String) -> Option<String> {
    Some(text).filter(|text| !text.is_empty())
}

/// Parses a text field, in which empty means unset.
fn parse_present<T: std::str::FromStr<Err: Display>>(text: &str) -> Result<Option<T>> {
    let parsed = (!text.is_empty()).then(|| text.parse());
    parsed.transpose().map_err(malformed)
}

fn text(value: &Option<impl ToString>) -> String {
    value.as_ref().map(ToString::to_string).unwrap_or_default()
}
