//! Adopting the objects of a Terraform state.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use ferrospan_bridge::{Adopted, Bridge};
use ferrospan_provider::{Context, Error, Result};
use ferrospan_terraform::source;

use super::{Adoption, configure, describe_all};
use crate::address::pulumi_name;
use crate::program::{Names, Resource};
use crate::provider::{Explicit, Instance};
use crate::state::Object;
use crate::{Configuration, Package, Record, Selection, Stack};

impl Adoption {
    /// The selected objects, as they are stored. `packages` has one for each of their providers.
    ///
    /// The program declares them all, so that one may refer to another that an earlier run adopted.
    pub async fn of_state(
        context: &Context,
        stack: &Stack,
        (selection, configuration): (&Selection<'_>, &Configuration),
        packages: &BTreeMap<source::Address, Package>,
    ) -> Result<Self> {
        // The whole state is named, so that a variable does not depend on the selection.
        let objects = &selection.state.objects;
        let mut names = Names::new(objects.iter().map(|it| it.provider.source.name()));
        let used = BTreeSet::from_iter(selection.objects().map(|it| &it.provider));
        let (mut providers, mut positions) = (Vec::new(), BTreeMap::new());
        for address in BTreeSet::from_iter(objects.iter().map(|it| &it.provider)) {
            let explicit = (!address.is_default()).then(|| Explicit {
                name: pulumi_name(&address.steps()),
                variable: names.of_steps(&address.steps()),
            });
            if used.contains(address) {
                let package = packages.get(&address.source);
                let package =
                    package.ok_or_else(|| Error::internal(format!("{address} has no package")))?;
                positions.insert(address, providers.len());
                let block = configuration.provider(address);
                providers.push(Instance::open(context, stack, (package, explicit), block).await?);
            }
        }
        let variables = Vec::from_iter(objects.iter().map(|it| names.of_object(&it.address)));

        let mut tokens = HashMap::new();
        for Object {
            address, provider, ..
        } in selection.objects()
        {
            let provider = positions[provider];
            if let Entry::Vacant(token) = tokens.entry((provider, &address.type_name)) {
                let found = providers[provider]
                    .bridge
                    .resource_token(&address.type_name)
                    .await;
                token.insert(found.map_err(|error| {
                    Error::failed(format!(
                        "{address} cannot be adopted: {error}\nCheck the package's version and its --include in Pulumi.yaml"
                    ))
                })?);
            }
        }
        configure(context, stack, &mut providers).await?;
        warn_of_gaps(context, selection, configuration).await;

        let held = Held::by(stack);
        let work = selection.chosen.iter().map(async |position| {
            let (object, variable) = (&objects[*position], variables[*position].clone());
            let provider = positions[&object.provider];
            let token = tokens[&(provider, &object.address.type_name)].clone();
            let resource = Resource {
                token,
                variable,
                provider,
                ..Resource::default()
            };
            let bridge = &providers[provider].bridge;
            let described = describe(
                context,
                (stack, &held),
                (object, configuration),
                bridge,
                resource,
            );
            described.await.map_err(|error| {
                Error::failed(format!("{} cannot be adopted: {error}", object.address))
            })
        });
        let resources = describe_all(context, work.collect()).await?;
        Self::new(stack, providers, resources, names).await
    }
}

/// The stack's resources, by their serials and by their types and names.
struct Held<'a> {
    by_serial: HashMap<String, &'a Record>,
    by_name: HashMap<(&'a str, &'a str), &'a Record>,
}

impl<'a> Held<'a> {
    fn by(stack: &'a Stack) -> Self {
        let serial = |it: &'a Record| Some((Bridge::serial_of(&it.outputs)?, it));
        Self {
            by_serial: stack.managed().filter_map(serial).collect(),
            by_name: stack
                .managed()
                .map(|it| ((it.urn.type_token(), it.urn.name()), it))
                .collect(),
        }
    }

    /// The record that the stack has of `object`, under whatever name.
    async fn record_of(
        &self,
        object: &Object,
        resource: &Resource,
        bridge: &Bridge,
    ) -> Result<Option<&'a Record>> {
        let adopted = self.by_serial.get(&object.serial);
        let Some(&record) = adopted.or(self.by_name.get(&(&resource.token, &resource.name))) else {
            return Ok(None);
        };
        // Many objects have one ID, such as `none`, so without the serial only equal states will do.
        let is_same = match adopted {
            Some(_) => record.id == resource.id || record.id == ferrospan_bridge::MISSING_ID,
            None => {
                let theirs = bridge
                    .export(&resource.token, &record.inputs, &record.outputs)
                    .await?;
                let ours = bridge
                    .export(&resource.token, &resource.inputs, &resource.outputs)
                    .await?;
                theirs.stored.state == ours.stored.state
            }
        };
        is_same.then_some(Some(record)).ok_or_else(|| {
            Error::failed_precondition(format!(
                "the stack's {} is another object. Rename one of the two, or choose the rest with --only",
                record.urn
            ))
        })
    }
}

/// Completes `resource` from the state and the configuration.
async fn describe(
    context: &Context,
    (stack, held): (&Stack, &Held<'_>),
    (object, configuration): (&Object, &Configuration),
    bridge: &Bridge,
    resource: Resource,
) -> Result<Resource> {
    let block = configuration.resources.get(&object.address.block());
    // The bridge's warnings start with the name.
    let urn = stack.urn(&resource.token, &object.address.to_string());
    let adopted = bridge.adopt(
        context,
        (&urn, &object.serial),
        &object.content,
        block.map(|it| &it.configured),
    );
    let Adopted {
        id,
        inputs,
        unknown_types,
        outputs,
        constants,
        ignore_changes,
        ..
    } = adopted.await?;
    let mut resource = Resource {
        name: object.address.pulumi_name(),
        address: Some(object.address.clone()),
        dependencies: object.dependencies.clone(),
        protect: block.is_some_and(|it| it.prevent_destroy),
        // The next run replaces it, and its successor may need its name.
        delete_before_replace: object.content.stored.tainted && !object.create_before_destroy,
        id,
        inputs,
        unknown_types,
        outputs,
        constants,
        ignore_changes,
        ..resource
    };
    match held.record_of(object, &resource, bridge).await? {
        Some(record) => record.urn.name().clone_into(&mut resource.name),
        None => resource.is_new = true,
    }
    Ok(resource)
}

/// Names what the program will lack.
async fn warn_of_gaps(context: &Context, selection: &Selection<'_>, configuration: &Configuration) {
    let all = HashSet::<_>::from_iter(selection.state.objects.iter().map(|it| it.address.block()));
    let chosen = BTreeSet::from_iter(selection.objects().map(|it| it.address.block()));
    let mut warnings = selection.left_out().to_vec();
    for address in chosen
        .iter()
        .filter(|_| !configuration.resources.is_empty())
    {
        warnings.extend(
            match configuration
                .resources
                .get(address)
                .map(|it| it.not_carried.join(" and "))
            {
                None => Some(format!(
                    "{address} is not in the configuration, so its inputs come from the state alone"
                )),
                Some(none) if none.is_empty() => None,
                Some(features) => Some(format!(
                    "the program will not have the {features} of {address}"
                )),
            },
        );
    }
    let needed = selection.objects().flat_map(|it| &it.dependencies);
    for address in
        BTreeSet::from_iter(needed.filter(|it| all.contains(*it) && !chosen.contains(*it)))
    {
        warnings.push(format!(
            "{address} is not selected, so the program has its values as text, and no edge to it"
        ));
    }
    for warning in warnings {
        context.warn(warning).await;
    }
}
