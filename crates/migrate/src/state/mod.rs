//! A Terraform state's objects.

pub(crate) mod file;
mod selection;

use std::collections::HashSet;
use std::fmt;

use ferrospan_bridge::TerraformObject;
use ferrospan_property::{Map, Value};
use ferrospan_provider::{Error, Result};
use sha2::{Digest, Sha256};

use self::file::{File, MANAGED};
pub use self::selection::Selection;
use crate::address::{Address, ProviderAddress, Step, split_modules};

/// The one resource type of Terraform's own, which no provider serves.
const BUILT_IN: &str = "terraform_data";

/// A Terraform or OpenTofu state.
pub struct TerraformState {
    /// In the order of their addresses.
    pub(crate) objects: Vec<Object>,
    /// What cannot move, and why.
    left_out: Vec<(Address, &'static str)>,
    outputs: Vec<(String, file::Output)>,
}

/// The current object of one instance of a managed resource.
pub(crate) struct Object {
    pub(crate) address: Address,
    pub(crate) provider: ProviderAddress,
    pub(crate) content: TerraformObject,
    /// The addresses of blocks, without keys.
    pub(crate) dependencies: Vec<String>,
    pub(crate) create_before_destroy: bool,
    /// The same in every copy of this state, and different for any other object.
    pub(crate) serial: String,
}

impl TerraformState {
    /// Reads a state file, or what `tofu state pull` prints.
    pub fn parse(bytes: &[u8]) -> Result<Self> {
        let state = File::parse(bytes).and_then(Self::of);
        state
            .map_err(|problem| Error::invalid_argument(format!("cannot read the state: {problem}")))
    }

    fn of(file: File) -> Result<Self, String> {
        let (mut objects, mut left_out, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        for resource in file.resources.iter().filter(|it| it.mode == MANAGED) {
            let module = resource.module.as_deref().filter(|it| !it.is_empty());
            let steps = module.map_or(Some(Vec::new()), Step::parse_all);
            let steps =
                steps.ok_or_else(|| format!("the module of {} is no address", resource.name))?;
            let shared = resource
                .provider
                .as_deref()
                .and_then(ProviderAddress::parse);
            for instance in &resource.instances {
                let address = Address {
                    modules: split_modules(&steps).0,
                    type_name: resource.type_name.clone(),
                    instance: Step {
                        name: resource.name.clone(),
                        key: instance.index_key.clone(),
                    },
                };
                if instance.deposed.is_some() {
                    left_out.push((
                        address,
                        "has a deposed object, which stays behind. `tofu apply` deletes that",
                    ));
                    continue;
                }
                if resource.type_name == BUILT_IN {
                    left_out.push((
                        address,
                        "stays behind, since it is Terraform's own and has no provider",
                    ));
                    continue;
                }
                if !seen.insert(address.clone()) {
                    return Err(format!("it has {address} twice"));
                }
                let provider = instance
                    .provider
                    .as_deref()
                    .map_or(shared.clone(), ProviderAddress::parse);
                let content = instance.object(&resource.type_name);
                let content = content.map_err(|problem| format!("{address} {problem}"))?;
                objects.push(Object {
                    provider: provider
                        .ok_or_else(|| format!("the provider of {address} is no address"))?,
                    serial: serial(&file.lineage, &address),
                    dependencies: instance.dependencies.clone(),
                    create_before_destroy: instance.create_before_destroy,
                    address,
                    content,
                });
            }
        }
        objects.sort_by(|a, b| a.address.cmp(&b.address));
        Ok(Self {
            objects,
            left_out,
            outputs: file.outputs.into_iter().collect(),
        })
    }

    /// The root module's outputs, of which the sensitive ones are secrets.
    pub fn outputs(&self) -> Result<Map> {
        let convert = |(name, output): &(String, file::Output)| {
            let value = ferrospan_property::to_value(&output.value);
            let value: Value = value
                .map_err(|_| Error::failed(format!("Pulumi cannot hold the output {name}")))?;
            Ok((name.clone(), value.secret_if(output.sensitive)))
        };
        self.outputs.iter().map(convert).collect()
    }
}

/// It holds nothing of the object, whose ID may be a secret.
fn serial(lineage: &str, address: &Address) -> String {
    let digest = Sha256::digest(format!("{lineage} {address}"));
    digest[..8]
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect()
}

impl fmt::Debug for TerraformState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut state = f.debug_struct("TerraformState");
        state
            .field("objects", &self.objects.len())
            .finish_non_exhaustive()
    }
}
