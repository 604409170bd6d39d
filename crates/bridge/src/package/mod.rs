//! One Terraform provider, opened as a Pulumi package.

mod flags;
mod locate;
mod parameter;
mod plugin;
mod resolve;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::Arc;

use ferrospan_property::{Token, nearest};
use ferrospan_provider::{Context, Error, Result, SubPackage, Version};
use ferrospan_terraform::{self as tf, Kind};

pub use self::flags::PackageFlags;
use self::locate::locate;
use self::parameter::Origin;
pub use self::parameter::Parameter;
pub use self::plugin::Plugin;
use crate::customization::Customizations;
use crate::mapping::{
    Mapping, MappingError, ResourceMapping, Target, Tokens, reserved_name_aliases,
};
use crate::shape::Fields;

/// Pulumi's own credentials, the stack's configuration and the engine's addresses, which no
/// Terraform provider needs. The addresses are new in each run, and would spoil a remembered
/// validation. So would asking for our logs, which should show a run like any other.
const HIDDEN_VARIABLES: [&str; 8] = [
    CALL_LOG_VARIABLE,
    "FERROSPAN_LOG",
    "PULUMI_ACCESS_TOKEN",
    "PULUMI_CONFIG",
    "PULUMI_CONFIG_PASSPHRASE",
    "PULUMI_CONFIG_PASSPHRASE_FILE",
    "PULUMI_LOG_OTLP_ENDPOINT",
    "PULUMI_OTEL_EXPORTER_OTLP_ENDPOINT",
];

const CALL_LOG_VARIABLE: &str = "PULUMI_TF_DEBUG_GRPC";
const PROVIDER_LOG_VARIABLE: &str = "FERROSPAN_PROVIDER_LOG";

/// Where a package's schema comes from.
#[derive(Clone, Copy)]
pub(crate) enum SchemaSource {
    /// The live provider. This is build time, so the schema is to be validated.
    Provider,
    /// The cached index, or the provider if there is none.
    Cache,
    /// The index that a wrapper's build has embedded.
    Embedded(&'static [u8]),
}

pub(crate) struct Package {
    pub(crate) is_build_time: bool,
    pub(crate) name: String,
    pub(crate) version: Version,
    pub(crate) provider_type: String,
    pub(crate) namespace: Option<String>,
    pub(crate) parameter: Parameter,
    pub(crate) provider: tf::Provider,
    /// The provider's version, path and source, in words for the debug log.
    pub(crate) provider_description: String,
    pub(crate) tokens: Arc<Tokens>,
    token_errors: Vec<MappingError>,
    /// All of the provider's type names, whether the package has them or not.
    offered: BTreeMap<Kind, Vec<String>>,
    mapping: Mapping,
}

impl Package {
    /// The name and version are as `described`. The Go plugin names local files in its own way, and
    /// its SDKs must keep working.
    pub(crate) async fn open(
        context: &Context,
        plugin: &Plugin,
        described: &SubPackage,
        schema: SchemaSource,
    ) -> Result<Self> {
        let is_build_time = matches!(schema, SchemaSource::Provider);
        let mut parameter = Parameter::from_value(&described.value)?;
        let located = locate(context, plugin.source.as_deref(), &mut parameter).await?;
        let provider_description = located.to_string();
        tracing::debug!("the provider is {provider_description}");

        let mut options = tf::Options::new(located.executable, &located.provider_type);
        options.cache_dir.clone_from(&plugin.cache_dir);
        options.fingerprint = located.fingerprint;
        options.reattach = located.reattach;
        options.call_log = file_in(CALL_LOG_VARIABLE);
        options.provider_log = file_in(PROVIDER_LOG_VARIABLE);
        if let SchemaSource::Embedded(index) = schema {
            options.index = Some(index);
        }
        options.mask_output = crate::secrets::mask_provider_output;
        options.refresh_schema = is_build_time;
        options.hidden_variables = HIDDEN_VARIABLES.map(String::from).into();
        let provider = tf::Provider::open(options).await.map_err(Error::failed)?;

        let mut names = BTreeMap::new();
        for kind in [
            Kind::Resource,
            Kind::DataSource,
            Kind::Function,
            Kind::Ephemeral,
        ] {
            names.insert(kind, provider.names(kind).await);
        }
        let mut tokens = Tokens::new(&described.name, &names, |name| parameter.wants(name));
        let mapping = parameter.mapping.clone().unwrap_or_default();
        let package = Self {
            is_build_time,
            name: described.name.clone(),
            version: described.version.clone(),
            provider_type: located.provider_type,
            namespace: located.namespace,
            token_errors: mapping.rename_tokens(&described.name, &mut tokens),
            tokens: Arc::new(tokens),
            offered: names,
            parameter,
            provider,
            provider_description,
            mapping,
        };
        if is_build_time && let Err(error) = package.check_selection(context).await {
            package.provider.shut_down().await;
            return Err(error);
        }
        Ok(package)
    }

    pub(crate) fn customize(&mut self, customizations: &Customizations) {
        customizations.add_to(&mut self.mapping, &self.tokens);
        self.token_errors = self
            .mapping
            .rename_tokens(&self.name, Arc::make_mut(&mut self.tokens));
    }

