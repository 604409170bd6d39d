//! Resources on their way into a stack. Working one out changes nothing.

mod existing;
mod from_state;
mod relative_paths;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use ferrospan_property::{Token, Value};
use ferrospan_provider::{Context, Error, Provider, Result};
use futures_util::{StreamExt, TryStreamExt, stream};

use crate::Stack;
use crate::converter::Imports;
use crate::program::{Names, Program, Resource};
use crate::provider::Instance;

/// How many objects a provider is asked about at once.
const PARALLELISM: usize = 8;

/// The resources to import, the configuration that they need, and the program that declares them.
///
/// It displays as a summary for the user, which has no values.
pub struct Adoption {
    providers: Vec<Instance>,
    resources: Vec<Resource>,
    program: Program,
    schemas: BTreeMap<String, String>,
}

impl Adoption {
    async fn new(
        stack: &Stack,
        providers: Vec<Instance>,
        mut resources: Vec<Resource>,
        names: Names,
    ) -> Result<Self> {
        let mut program = Program::write(stack, &providers, &mut resources, names);
        let tokens = BTreeSet::from_iter(resources.iter().map(|it| it.token.clone()));
        let mut schemas = BTreeMap::new();
        for provider in &providers {
            let schema = provider.bridge.partial_schema(&tokens).await?;
            schemas.insert(provider.package.described.name.clone(), schema);
            provider.bridge.shutdown().await;
            for name in provider
                .copied
                .iter()
                .filter(|_| provider.explicit.is_none())
            {
                let value = provider.checked.get(name).cloned();
                program
                    .config
                    .extend(value.map(|it| (provider.key(name), it)));
            }
        }
        Ok(Self {
            providers,
            resources,
            program,
            schemas,
        })
    }

    /// How many resources the stack lacks.
    pub fn new_count(&self) -> usize {
        self.new_resources().count()
    }

    /// How many resources the program declares, with those that the stack has already.
    pub fn count(&self) -> usize {
        self.resources.len()
    }

    /// What to set in the stack's configuration before the import. Each value is text, or a secret of text.
    pub fn config(&self) -> &[(String, Value)] {
        &self.program.config
    }

    /// The configuration keys that the program needs and only the user can set, each with its purpose.
    pub fn to_fill_in(&self) -> &[(String, String)] {
        &self.program.to_fill_in
    }

    /// The program in PCL, and the schemas that it needs by their packages' names. Neither has a secret.
    pub fn program(&self) -> (String, BTreeMap<String, String>) {
        (self.program.pcl.clone(), self.schemas.clone())
    }

    /// What `pulumi import` is to be given, in a project of this `runtime`.
    pub fn imports(&self, runtime: &str) -> Result<Imports> {
        Imports::new(runtime, &self.providers, self.new_resources())
    }

    fn new_resources(&self) -> impl Iterator<Item = &Resource> {
        self.resources.iter().filter(|it| it.is_new)
    }
}

impl fmt::Display for Adoption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for provider in &self.providers {
            let (copied, own) = provider
                .settings
                .keys()
                .partition(|it| provider.copied.contains(it));
            let list = |source, names: Vec<&String>| {
                let names = Vec::from_iter(names.into_iter().map(String::as_str)).join(", ");
                (!names.is_empty()).then(|| format!("\n    from {source}: {names}"))
            };
            let sources = [list("the stack", own), list("Terraform", copied)]
                .into_iter()
                .flatten();
            match String::from_iter(sources).as_str() {
                "" => writeln!(
                    f,
                    "  use the provider {}, with only its environment",
                    provider.name()
                )?,
                sources => writeln!(
                    f,
                    "  use the provider {}, with settings{sources}",
                    provider.name()
                )?,
            }
        }
        for (key, value) in self.config() {
            writeln!(
                f,
                "  set {key}{}",
                if value.is_secret() { ", encrypted" } else { "" }
            )?;
        }
        for Resource {
            token,
            name,
            address,
            ..
        } in self.new_resources()
        {
            let Token {
                package,
                name: kind,
                ..
            } = Token::parse(token);
            let origin = address
                .as_ref()
                .map(|it| format!(", from {it}"))
                .unwrap_or_default();
            writeln!(f, "  import {package}:{kind} {name}{origin}")?;
        }
        Ok(())
    }
}

impl fmt::Debug for Adoption {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Adoption")
            .field("resources", &self.count())
            .finish_non_exhaustive()
    }
}

/// Configures every provider, or says at once all that they lack.
async fn configure(context: &Context, stack: &Stack, providers: &mut [Instance]) -> Result<()> {
    let lacking = providers.iter().flat_map(|provider| {
        provider
            .missing
            .iter()
            .map(|key| format!("\n  {}: {key}", provider.name()))
    });
    let lacking = String::from_iter(lacking);
    if !lacking.is_empty() {
        return Err(Error::failed_precondition(format!(
            "a state holds no provider settings, and these are needed before anything is imported:{lacking}\n\
             Give each with `pulumi config set <key> <value>`, with --secret for a credential. \
             Set it to \"\" if the provider is to do without"
        )));
    }
    for provider in providers {
        provider.configure(context, stack).await?;
    }
    Ok(())
}

/// Does the `work` for each object, in order, and shows how far it has come.
async fn describe_all<T>(
    context: &Context,
    work: Vec<impl Future<Output = Result<T>>>,
) -> Result<Vec<T>> {
    let count = work.len();
    let done = stream::iter(work).buffered(PARALLELISM).enumerate();
    let shown = done.then(async |(position, outcome)| {
        context
            .status(format!("Describing object {} of {count}", position + 1))
            .await;
        outcome
    });
    shown.try_collect().await
}
