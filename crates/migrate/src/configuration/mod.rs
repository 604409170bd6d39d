//! What a Terraform configuration says that its state does not.

mod files;
mod scope;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use ferrospan_bridge::Configured;
use ferrospan_property as property;
use ferrospan_provider::{Error, Result};
use ferrospan_terraform::{self as tf, source};
use hcl::{Block, Body, Expression};

use self::files::attribute;
use self::scope::Scope;
use crate::Folder;
use crate::address::{Key, ProviderAddress, Step, prefix};

/// Only a module that calls itself goes deeper.
const MAX_MODULE_DEPTH: usize = 32;

const RESOURCE_META_ARGUMENTS: [&str; 7] = [
    "connection",
    "count",
    "depends_on",
    "for_each",
    "lifecycle",
    "provider",
    "provisioner",
];
const PROVIDER_META_ARGUMENTS: [&str; 3] = ["alias", "for_each", "version"];

/// The `resource` and `provider` blocks of a root module, and of all that it calls.
#[derive(Debug, Default)]
pub struct Configuration {
    /// By their addresses.
    pub(crate) resources: HashMap<String, ResourceBlock>,
    /// By their modules' prefix, the provider's type and its alias.
    providers: HashMap<(String, String, Option<String>), ProviderBlock>,
}

#[derive(Debug, Default)]
pub(crate) struct ResourceBlock {
    pub(crate) configured: Configured,
    pub(crate) prevent_destroy: bool,
    /// What it asks for that the program will not do.
    pub(crate) not_carried: Vec<&'static str>,
}

/// Each setting by its Terraform name, with its value if that is known.
pub(crate) type ProviderBlock = BTreeMap<String, Option<tf::Value>>;

impl Configuration {
    /// Reads the files in `folder`. A module that `init` has not installed is left out.
    pub fn read(folder: &Folder) -> Result<Self> {
        let mut configuration = Self::default();
        configuration.add_module(folder.path(), &[], None, &folder.installed_modules()?)?;
        Ok(configuration)
    }

    pub(crate) fn provider(&self, address: &ProviderAddress) -> Option<&ProviderBlock> {
        let modules = prefix(address.modules.iter().map(|it| &it.name));
        let alias = address.alias.as_ref().map(|it| it.name.clone());
        self.providers
            .get(&(modules, address.source.name().to_owned(), alias))
    }

    fn add_module(
        &mut self,
        folder: &Path,
        calls: &[&str],
        call: Option<(&Body, &Scope)>,
        installed: &HashMap<String, PathBuf>,
    ) -> Result<()> {
        if calls.len() > MAX_MODULE_DEPTH {
            let problem = format!(
                "the modules in {} call each other without end",
                folder.display()
            );
            return Err(Error::invalid_argument(problem));
        }
        let blocks = files::read(folder)?;
        let scope = Scope::new(&blocks, call);
        for Block {
            identifier,
            labels,
            body,
        } in &blocks
        {
            let text = |name| Some(scope.value(attribute(body, name)?)?.as_str()?.to_owned());
            match (identifier.as_str(), &labels[..]) {
                ("resource", [type_name, name]) => {
                    let address =
                        format!("{}{}.{}", prefix(calls), type_name.as_str(), name.as_str());
                    self.resources.insert(address, resource(body, &scope));
                }
                ("provider", [name]) => {
                    let mut names = scope.arguments(body);
                    names.retain(|name, _| !PROVIDER_META_ARGUMENTS.contains(&&**name));
                    let settings = names
                        .into_keys()
                        .map(|it| (it.clone(), scope.member(body, &it)));
                    let key = (
                        prefix(calls),
                        provider_type(&blocks, name.as_str()),
                        text("alias"),
                    );
                    self.providers.insert(key, settings.collect());
                }
                ("module", [name]) => {
                    let calls = [calls, &[name.as_str()]].concat();
                    let local =
                        text("source").filter(|it| it.starts_with("./") || it.starts_with("../"));
                    let inner = local
                        .map(|it| folder.join(it))
                        .or_else(|| installed.get(&calls.join(".")).cloned());
                    if let Some(inner) = inner.filter(|it| it.is_dir()) {
                        self.add_module(&inner, &calls, Some((body, &scope)), installed)?;
                    }
                }
                _ => {}
            }
        }
        Ok(())
    }
}

fn resource(body: &Body, scope: &Scope) -> ResourceBlock {
    let nested = |name| body.blocks().filter(move |it| it.identifier() == name);
    let lifecycle = |name| {
        nested("lifecycle")
            .filter_map(|it| attribute(&it.body, name))
            .next_back()
    };
    let mut arguments = scope.arguments(body);
    arguments.retain(|name, _| !RESOURCE_META_ARGUMENTS.contains(&&**name));
    let ignore_changes = match lifecycle("ignore_changes") {
        Some(Expression::Array(paths)) => paths.iter().filter_map(ignored_path).collect(),
        Some(_all) => vec![property::Path::root()],
        None => Vec::new(),
    };
    let unsupported = [
        ("provisioner", nested("provisioner").next().is_some()),
        (
            "replace_triggered_by",
            lifecycle("replace_triggered_by").is_some(),
        ),
    ];
    ResourceBlock {
        configured: Configured {
            arguments,
            ignore_changes,
        },
        // One that depends on a variable is taken as set.
        prevent_destroy: lifecycle("prevent_destroy")
            .is_some_and(|it| scope.value(it) != Some(false.into())),
        not_carried: unsupported
            .into_iter()
            .filter_map(|(name, is_used)| is_used.then_some(name))
            .collect(),
    }
}

/// JSON, and Terraform before 0.12, write each path as a string.
fn ignored_path(expression: &Expression) -> Option<property::Path> {
    let text = match expression {
        Expression::String(text) => text.clone(),
        traversal => traversal.to_string(),
    };
    let mut path = property::Path::root();
    // `rule.0.port` is an old spelling of `rule[0].port`.
    let is_index = |part: &str| part.parse::<usize>().is_ok();
    let respelt = text.split('.').map(|it| {
        if is_index(it) {
            format!("[{it}]")
        } else {
            format!(".{it}")
        }
    });
    let respelt = String::from_iter(respelt);
    let steps =
        Step::parse_all(&text).or_else(|| Step::parse_all(respelt.trim_start_matches('.')))?;
    for Step { name, key } in steps {
        path.push(name);
        match key {
            Some(Key::Index(index)) => path.push(usize::try_from(index).ok()?),
            Some(Key::Text(key)) => path.push(key),
            None => {}
        }
    }
    Some(path)
}

/// The type of the provider that a module calls `local_name`.
fn provider_type(blocks: &[Block], local_name: &str) -> String {
    let settings = blocks.iter().filter(|it| it.identifier() == "terraform");
    let required = settings
        .flat_map(|it| it.body.blocks())
        .filter_map(|it| attribute(&it.body, local_name));
    let mut source = required.filter_map(|requirement| match requirement {
        Expression::Object(members) => members
            .iter()
            .find(|(key, _)| key.to_string().trim_matches('"') == "source"),
        _ => None,
    });
    let address = source
        .next_back()
        .and_then(|(_, it)| Scope::default().value(it)?.as_str()?.parse().ok());
    address.map_or(local_name.into(), |it: source::Address| {
        it.name().to_owned()
    })
}
