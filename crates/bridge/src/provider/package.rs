//! Pulumi's calls about one package, answered by its Terraform provider.

use std::collections::HashMap;
use std::sync::Arc;

use ferrospan_property::{Map, Value};
use ferrospan_provider::*;
use ferrospan_terraform::on_behalf_of;
use parking_lot::RwLock;
use tokio::sync::{Mutex, OnceCell};

use super::config::Config;
use crate::convert::{Numbers, untyped_to_pulumi};
use crate::customization::{Customizations, Uncustomized};
use crate::ledger::RunFolder;
use crate::package::{Package, Plugin, SchemaSource};
use crate::resource::{Operation, ResourceType, Session};
use crate::schema;

/// What a wrapping plugin has in place of a `Parameterize` call.
pub(crate) struct Wrapped {
    pub(crate) described: SubPackage,
    pub(crate) schema: SchemaSource,
    pub(crate) customizations: Customizations,
}

impl Wrapped {
    pub(crate) async fn open(&self, context: &Context, plugin: &Plugin) -> Result<Package> {
        let mut package = Package::open(context, plugin, &self.described, self.schema).await?;
        package.customize(&self.customizations);
        Ok(package)
    }
}

/// One package as a provider. With none it is the plugin itself, which has only a schema.
pub(super) struct PackageProvider {
    pub(super) plugin: Plugin,
    wrapped: Option<Wrapped>,
    package: OnceCell<Package>,
    config: OnceCell<Config>,
    resource_types: Mutex<HashMap<String, Arc<ResourceType>>>,
    session: RwLock<Option<Arc<Session>>>,
}

impl PackageProvider {
    pub(super) fn new(plugin: Plugin, package: Option<Package>, wrapped: Option<Wrapped>) -> Self {
        Self {
            plugin,
            wrapped,
            package: OnceCell::new_with(package),
            config: OnceCell::new(),
            resource_types: Mutex::default(),
            session: RwLock::default(),
        }
    }

    /// A wrapper's package opens when it is first needed.
    async fn package_if_any(&self, context: &Context) -> Result<Option<&Package>> {
        let Some(wrapped) = &self.wrapped else {
            return Ok(self.package.get());
        };
        let open = || wrapped.open(context, &self.plugin);
        self.package.get_or_try_init(open).await.map(Some)
    }

    pub(super) async fn package(&self, context: &Context) -> Result<&Package> {
        self.package_if_any(context).await?.ok_or_else(|| {
            let name = &self.plugin.name;
            Error::failed_precondition(format!(
                "the plugin {name} was not told which Terraform provider to run. Add one with \
                 `pulumi package add {name} <provider>`, which needs Pulumi \
                 {OLDEST_PULUMI} or later"
            ))
        })
    }

    pub(super) async fn config(&self, package: &Package) -> Result<&Config> {
        let decode = || async { package.provider.configuration().await.map(Config::new) };
        let config = self.config.get_or_try_init(decode).await;
        config.map_err(Error::failed)
    }

    /// Decodes a resource type the first time that it is used.
    pub(super) async fn resource_type(
        &self,
        context: &Context,
        token: &str,
    ) -> Result<Arc<ResourceType>> {
        let package = self.package(context).await?;
        let mut types = self.resource_types.lock().await;
        if let Some(known) = types.get(token) {
            return Ok(Arc::clone(known));
        }
        let resource = package.resource(token).await?;
        let given = self
            .wrapped
            .as_ref()
            .and_then(|it| it.customizations.resources.get(resource.name()));
        let customization = given.cloned().unwrap_or(Arc::new(Uncustomized));
        let decoded = Arc::new(ResourceType::new(package, resource, customization));
        types.insert(token.to_owned(), Arc::clone(&decoded));
        Ok(decoded)
    }

    /// For the calls that write to the ledger. If there is no session, the call itself says why.
    fn join_run(&self, context: &Context) -> Result<()> {
        self.session()
            .map_or(Ok(()), |session| session.join_run(context))
    }

    pub(super) fn session(&self) -> Result<Arc<Session>> {
        let session = self.session.read().clone();
        session.ok_or_else(|| Error::failed_precondition("the provider has not been configured"))
    }
}

