//! Pulumi's calls about one package, answered by its Terraform provider.

use std::sync::{Arc, PoisonError, RwLock};

use ferrospan_property::{Map, Value};
use ferrospan_provider::*;
use tokio::sync::OnceCell;

use crate::convert::{Numbers, untyped_to_pulumi};
use crate::package::Package;
use crate::plugin::Plugin;
use crate::resource::Operation;
use crate::schema::{self, CONFIG_METHOD};
use crate::session::Session;
use crate::validation::{self, Finding};

/// The first release of Pulumi that can tell a plugin which provider to be.
const FIRST_PARAMETERIZING_PULUMI: &str = "3.133.0";

/// One package as a provider. With none it is the plugin itself, which has only a schema.
pub(crate) struct Served {
    plugin: Plugin,
    package: OnceCell<Package>,
    session: RwLock<Option<Arc<Session>>>,
}

impl Served {
    pub(crate) fn new(plugin: Plugin, package: Option<Package>) -> Self {
        Self {
            plugin,
            package: OnceCell::new_with(package),
            session: RwLock::default(),
        }
    }

    pub(crate) async fn validate(&self) -> Result<Vec<Finding>> {
        let package = self.package(&Context::default()).await?;
        Ok(schema::validate(&self.plugin, package).await?.1)
    }

    pub(crate) async fn outline(&self, name: &str) -> Result<String> {
        schema::outline(self.package(&Context::default()).await?, name).await
    }

    /// A wrapper's package opens when it is first needed.
    async fn package_if_any(&self, context: &Context) -> Result<Option<&Package>> {
        let Some(wrapped) = &self.plugin.wrapped else {
            return Ok(self.package.get());
        };
        let open = || Package::open(context, &self.plugin, wrapped.parameters.clone());
        self.package.get_or_try_init(open).await.map(Some)
    }

    async fn package(&self, context: &Context) -> Result<&Package> {
        self.package_if_any(context).await?.ok_or_else(|| {
            let name = &self.plugin.name;
            Error::failed_precondition(format!(
                "the plugin {name} was not told which Terraform provider to run. Add one with \
                 `pulumi package add {name} <provider>`, which needs Pulumi \
                 {FIRST_PARAMETERIZING_PULUMI} or later"
            ))
        })
    }

    fn session(&self) -> Result<Arc<Session>> {
        let session = self
            .session
            .read()
            .unwrap_or_else(PoisonError::into_inner)
            .clone();
        session.ok_or_else(|| Error::failed_precondition("the provider has not been configured"))
    }
}

/// Runs the [`Operation`] method `$call` on the resource that `$request` is about.
macro_rules! operate {
    ($served:ident.$call:ident($context:ident, $request:ident)) => {{
        let ty = $served
            .package($context)
            .await?
            .resource_type($request.urn.type_token())
            .await?;
        let session = $served.session()?;
        let mut operation = Operation::new($context, &session, &ty, $request.urn.clone());
        let outcome = operation.$call($request).await;
        operation.conclude(outcome).await
    }};
}

#[async_trait]
impl Provider for Served {
    fn version(&self) -> Option<Version> {
        Some(self.plugin.version.clone())
    }

    async fn get_schema(
        &self,
        context: &Context,
        _: GetSchemaRequest,
    ) -> Result<GetSchemaResponse> {
        let Some(package) = self.package_if_any(context).await? else {
            return Ok(GetSchemaResponse::new(schema::unparameterized(
                &self.plugin,
            )));
        };
        if !package.is_build_time {
            return Ok(GetSchemaResponse::new(
                schema::generate(&self.plugin, package).await?.0,
            ));
        }
        let (json, findings) = schema::validate(&self.plugin, package).await?;
        validation::show(context, &findings).await;
        Ok(GetSchemaResponse::new(json))
    }

    async fn check_config(
        &self,
        context: &Context,
        request: CheckRequest,
    ) -> Result<CheckResponse> {
        // With no provider there is nothing to configure, and components may be served beside us.
        let Some(package) = self.package_if_any(context).await? else {
            return Ok(CheckResponse::new(request.inputs));
        };
        // `Configure` comes next. A process that only serves the schema never gets here.
        package.provider.start();
        package
            .config()
            .await?
            .check(context, &package.name, request)
            .await
    }

    async fn configure(&self, context: &Context, request: ConfigureRequest) -> Result<()> {
        let Some(package) = self.package_if_any(context).await? else {
            return Ok(());
        };
        let session = package.config().await?.apply(context, request).await?;
        *self.session.write().unwrap_or_else(PoisonError::into_inner) = Some(Arc::new(session));
        Ok(())
    }

    async fn check(&self, context: &Context, request: CheckRequest) -> Result<CheckResponse> {
        operate!(self.check(context, request))
    }

    async fn diff(&self, context: &Context, request: DiffRequest) -> Result<DiffResponse> {
        operate!(self.diff(context, request))
    }

    async fn create(&self, context: &Context, request: CreateRequest) -> Result<CreateResponse> {
        operate!(self.create(context, request))
    }

    async fn read(&self, context: &Context, request: ReadRequest) -> Result<Option<ReadResponse>> {
        operate!(self.read(context, request))
    }

    async fn update(&self, context: &Context, request: UpdateRequest) -> Result<UpdateResponse> {
        operate!(self.update(context, request))
    }

    async fn delete(&self, context: &Context, request: DeleteRequest) -> Result<()> {
        operate!(self.delete(context, request))
    }

    async fn invoke(&self, context: &Context, request: InvokeRequest) -> Result<InvokeResponse> {
        // Provider functions work unconfigured.
        let secrets = self
            .session()
            .map(|session| session.secrets.clone())
            .unwrap_or_default();
        crate::invoke::invoke(context, self.package(context).await?, secrets, request).await
    }

    async fn call(&self, context: &Context, request: CallRequest) -> Result<CallResponse> {
        let method = format!(
            "{}/{CONFIG_METHOD}",
            self.package(context).await?.provider_token()
        );
        if request.token != method {
            let problem = format!(
                "there is no method {}; the only one is {method}",
                request.token
            );
            return Err(Error::invalid_argument(problem));
        }
        let config = untyped_to_pulumi(&self.session()?.config, Numbers::Rounded);
        let settings = config.into_object().unwrap_or_default().into_iter();
        let settings: Map = settings
            .map(|(name, value)| (name, Value::secret(value)))
            .collect();
        Ok(CallResponse::new(Map::from([(
            "result".into(),
            settings.into(),
        )])))
    }

    async fn get_mapping(
        &self,
        context: &Context,
        request: GetMappingRequest,
    ) -> Result<Option<GetMappingResponse>> {
        crate::mapping::get(self.package_if_any(context).await?, request).await
    }

    async fn get_mappings(
        &self,
        context: &Context,
        request: GetMappingsRequest,
    ) -> Result<GetMappingsResponse> {
        Ok(crate::mapping::list(
            self.package_if_any(context).await?,
            &request.key,
        ))
    }

    async fn cancel(&self, context: &Context) {
        if let Some(package) = self.package.get()
            && let Err(error) = package.provider.stop().await
        {
            context
                .debug(format!("the provider could not be stopped: {error}"))
                .await;
        }
    }

    async fn shutdown(&self) {
        if let Some(package) = self.package.get() {
            package.provider.shut_down().await;
        }
    }
}
