//! Finding the project's package for a provider, or choosing one to add.

use std::collections::BTreeMap;

use anyhow::{Context as _, bail, ensure};
use ferrospan_bridge::Parameter;
use ferrospan_migrate::Package;
use ferrospan_property::Token;
use ferrospan_provider::{PackageSpec, Provider, Version};
use ferrospan_terraform::source::{Address, Host, published};

use super::destination::Destination;
use crate::home::pulumi_home;
use crate::install;
use crate::plugin::{Identity, OWN_NAME};
use crate::project::{is_terraform_provider, plugin_name};

/// OpenTofu's registry has the same providers, and is the one that an address means by default.
const TERRAFORMS_HOST: &str = "registry.terraform.io";

impl Destination {
    /// The project's package for `provider`, or else a new one at its `locked` version.
    pub(super) async fn package_for(
        &mut self,
        provider: &Address,
        locked: Option<&BTreeMap<Address, Version>>,
    ) -> anyhow::Result<Package> {
        let declared = self.project.packages()?;
        let mut fitting = Vec::new();
        for (name, spec) in declared
            .iter()
            .filter(|(_, spec)| is_terraform_provider(spec))
        {
            let parameter = Parameter::from_arguments(&spec.parameters)?;
            let remote = parameter.install_request()?.map(|it| it.address);
            if remote.is_some_and(|it| is_same(&it, provider))
                || parameter.local_type().as_deref() == Some(provider.name())
            {
                fitting.push((name != provider.name(), name, spec));
            }
        }
        if let Some((_, name, spec)) = fitting.into_iter().min_by_key(|it| it.0) {
            return self.declared_package(name, spec).await;
        }

        // A state that has been under both tools may have one provider under both hosts.
        let is_added =
            |words: &[String; 2]| words[0].parse().is_ok_and(|it| is_same(&it, provider));
        if let Some((package, _)) = self.new_packages.iter().find(|(_, words)| is_added(words)) {
            return Ok(package.clone());
        }

        let (name, token) = (provider.name(), Token::of_provider(provider.name()));
        let is_taken = declared.contains_key(name)
            || self
                .stack
                .records()
                .iter()
                .any(|it| it.urn.type_token() == token)
            || self
                .new_packages
                .iter()
                .any(|(it, _)| it.described().name == name);
        ensure!(
            !is_taken,
            "the project has another package called {name}. First add the provider under a name of its own:\n  \
             pulumi package add {OWN_NAME} -- {provider} --provider-name tf-{name}"
        );
        let version = locked
            .into_iter()
            .flatten()
            .find(|(it, _)| is_same(it, provider));
        let version = version.map(|(_, version)| published(version).to_string());
        if version.is_none() {
            self.console.say(&format!(
                "warning: no lock file gives the version of {name}, so the newest is taken"
            ));
        }
        let resolve = async |address: String| {
            let parameter = Parameter::from_arguments(&Vec::from_iter(
                [address.clone()].into_iter().chain(version.clone()),
            ))?;
            let package =
                Package::resolve(&self.context, Identity::own().into_plugin(), parameter).await?;
            anyhow::Ok((
                [address, published(&package.described().version).to_string()],
                package,
            ))
        };
        let (words, package) = match resolve(usual_spelling(provider)).await {
            Err(_) if provider.host().as_str() == TERRAFORMS_HOST => {
                resolve(provider.to_string()).await?
            }
            resolved => resolved?,
        };
        self.new_packages.push((package.clone(), words));
        Ok(package)
    }

    /// The project's package that has the resource type `type_name`, and the type's token.
    pub(super) async fn package_with(&self, type_name: &str) -> anyhow::Result<(Package, String)> {
        let mut declared = Vec::from_iter(self.project.packages()?);
        declared.retain(|(_, spec)| is_terraform_provider(spec));
        let is_named = |name: &str| {
            type_name
                .strip_prefix(name)
                .is_some_and(|it| it.starts_with([':', '_']))
        };
        if declared.iter().any(|(name, _)| is_named(name)) {
            declared.retain(|(name, _)| is_named(name));
        }
        let mut problems = String::new();
        for (name, spec) in &declared {
            let package = self.declared_package(name, spec).await?;
            let bridge = package.open(&self.context).await?;
            let token = bridge.resource_token(type_name).await;
            bridge.shutdown().await;
            match token {
                Ok(token) => return Ok((package, token)),
                Err(error) => problems += &format!("{error}\n"),
            }
        }
        bail!(
            "{problems}No package in Pulumi.yaml has {type_name}. Add its provider with `pulumi package add {OWN_NAME} <provider>`"
        )
    }

    async fn declared_package(&self, name: &str, spec: &PackageSpec) -> anyhow::Result<Package> {
        let mut parameter = Parameter::from_arguments(&spec.parameters)?;
        // The words may allow a newer version than the one that the program runs with.
        if let Some(version) = self.project.sdk_version(name) {
            parameter.set_version(&version);
        }
        Ok(Package::resolve(&self.context, plugin_of(spec)?.into_plugin(), parameter).await?)
    }
}

/// The plugin that Pulumi runs for a package.
fn plugin_of(spec: &PackageSpec) -> anyhow::Result<Identity> {
    let name = plugin_name(spec).to_owned();
    let version = spec
        .version
        .as_deref()
        .or(spec.source.split_once('@').map(|(_, it)| it));
    match version.and_then(|it| it.trim_start_matches('v').parse().ok()) {
        Some(version) => Ok(Identity { name, version }),
        None if name == OWN_NAME => Ok(Identity::own()),
        None => install::cached(&pulumi_home()?, &name)?
            .pop()
            .context("run `pulumi install` first"),
    }
}

fn is_same(one: &Address, other: &Address) -> bool {
    usual_spelling(one) == usual_spelling(other)
}

/// Without the host, if that is a public registry.
fn usual_spelling(address: &Address) -> String {
    match address.host().as_str() == TERRAFORMS_HOST || *address.host() == Host::default() {
        true => format!("{}/{}", address.namespace(), address.name()),
        false => address.to_string(),
    }
}
