//! Options and handles as the engine's messages, for code that talks to the resource monitor.

use ferrospan_proto::pulumirpc::{Callback, TransformResourceOptions};
use prost::bytes::Bytes;

use crate::wire::options;
use crate::{Handle, ResourceOptions, Result};

impl ResourceOptions {
    /// The options in `message`. The replacement trigger comes apart from it, as the bytes of a
    /// `google.protobuf.Value`, since it may be nested too deep for prost.
    pub fn from_proto(message: TransformResourceOptions, trigger: Option<Bytes>) -> Result<Self> {
        options::decode(message, trigger)
    }

    /// The engine's message for these options.
    pub fn to_proto(&self) -> Result<TransformResourceOptions> {
        options::encode(self)
    }
}

impl Handle {
    /// The engine's message for this handle.
    pub fn to_proto(&self) -> Callback {
        Callback {
            target: self.target().to_string(),
            token: self.expose_token().to_owned(),
            accepts_byte_string: self.accepts_bytes(),
        }
    }
}
