use std::collections::BTreeMap;

use ferrospan_property::Map;

use crate::wire::Received;
use crate::{ProviderReference, Subject};

/// A call of a function, such as a data source, whose provider is yet to be chosen.
///
/// The engine holds a lock while it transforms one, so a `Transform<Invocation>` must not invoke
/// or wait for a resource. Built-in functions, such as `pulumi:pulumi:getResource`, pass through
/// too.
#[derive(Clone, Debug, PartialEq)]
pub struct Invocation {
    /// The arguments.
    pub args: Map,
    /// The options.
    pub options: InvokeOptions,
    pub(crate) token: String,
    pub(crate) received: Received,
}

impl Invocation {
    /// A call of the function `token`, with no options.
    pub fn new(token: impl Into<String>, args: Map) -> Self {
        Self {
            args,
            options: InvokeOptions::default(),
            token: token.into(),
            received: Received::default(),
        }
    }

    /// The function, such as `aws:index/getRegion:getRegion`.
    pub fn token(&self) -> &str {
        &self.token
    }
}

impl Subject for Invocation {}

/// Which provider answers an [`Invocation`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct InvokeOptions {
    /// An explicit provider, or none for the default one.
    pub provider: Option<ProviderReference>,
    /// The version of the default provider.
    pub version: Option<String>,
    /// Where to download the default provider.
    pub plugin_download_url: Option<String>,
    /// The checksums of its archives, by `<os>-<arch>`.
    pub plugin_checksums: BTreeMap<String, Vec<u8>>,
}
