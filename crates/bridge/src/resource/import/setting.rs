//! The properties that a program can set, at every depth of an object.

use std::collections::{BTreeMap, BTreeSet};

use ferrospan_property::{Map, Path, Segment, Value};
use ferrospan_terraform as tf;

use super::dynamic::without_nulls;
use crate::convert::{Numbers, to_pulumi_map};
use crate::shape::{Field, Fields, Mode, Shape};

/// One field of one object.
pub(super) struct Setting<'f, 'v> {
    pub(super) field: &'f Field,
    pub(super) place: Path,
    /// The place without indexes or map keys. It holds no data, and outlasts a set's reordering.
    pub(super) route: Path,
    /// Null if the object lacks it.
    pub(super) value: &'v Value,
}

/// How much a value says.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Content {
    /// Null, empty text, an empty collection, or objects with nothing else in them.
    Empty,
    /// `false` or `0`, which is also how SDKv2 reads what was never set.
    Zero,
    Full,
}

/// What tells settings apart across elements.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Key {
    pub(super) route: Path,
    text: String,
}

impl Setting<'_, '_> {
    pub(super) fn content(&self) -> Content {
        match self.value {
            Value::Bool(false) => Content::Zero,
            Value::Number(number) if *number == 0.0 => Content::Zero,
            value if is_empty(&self.field.shape, value) => Content::Empty,
            _ => Content::Full,
        }
    }

    /// Objects have no text, since their members are settings of their own.
    pub(super) fn key(&self) -> Key {
        let text = match &self.field.shape {
            _ if holds_objects(self.field) => String::new(),
            Shape::Dynamic => format!("{:?}", without_nulls(self.value)),
            _ => format!("{:?}", self.value),
        };
        let route = self.route.clone();
        Key { route, text }
    }
}

pub(super) fn holds_objects(field: &Field) -> bool {
    field.shape.fields().is_some()
}

pub(super) fn is_required(field: &Field) -> bool {
    let needs_a_block = field.block.as_ref().is_some_and(|it| it.min_items > 0);
    field.mode == Mode::Required || needs_a_block
}

/// Every field of every object in `properties`, each before its members.
pub(super) fn settings<'f, 'v>(fields: &'f Fields, properties: &'v Map) -> Vec<Setting<'f, 'v>> {
    let mut found = Vec::new();
    let mut objects = vec![(fields, properties, Path::root(), Path::root())];
    while let Some((fields, properties, place, route)) = objects.pop() {
        for field in fields.iter() {
            let name = field.name.as_str();
            let (place, route) = (place.join(name), route.join(name));
            let value = properties.get(name).unwrap_or(&Value::Null);
            if field.is_input() {
                for (fields, object, place) in objects_in(&field.shape, value, place.clone()) {
                    objects.push((fields, object, place, route.clone()));
                }
            }
            found.push(Setting {
                field,
                place,
                route,
                value,
            });
        }
    }
    found
}

fn objects_in<'f, 'v>(
    shape: &'f Shape,
    value: &'v Value,
    place: Path,
) -> Vec<(&'f Fields, &'v Map, Path)> {
    match (shape, value) {
        _ if shape.fields().is_none() => Vec::new(),
        (Shape::Object(fields), Value::Object(object)) => vec![(fields, object, place)],
        (Shape::Array(_, shape) | Shape::Flattened(_, shape), Value::Array(elements)) => elements
            .iter()
            .enumerate()
            .flat_map(|(index, element)| objects_in(shape, element, place.join(index)))
            .collect(),
        (Shape::Flattened(_, block), value) => objects_in(block, value, place),
        (Shape::Map(shape), Value::Object(entries)) => entries
            .iter()
            .flat_map(|(key, entry)| objects_in(shape, entry, place.join(key.as_str())))
            .collect(),
        _ => Vec::new(),
    }
}

