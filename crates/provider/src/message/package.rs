use ferrospan_property::{Map, Urn};
use semver::Version;

/// The optional kinds of value that a provider understands. Secrets and resource references are
/// not optional.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct HandshakeResponse {
    /// Whether a method's arguments may hold [`Value::Output`](ferrospan_property::Value::Output).
    pub accepts_outputs: bool,
    /// Whether requests may hold [`Value::Bytes`](ferrospan_property::Value::Bytes). If not, the
    /// engine fails a call that would.
    pub accepts_bytes: bool,
}

impl HandshakeResponse {
    /// Accepts none of the optional kinds.
    pub fn new() -> Self {
        Self::default()
    }
}

/// The package to become.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ParameterizeRequest {
    /// Its description, in one of two forms.
    pub parameters: Parameters,
}

/// The two ways in which the engine describes a parameterized package.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Parameters {
    /// Words from the command line, as in `pulumi package add`.
    Args(Vec<String>),
    /// What the schema recorded, replayed from a generated SDK or from the state.
    Value {
        /// The package's name.
        name: String,
        /// The package's version.
        version: Version,
        /// The schema's `parameter`. It is stored unencrypted, and must be enough to rebuild the
        /// package on another machine.
        value: Vec<u8>,
    },
}

impl ParameterizeRequest {
    /// A request with words from the command line.
    pub fn args(args: impl IntoIterator<Item = impl Into<String>>) -> Self {
        let parameters = Parameters::Args(args.into_iter().map(Into::into).collect());
        Self { parameters }
    }

    /// A request with what a schema recorded.
    pub fn value(name: impl Into<String>, version: Version, value: impl Into<Vec<u8>>) -> Self {
        let parameters = Parameters::Value {
            name: name.into(),
            version,
            value: value.into(),
        };
        Self { parameters }
    }
}

/// The package that the plugin now serves.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ParameterizeResponse {
    /// Its name.
    pub name: String,
    /// Its version.
    pub version: Version,
}

impl ParameterizeResponse {
    /// The package `name` at `version`.
    pub fn new(name: impl Into<String>, version: Version) -> Self {
        let name = name.into();
        Self { name, version }
    }
}

/// Which package's schema is wanted.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct GetSchemaRequest {
    /// The name that `parameterize` answered, or none for the plugin's own package.
    pub subpackage_name: Option<String>,
    /// The version that `parameterize` answered.
    pub subpackage_version: Option<Version>,
}

impl GetSchemaRequest {
    /// Asks for the plugin's own package.
    pub fn new() -> Self {
        Self::default()
    }
}

/// A package schema.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GetSchemaResponse {
    /// The schema as JSON.
    pub schema: String,
}

impl GetSchemaResponse {
    /// A response with this JSON text.
    pub fn new(schema: impl Into<String>) -> Self {
        let schema = schema.into();
        Self { schema }
    }
}

/// A provider's configuration.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ConfigureRequest {
    /// What `check_config` returned, in this run or an earlier one, with secrets wrapped.
    pub config: Map,
    /// The provider resource, which an old engine does not name.
    pub urn: Option<Urn>,
}

impl ConfigureRequest {
    /// A request that names no provider resource.
    pub fn new(config: Map) -> Self {
        Self { config, urn: None }
    }

    /// Whether the engine keeps `key` among a provider's settings, for its own use.
    pub fn is_engine_key(key: &str) -> bool {
        key.starts_with("__") || ["parameterization", "pluginDownloadURL", "version"].contains(&key)
    }
}

/// Which mapping is wanted.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GetMappingRequest {
    /// The ecosystem, such as `terraform`.
    pub key: String,
    /// The foreign provider, or none for the main one.
    pub provider: Option<String>,
}

impl GetMappingRequest {
    /// Asks for the main mapping from the ecosystem `key`.
    pub fn new(key: impl Into<String>) -> Self {
        Self {
            key: key.into(),
            provider: None,
        }
    }
}

/// How a foreign provider's names map to this package's.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GetMappingResponse {
    /// The foreign provider.
    pub provider: String,
    /// The mapping, in the format of the ecosystem's converter.
    pub data: Vec<u8>,
}

impl GetMappingResponse {
    /// The mapping for `provider`.
    pub fn new(provider: impl Into<String>, data: impl Into<Vec<u8>>) -> Self {
        Self {
            provider: provider.into(),
            data: data.into(),
        }
    }
}

/// Which ecosystem's mappings are to be listed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct GetMappingsRequest {
    /// The ecosystem, such as `terraform`.
    pub key: String,
}

impl GetMappingsRequest {
    /// Asks about the ecosystem `key`.
    pub fn new(key: impl Into<String>) -> Self {
        Self { key: key.into() }
    }
}

/// The foreign providers that have a mapping.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct GetMappingsResponse {
    /// Their names in their own ecosystem.
    pub providers: Vec<String>,
}

impl GetMappingsResponse {
    /// A response that lists `providers`.
    pub fn new(providers: Vec<String>) -> Self {
        Self { providers }
    }
}
