//! The providers that objects come in under, and their settings, which no state holds.

use ferrospan_bridge::{Bridge, Parameter, Plugin};
use ferrospan_property::{Map, Token, Value};
use ferrospan_provider::{
    CheckRequest, ConfigureRequest, Context, Error, ParameterizeRequest, Provider, Result,
    SubPackage,
};
use ferrospan_terraform as tf;

use crate::Stack;
use crate::configuration::ProviderBlock;
use crate::program::camel_case;

/// Providers seldom mark their credentials as sensitive, so a setting's name has to tell.
const CREDENTIAL_WORDS: [&str; 5] = ["credential", "key", "password", "secret", "token"];

/// A Terraform provider as a package of the project.
#[derive(Clone, Debug)]
pub struct Package {
    pub(crate) plugin: Plugin,
    pub(crate) described: SubPackage,
}

impl Package {
    /// The package that `plugin` makes of `parameter`. The provider is installed if need be.
    pub async fn resolve(context: &Context, plugin: Plugin, parameter: Parameter) -> Result<Self> {
        let described = plugin.resolve(context, parameter).await?;
        Ok(Self { plugin, described })
    }

    /// Its name, version and parameter value.
    pub fn described(&self) -> &SubPackage {
        &self.described
    }

    /// A bridge of its own to the provider, not yet configured.
    pub async fn open(&self, context: &Context) -> Result<Bridge> {
        let SubPackage {
            name,
            version,
            value,
            ..
        } = self.described.clone();
        let bridge = Bridge::new(self.plugin.clone());
        bridge
            .parameterize(context, ParameterizeRequest::value(name, version, value))
            .await?;
        Ok(bridge)
    }
}

/// One configured provider.
pub(crate) struct Instance {
    pub(crate) package: Package,
    pub(crate) bridge: Bridge,
    /// Absent for the default provider.
    pub(crate) explicit: Option<Explicit>,
    /// With their types.
    pub(crate) settings: Map,
    /// The same as the stack stores them, once the provider has checked them.
    pub(crate) checked: Map,
    /// The names of those that come from Terraform's configuration, and not from the stack's.
    pub(crate) copied: Vec<String>,
    /// What the user must yet put in the stack's configuration.
    pub(crate) missing: Vec<String>,
}

/// How a program names a provider that it declares.
pub(crate) struct Explicit {
    pub(crate) name: String,
    pub(crate) variable: String,
}

impl Instance {
    /// Takes each setting from the stack's configuration, or else from Terraform's `block`.
    pub(crate) async fn open(
        context: &Context,
        stack: &Stack,
        (package, explicit): (&Package, Option<Explicit>),
        block: Option<&ProviderBlock>,
    ) -> Result<Self> {
        let mut instance = Self {
            package: package.clone(),
            bridge: package.open(context).await?,
            explicit,
            settings: Map::new(),
            checked: Map::new(),
            copied: Vec::new(),
            missing: Vec::new(),
        };
        // A new setting would also change the resources that the stack's default provider has.
        let token = instance.token();
        let is_in_use = instance.explicit.is_none()
            && stack
                .managed()
                .any(|it| it.urn.type_token() == token && it.urn.name().starts_with("default"));

        let (mut given, mut literal) = (Map::new(), Vec::new());
        let settings = instance.bridge.settings().await?;
        for setting in &settings {
            let key = instance.key(&setting.name);
            let in_stack = stack.config.get(&key).or_else(|| stack.setting(&key));
            let in_block = block.and_then(|it| it.get(&setting.terraform_name));
            given.extend(in_stack.map(|it| (setting.name.clone(), it.clone())));
            match (in_stack, in_block) {
                (None, Some(None)) => instance.missing.push(key),
                (None, Some(_)) if is_in_use => instance.missing.push(key),
                (_, Some(Some(value))) => {
                    literal.push((setting.terraform_name.clone(), value.clone()))
                }
                _ => {}
            }
        }
        if instance.explicit.is_some()
            && block.is_none()
            && given.is_empty()
            && !settings.is_empty()
        {
            let mut keys = Vec::from_iter(settings.iter().map(|it| instance.key(&it.name)));
            keys.sort();
            instance.missing.push(format!("any of {}", keys.join(", ")));
        }

        let literal = tf::Value::Object(literal.into_iter().collect());
        let mut all = instance
            .bridge
            .typed_settings(&literal, &Map::new())
            .await?;
        let own = instance
            .bridge
            .typed_settings(&tf::Value::Null, &given)
            .await?;
        for (name, value) in &mut all {
            match own.get(name) {
                None => instance.copied.push(name.clone()),
                Some(own) if own.clone().strip_secrets() == value.clone().strip_secrets() => {}
                Some(_) => {
                    let key = instance.key(name);
                    context
                        .warn(format!(
                            "the stack's {key} is used, and differs from Terraform's setting"
                        ))
                        .await;
                }
            }
            hide_credentials(name, value);
        }
        all.extend(own);
        if instance.explicit.is_some() {
            all.retain(|name, _| {
                given
                    .get(name)
                    .is_none_or(|it| it.exposed().as_str() != Some(""))
            });
        }
        instance.settings = all;
        Ok(instance)
    }

    /// The key of a setting in the stack's configuration.
    pub(crate) fn key(&self, setting: &str) -> String {
        match &self.explicit {
            Some(explicit) => camel_case([&explicit.variable, setting]),
            None => format!("{}:{setting}", self.package.described.name),
        }
    }

    pub(crate) fn token(&self) -> String {
        Token::of_provider(&self.package.described.name)
    }

    /// What messages call it.
    pub(crate) fn name(&self) -> &str {
        self.explicit
            .as_ref()
            .map_or(&self.package.described.name, |it| &it.name)
    }

    pub(crate) async fn configure(&mut self, context: &Context, stack: &Stack) -> Result<()> {
        let urn = stack.urn(&self.token(), self.name());
        let configured = async {
            let request = CheckRequest::new(urn, self.settings.clone());
            let checked = self.bridge.check_config(context, request).await?;
            if !checked.failures.is_empty() {
                let reasons = Vec::from_iter(checked.failures.iter().map(|it| &*it.reason));
                return Err(Error::invalid_argument(reasons.join("\n")));
            }
            let request = ConfigureRequest::new(checked.inputs.clone());
            self.bridge
                .configure(context, request)
                .await
                .map(|()| checked.inputs)
        };
        self.checked = configured.await.map_err(|error| {
            Error::failed_precondition(format!(
                "the provider {} lacks settings, or has wrong ones, so nothing was imported: {error}\n\
                 Give each with `pulumi config set {} <value>`",
                self.name(),
                self.key("Setting").replace("Setting", "<setting>"),
            ))
        })?;
        Ok(())
    }
}

fn hide_credentials(name: &str, value: &mut Value) {
    let name = name.to_lowercase();
    match value {
        Value::String(_)
            if CREDENTIAL_WORDS
                .iter()
                .any(|word| name.contains(word) && !name.starts_with("skip")) =>
        {
            *value = Value::secret(std::mem::take(value));
        }
        Value::Array(elements) => elements
            .iter_mut()
            .for_each(|it| hide_credentials(&name, it)),
        Value::Object(members) => members
            .iter_mut()
            .for_each(|(name, it)| hide_credentials(name, it)),
        _ => {}
    }
}
