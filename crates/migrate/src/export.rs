//! A stack's bridged resources as a Terraform state.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use base64::prelude::{BASE64_STANDARD, Engine};
use ferrospan_bridge::{Bridge, Parameter, Plugin};
use ferrospan_property::{Token, Urn, Value};
use ferrospan_provider::{Context, Error, Provider, Result, SubPackage};
use ferrospan_terraform::TERRAFORM_VERSION;

use crate::address::{Address, Key, ProviderAddress, Step, prefix};
use crate::state::file::{self, File, MANAGED, VERSION};
use crate::{Package, Record};

/// A state file's text, which holds secrets in the clear.
#[non_exhaustive]
pub struct Exported {
    /// Format 4.
    pub json: String,
    /// How many objects it has.
    pub count: usize,
}

/// Writes the resources among `records` whose providers are Terraform's, and warns of each other one.
/// `plugin` opens every package that one of the `plugin_names` has served.
pub async fn export(
    context: &Context,
    records: &[Record],
    plugin: &Plugin,
    plugin_names: &[&str],
) -> Result<Exported> {
    let mut providers = HashMap::new();
    for record in records {
        if let Some(described) = package_of(record, plugin_names) {
            let package = Package {
                plugin: plugin.clone(),
                described,
            };
            providers.insert(record.reference(), open(context, record, &package).await?);
        }
    }

    let mut resources = Resources::default();
    // For each URN, the blocks that stand for it: its own, or those that it depends on.
    let mut blocks = HashMap::<&Urn, BTreeSet<String>>::new();
    let mut placed = HashMap::<&Urn, Address>::new();
    let (old, current): (Vec<_>, Vec<_>) = records.iter().partition(|it| it.delete);
    for (position, record) in current.into_iter().chain(old).enumerate() {
        let needed = record
            .dependencies()
            .filter_map(|urn| blocks.get(urn))
            .flatten();
        let mut needed = BTreeSet::from_iter(needed.cloned());
        let exists = record.custom && !record.external && !record.pending_replacement;
        let Some((bridge, provider)) = providers.get(&record.provider).filter(|_| exists) else {
            if exists && Token::parse(record.urn.type_token()).package != "pulumi" {
                context
                    .warn(format!(
                        "{} is left out, since its provider is not Terraform's",
                        record.urn
                    ))
                    .await;
            }
            blocks.insert(&record.urn, needed);
            continue;
        };
        let failure = |cause: &dyn std::fmt::Display| {
            Error::failed(format!("cannot export {}: {cause}", record.urn))
        };
        let object = bridge
            .export(record.urn.type_token(), &record.inputs, &record.outputs)
            .await;
        let mut object = object.map_err(|it| failure(&it))?;
        object.stored.tainted |= record.taint;
        let successor = placed
            .get(&record.urn)
            .filter(|it| record.delete && it.type_name == object.type_name);
        let address = successor
            .cloned()
            .unwrap_or_else(|| resources.free_address(&object.type_name, record.urn.name()));

        let mut instance = file::Instance::of(object).map_err(|it| failure(&it))?;
        needed.remove(&address.block());
        instance.dependencies = needed.into_iter().collect();
        instance.deposed = record.delete.then(|| format!("{position:08x}"));
        instance.provider = Some(provider.to_string());
        resources.add(&address, instance);
        blocks
            .entry(&record.urn)
            .or_default()
            .insert(address.block());
        placed.entry(&record.urn).or_insert(address);
    }
    for (bridge, _) in providers.values() {
        bridge.shutdown().await;
    }
    resources.finish()
}

/// The package that a provider's record was parameterized into.
fn package_of(record: &Record, plugin_names: &[&str]) -> Option<SubPackage> {
    let token = Some(Token::parse(record.urn.type_token())).filter(|it| it.is_provider())?;
    let internal = record.inputs.get("__internal")?.as_object()?;
    let text = |value: Option<&Value>| Some(value?.as_str()?.to_owned());
    text(internal.get("name")).filter(|it| plugin_names.contains(&&**it))?;
    let value = BASE64_STANDARD
        .decode(text(internal.get("parameterization"))?)
        .ok()?;
    Some(SubPackage::new(
        token.name,
        text(record.inputs.get("version"))?.parse().ok()?,
        value,
    ))
}