    /// What is wrong with the types that the mapping names, and with the tokens that it gives them.
    pub(crate) fn token_errors(&self) -> Vec<MappingError> {
        [
            self.mapping.unknown_types(&self.offered),
            self.token_errors.clone(),
        ]
        .concat()
    }

    /// The tokens that the package would have without `--include` and `--exclude`.
    pub(crate) fn all_tokens(&self) -> Tokens {
        let mut all = Tokens::new(&self.name, &self.offered, |_| true);
        self.mapping.rename_tokens(&self.name, &mut all);
        all
    }

    pub(crate) fn all_resource_tokens(&self) -> Vec<String> {
        let all = self.all_tokens();
        let resources = self
            .tokens
            .iter()
            .chain(all.iter())
            .filter(|(_, it)| it.kind == Kind::Resource);
        resources.map(|(token, _)| token.to_owned()).collect()
    }

    /// The other tokens under which the package serves a type.
    pub(crate) fn aliases(&self, target: &Target) -> BTreeSet<String> {
        self.mapping.aliases(&self.name, &self.tokens, target)
    }

    pub(crate) fn deletes_before_replace(&self, terraform_name: &str) -> bool {
        let mapped = self.mapping.resources.get(terraform_name);
        mapped.is_some_and(|it| it.delete_before_replace)
    }

    /// The provider's address, or for a local file its type.
    pub(crate) fn address(&self) -> &str {
        match self.parameter.origin() {
            Ok(Origin::Remote(remote)) => &remote.url,
            _ => &self.provider_type,
        }
    }

    pub(crate) async fn resource(&self, token: &str) -> Result<tf::Resource> {
        let target = self.target(token, "resource type", |kind| kind == Kind::Resource)?;
        let resource = self.provider.resource(&target.terraform_name).await;
        resource.map_err(Error::failed)
    }

    /// A resource's fields, and each part of its mapping that does not fit them.
    pub(crate) fn resource_fields(&self, resource: &tf::Resource) -> (Fields, Vec<MappingError>) {
        let (name, block) = (resource.name(), resource.block());
        let aliases = reserved_name_aliases(block, &self.name, self.tokens.stem(name));
        let (mut fields, usual) = (
            Fields::with_aliases(block, &aliases),
            ResourceMapping::default(),
        );
        let errors = fields.customize(name, self.mapping.resources.get(name).unwrap_or(&usual));
        (fields, errors)
    }

    /// All that `name` names, by kind. It may be a Terraform name, or a token in any spelling.
    pub(crate) fn find(&self, name: &str) -> Result<Vec<(&str, &Target)>> {
        let typed = Token::parse(name);
        let is_spelt = |token: &str| {
            let own = Token::parse(token);
            let paths = [own.path, own.module(), ""];
            let is_in_place = typed.package == own.package && paths.contains(&typed.path);
            typed.name == own.name && (is_in_place || typed.name == name)
        };
        let is_meant =
            |(token, target): &(&str, &Target)| name == target.terraform_name || is_spelt(token);
        let mut found = Vec::from_iter(self.tokens.iter().filter(is_meant));
        if found.is_empty() {
            let was_meant =
                |(_, target): &(&str, &Target)| self.aliases(target).iter().any(|it| is_spelt(it));
            found.extend(self.tokens.iter().filter(was_meant));
        }
        found.sort_by_key(|(_, target)| target.kind);
        if found.is_empty() {
            let known = self.tokens.iter();
            let known =
                known.flat_map(|(token, it)| [Token::parse(token).name, &it.terraform_name]);
            let advice = match nearest(typed.name, known) {
                Some(nearest) => format!("Did you mean {nearest}?"),
                None => "Give a Terraform name or a token".into(),
            };
            let problem = format!("the package {} has no type {name}. {advice}", self.name);
            return Err(Error::invalid_argument(problem));
        }
        Ok(found)
    }

    /// What `token` stands for, if it is of a kind that `fits`. `noun` names that kind for the user.
    pub(crate) fn target(
        &self,
        token: &str,
        noun: &str,
        fits: impl Fn(Kind) -> bool,
    ) -> Result<&Target> {
        // A resource that left the program as its package changed form is deleted under its old token.
        let by_alias = || {
            self.tokens
                .iter()
                .map(|(_, it)| it)
                .find(|it| self.aliases(it).contains(token))
        };
        let target = self.tokens.get(token).or_else(by_alias);
        target.filter(|target| fits(target.kind)).ok_or_else(|| {
            let advice = match self.tokens.nearest(token).filter(|nearest| *nearest != token) {
                Some(nearest) => format!("Did you mean {nearest}?"),
                None => "Check the provider's version, and any --include, --exclude or --mapping that it was added with".into(),
            };
            let Self { name, version, .. } = self;
            Error::invalid_argument(format!("the package {name} {version} has no {noun} {token}. {advice}"))
        })
    }
}

fn file_in(variable: &str) -> Option<PathBuf> {
    let path = std::env::var_os(variable).filter(|path| !path.is_empty());
    path.map(PathBuf::from)
}
