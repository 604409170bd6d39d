//! A random program, edit and provider, and the plan that comes of them.

use std::fmt;

use fastrand::Rng;
use ferrospan_diff::{Change, Diff, Shape};
use ferrospan_property::{Map, Path, Segment, Value};

use super::engine::{Engine, Sides, is_empty};
use super::schema::{Attribute, Author, Mode, Type};

/// How a provider fills in what the program leaves unset.
#[derive(Clone, Debug)]
pub(crate) struct Provider {
    pub default: &'static str,
    pub computed: Value,
    /// Whether it turns unset strings into empty ones.
    pub zeroes: bool,
}

impl Provider {
    pub(crate) fn new() -> Self {
        Self {
            default: "std",
            computed: "auto".into(),
            zeroes: false,
        }
    }

    /// The provider's version of `inputs`, with sets still as the program wrote them.
    pub(crate) fn fill(&self, ty: &Type, inputs: &Map) -> Map {
        let filled = self.fill_value(ty, &Value::Object(inputs.clone()).strip_secrets());
        filled.into_object().expect("an object")
    }

    /// Terraform folds a set's duplicates before the provider sees them.
    fn plan(&self, ty: &Type, inputs: &Map, rng: &mut Rng) -> Map {
        let config = canonical(ty, &Value::Object(inputs.clone()).strip_secrets());
        stored(
            ty,
            &self.fill(ty, config.as_object().expect("an object")),
            rng,
        )
    }

    fn fill_value(&self, ty: &Type, input: &Value) -> Value {
        let mut value = map_children(ty, input, &mut |ty, child| self.fill_value(ty, child));
        if let (Type::Object(attributes), Value::Object(map)) = (ty, &mut value) {
            for attribute in attributes {
                if let Some(filler) = self.filler(attribute) {
                    map.entry(attribute.name.clone()).or_insert(filler);
                }
            }
        }
        value
    }

    fn filler(&self, attribute: &Attribute) -> Option<Value> {
        match (attribute.mode, &attribute.ty) {
            (Mode::Defaulted, _) => Some(self.default.into()),
            (Mode::Computed | Mode::ComputedOnly, _) => Some(self.computed.clone()),
            (Mode::Optional, Type::Text) if self.zeroes => Some("".into()),
            (Mode::Optional, _) => None,
        }
    }
}

pub(crate) fn map_children(
    ty: &Type,
    value: &Value,
    change: &mut dyn FnMut(&Type, &Value) -> Value,
) -> Value {
    let changed = match value.exposed() {
        Value::Array(items) => items
            .iter()
            .map(|item| change(ty.child(&Segment::Wildcard), item))
            .collect(),
        Value::Object(map) => {
            let child = |(key, value): (&String, _)| {
                (key.clone(), change(ty.child(&key.as_str().into()), value))
            };
            Value::Object(map.iter().map(child).collect())
        }
        other => other.clone(),
    };
    changed.secret_if(value.is_secret())
}

/// `value` with `arrange` applied to every set, innermost first.
fn arrange_sets(ty: &Type, value: &Value, arrange: &mut dyn FnMut(&mut Vec<Value>)) -> Value {
    let mut value = map_children(ty, value, &mut |ty, child| arrange_sets(ty, child, arrange));
    if let (Type::Set(_), Value::Array(items)) = (ty, value.exposed_mut()) {
        arrange(items);
    }
    value
}

/// Sets sorted and without known duplicates, so that equal values compare equal.
pub(crate) fn canonical(ty: &Type, value: &Value) -> Value {
    arrange_sets(ty, value, &mut |items| {
        items.sort_by_cached_key(|item| format!("{item:?}"));
        items.dedup_by(|a, b| a == b && !a.contains_unknown());
    })
}

pub(crate) fn shuffled(ty: &Type, map: &Map, rng: &mut Rng) -> Map {
    let value = arrange_sets(ty, &Value::Object(map.clone()), &mut |items| {
        rng.shuffle(items)
    });
    value.into_object().expect("an object")
}

/// What a provider returns: each set without duplicates, in an order of its own.
pub(crate) fn stored(ty: &Type, filled: &Map, rng: &mut Rng) -> Map {
    let distinct = canonical(ty, &Value::Object(filled.clone()));
    shuffled(ty, distinct.as_object().expect("an object"), rng)
}

#[derive(Clone)]
pub(crate) struct World {
    pub ty: Type,
    pub shape: Shape,
    pub legacy: bool,
    pub provider: Provider,
    pub old_inputs: Map,
    pub new_inputs: Map,
    pub prior: Map,
    pub planned: Map,
    /// The prior and planned values in the program's order, where a path can be looked up.
    pub before: Map,
    pub after: Map,
    pub requires_replace: Vec<Path>,
}

