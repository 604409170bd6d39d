//! One Terraform provider, opened as a Pulumi package.

mod locate;
mod parameter;

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use ferrospan_provider::{Context, Error, Parameters, Result, SubPackage, Version};
use ferrospan_terraform::{self as tf, Kind};
use tokio::sync::{Mutex, OnceCell};

pub use self::locate::install_request;
use self::locate::locate;
pub(crate) use self::parameter::{Origin, Parameter};
use crate::config::Config;
use crate::naming::{Target, Tokens, nearest, reserved_name_aliases};
use crate::plugin::Plugin;
use crate::resource::ResourceType;
use crate::shape::Fields;
use crate::wrapper::{Customizations, Misfit};

/// Pulumi's own credentials and the stack's configuration, which no Terraform provider needs.
const HIDDEN_VARIABLES: [&str; 4] = [
    "PULUMI_ACCESS_TOKEN",
    "PULUMI_CONFIG",
    "PULUMI_CONFIG_PASSPHRASE",
    "PULUMI_CONFIG_PASSPHRASE_FILE",
];

const CALL_LOG_VARIABLE: &str = "PULUMI_TF_DEBUG_GRPC";

pub(crate) struct Package {
    /// It was opened from arguments, so its schema is to be validated.
    pub(crate) is_build_time: bool,
    pub(crate) name: String,
    pub(crate) version: Version,
    pub(crate) provider_type: String,
    pub(crate) namespace: Option<String>,
    pub(crate) parameter: Parameter,
    pub(crate) provider: tf::Provider,
    pub(crate) tokens: Tokens,
    pub(crate) token_misfits: Vec<Misfit>,
    customizations: Customizations,
    config: OnceCell<Config>,
    resource_types: Mutex<HashMap<String, Arc<ResourceType>>>,
}

impl Package {
    /// Arguments mean build time, when the live provider is asked for its schema. A value means run
    /// time, when the index will do.
    pub(crate) async fn open(
        context: &Context,
        plugin: &Plugin,
        parameters: Parameters,
    ) -> Result<Self> {
        let is_build_time = matches!(parameters, Parameters::Args(_));
        let mut parameter = match &parameters {
            Parameters::Args(words) => Parameter::from_arguments(words)?,
            Parameters::Value { value, .. } => Parameter::from_value(value)?,
        };
        let located = locate(context, plugin.source.as_deref(), &mut parameter).await?;

        let mut options = tf::Options::new(located.executable, &located.provider_type);
        options.cache_dir.clone_from(&plugin.cache_dir);
        options.fingerprint = located.fingerprint;
        options.reattach = located.reattach;
        options.call_log = std::env::var_os(CALL_LOG_VARIABLE)
            .filter(|path| !path.is_empty())
            .map(Into::into);
        options.index = plugin.wrapped.as_ref().and_then(|wrapped| wrapped.index);
        options.refresh_schema = is_build_time;
        options.hidden_variables = HIDDEN_VARIABLES.map(String::from).into();
        let provider = tf::Provider::open(options).await.map_err(Error::failed)?;

        let (name, version) = match parameters {
            _ if plugin.wrapped.is_some() => (plugin.name.clone(), plugin.version.clone()),
            // The Go plugin names local files differently, and its SDKs must keep working.
            Parameters::Value { name, version, .. } => (name, version),
            Parameters::Args(_) => (
                package_name(&parameter, &located.provider_type)?,
                located.version,
            ),
        };
        let mut names = BTreeMap::new();
        for kind in [
            Kind::Resource,
            Kind::DataSource,
            Kind::Function,
            Kind::Ephemeral,
        ] {
            names.insert(kind, provider.names(kind).await);
        }
        if is_build_time {
            warn_of_idle_filters(context, &parameter, &names).await;
        }
        let mut tokens = Tokens::new(&name, &names, |name| parameter.wants(name));
        Ok(Self {
            is_build_time,
            token_misfits: plugin.customizations.rename_tokens(&name, &mut tokens),
            customizations: plugin.customizations.clone(),
            tokens,
            name,
            version,
            provider_type: located.provider_type,
            namespace: located.namespace,
            parameter,
            provider,
            config: OnceCell::new(),
            resource_types: Mutex::default(),
        })
    }

