use ferrospan_property::proto;
use ferrospan_proto::pulumirpc::TransformInvokeOptions;
use prost::Message;
use prost::bytes::Bytes;

use super::{Received, Response, decode, encode_bag, parse_present, present, text};
use crate::transform::Sealed;
use crate::{Invocation, InvokeOptions, Result};

/// `TransformInvokeRequest`, with its messages left encoded.
#[derive(Message)]
struct Request {
    #[prost(string, tag = "1")]
    token: String,
    #[prost(bytes = "bytes", required, tag = "2")]
    args: Bytes,
    #[prost(bytes = "bytes", required, tag = "3")]
    options: Bytes,
}

fn decode_options(encoded: Bytes) -> Result<InvokeOptions> {
    let message: TransformInvokeOptions = decode(encoded)?;
    Ok(InvokeOptions {
        provider: parse_present(&message.provider)?,
        version: present(message.version),
        plugin_download_url: present(message.plugin_download_url),
        plugin_checksums: message.plugin_checksums,
    })
}

fn encode_options(edited: &InvokeOptions, received: &Received) -> Result<Bytes> {
    let message = |options: &InvokeOptions| TransformInvokeOptions {
        provider: text(&options.provider),
        version: text(&options.version),
        plugin_download_url: text(&options.plugin_download_url),
        plugin_checksums: options.plugin_checksums.clone(),
    };
    let understood = decode_options(received.0.clone())?;
    received.patch(&message(&understood), &message(edited))
}

impl Sealed for Invocation {
    fn describe(&self) -> String {
        format!("the function {}", self.token)
    }

    fn decode_request(request: Vec<u8>) -> Result<Self> {
        let request: Request = decode(request)?;
        Ok(Self {
            args: proto::from_bytes(request.args)?,
            options: decode_options(request.options.clone())?,
            token: request.token,
            received: Received(request.options),
        })
    }

    fn encode_request(&self) -> Result<Vec<u8>> {
        let request = Request {
            token: self.token.clone(),
            args: encode_bag(&self.args)?,
            options: encode_options(&self.options, &self.received)?,
        };
        Ok(request.encode_to_vec())
    }

    fn encode_response(&self, after: &Self) -> Result<Vec<u8>> {
        let mut response = Response::default();
        if after.args != self.args {
            response.bag = Some(encode_bag(&after.args)?);
        }
        if after.options != self.options {
            response.options = Some(encode_options(&after.options, &self.received)?);
        }
        Ok(response.encode_to_vec())
    }

    fn apply_response(mut self, response: Vec<u8>) -> Result<Self> {
        let response: Response = decode(response)?;
        if let Some(bag) = response.bag {
            self.args = proto::from_bytes(bag)?;
        }
        if let Some(options) = response.options {
            self.options = decode_options(options)?;
        }
        Ok(self)
    }
}
