//! The program that declares the adopted resources.

mod links;
mod names;
mod pcl;

use std::collections::BTreeMap;

use ferrospan_property::{Map, Path, Secrets, Segment, Value};

pub(crate) use self::names::{Names, camel_case};
pub(crate) use self::pcl::Program;
use crate::address::{Address, Step};

/// One resource, as the stack is to store it and the program to declare it.
#[derive(Default)]
pub(crate) struct Resource {
    pub(crate) token: String,
    pub(crate) name: String,
    pub(crate) variable: String,
    /// The position of its provider.
    pub(crate) provider: usize,
    pub(crate) id: String,
    /// A value that the user must yet give is unknown.
    pub(crate) inputs: Map,
    pub(crate) unknown_types: BTreeMap<Path, String>,
    pub(crate) outputs: Map,
    /// Whether the stack lacks it.
    pub(crate) is_new: bool,
    /// Where it was in a Terraform state, and the blocks that it depended on.
    pub(crate) address: Option<Address>,
    pub(crate) dependencies: Vec<String>,
    /// The inputs that can be no reference, as paths without indexes.
    pub(crate) constants: Vec<Path>,
    pub(crate) ignore_changes: Vec<Path>,
    pub(crate) protect: bool,
    pub(crate) delete_before_replace: bool,
}

impl Resource {
    fn modules(&self) -> &[Step] {
        self.address.as_ref().map_or(&[], |it| &it.modules)
    }

    fn is_constant(&self, input: &Path) -> bool {
        let keys = input
            .segments()
            .iter()
            .filter(|it| matches!(it, Segment::Key(_)));
        let route = keys.fold(Path::root(), |route, key| route.join(key.clone()));
        self.constants
            .iter()
            .any(|constant| constant.contains(&route))
    }

    /// Terraform marks most copies itself, but not after `nonsensitive`, nor in older releases.
    fn mark_copies(&mut self, secrets: &Secrets) {
        let outputs = self
            .outputs
            .iter_mut()
            .filter(|(key, _)| !key.starts_with("__"));
        let values = self
            .inputs
            .values_mut()
            .chain(outputs.map(|(_, value)| value));
        secrets.mark_copies(&Map::new(), values);
        // An ID is stored in the clear.
        if secrets.is_in(&self.id) {
            self.id = ferrospan_bridge::MISSING_ID.into();
        }
    }
}

/// Each value that holds no other, with its path and whether it lies in a secret.
pub(crate) fn leaves(properties: &Map) -> Vec<(Path, &Value, bool)> {
    let mut found = Vec::new();
    let members = properties
        .iter()
        .map(|(key, it)| (Path::root().join(key.as_str()), it, false));
    let mut pending = Vec::from_iter(members);
    while let Some((path, value, is_secret)) = pending.pop() {
        let is_secret = is_secret || value.is_secret();
        match value.exposed() {
            Value::Array(elements) => {
                pending.extend(
                    elements
                        .iter()
                        .enumerate()
                        .map(|(index, it)| (path.join(index), it, is_secret)),
                );
            }
            Value::Object(members) => {
                pending.extend(
                    members
                        .iter()
                        .map(|(key, it)| (path.join(key.as_str()), it, is_secret)),
                );
            }
            leaf => found.push((path, leaf, is_secret)),
        }
    }
    found
}