fn is_empty(shape: &Shape, value: &Value) -> bool {
    match (shape, value) {
        (_, Value::Null | Value::Unknown) => true,
        (_, Value::String(text)) => text.is_empty(),
        (Shape::Object(fields), Value::Object(object)) => fields.iter().all(|field| {
            let member = object.get(&field.name);
            member.is_none_or(|member| is_empty(&field.shape, member))
        }),
        (Shape::Flattened(_, block), value) => is_empty(block, value),
        (Shape::Array(_, shape), Value::Array(elements)) if shape.fields().is_some() => {
            elements.iter().all(|element| is_empty(shape, element))
        }
        (_, Value::Array(elements)) => elements.is_empty(),
        (_, Value::Object(entries)) => entries.is_empty(),
        _ => false,
    }
}

/// The state as inputs, less what only the server can choose and the blocks of which there are none.
pub(super) fn settable(fields: &Fields, state: &tf::Value) -> Map {
    let all = to_pulumi_map(fields, state, Numbers::Exact);
    let mut inputs = all.clone();
    for Setting {
        field,
        place,
        value,
        ..
    } in settings(fields, &all)
    {
        // SDKv2 gives every type this `id`, and providers that have left it often keep it.
        let is_servers_id = place.segments().len() == 1
            && field.terraform_name == "id"
            && field.mode == Mode::OptionalComputed;
        let is_no_block = field.block.is_some() && value.as_array().is_some_and(<[_]>::is_empty);
        if (!field.is_input() || is_servers_id || is_no_block)
            && let Some(object) = holder(&mut inputs, &place)
        {
            object.remove(&field.name);
        }
    }
    inputs
}

/// The required settings that `inputs` lack.
pub(super) fn lacking<'f, 'v>(fields: &'f Fields, inputs: &'v Map) -> Vec<Setting<'f, 'v>> {
    let mut all = settings(fields, inputs);
    all.retain(|setting| is_required(setting.field) && setting.value.is_null());
    all
}

/// The routes of those settings.
pub(super) fn missing(fields: &Fields, inputs: &Map) -> Vec<Path> {
    let routes = lacking(fields, inputs).into_iter().map(|it| it.route);
    Vec::from_iter(BTreeSet::from_iter(routes))
}

/// The object that has the property at `place`.
pub(super) fn holder<'m>(properties: &'m mut Map, place: &Path) -> Option<&'m mut Map> {
    let Some((Segment::Key(first), way)) = place.segments().split_last()?.1.split_first() else {
        return Some(properties);
    };
    let mut value = properties.get_mut(first)?;
    for segment in way {
        value = match (value, segment) {
            (Value::Object(entries), Segment::Key(key)) => entries.get_mut(key)?,
            (Value::Array(elements), Segment::Index(index)) => elements.get_mut(*index)?,
            _ => return None,
        };
    }
    match value {
        Value::Object(object) => Some(object),
        _ => None,
    }
}

/// How often each setting occurs in a state or a plan. Unlike the value, it needs no pairing of elements.
#[derive(PartialEq)]
pub(super) struct Tally(BTreeMap<Key, usize>);

impl Tally {
    /// Counts the known inputs for which `counts` holds.
    pub(super) fn of(fields: &Fields, properties: &Map, counts: impl Fn(&Setting) -> bool) -> Self {
        let mut tally = BTreeMap::new();
        for setting in settings(fields, properties) {
            let Setting { field, value, .. } = setting;
            if field.is_input() && !value.is_null() && !value.is_unknown() && counts(&setting) {
                *tally.entry(setting.key()).or_default() += match holds_objects(field) {
                    true => objects_in(&field.shape, value, Path::root()).len(),
                    false => 1,
                };
            }
        }
        tally.retain(|_, count| *count > 0);
        Self(tally)
    }

    pub(super) fn differences(&self, after: &Self) -> BTreeSet<Difference> {
        let keys = self.0.keys().chain(after.0.keys());
        let keys = keys.filter(|key| self.0.get(key) != after.0.get(key));
        keys.map(|key| Difference {
            key: key.clone(),
            is_loss: self.0.get(key) > after.0.get(key),
        })
        .collect()
    }
}

/// A setting that occurs less often, or more often, than it did.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Difference {
    pub(super) key: Key,
    pub(super) is_loss: bool,
}
