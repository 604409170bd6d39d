//! The proposed new state: the configuration, with the values that the provider chose last time
//! wherever the user leaves a computed attribute unset. SDKv2 providers compare this, and not the
//! configuration, with the prior state, so each rule here decides what they plan.

use super::pairing::{Candidates, Place, Sketch};
use crate::{Block, Body, Member, Nested, Nesting, Type, Value};

/// How many elements of a nested list help to tell set elements apart.
const SKETCHED_ELEMENTS: usize = 4;

pub(super) fn propose(block: &Block, prior: &Value, config: &Value) -> Value {
    if config.is_null() || config.is_unknown() {
        return config.clone();
    }
    let members = block.members.iter().map(|(name, member)| {
        (
            name.clone(),
            propose_member(member, prior.member(name), config.member(name)),
        )
    });
    Value::Object(members.collect())
}

fn propose_member(member: &Member, prior: &Value, config: &Value) -> Value {
    if member.computed && config.is_null() {
        // A value that only the user could have set shows that the user has now removed it.
        let was_removed = member.optional && holds_configured_value(member, prior);
        return if was_removed {
            Value::Null
        } else {
            prior.clone()
        };
    }
    let Some(Nested { block, .. }) = member.nested() else {
        return config.clone();
    };
    let merged = |prior: &Value, config: &Value| match (&member.body, config) {
        // Providers run their plan modifiers only on the members of a known element.
        (Body::Attributes(_), Value::Unknown) => unknown_members(block),
        _ => propose(block, prior, config),
    };
    // In a list or a map, an element with no predecessor stays exactly as it is configured.
    let paired = |prior: Option<&Value>, config: &Value| {
        prior.map_or_else(|| config.clone(), |prior| merged(prior, config))
    };
    let prior_elements = prior.elements().unwrap_or_default();
    match config {
        Value::List(configs) => {
            let configs = configs.iter().enumerate();
            Value::List(
                configs
                    .map(|(index, config)| paired(prior_elements.get(index), config))
                    .collect(),
            )
        }
        Value::Map(configs) => {
            let entry = |(key, config): (&String, _)| {
                (
                    key.clone(),
                    paired(prior.entries().and_then(|priors| priors.get(key)), config),
                )
            };
            Value::Map(configs.iter().map(entry).collect())
        }
        Value::Set(configs) => {
            let ordered = Value::set(prior_elements.to_vec());
            let priors = ordered.elements().unwrap_or_default();
            let sketches = priors.iter().map(|prior| sketch(block, prior, |_, _| true));
            let mut unused = Candidates::new(sketches.collect());
            let proposals = configs.iter().map(|config| {
                // Only a null could derive from an unknown, and that is as good as no predecessor.
                let position = config.entries().and_then(|_| {
                    let wanted = sketch(block, config, |member, value| {
                        !(member.computed && value.is_null())
                    });
                    unused.take(&wanted, |it| could_derive(block, &priors[it], config))
                });
                merged(position.map_or(&Value::Null, |it| &priors[it]), config)
            });
            Value::set(proposals.collect())
        }
        _ => propose(block, prior, config),
    }
}

pub(super) fn unknown_members(block: &Block) -> Value {
    let names = block.members.keys().cloned();
    Value::Object(names.map(|name| (name, Value::Unknown)).collect())
}

fn holds_configured_value(member: &Member, value: &Value) -> bool {
    let Some(Nested { block, .. }) = member.nested() else {
        return false;
    };
    let in_object = |object: &Value| {
        block.members.iter().any(|(name, member)| {
            let value = object.member(name);
            !value.is_null() && (!member.computed || holds_configured_value(member, value))
        })
    };
    match value {
        Value::List(objects) | Value::Set(objects) => objects.iter().any(in_object),
        Value::Map(objects) => objects.values().any(in_object),
        object => in_object(object),
    }
}

/// What [`could_derive`] requires to be the same on both sides, of the members that are `settled`.
fn sketch(block: &Block, element: &Value, settled: fn(&Member, &Value) -> bool) -> Sketch {
    let mut sketch = Sketch::new();
    let mut objects = vec![(block, element, Place::default())];
    while let Some((block, object, place)) = objects.pop() {
        for (name, member) in block.members.iter().filter(|_| object.entries().is_some()) {
            let (value, place) = (object.member(name), place.join(name));
            match member.nested().map(|it| (it.nesting, &it.block)) {
                Some((Nesting::Single | Nesting::Group, block)) => {
                    objects.push((block, value, place));
                }
                Some((Nesting::List, block)) => {
                    let elements = value.elements().into_iter().flatten().enumerate();
                    let first = elements.take(SKETCHED_ELEMENTS);
                    objects.extend(first.map(|(index, it)| (block, it, place.join(index))));
                }
                Some((Nesting::Map, _)) => {}
                Some((Nesting::Set, _)) => sketch.extend([(place, value.likeness())]),
                None => {
                    let is_set = matches!(member.body, Body::Leaf(Type::Set(_)));
                    if is_set || settled(member, value) {
                        sketch.insert(place, value.likeness());
                    }
                }
            }
        }
    }
    sketch
}

/// Whether the provider could have made `prior` from `config` by filling in computed attributes.
fn could_derive(block: &Block, prior: &Value, config: &Value) -> bool {
    if prior.is_null() {
        return true;
    }
    let is_derived = |(name, member): (&String, _)| {
        member_could_derive(member, prior.member(name), config.member(name))
    };
    config.entries().is_some() && block.members.iter().all(is_derived)
}

fn member_could_derive(member: &Member, prior: &Value, config: &Value) -> bool {
    if prior.is_like(config) {
        return true;
    }
    // Sets cannot be paired element by element, so even a computed one must be equal.
    let nested = match &member.body {
        Body::Leaf(Type::Set(_)) => return false,
        Body::Leaf(_) => return member.computed && config.is_null(),
        Body::Attributes(nested) | Body::Blocks(nested) => nested,
    };
    let derives = |prior, config: Option<&Value>| {
        config.is_some_and(|config| could_derive(&nested.block, prior, config))
    };
    match nested.nesting {
        Nesting::Set => false,
        Nesting::Single | Nesting::Group => derives(prior, Some(config)),
        Nesting::List => {
            let configs = config.elements().unwrap_or_default();
            let mut priors = prior.elements().into_iter().flatten().enumerate();
            priors.all(|(index, prior)| derives(prior, configs.get(index)))
        }
        Nesting::Map => {
            let mut priors = prior.entries().into_iter().flatten();
            priors.all(|(key, prior)| derives(prior, config.entries().and_then(|map| map.get(key))))
        }
    }
}
