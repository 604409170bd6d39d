use std::fmt;
use std::sync::Arc;

use ferrospan_provider::*;
use tokio::sync::Mutex;

use crate::package::Package;
use crate::plugin::Plugin;
use crate::served::Served;
use crate::validation::Finding;

/// A Pulumi provider that becomes whichever Terraform provider `Parameterize` names.
pub struct Bridge {
    base: Arc<Served>,
    packages: Parameterized<Opener>,
}

impl Bridge {
    /// A bridge that has yet to be parameterized.
    pub fn new(plugin: Plugin) -> Self {
        let base = Arc::new(Served::new(plugin.clone(), None));
        let name = plugin.name.clone();
        let resolved = Mutex::default();
        let packages = Parameterized::replacement(name, base.clone(), Opener { plugin, resolved });
        Self { base, packages }
    }

    /// Checks the parameterized package's whole schema and mapping, and has the provider check
    /// itself. The findings come with the gravest first.
    pub async fn validate(&self) -> Result<Vec<Finding>> {
        self.served().validate().await
    }

    /// A table of one type's members, with Terraform's names beside Pulumi's. `name` is its
    /// Terraform name or its token. The layout is for people, and may change.
    pub async fn outline(&self, name: &str) -> Result<String> {
        self.served().outline(name).await
    }

    fn served(&self) -> Arc<Served> {
        let package = self.packages.packages().pop();
        package.unwrap_or_else(|| self.base.clone())
    }
}

struct Opener {
    plugin: Plugin,
    /// Resolving opens the package, so it is kept for the `open` that follows.
    resolved: Mutex<Option<Package>>,
}

#[async_trait]
impl Parameterize for Opener {
    type Package = Served;

    async fn resolve(&self, context: &Context, arguments: Vec<String>) -> Result<SubPackage> {
        self.refuse_if_wrapping()?;
        let package = Package::open(context, &self.plugin, Parameters::Args(arguments)).await?;
        let description = package.description();
        *self.resolved.lock().await = Some(package);
        Ok(description)
    }

    async fn open(&self, context: &Context, wanted: &SubPackage) -> Result<Served> {
        self.refuse_if_wrapping()?;
        let resolved = self.resolved.lock().await.take();
        let package = match resolved.filter(|package| package.description() == *wanted) {
            Some(package) => package,
            None => {
                let parameters = Parameters::Value {
                    name: wanted.name.clone(),
                    version: wanted.version.clone(),
                    value: wanted.value.clone(),
                };
                Package::open(context, &self.plugin, parameters).await?
            }
        };
        Ok(Served::new(self.plugin.clone(), Some(package)))
    }
}

impl Opener {
    fn refuse_if_wrapping(&self) -> Result<()> {
        match self.plugin.wrapped {
            None => Ok(()),
            Some(_) => Err(Error::invalid_argument(format!(
                "the plugin {} takes no arguments. Add it without any",
                self.plugin.name
            ))),
        }
    }
}

/// Implements [`Provider`] by passing every call to `self.packages`.
macro_rules! forward {
    ($($method:ident($request:ty) -> $response:ty;)*) => {
        #[async_trait]
        impl Provider for Bridge {
            fn version(&self) -> Option<Version> {
                self.packages.version()
            }

            async fn cancel(&self, context: &Context) {
                self.packages.cancel(context).await;
            }

            async fn shutdown(&self) {
                self.packages.shutdown().await;
            }

            $(async fn $method(&self, context: &Context, request: $request) -> Result<$response> {
                self.packages.$method(context, request).await
            })*
        }
    };
}

forward! {
    parameterize(ParameterizeRequest) -> ParameterizeResponse;
    get_schema(GetSchemaRequest) -> GetSchemaResponse;
    check_config(CheckRequest) -> CheckResponse;
    configure(ConfigureRequest) -> ();
    check(CheckRequest) -> CheckResponse;
    diff(DiffRequest) -> DiffResponse;
    create(CreateRequest) -> CreateResponse;
    read(ReadRequest) -> Option<ReadResponse>;
    update(UpdateRequest) -> UpdateResponse;
    delete(DeleteRequest) -> ();
    invoke(InvokeRequest) -> InvokeResponse;
    call(CallRequest) -> CallResponse;
    get_mapping(GetMappingRequest) -> Option<GetMappingResponse>;
    get_mappings(GetMappingsRequest) -> GetMappingsResponse;
}

impl fmt::Debug for Bridge {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Bridge").field(&self.packages).finish()
    }
}
