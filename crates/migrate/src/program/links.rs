//! References and `dependsOn`, from the dependencies that a state records.
//!
//! A state says which `resource` blocks an object depends on, directly or not, but neither on which
//! instances nor through which values. Equal text becomes a reference only along those edges.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use ferrospan_bridge::MISSING_ID;
use ferrospan_property::{Path, Secrets, Segment, Value};

use super::{Resource, leaves};
use crate::address::{Key, Step};

/// Past this many instances of a block, an object depends only on the one that has its own key.
/// Otherwise two large `count`s would make millions of edges.
const MAX_INSTANCES_AWAITED: usize = 100;
/// Shorter text that a provider chose, such as `default`, is often equal by chance.
const MIN_DISTINCTIVE_BYTES: usize = 8;

/// What one resource takes from others, each of which is a position in the program.
#[derive(Default)]
pub(super) struct Links {
    /// For an input, the resource and the output that give it.
    pub(super) references: BTreeMap<Path, (usize, Path)>,
    pub(super) depends_on: BTreeSet<usize>,
}

/// The instances of one block that lie in one module instance.
#[derive(Default)]
struct Instances {
    all: Vec<usize>,
    by_key: HashMap<Option<Key>, Vec<usize>>,
    /// For each text, the outputs that have it. One that several instances share has no owner.
    outputs: HashMap<String, BTreeMap<Path, Option<usize>>>,
    /// Those that their provider made, which any dependent may hold a copy of.
    secrets: Secrets,
}

/// Each resource's position with its links, so ordered that none comes before one that it needs.
///
/// It also makes secret each copy of a secret that a dependency has generated.
pub(super) fn link(resources: &mut [Resource]) -> Vec<(usize, Links)> {
    let graph = Graph::of(resources);
    let mut linked = Vec::new();
    for block in &graph.order {
        for &position in &graph.members[*block] {
            linked.push((position, graph.links(*block, &mut resources[position])));
        }
    }
    linked
}

/// Blocks are known by their numbers.
struct Graph {
    numbers: HashMap<String, usize>,
    members: Vec<Vec<usize>>,
    /// The modules that each block is in, by name.
    modules: Vec<Vec<String>>,
    needs: Vec<BTreeSet<usize>>,
    order: Vec<usize>,
    rank: Vec<usize>,
    instances: HashMap<(usize, Vec<Step>), Instances>,
}

impl Graph {
    fn of(resources: &[Resource]) -> Self {
        let (mut numbers, mut members, mut modules) = (HashMap::new(), Vec::new(), Vec::new());
        for (position, resource) in resources.iter().enumerate() {
            let block = resource
                .address
                .as_ref()
                .map(|it| it.block())
                .unwrap_or_default();
            let number = *numbers.entry(block).or_insert(members.len());
            if number == members.len() {
                members.push(Vec::new());
                modules.push(
                    resource
                        .modules()
                        .iter()
                        .map(|it| it.name.clone())
                        .collect(),
                );
            }
            members[number].push(position);
        }
        let needs = Vec::from_iter(members.iter().map(|members| {
            let named = members.iter().flat_map(|it| &resources[*it].dependencies);
            BTreeSet::from_iter(named.filter_map(|it| numbers.get(it).copied()))
        }));
        let order = dependencies_first(&needs);
        let mut rank = vec![0; order.len()];
        order
            .iter()
            .enumerate()
            .for_each(|(place, block)| rank[*block] = place);

        let mut instances = HashMap::<_, Instances>::new();
        for &block in BTreeSet::from_iter(needs.iter().flatten()) {
            for &position in &members[block] {
                let resource = &resources[position];
                for depth in 0..=resource.modules().len() {
                    let module = resource.modules()[..depth].to_vec();
                    instances
                        .entry((block, module))
                        .or_default()
                        .all
                        .push(position);
                }
            }
        }
        instances.values_mut().for_each(|it| it.index(resources));
        Self {
            numbers,
            members,
            modules,
            needs,
            order,
            rank,
            instances,
        }
    }

