//! Plugins that serve packages which they learn of at run time.

mod provider;
mod schema;

use async_trait::async_trait;
use semver::Version;

pub use self::provider::Parameterized;
use crate::{Context, Provider, Result};

/// Turns parameters into packages, for [`Parameterized`] to serve.
///
/// The engine describes a package in two ways: by the words of `pulumi package add`, and from then
/// on by the value that its schema recorded. They cannot behave differently here, since words only
/// ever yield a value, and a package only ever opens from one.
///
/// Either method may be called before the plugin is configured, or while that is under way.
///
/// ```
/// use ferrospan_provider::native::Native;
/// use ferrospan_provider::*;
///
/// struct Named;
///
/// #[async_trait]
/// impl Parameterize for Named {
///     type Package = Native;
///
///     async fn resolve(&self, _: &Context, arguments: Vec<String>) -> Result<SubPackage> {
///         Ok(SubPackage::new(arguments.concat(), Version::new(1, 0, 0), "all that open needs"))
///     }
///
///     async fn open(&self, _: &Context, package: &SubPackage) -> Result<Native> {
///         Ok(Native::new(&package.name, package.version.clone()))
///     }
/// }
///
/// # #[tokio::main]
/// # async fn main() -> Result<()> {
/// let base = Native::new("acme", Version::new(2, 0, 0));
/// let plugin = Parameterized::replacement("acme", base, Named);
///
/// let context = &Context::default();
/// plugin.parameterize(context, ParameterizeRequest::args(["shop"])).await?;
/// let schema = plugin.get_schema(context, GetSchemaRequest::new()).await?.schema;
/// assert!(schema.contains(r#""baseProvider":{"name":"acme","version":"2.0.0"}"#));
/// # Ok(())
/// # }
/// ```
#[async_trait]
pub trait Parameterize: Send + Sync + 'static {
    /// What serves one package. Its `version`, `handshake` and `parameterize` are never called, nor
    /// in an extension are its methods of configuration.
    type Package: Provider;

    /// Finds the package that `arguments` mean. This is build time: the place to read the user's
    /// files, choose a version and validate. Each `pulumi install` repeats it.
    async fn resolve(&self, context: &Context, arguments: Vec<String>) -> Result<SubPackage>;

    /// Opens a package, perhaps on another machine than resolved it, years later.
    ///
    /// Calls never overlap, and once one succeeds there is none for that name and version again.
    /// The package's schema must have them too; [`Parameterized`] adds the value to it.
    async fn open(&self, context: &Context, package: &SubPackage) -> Result<Self::Package>;

    /// Opens a package that `resolve` has just yielded, in place of `open`, which it is by default.
    /// This is still build time: the place to fill caches, and to check more than a run can afford.
    async fn open_resolved(
        &self,
        context: &Context,
        package: &SubPackage,
    ) -> Result<Self::Package> {
        self.open(context, package).await
    }
}

/// A package that a plugin can be told to serve.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SubPackage {
    /// Its name, with which its tokens start.
    pub name: String,
    /// Its version.
    pub version: Version,
    /// All that is needed to open it. Generated SDKs and the state hold this unencrypted, so keep
    /// it deterministic, free of credentials, and readable by later releases of the plugin.
    pub value: Vec<u8>,
}

impl SubPackage {
    /// The package `name` at `version`, which `value` describes.
    pub fn new(name: impl Into<String>, version: Version, value: impl Into<Vec<u8>>) -> Self {
        Self {
            name: name.into(),
            version,
            value: value.into(),
        }
    }
}

/// The request does not say which is meant, so a plugin chooses one for all its packages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Mode {
    Replacement,
    Extension,
}
