//! The part of a state that moves.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;

use ferrospan_property::{matches_glob, nearest};
use ferrospan_provider::{Error, Result};
use ferrospan_terraform::source;

use super::{Object, TerraformState};
use crate::address::{Address, prefix};

/// Some of a state's objects.
pub struct Selection<'a> {
    pub(crate) state: &'a TerraformState,
    /// Their positions in the state.
    pub(crate) chosen: Vec<usize>,
    left_out: Vec<String>,
}

impl TerraformState {
    /// The objects that any of `patterns` names, or all if there is none. A pattern is the address of
    /// an object, a resource or a module, in which `*` stands for any text.
    pub fn select(&self, patterns: &[String]) -> Result<Selection<'_>> {
        // A shell takes the quotes off a key.
        let bare = Vec::from_iter(patterns.iter().map(|it| it.replace('"', "")));
        let mut unused = BTreeSet::from_iter(0..patterns.len());
        let mut is_chosen = |address: &Address| {
            let spellings = spellings(address);
            let fits = |place: &usize| spellings.iter().any(|it| matches_glob(&bare[*place], it));
            let fitting = Vec::from_iter((0..bare.len()).filter(fits));
            unused.retain(|place| !fitting.contains(place));
            patterns.is_empty() || !fitting.is_empty()
        };
        let chosen = (0..self.objects.len()).filter(|it| is_chosen(&self.objects[*it].address));
        let chosen = Vec::from_iter(chosen);
        let left_out = self
            .left_out
            .iter()
            .filter(|(address, _)| is_chosen(address));
        let left_out = left_out
            .map(|(address, reason)| format!("{address} {reason}"))
            .collect();

        if let Some(pattern) = unused.first().map(|place| &patterns[*place]) {
            let known =
                BTreeSet::from_iter(self.objects.iter().flat_map(|it| spellings(&it.address)));
            let advice = match nearest(pattern, known.iter().map(String::as_str)) {
                Some(nearest) => format!("Did you mean {nearest}?"),
                None => "`tofu state list` shows the addresses".into(),
            };
            return Err(Error::invalid_argument(format!(
                "the state has no object at {pattern}. {advice}"
            )));
        }
        Ok(Selection {
            state: self,
            chosen,
            left_out,
        })
    }
}

/// The object's address and those of all that encloses it, without quotes.
fn spellings(address: &Address) -> Vec<String> {
    let Address {
        modules,
        type_name,
        instance,
    } = address;
    let resource = format!("{}{type_name}.{}", prefix(modules), instance.name);
    let mut all = vec![address.to_string(), resource, address.block()];
    for (depth, module) in modules.iter().enumerate() {
        let outer = prefix(&modules[..depth]);
        all.extend([
            format!("{outer}module.{module}"),
            format!("{outer}module.{}", module.name),
        ]);
    }
    all.into_iter().map(|it| it.replace('"', "")).collect()
}

impl Selection<'_> {
    pub(crate) fn objects(&self) -> impl Iterator<Item = &Object> {
        self.chosen.iter().map(|place| &self.state.objects[*place])
    }

    /// The providers of the objects.
    pub fn providers(&self) -> BTreeSet<source::Address> {
        self.objects()
            .map(|it| it.provider.source.clone())
            .collect()
    }

    /// A sentence for each object that was asked for and cannot move.
    pub fn left_out(&self) -> &[String] {
        &self.left_out
    }

    /// Whether it has every object of the state.
    pub fn is_whole(&self) -> bool {
        self.chosen.len() == self.state.objects.len()
    }

    /// Instructions that make Terraform forget these objects, and delete none.
    pub fn how_to_forget(&self) -> String {
        let mut sizes = HashMap::<_, usize>::new();
        for object in &self.state.objects {
            *sizes.entry(object.address.block()).or_default() += 1;
        }
        let mut blocks = BTreeMap::<_, Vec<_>>::new();
        for Object { address, .. } in self.objects() {
            blocks.entry(address.block()).or_default().push(address);
        }
        let (mut removals, mut commands) = (String::new(), String::new());
        for (block, addresses) in blocks {
            if sizes.get(&block) == Some(&addresses.len()) {
                removals += &format!(
                    "\nremoved {{\n  from = {block}\n  lifecycle {{\n    destroy = false\n  }}\n}}\n"
                );
                continue;
            }
            for address in addresses {
                commands += &format!(
                    "\ntofu state rm '{}'",
                    address.to_string().replace('\'', r"'\''")
                );
            }
        }
        let advice = [
            (
                "Replace the resources in Terraform's configuration with these blocks, and apply it:\n",
                removals,
            ),
            (
                "Take these instances out of their `count` or `for_each`, and before the next apply run:\n",
                commands,
            ),
        ];
        let advice = advice.iter().filter(|(_, list)| !list.is_empty());
        Vec::from_iter(advice.map(|(heading, list)| format!("{heading}{list}"))).join("\n")
    }
}

impl fmt::Debug for Selection<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list()
            .entries(self.objects().map(|it| it.address.to_string()))
            .finish()
    }
}
