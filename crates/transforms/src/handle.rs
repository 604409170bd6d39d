use std::fmt;
use std::net::SocketAddr;
use std::sync::{Arc, OnceLock};

use async_trait::async_trait;
use ferrospan_property::{Map, Value};
use ferrospan_proto::pulumirpc::CallbackInvokeRequest;
use ferrospan_proto::pulumirpc::callbacks_client::CallbacksClient;
use tonic::Code;
use tonic::transport::{Channel, Endpoint};

use crate::wire::MAX_MESSAGE_BYTES;
use crate::{Error, Result, Subject, Transform};

/// A way to call a transform that lives in any process and language, valid for one run.
///
/// Give it to the engine, pass it on as a [`Value`], or use it as a [`Transform`] like any other.
/// It does not say whether it transforms resources or invokes: its holder must know.
#[derive(Clone)]
pub struct Handle {
    address: SocketAddr,
    token: String,
    accepts_bytes: bool,
    name: String,
    channel: Arc<OnceLock<Channel>>,
}

impl Handle {
    /// The transform that the `Callbacks` service at `target` (`ip:port`) knows by `token`.
    ///
    /// Calls carry secrets in plaintext, so any address but a loopback one is an error.
    pub fn new(target: &str, token: impl Into<String>) -> Result<Self> {
        let address = target.parse::<SocketAddr>().ok();
        let address = address.filter(|address| address.ip().is_loopback());
        let address = address.ok_or_else(|| {
            Error::new("a handle's target must be a loopback address such as 127.0.0.1:4000")
        })?;
        Ok(Self::at(address, token.into()))
    }

    pub(crate) fn at(address: SocketAddr, token: String) -> Self {
        Self {
            address,
            token,
            accepts_bytes: false,
            name: format!("at {address}"),
            channel: Arc::default(),
        }
    }

    /// Sets whether the transform understands [`Value::Bytes`].
    #[must_use]
    pub fn with_accepts_bytes(mut self, accepts_bytes: bool) -> Self {
        self.accepts_bytes = accepts_bytes;
        self
    }

    /// Reads `{ target, token, acceptsByteString? }`, through any secrets and outputs.
    ///
    /// It gives `None` for an unknown, which is what a preview has in place of a handle whose
    /// provider could not be configured yet.
    pub fn from_value(value: &Value) -> Result<Option<Self>> {
        if value.contains_unknown() {
            return Ok(None);
        }
        let member = |key| Some(value.exposed().as_object()?.get(key)?.exposed());
        let text = |key| member(key).and_then(Value::as_str);
        let (Some(target), Some(token)) = (text("target"), text("token")) else {
            let expected = "a handle must be an object with the strings `target` and `token`";
            return Err(Error::new(expected));
        };
        let accepts_bytes = member("acceptsByteString") == Some(&Value::Bool(true));
        Ok(Some(
            Self::new(target, token)?.with_accepts_bytes(accepts_bytes),
        ))
    }

    /// The address of the `Callbacks` service.
    pub fn target(&self) -> SocketAddr {
        self.address
    }

    /// The token, which is all that anyone needs to call the transform.
    pub fn expose_token(&self) -> &str {
        &self.token
    }

    /// Whether the transform understands [`Value::Bytes`].
    pub fn accepts_bytes(&self) -> bool {
        self.accepts_bytes
    }

    fn client(&self) -> Result<CallbacksClient<Channel>> {
        let endpoint = Endpoint::from_shared(format!("http://{}", self.address));
        let endpoint = endpoint.map_err(Error::new)?;
        let channel = self.channel.get_or_init(|| endpoint.connect_lazy());
        Ok(CallbacksClient::new(channel.clone()).max_decoding_message_size(MAX_MESSAGE_BYTES))
    }
}

/// The form that [`Handle::from_value`] reads. It is secret, so that no display shows the token.
impl From<Handle> for Value {
    fn from(handle: Handle) -> Self {
        Self::secret(Map::from([
            ("target".into(), handle.address.to_string().into()),
            ("token".into(), handle.token.into()),
            ("acceptsByteString".into(), handle.accepts_bytes.into()),
        ]))
    }
}

#[async_trait]
impl<S: Subject> Transform<S> for Handle {
    async fn transform(&self, subject: S) -> Result<S> {
        let request = CallbackInvokeRequest {
            token: self.token.clone(),
            request: subject.encode_request()?,
        };
        match self.client()?.invoke(request).await {
            Ok(reply) => subject.apply_response(reply.into_inner().response),
            Err(status) if status.code() == Code::Unavailable => Err(Error::new(format_args!(
                "cannot reach it ({}). A handle is valid only in the run that made it",
                status.message()
            ))),
            Err(status) => Err(Error::new(status.message())),
        }
    }

    fn name(&self) -> &str {
        &self.name
    }
}

impl PartialEq for Handle {
    fn eq(&self, other: &Self) -> bool {
        (self.address, &self.token) == (other.address, &other.token)
    }
}

impl fmt::Debug for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut handle = f.debug_struct("Handle");
        handle
            .field("target", &self.address)
            .finish_non_exhaustive()
    }
}