/// Runs the [`Operation`] method `$call` on the resource that `$request` is about.
macro_rules! operate {
    ($provider:ident.$call:ident($context:ident, $request:ident)) => {{
        let ty = $provider
            .resource_type($context, $request.urn.type_token())
            .await?;
        let session = $provider.session()?;
        let mut operation = Operation::new($context, &session, &ty, $request.urn.clone());
        operation.log_provider();
        let outcome = on_behalf_of($request.urn.to_string(), operation.$call($request)).await;
        operation.conclude(outcome).await
    }};
}

#[async_trait]
impl Provider for PackageProvider {
    fn version(&self) -> Option<Version> {
        Some(self.plugin.version.clone())
    }

    /// Only a wrapper's package gets this call.
    async fn parameterize(
        &self,
        _: &Context,
        _: ParameterizeRequest,
    ) -> Result<ParameterizeResponse> {
        let problem = format!(
            "the plugin {} takes no arguments. Add it without any",
            self.plugin.name
        );
        Err(Error::invalid_argument(problem))
    }

    async fn get_schema(
        &self,
        context: &Context,
        _: GetSchemaRequest,
    ) -> Result<GetSchemaResponse> {
        let Some(package) = self.package_if_any(context).await? else {
            return schema::unparameterized(&self.plugin).map(GetSchemaResponse::new);
        };
        if !package.is_build_time {
            return Ok(GetSchemaResponse::new(
                schema::generate(&self.plugin, package, |_| true).await?.0,
            ));
        }
        let (json, findings) = schema::validate(&self.plugin, package).await?;
        schema::show_findings(context, &findings).await;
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
        let config = self.config(package).await?;
        let urn = request.urn.to_string();
        on_behalf_of(urn, config.check(context, &package.name, request)).await
    }

    async fn configure(&self, context: &Context, request: ConfigureRequest) -> Result<()> {
        let Some(package) = self.package_if_any(context).await? else {
            return Ok(());
        };
        let name = request
            .urn
            .as_ref()
            .map_or(&*package.name, |urn| urn.as_str())
            .to_owned();
        let config = self.config(package).await?;
        let mut session = on_behalf_of(name, config.apply(context, request)).await?;
        let engine = context
            .handshake()
            .and_then(|it| it.engine_address.as_deref());
        session.run_folder = engine.map(|engine| RunFolder::new(engine, &package.provider_type));
        *self.session.write() = Some(Arc::new(session));
        Ok(())
    }

    async fn check(&self, context: &Context, request: CheckRequest) -> Result<CheckResponse> {
        self.join_run(context)?;
        operate!(self.check(context, request))
    }

    async fn diff(&self, context: &Context, request: DiffRequest) -> Result<DiffResponse> {
        self.join_run(context)?;
        operate!(self.diff(context, request))
    }

    async fn create(&self, context: &Context, request: CreateRequest) -> Result<CreateResponse> {
        self.join_run(context)?;
        operate!(self.create(context, request))
    }

    async fn read(&self, context: &Context, request: ReadRequest) -> Result<Option<ReadResponse>> {
        operate!(self.read(context, request))
    }

    async fn list(
        &self,
        context: &Context,
        request: ListRequest,
        results: ListResults,
    ) -> Result<()> {
        let ty = self.resource_type(context, &request.token).await?;
        let (token, session) = (request.token.clone(), self.session()?);
        on_behalf_of(token, ty.list(context, &session, request, results)).await
    }

    async fn update(&self, context: &Context, request: UpdateRequest) -> Result<UpdateResponse> {
        self.join_run(context)?;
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
        let (token, package) = (request.token.clone(), self.package(context).await?);
        on_behalf_of(
            token,
            crate::invoke::invoke(context, package, secrets, request),
        )
        .await
    }

    async fn call(&self, context: &Context, request: CallRequest) -> Result<CallResponse> {
        let method = schema::config_method_token(self.package(context).await?);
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
        schema::converter::get(self.package_if_any(context).await?, request).await
    }

    async fn get_mappings(
        &self,
        context: &Context,
        request: GetMappingsRequest,
    ) -> Result<GetMappingsResponse> {
        Ok(schema::converter::list(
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
        if let Ok(session) = self.session() {
            session.leave_run();
        }
        if let Some(package) = self.package.get() {
            package.provider.shut_down().await;
        }
    }
}
