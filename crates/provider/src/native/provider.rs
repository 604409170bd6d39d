use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use semver::Version;
use serde_json::{Value as Json, json};

use super::component::Constructor;
use super::config::Configurer;
use super::function::Invoker;
use super::life_cycle::LifeCycle;
use super::model::{Model, Side, Writer};
use super::{Component, Config, Configured, Function, Resource};
use crate::forward::forwarding_provider;
use crate::message::*;
use crate::schema::{self, insert, is_name};
use crate::{Components, Context, Error, Provider, Result};

/// A [`Provider`] of typed resources, functions and components: alone, or beside another provider.
///
/// Each is added under a name such as `Bucket`, or `storage:Bucket` for a module other than
/// `index`. Stacks store that name, so it is forever. Mistakes in names and structs are reported
/// together, when the schema is asked for or the provider is configured.
#[must_use]
pub struct Native {
    package: String,
    /// The components, and whoever serves all that is not typed.
    inner: Components,
    is_guest: bool,
    config: Option<Arc<dyn Provider>>,
    resources: BTreeMap<String, Arc<dyn Provider>>,
    functions: BTreeMap<String, Arc<dyn Provider>>,
    tokens: Vec<String>,
    /// What to put where in the package schema.
    additions: Vec<(Vec<String>, Json)>,
    problems: Vec<String>,
}

impl Native {
    /// The package `name`, with nothing in it yet.
    pub fn new(name: impl Into<String>, version: Version) -> Self {
        let name = name.into();
        Self::around(name.clone(), Components::new(name, version), false)
    }

    /// All that `provider` serves, such as a bridged Terraform provider. What is added joins its
    /// package `name`, under names that are free there.
    pub fn beside(name: impl Into<String>, provider: impl Provider) -> Self {
        Self::around(name.into(), Components::beside(provider), true)
    }

    fn around(package: String, inner: Components, is_guest: bool) -> Self {
        Self {
            package,
            inner,
            is_guest,
            config: None,
            resources: BTreeMap::new(),
            functions: BTreeMap::new(),
            tokens: Vec::new(),
            additions: Vec::new(),
            problems: Vec::new(),
        }
    }

    /// Sets a top-level member of the package schema, such as `description`, `language` or
    /// `pluginDownloadURL`.
    pub fn with_metadata(mut self, key: &str, value: impl Into<Json>) -> Self {
        self.add(&[key], value.into());
        self
    }

    /// Takes the provider's settings into `config`.
    ///
    /// [Beside](Self::beside) another provider, the settings are that one's: the struct reads those
    /// that it names, and adds none.
    pub fn with_config<C: Config>(mut self, config: &Configured<C>) -> Self {
        let configurer = Configurer::new(config.clone(), self.is_guest);
        self.note_problems("the configuration", [&configurer.model]);
        if !self.is_guest {
            let module = format!("{}:index", self.package);
            let mut writer = Writer::new(&module);
            let provider = writer.resource((&configurer.model, Side::Input), &[]);
            let (variables, required) = (&provider["inputProperties"], &provider["requiredInputs"]);
            self.add(
                &["config"],
                json!({ "variables": variables, "defaults": required }),
            );
            self.add(&["provider"], provider);
            self.add_types(writer);
        }
        self.config = Some(Arc::new(configurer));
        self
    }

    /// Adds a type of resource.
    pub fn with_resource(mut self, name: &str, resource: impl Resource) -> Self {
        let Name {
            token,
            module,
            stem,
        } = self.claim(name);
        let (resource, mut writer) = (LifeCycle::new(&stem, resource), Writer::new(&module));
        self.note_problems(&token, [&resource.inputs, &resource.outputs]);
        self.add(&["resources", &token], resource.schema(&mut writer));
        self.add_types(writer);
        self.resources.insert(token, Arc::new(resource));
        self
    }

    /// Adds a function.
    pub fn with_function(mut self, name: &str, function: impl Function) -> Self {
        let Name {
            token,
            module,
            stem,
        } = self.claim(name);
        let (function, mut writer) = (Invoker::new(&stem, function), Writer::new(&module));
        self.note_problems(&token, [&function.inputs, &function.outputs]);
        self.add(&["functions", &token], function.schema(&mut writer));
        self.add_types(writer);
        self.functions.insert(token, Arc::new(function));
        self
    }

    /// Adds a type of component.
    pub fn with_component(mut self, name: &str, component: impl Component) -> Self {
        let Name {
            token,
            module,
            stem,
        } = self.claim(name);
        let mut writer = Writer::new(&module);
        let component = Constructor::new(&token, &stem, component, &mut writer);
        self.note_problems(&token, [&component.inputs, &component.outputs]);
        self.add_types(writer);
        self.inner = self.inner.with(component);
        self
    }

    fn claim(&mut self, name: &str) -> Name {
        let (module, stem) = name.split_once(':').unwrap_or(("index", name));
        let token = format!("{}:{module}:{stem}", self.package);
        if !module.split('/').chain([stem]).all(is_name) {
            let advice = "Use letters, digits, - and _, as in `Bucket` or `storage:Bucket`";
            self.problems
                .push(format!("'{name}' is not a name. {advice}"));
        } else if self.tokens.contains(&token) {
            self.problems.push(format!("{token} is added twice"));
        }
        self.tokens.push(token.clone());
        Name {
            token,
            module: format!("{}:{module}", self.package),
            stem: stem.to_owned(),
        }
    }