    /// What opens this package again at run time.
    pub(crate) fn description(&self) -> SubPackage {
        SubPackage::new(&self.name, self.version.clone(), self.parameter.to_value())
    }

    /// The type of the provider resource.
    pub(crate) fn provider_token(&self) -> String {
        format!("pulumi:providers:{}", self.name)
    }

    pub(crate) async fn config(&self) -> Result<&Config> {
        let decode = || async { self.provider.configuration().await.map(Config::new) };
        self.config
            .get_or_try_init(decode)
            .await
            .map_err(Error::failed)
    }

    /// Decodes a resource type the first time that it is used.
    pub(crate) async fn resource_type(&self, token: &str) -> Result<Arc<ResourceType>> {
        let mut types = self.resource_types.lock().await;
        if let Some(known) = types.get(token) {
            return Ok(Arc::clone(known));
        }
        let name = &self
            .target(token, "resource type", |kind| kind == Kind::Resource)?
            .terraform_name;
        let resource = self.provider.resource(name).await.map_err(Error::failed)?;
        let (fields, customization) = (
            self.resource_fields(&resource),
            self.customizations.resource(name),
        );
        let decoded = Arc::new(ResourceType::new(fields, resource, customization));
        types.insert(token.to_owned(), Arc::clone(&decoded));
        Ok(decoded)
    }

    pub(crate) fn resource_fields(&self, resource: &tf::Resource) -> Fields {
        self.customized_fields(resource).0
    }

    /// The fields, and each customization of them that did not fit.
    pub(crate) fn customized_fields(&self, resource: &tf::Resource) -> (Fields, Vec<Misfit>) {
        let (name, block) = (resource.name(), resource.block());
        let aliases = reserved_name_aliases(block, &self.name, self.tokens.stem(name));
        let mut fields = Fields::with_aliases(block, &aliases);
        let misfits = self.customizations.edit_fields(name, &mut fields);
        (fields, misfits)
    }

    /// What `token` stands for, if it is of a kind that `fits`. `noun` names that kind for the user.
    pub(crate) fn target(
        &self,
        token: &str,
        noun: &str,
        fits: impl Fn(Kind) -> bool,
    ) -> Result<&Target> {
        self.tokens.get(token).filter(|target| fits(target.kind)).ok_or_else(|| {
            let advice = match self.tokens.nearest(token).filter(|nearest| *nearest != token) {
                Some(nearest) => format!("Did you mean {nearest}?"),
                None => "Check the provider's version, and any --include or --exclude that it was added with".into(),
            };
            let Self { name, version, .. } = self;
            Error::invalid_argument(format!("the package {name} {version} has no {noun} {token}. {advice}"))
        })
    }
}

fn package_name(parameter: &Parameter, provider_type: &str) -> Result<String> {
    let name = parameter.provider_name.as_deref().unwrap_or(provider_type);
    let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || "-_".contains(letter);
    if name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(is_allowed)
        && name != "pulumi"
    {
        return Ok(name.to_owned());
    }
    Err(Error::invalid_argument(format!(
        "'{name}' cannot name a Pulumi package. Use --provider-name to give one that starts with a \
         letter and holds only letters, digits, - and _"
    )))
}

/// The Go plugin ignores these in silence, so they cannot be errors.
async fn warn_of_idle_filters(
    context: &Context,
    parameter: &Parameter,
    names: &BTreeMap<Kind, Vec<String>>,
) {
    let offered = || names.values().flatten().map(String::as_str);
    for name in parameter
        .filter_names()
        .filter(|name| !offered().any(|offered| offered == *name))
    {
        let advice = match nearest(name, offered()) {
            Some(nearest) => format!("Did you mean {nearest}?"),
            None => "These flags take Terraform names".into(),
        };
        context
            .warn(format!(
                "--include or --exclude names {name}, which the provider does not have. {advice}"
            ))
            .await;
    }
}