async fn open(
    context: &Context,
    record: &Record,
    package: &Package,
) -> Result<(Bridge, ProviderAddress)> {
    let parameter = Parameter::from_value(&package.described.value)?;
    let source = match parameter.install_request()? {
        Some(request) => request.address,
        None => {
            let name = parameter.local_type().unwrap_or_default().replace('_', "-");
            let implied = name.parse().map_err(Error::invalid_argument)?;
            let warning = format!(
                "{name} is a local file, so the state calls it {implied}. `tofu state replace-provider` changes that"
            );
            context.warn(warning).await;
            implied
        }
    };
    // Only a provider that the program declares has a parent.
    let address = match record.urn.name().starts_with("default") && record.parent.is_none() {
        true => ProviderAddress {
            source,
            modules: Vec::new(),
            alias: None,
        },
        false => ProviderAddress::of_pulumi_name(source, record.urn.name()),
    };
    Ok((package.open(context).await?, address))
}

/// The state's resources, by their addresses without an instance's key.
#[derive(Default)]
struct Resources(BTreeMap<Address, (BTreeSet<Option<Key>>, Vec<file::Instance>)>);

impl Resources {
    /// The address that `name` stands for, unless another object has it or has a key of another kind.
    fn free_address(&self, type_name: &str, name: &str) -> Address {
        let mut modules = Step::of_pulumi_name(name);
        let instance = modules.pop().unwrap_or_else(|| Step::named(name));
        let mut address = Address {
            modules,
            type_name: type_name.to_owned(),
            instance,
        };
        let kind = |key: &Option<Key>| key.as_ref().map(std::mem::discriminant);
        let is_free = |address: &Address| {
            let key = &address.instance.key;
            self.0.get(&keyless(address)).is_none_or(|(keys, _)| {
                !keys.contains(key) && keys.first().map(kind) == Some(kind(key))
            })
        };
        let (stem, mut number) = (address.instance.name.clone(), 1);
        while !is_free(&address) {
            number += 1;
            address.instance.name = format!("{stem}_{number}");
        }
        address
    }

    fn add(&mut self, address: &Address, mut instance: file::Instance) {
        instance.index_key.clone_from(&address.instance.key);
        let (keys, instances) = self.0.entry(keyless(address)).or_default();
        keys.insert(instance.index_key.clone());
        instances.push(instance);
    }

    fn finish(self) -> Result<Exported> {
        let resources = self.0.into_iter().map(|(address, (_, mut instances))| {
            // Only OpenTofu gives each instance its own provider, and only one with a key.
            let providers =
                BTreeSet::from_iter(instances.iter().filter_map(|it| it.provider.clone()));
            let has_key = |it: &String| {
                ProviderAddress::parse(it)
                    .is_some_and(|it| it.alias.is_some_and(|it| it.key.is_some()))
            };
            let shared = providers
                .first()
                .filter(|it| providers.len() == 1 && !has_key(it))
                .cloned();
            instances
                .iter_mut()
                .for_each(|it| drop(it.provider.take_if(|_| shared.is_some())));
            file::Resource {
                module: prefix(&address.modules)
                    .strip_suffix('.')
                    .map(str::to_owned),
                mode: MANAGED.into(),
                type_name: address.type_name,
                name: address.instance.name,
                provider: shared,
                instances,
            }
        });
        let file = File {
            version: VERSION,
            terraform_version: TERRAFORM_VERSION.into(),
            serial: 1,
            lineage: lineage()?,
            resources: resources.collect(),
            ..File::default()
        };
        Ok(Exported {
            count: file.resources.iter().map(|it| it.instances.len()).sum(),
            json: serde_json::to_string_pretty(&file).map_err(Error::internal)? + "\n",
        })
    }
}

fn keyless(address: &Address) -> Address {
    let mut address = address.clone();
    address.instance.key = None;
    address
}

/// Random, in the form of a UUID.
fn lineage() -> Result<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(Error::internal)?;
    let hex = format!("{:032x}", u128::from_le_bytes(bytes));
    Ok([
        &hex[..8],
        &hex[8..12],
        &hex[12..16],
        &hex[16..20],
        &hex[20..],
    ]
    .join("-"))
}

impl std::fmt::Debug for Exported {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Exported")
            .field("count", &self.count)
            .finish_non_exhaustive()
    }
}