    fn note_problems<'a>(&mut self, subject: &str, models: impl IntoIterator<Item = &'a Model>) {
        let problems = models.into_iter().flat_map(|model| &model.problems);
        let problems = problems.map(|problem| format!("a struct of {subject} {problem}"));
        self.problems.extend(problems);
    }

    fn add(&mut self, path: &[&str], entry: Json) {
        let path = path.iter().map(|key| key.to_string()).collect();
        self.additions.push((path, entry));
    }

    fn add_types(&mut self, writer: Writer) {
        for (token, definition) in writer.types {
            self.add(&["types", &token], definition);
        }
    }

    fn fail_on(&self, mut problems: Vec<String>) -> Result<()> {
        problems.dedup();
        if problems.is_empty() {
            return Ok(());
        }
        let (package, problems) = (&self.package, problems.join("\n  "));
        let message = format!("the package {package} has errors:\n  {problems}");
        Err(Error::internal(message))
    }

    async fn schema(&self, context: &Context, request: GetSchemaRequest) -> Result<String> {
        let response = self.inner.get_schema(context, request).await?;
        let mut package = schema::parse(&response.schema)?;
        // The other provider may be a parameterized one, that now serves another package.
        if package["name"] != self.package {
            return Ok(response.schema);
        }
        if !self.is_guest {
            // Without it, a generated SDK would ask for version 0.0.0 of the plugin.
            package["meta"] = json!({ "supportPack": true });
        }
        let mut problems = self.problems.clone();
        for (path, entry) in &self.additions {
            let path: Vec<_> = path.iter().map(String::as_str).collect();
            let added = insert(&mut package, &path, entry.clone());
            problems.extend(added.err().map(|clash| clash.to_string()));
        }
        self.fail_on(problems)?;
        Ok(package.to_string())
    }

    fn resource(&self, urn: &ferrospan_property::Urn) -> Result<&dyn Provider> {
        self.find(&self.resources, urn.type_token())
    }

    fn find<'a>(
        &'a self,
        own: &'a BTreeMap<String, Arc<dyn Provider>>,
        token: &str,
    ) -> Result<&'a dyn Provider> {
        match own.get(token) {
            Some(typed) => Ok(typed),
            None if self.is_guest => Ok(&self.inner),
            None => Err(Error::invalid_argument(format!(
                "the package {} has no {token}. Check the plugin's version",
                self.package
            ))),
        }
    }
}

struct Name {
    token: String,
    /// The token without its last part.
    module: String,
    stem: String,
}

forwarding_provider! {
    impl[] Native where |this, request| {
        parameterize(ParameterizeRequest) -> ParameterizeResponse => this.inner;
        diff_config(DiffRequest) -> DiffResponse => this.inner;
        construct(ConstructRequest) -> ConstructResponse => this.inner;
        call(CallRequest) -> CallResponse => this.inner;
        get_mapping(GetMappingRequest) -> Option<GetMappingResponse> => this.inner;
        get_mappings(GetMappingsRequest) -> GetMappingsResponse => this.inner;
        check(CheckRequest) -> CheckResponse => this.resource(&request.urn)?;
        diff(DiffRequest) -> DiffResponse => this.resource(&request.urn)?;
        create(CreateRequest) -> CreateResponse => this.resource(&request.urn)?;
        read(ReadRequest) -> Option<ReadResponse> => this.resource(&request.urn)?;
        update(UpdateRequest) -> UpdateResponse => this.resource(&request.urn)?;
        delete(DeleteRequest) -> () => this.resource(&request.urn)?;
        invoke(InvokeRequest) -> InvokeResponse => this.find(&this.functions, &request.token)?;
    }
    {
        fn version(&self) -> Option<Version> {
            self.inner.version()
        }

        async fn handshake(&self, context: &Context) -> Result<HandshakeResponse> {
            self.inner.handshake(context).await
        }

        async fn get_schema(
            &self,
            context: &Context,
            request: GetSchemaRequest,
        ) -> Result<GetSchemaResponse> {
            self.schema(context, request).await.map(GetSchemaResponse::new)
        }

        async fn check_config(
            &self,
            context: &Context,
            request: CheckRequest,
        ) -> Result<CheckResponse> {
            match &self.config {
                Some(config) if !self.is_guest => config.check_config(context, request).await,
                _ => self.inner.check_config(context, request).await,
            }
        }

        async fn configure(&self, context: &Context, request: ConfigureRequest) -> Result<()> {
            self.fail_on(self.problems.clone())?;
            self.inner.configure(context, request.clone()).await?;
            match &self.config {
                Some(config) => config.configure(context, request).await,
                None => Ok(()),
            }
        }

        async fn cancel(&self, context: &Context) {
            self.inner.cancel(context).await;
        }

        async fn shutdown(&self) {
            self.inner.shutdown().await;
        }
    }
}

impl fmt::Debug for Native {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Native").field(&self.tokens).finish()
    }
}
