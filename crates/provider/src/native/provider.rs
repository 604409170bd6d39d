use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use async_trait::async_trait;
use ferrospan_property::Token;
use semver::Version;
use serde_json::{Value as Json, json};

use super::component::Constructor;
use super::config::Configurer;
use super::function::Invoker;
use super::life_cycle::LifeCycle;
use super::method::MethodCaller;
use super::model::{Model, Side, Writer};
use super::{Component, Config, Configured, Function, Method, Resource};
use crate::message::*;
use crate::schema::{self, PackageSchema};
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
    /// The package and its settings are another provider's, to which this adds.
    adds_to_another: bool,
    config: Option<Arc<dyn Provider>>,
    /// Each resource, function and method, by token.
    typed: BTreeMap<String, Arc<dyn Provider>>,
    tokens: Vec<String>,
    additions: Vec<Addition>,
    problems: Vec<String>,
}

/// Puts something in the package schema.
type Addition = Box<dyn Fn(&mut PackageSchema) -> Result<()> + Send + Sync>;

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

    fn around(package: String, inner: Components, adds_to_another: bool) -> Self {
        Self {
            package,
            inner,
            adds_to_another,
            config: None,
            typed: BTreeMap::new(),
            tokens: Vec::new(),
            additions: Vec::new(),
            problems: Vec::new(),
        }
    }

    /// Sets a top-level member of the package schema, such as `description`, `language` or
    /// `pluginDownloadURL`.
    pub fn with_metadata(mut self, key: &str, value: impl Into<Json>) -> Self {
        let (key, value) = (key.to_owned(), value.into());
        self.add(move |package| package.set(&key, &value));
        self
    }

    /// Takes the provider's settings into `config`.
    ///
    /// [Beside](Self::beside) another provider, the settings are that one's: the struct reads those
    /// that it names, and adds none.
    pub fn with_config<C: Config>(mut self, config: &Configured<C>) -> Self {
        let configurer = Configurer::new(config.clone(), self.adds_to_another);
        self.note_problems("the configuration", [&configurer.model]);
        if !self.adds_to_another {
            let mut writer = Writer::new(format!("{}:index", self.package));
            let provider = writer.resource((&configurer.model, Side::Input), &[]);
            let config = schema::Config {
                variables: provider.input_properties.clone(),
                defaults: provider.required_inputs.clone(),
            };
            self.add(move |package| {
                package
                    .set("config", &config)
                    .and(package.set("provider", &provider))
            });
            self.add_types(writer);
        }
        self.config = Some(Arc::new(configurer));
        self
    }

    /// Adds a type of resource.
    pub fn with_resource(mut self, name: &str, resource: impl Resource) -> Self {
        let (token, mut writer) = self.claim(name);
        let resource = LifeCycle::new(Token::parse(&token).name, resource);
        let (inputs, outputs) = (&resource.inputs, &resource.outputs);
        self.note_problems(&token, [inputs, outputs]);
        let definition = writer.resource((inputs, Side::Input), &[inputs, outputs]);
        self.typed.insert(token.clone(), Arc::new(resource));
        self.add(move |package| package.resources.insert(&token, &definition));
        self.add_types(writer);
        self
    }

    /// Adds a function.
    pub fn with_function(mut self, name: &str, function: impl Function) -> Self {
        let (token, mut writer) = self.claim(name);
        let function = Invoker::new(Token::parse(&token).name, function);
        self.note_problems(&token, [&function.inputs, &function.outputs]);
        let definition = writer.function((&function.inputs, Side::Input), &function.outputs);
        self.typed.insert(token.clone(), Arc::new(function));
        self.add(move |package| package.functions.insert(&token, &definition));
        self.add_types(writer);
        self
    }

    /// Adds a type of component.
    pub fn with_component(mut self, name: &str, component: impl Component) -> Self {
        let (token, mut writer) = self.claim(name);
        let component = Constructor::new(&token, Token::parse(&token).name, component, &mut writer);
        self.note_problems(&token, [&component.inputs, &component.outputs]);
        self.add_types(writer);
        self.inner = self.inner.with(component);
        self
    }

    /// Adds the method `name` to the resource or component that was added as `owner`.
    pub fn with_method(mut self, owner: &str, name: &str, method: impl Method) -> Self {
        let (module, stem) = owner.split_once(':').unwrap_or(("index", owner));
        let (token, mut writer) = self.claim(&format!("{module}:{stem}/{name}"));
        let (owner, name) = (format!("{}:{module}:{stem}", self.package), name.to_owned());
        let method = MethodCaller::new(stem, method, self.inner.callbacks.clone());
        self.note_problems(&token, [&method.inputs, &method.outputs]);
        let mut definition =
            writer.function((&method.inputs, Side::ComponentInput), &method.outputs);
        let inputs = definition.inputs.get_or_insert_default();
        let receiver = (
            CallRequest::RECEIVER.into(),
            schema::Type::resource(&owner).into(),
        );
        inputs.properties.get_or_insert_default().extend([receiver]);
        inputs.required.push(CallRequest::RECEIVER.into());
        self.typed.insert(token.clone(), Arc::new(method));
        self.add(move |package| {
            package.functions.insert(&token, &definition)?;
            package.resources.edit(&owner, |it| {
                it.methods.extend([(name.clone(), token.clone())])
            })
        });
        self.add_types(writer);
        self
    }

    /// The token for `name`, and a writer for the types of its module.
    fn claim(&mut self, name: &str) -> (String, Writer) {
        let (module, stem) = name.split_once(':').unwrap_or(("index", name));
        let token = format!("{}:{module}:{stem}", self.package);
        if !module.split('/').chain(stem.split('/')).all(Token::is_name) {
            let advice = "Use letters, digits, - and _, as in `Bucket` or `storage:Bucket`";
            self.problems
                .push(format!("'{name}' is not a name. {advice}"));
        } else if self.tokens.contains(&token) {
            self.problems.push(format!("{token} is added twice"));
        }
        self.tokens.push(token.clone());
        (token, Writer::new(format!("{}:{module}", self.package)))
    }

    fn note_problems<'a>(&mut self, subject: &str, models: impl IntoIterator<Item = &'a Model>) {
        let problems = models.into_iter().flat_map(|model| &model.problems);
        let problems = problems.map(|problem| format!("a struct of {subject} {problem}"));
        self.problems.extend(problems);
    }

    fn add(&mut self, addition: impl Fn(&mut PackageSchema) -> Result<()> + Send + Sync + 'static) {
        self.additions.push(Box::new(addition));
    }

    fn add_types(&mut self, writer: Writer) {
        for (token, definition) in writer.types {
            self.add(move |package| package.types.insert(&token, &definition));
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
}

#[async_trait]
impl Provider for Native {
    fn inner(&self) -> Option<&dyn Provider> {
        Some(&self.inner)
    }

    async fn route(&self, token: &str) -> Result<Option<Arc<dyn Provider>>> {
        if self.adds_to_another || self.tokens.iter().any(|it| it == token) {
            return Ok(self.typed.get(token).cloned());
        }
        let problem = format!(
            "the package {} has no {token}. Check the plugin's version",
            self.package
        );
        Err(Error::invalid_argument(problem))
    }

    async fn get_schema(
        &self,
        context: &Context,
        request: GetSchemaRequest,
    ) -> Result<GetSchemaResponse> {
        let response = self.inner.get_schema(context, request).await?;
        let mut package = PackageSchema::from_json(&response.schema)?;
        // The other provider may be a parameterized one, that now serves another package.
        if package.name != self.package {
            return Ok(response);
        }
        if !self.adds_to_another {
            // Without it, a generated SDK would ask for version 0.0.0 of the plugin.
            package.set("meta", json!({ "supportPack": true }))?;
        }
        let clashes = self
            .additions
            .iter()
            .filter_map(|add| add(&mut package).err());
        let clashes = clashes.map(|clash| clash.to_string());
        self.fail_on(self.problems.iter().cloned().chain(clashes).collect())?;
        package.to_json().map(GetSchemaResponse::new)
    }

    async fn check_config(
        &self,
        context: &Context,
        request: CheckRequest,
    ) -> Result<CheckResponse> {
        match &self.config {
            Some(config) if !self.adds_to_another => config.check_config(context, request).await,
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
}

impl fmt::Debug for Native {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Native").field(&self.tokens).finish()
    }
}