    fn links(&self, block: usize, resource: &mut Resource) -> Links {
        // A stale state can have a cycle, whose last edge is left out.
        let needed = resource
            .dependencies
            .iter()
            .filter_map(|it| self.numbers.get(it).copied());
        let mut needed = Vec::from_iter(needed.filter(|it| self.rank[*it] < self.rank[block]));
        needed.sort_by_key(|it| self.rank[*it]);
        let needed = Vec::from_iter(needed.into_iter().filter_map(|other| {
            // Inside an instance of a module, only that instance's resources can be named.
            let names = self.modules[block].iter().zip(&self.modules[other]);
            let shared = names.take_while(|(own, other)| own == other).count();
            Some((
                other,
                self.instances
                    .get(&(other, resource.modules()[..shared].to_vec()))?,
            ))
        }));
        needed
            .iter()
            .for_each(|(_, it)| resource.mark_copies(&it.secrets));

        let (mut links, mut referred) = (Links::default(), HashSet::new());
        for (path, value, is_secret) in leaves(&resource.inputs) {
            let Some(text) = value.as_str().filter(|_| !resource.is_constant(&path)) else {
                continue;
            };
            let offers = needed.iter().flat_map(|(other, instances)| {
                let outputs = instances.outputs.get(&offer_key(text, false)).into_iter();
                let secret = instances
                    .outputs
                    .get(&offer_key(text, true))
                    .filter(|_| is_secret);
                let outputs = outputs.chain(secret).flatten();
                outputs.filter_map(|(output, owner)| {
                    Some((fit(&path, output, text)?, *other, (*owner)?, output))
                })
            });
            // Of equally good ones, the first is the origin and the others have copied it.
            if let Some((_, other, owner, output)) = offers.min_by_key(|it| it.0) {
                referred.insert(other);
                links.references.insert(path, (owner, output.clone()));
            }
        }

        let key = resource
            .address
            .as_ref()
            .and_then(|it| it.instance.key.clone());
        let is_repeated = key.is_some() || resource.modules().iter().any(|it| it.key.is_some());
        let mut implied = HashSet::new();
        for (other, instances) in needed.iter().rev() {
            if implied.contains(other) {
                continue;
            }
            implied.extend(self.needs[*other].iter().copied());
            // One of several instances usually takes its counterpart, and needs no other.
            if is_repeated && referred.contains(other) {
                continue;
            }
            let counterparts = instances
                .by_key
                .get(&key)
                .filter(|_| instances.all.len() > MAX_INSTANCES_AWAITED);
            links
                .depends_on
                .extend(counterparts.unwrap_or(&instances.all));
        }
        for (owner, _) in links.references.values() {
            links.depends_on.remove(owner);
        }
        links
    }
}

impl Instances {
    fn index(&mut self, resources: &[Resource]) {
        let mut generated = Vec::new();
        for &position in &self.all {
            let resource = &resources[position];
            let key = resource
                .address
                .as_ref()
                .and_then(|it| it.instance.key.clone());
            self.by_key.entry(key).or_default().push(position);
            let id = Value::from(resource.id.as_str());
            let id = (resource.id != MISSING_ID).then(|| (Path::root().join("id"), &id));
            generated.extend(
                offered(resource)
                    .filter(|(path, _)| path.get(&resource.inputs).is_none())
                    .map(|it| it.1),
            );
            // Of what the program gave, only a name says which object is meant.
            let is_telling = |(path, value): &(Path, &Value)| match path.get(&resource.inputs) {
                Some(_) => {
                    last_key(path).to_lowercase().ends_with("name")
                        || value.as_str() == Some(&resource.id)
                }
                None => value.as_str() != Some(&resource.id),
            };
            for (path, value) in offered(resource).filter(is_telling).chain(id) {
                if let Some(text) = value.exposed().as_str().filter(|it| !it.is_empty()) {
                    let owners = self
                        .outputs
                        .entry(offer_key(text, value.is_secret()))
                        .or_default();
                    owners
                        .entry(path)
                        .and_modify(|it| *it = None)
                        .or_insert(Some(position));
                }
            }
        }
        self.secrets = Secrets::of(generated).distinctive();
    }
}

/// A secret output may only give an input that is secret already.
fn offer_key(text: &str, is_secret: bool) -> String {
    format!("{}{text}", u8::from(is_secret))
}

/// The top-level outputs, and names one level down, as in Kubernetes's `metadata.name`.
fn offered(resource: &Resource) -> impl Iterator<Item = (Path, &Value)> {
    let outputs = resource
        .outputs
        .iter()
        .filter(|(key, _)| !key.starts_with("__") && *key != "id");
    outputs.flat_map(|(key, value)| {
        let path = Path::root().join(key.as_str());
        let name = value.as_object().and_then(|it| it.get("name"));
        name.map(|it| (path.join("name"), it))
            .into_iter()
            .chain([(path, value)])
    })
}

/// How well an output suits an input that has the same text. The least is best.
fn fit(input: &Path, output: &Path, text: &str) -> Option<u8> {
    let (wanted, offered) = (
        last_key(input).to_lowercase(),
        last_key(output).to_lowercase(),
    );
    match &*offered {
        // Resources that belong together often share a name, without one taking the other's.
        "name" | "id" if wanted == "name" => None,
        _ if wanted.trim_end_matches('s').ends_with(&offered) => Some(0),
        "id" => Some(1),
        "name" => Some(2),
        _ => (text.len() >= MIN_DISTINCTIVE_BYTES).then_some(3),
    }
}

fn last_key(path: &Path) -> &str {
    let mut keys = path.segments().iter().filter_map(|segment| match segment {
        Segment::Key(key) => Some(key.as_str()),
        _ => None,
    });
    keys.next_back().unwrap_or_default()
}

/// A walk without recursion, since a chain may be as long as the state.
fn dependencies_first(needs: &[BTreeSet<usize>]) -> Vec<usize> {
    let (mut order, mut is_seen) = (Vec::new(), vec![false; needs.len()]);
    for start in 0..needs.len() {
        if std::mem::replace(&mut is_seen[start], true) {
            continue;
        }
        let mut way = vec![(start, needs[start].iter())];
        while let Some((block, pending)) = way.last_mut() {
            match pending.find(|it| !is_seen[**it]) {
                Some(&next) => {
                    is_seen[next] = true;
                    way.push((next, needs[next].iter()));
                }
                None => {
                    order.push(*block);
                    way.pop();
                }
            }
        }
    }
    order
}
