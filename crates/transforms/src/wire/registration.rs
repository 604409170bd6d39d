use ferrospan_property::proto;
use ferrospan_proto::raw;
use prost::Message;
use prost::bytes::Bytes;

use super::{Received, Response, decode, encode_bag, malformed, options, parse_present, text};
use crate::transform::Sealed;
use crate::{Registration, ResourceOptions, Result};

/// `TransformRequest`, with its messages left encoded.
#[derive(Message)]
struct Request {
    #[prost(string, tag = "1")]
    type_token: String,
    #[prost(string, tag = "2")]
    name: String,
    #[prost(bool, tag = "3")]
    custom: bool,
    #[prost(string, tag = "4")]
    parent: String,
    #[prost(bytes = "bytes", required, tag = "5")]
    properties: Bytes,
    #[prost(bytes = "bytes", required, tag = "6")]
    options: Bytes,
}

const REPLACEMENT_TRIGGER: u32 = 20;

fn decode_options(received: &Received) -> Result<ResourceOptions> {
    let decoded = raw::decode_except(received.0.clone(), [REPLACEMENT_TRIGGER]);
    let (message, [trigger]) = decoded.map_err(malformed)?;
    options::decode(message, trigger)
}

fn encode_options(edited: &ResourceOptions, received: &Received) -> Result<Bytes> {
    let understood = options::encode(&decode_options(received)?)?;
    received.patch(&understood, &options::encode(edited)?)
}

impl Sealed for Registration {
    fn describe(&self) -> String {
        format!("the resource {:?} ({})", self.name, self.type_token)
    }

    fn decode_request(request: Vec<u8>) -> Result<Self> {
        let request: Request = decode(request)?;
        let received = Received(request.options);
        Ok(Self {
            properties: proto::from_bytes(request.properties)?,
            options: decode_options(&received)?,
            type_token: request.type_token,
            name: request.name,
            custom: request.custom,
            parent: parse_present(&request.parent)?,
            received,
        })
    }

    fn encode_request(&self) -> Result<Vec<u8>> {
        let request = Request {
            type_token: self.type_token.clone(),
            name: self.name.clone(),
            custom: self.custom,
            parent: text(&self.parent),
            properties: encode_bag(&self.properties)?,
            options: encode_options(&self.options, &self.received)?,
        };
        Ok(request.encode_to_vec())
    }

    fn encode_response(&self, after: &Self) -> Result<Vec<u8>> {
        let mut response = Response::default();
        if after.properties != self.properties {
            response.bag = Some(encode_bag(&after.properties)?);
        }
        if after.options != self.options {
            response.options = Some(encode_options(&after.options, &self.received)?);
        }
        Ok(response.encode_to_vec())
    }

    fn apply_response(mut self, response: Vec<u8>) -> Result<Self> {
        let response: Response = decode(response)?;
        if let Some(bag) = response.bag {
            self.properties = proto::from_bytes(bag)?;
        }
        if let Some(options) = response.options {
            self.options = decode_options(&Received(options))?;
        }
        Ok(self)
    }
}