impl World {
    pub(crate) fn random(rng: &mut Rng) -> Self {
        let ty = Type::object(rng, 3);
        let (legacy, secrets) = (rng.bool(), rng.u8(..3) == 0);
        let mut author = Author {
            rng,
            empties: !legacy,
            secrets,
            unknowns: false,
        };
        let old_inputs = author.properties(&ty);
        let mut edited = Value::Object(old_inputs.clone());
        author.unknowns = author.rng.u8(..4) == 0;
        for _ in 0..author.rng.u8(..5) {
            author.edit(&ty, &mut edited, false);
        }
        let new_inputs = edited.into_object().expect("an object");

        let provider = Provider {
            default: if rng.u8(..8) == 0 { "new" } else { "std" },
            computed: if rng.u8(..3) == 0 {
                Value::Unknown
            } else {
                "auto".into()
            },
            zeroes: legacy && rng.bool(),
        };
        let before = Provider::new().fill(&ty, &old_inputs);
        let after = provider.fill(&ty, &new_inputs);
        Self {
            shape: ty.shape(),
            prior: stored(&ty, &before, rng),
            planned: provider.plan(&ty, &new_inputs, rng),
            requires_replace: (0..rng.u8(..3)).map(|_| random_path(&ty, rng)).collect(),
            ty,
            legacy,
            provider,
            old_inputs,
            new_inputs,
            before,
            after,
        }
    }

    /// The same world once the program says something else.
    pub(crate) fn replanned(&self, new_inputs: Map, rng: &mut Rng) -> Self {
        let after = self.provider.fill(&self.ty, &new_inputs);
        Self {
            planned: self.provider.plan(&self.ty, &new_inputs, rng),
            after,
            new_inputs,
            ..self.clone()
        }
    }

    pub(crate) fn diff(&self) -> Diff {
        Change::new(&self.shape, &self.prior, &self.planned)
            .inputs(&self.old_inputs, &self.new_inputs)
            .requires_replace(self.requires_replace.clone())
            .legacy_type_system(self.legacy)
            .reveal_values(true)
            .diff()
    }

    pub(crate) fn engine(&self) -> Engine<'_> {
        Engine {
            plain: Sides(&self.prior, &self.new_inputs),
            input_diff: Sides(&self.old_inputs, &self.new_inputs),
            inverted: false,
        }
    }

    pub(crate) fn type_at(&self, path: &[Segment]) -> &Type {
        path.iter().fold(&self.ty, Type::child)
    }

    pub(crate) fn is_sensitive(&self, path: &Path) -> bool {
        let Some((Segment::Key(name), parent)) = path.segments().split_last() else {
            return false;
        };
        self.type_at(parent)
            .attribute(name)
            .is_some_and(|attribute| attribute.sensitive)
    }

    /// The resource's properties without noise or set order.
    pub(crate) fn essence(&self, properties: &Value) -> Value {
        canonical(&self.ty, &essence(&self.ty, properties, &self.provider))
    }

    /// Whether the plan changes the value at `path`, or does not know it.
    pub(crate) fn differs_at(&self, path: &Path) -> bool {
        let [prior, planned] = [&self.before, &self.after].map(|map| {
            path.get_in(&Value::Object(map.clone()))
                .map(|value| canonical(self.type_at(path.segments()), value))
        });
        prior != planned || planned.is_some_and(|planned| planned.contains_unknown())
    }
}

impl fmt::Display for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{:?}", self.ty)?;
        writeln!(
            f,
            "{:?}, legacy {}, replace on {:?}",
            self.provider, self.legacy, self.requires_replace
        )?;
        writeln!(f, "old inputs: {}", brief(&self.old_inputs.clone().into()))?;
        writeln!(f, "new inputs: {}", brief(&self.new_inputs.clone().into()))
    }
}

fn brief(value: &Value) -> String {
    let inner = match value.exposed() {
        Value::Array(items) => format!(
            "[{}]",
            items.iter().map(brief).collect::<Vec<_>>().join(", ")
        ),
        Value::Object(map) => {
            let members: Vec<_> = map
                .iter()
                .map(|(key, value)| format!("{key}: {}", brief(value)))
                .collect();
            format!("{{{}}}", members.join(", "))
        }
        Value::String(text) => text.clone(),
        Value::Number(number) => number.to_string(),
        _ => "?".to_owned(),
    };
    if value.is_secret() {
        format!("secret({inner})")
    } else {
        inner
    }
}

/// A path such as a provider lists, which stops at a set.
fn random_path(mut ty: &Type, rng: &mut Rng) -> Path {
    let mut path = Path::root();
    while path.is_root() || rng.u8(..4) > 0 {
        let segment: Segment = match ty {
            Type::Object(attributes) => attributes[rng.usize(..attributes.len())]
                .name
                .as_str()
                .into(),
            Type::List(_) => rng.usize(..3).into(),
            Type::Map(_) => "a".into(),
            _ => break,
        };
        ty = ty.child(&segment);
        path.push(segment);
    }
    path
}

/// `value` without the noise that a diff may leave out.
fn essence(ty: &Type, value: &Value, provider: &Provider) -> Value {
    let mut value = map_children(ty, value, &mut |ty, child| essence(ty, child, provider));
    if let Value::Object(map) = &mut value {
        map.retain(
            |name, member| match ty.attribute(name).map(|attribute| attribute.mode) {
                Some(Mode::ComputedOnly) => false,
                Some(Mode::Computed) => !provider.computed.is_unknown(),
                Some(Mode::Optional) => !(member.as_str().is_some() && is_empty(member)),
                _ => true,
            },
        );
    }
    value
}
