//! Random schemas, inputs that fit them, and edits to those.

use fastrand::Rng;
use ferrospan_diff::{Member, Shape};
use ferrospan_property::{Map, Segment, Value};

/// Every string and map key inside a secret starts with this.
pub(crate) const MARKER: &str = "hush";

#[derive(Clone, Debug)]
pub(crate) enum Type {
    Text,
    Number,
    List(Box<Type>),
    Set(Box<Type>),
    Map(Box<Type>),
    Object(Vec<Attribute>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Mode {
    Optional,
    /// With a default that the schema does not show.
    Defaulted,
    Computed,
    ComputedOnly,
}

#[derive(Clone, Debug)]
pub(crate) struct Attribute {
    pub name: String,
    pub ty: Type,
    pub mode: Mode,
    pub sensitive: bool,
}

impl Type {
    pub(crate) fn random(rng: &mut Rng, depth: u8) -> Self {
        match rng.u8(..if depth == 0 { 2 } else { 9 }) {
            0 => Self::Text,
            1 => Self::Number,
            2 | 3 => Self::List(Box::new(Self::random(rng, depth - 1))),
            4 | 5 => Self::Set(Box::new(Self::random(rng, depth - 1))),
            6 => Self::Map(Box::new(Self::random(rng, depth - 1))),
            7 => Self::Set(Box::new(Self::object(rng, depth - 1))),
            _ => Self::object(rng, depth - 1),
        }
    }

    pub(crate) fn object(rng: &mut Rng, depth: u8) -> Self {
        let attribute = |index| {
            let modes = [Mode::Defaulted, Mode::Computed, Mode::ComputedOnly];
            let mode = modes
                .get(rng.usize(..7))
                .copied()
                .filter(|_| index > 0)
                .unwrap_or(Mode::Optional);
            let ty = if mode == Mode::Optional {
                Self::random(rng, depth)
            } else {
                Self::Text
            };
            Attribute {
                name: format!("m{index}"),
                ty,
                mode,
                sensitive: rng.u8(..30) == 0,
            }
        };
        Self::Object((0..3).map(attribute).collect())
    }

    pub(crate) fn shape(&self) -> Shape {
        match self {
            Self::Text => Shape::String,
            Self::Number => Shape::Number,
            Self::List(element) => Shape::list(element.shape()),
            Self::Set(element) => Shape::set(element.shape()),
            Self::Map(element) => Shape::map(element.shape()),
            Self::Object(attributes) => Shape::object(attributes.iter().map(|attribute| {
                let member = Member::new(attribute.ty.shape());
                let member = if attribute.sensitive {
                    member.secret()
                } else {
                    member
                };
                let member = match attribute.mode {
                    Mode::Computed => member.computed(),
                    Mode::ComputedOnly => member.computed_only(),
                    _ => member,
                };
                (attribute.name.clone(), member)
            })),
        }
    }

    pub(crate) fn attribute(&self, name: &str) -> Option<&Attribute> {
        let Self::Object(attributes) = self else {
            return None;
        };
        attributes.iter().find(|attribute| attribute.name == name)
    }

    pub(crate) fn child(&self, segment: &Segment) -> &Self {
        match (self, segment) {
            (Self::List(element) | Self::Set(element) | Self::Map(element), _) => element,
            (_, Segment::Key(name)) => &self.attribute(name).expect("a path follows the schema").ty,
            _ => self,
        }
    }
}

/// Writes programs. Its alphabet is small, so that duplicates and near misses are common.
pub(crate) struct Author<'r> {
    pub rng: &'r mut Rng,
    /// Whether to write empty collections, which a legacy provider would not tell from null.
    pub empties: bool,
    pub secrets: bool,
    pub unknowns: bool,
}

impl Author<'_> {
    pub(crate) fn properties(&mut self, ty: &Type) -> Map {
        self.plain(ty, false).into_object().expect("an object")
    }

    pub(crate) fn value(&mut self, ty: &Type, hidden: bool) -> Value {
        let secret = self.secrets && self.rng.u8(..20) == 0;
        let unknown = self.unknowns && self.rng.u8(..6) == 0;
        if unknown {
            Value::Unknown
        } else {
            self.plain(ty, hidden || secret)
        }
        .secret_if(secret)
    }

    fn plain(&mut self, ty: &Type, hidden: bool) -> Value {
        let len = self.rng.usize(usize::from(!self.empties)..4);
        match ty {
            Type::Text => self.word(hidden).into(),
            Type::Number => self.rng.i32(1..5).into(),
            Type::List(element) | Type::Set(element) => {
                (0..len).map(|_| self.value(element, hidden)).collect()
            }
            Type::Map(element) => Value::Object(
                (0..len)
                    .map(|_| (self.word(hidden), self.value(element, hidden)))
                    .collect(),
            ),
            Type::Object(attributes) => Value::Object(
                attributes
                    .iter()
                    .filter_map(|attribute| self.member(attribute, hidden))
                    .collect(),
            ),
        }
    }

    fn member(&mut self, attribute: &Attribute, hidden: bool) -> Option<(String, Value)> {
        let set = attribute.mode != Mode::ComputedOnly && self.rng.u8(..4) > 0;
        set.then(|| {
            (
                attribute.name.clone(),
                self.value(&attribute.ty, hidden || attribute.sensitive),
            )
        })
    }

    fn word(&mut self, hidden: bool) -> String {
        let word = ["a", "b", "c.d", "e\"f"][self.rng.usize(..4)];
        format!("{}{word}", if hidden { MARKER } else { "" })
    }

    /// Adds, removes, replaces, moves or repeats one thing somewhere in `value`.
    pub(crate) fn edit(&mut self, ty: &Type, value: &mut Value, hidden: bool) {
        let hidden = hidden || value.is_secret();
        match (ty, value.exposed_mut()) {
            (Type::List(element) | Type::Set(element), Value::Array(items)) => {
                let at = self.rng.usize(..=items.len());
                match self.rng.u8(..8) {
                    0 if at < items.len() && (self.empties || items.len() > 1) => {
                        drop(items.remove(at))
                    }
                    1 => self.rng.shuffle(items),
                    2 if at < items.len() => items.push(items[at].clone()),
                    3..7 if at < items.len() => self.edit(element, &mut items[at], hidden),
                    _ => items.insert(at, self.value(element, hidden)),
                }
            }
            (Type::Map(element), Value::Object(map)) => {
                let (key, removable) = (self.word(hidden), self.empties || map.len() > 1);
                match map.get_mut(&key) {
                    Some(_) if removable && self.rng.bool() => drop(map.remove(&key)),
                    Some(value) => self.edit(element, value, hidden),
                    None => drop(map.insert(key, self.value(element, hidden))),
                }
            }
            (Type::Object(attributes), Value::Object(map)) => {
                let attribute = &attributes[self.rng.usize(..attributes.len())];
                match map.get_mut(&attribute.name) {
                    Some(_) if self.rng.u8(..6) == 0 => drop(map.remove(&attribute.name)),
                    Some(value) => self.edit(&attribute.ty, value, hidden || attribute.sensitive),
                    None => map.extend(self.member(attribute, hidden)),
                }
            }
            (_, scalar) => *scalar = self.value(ty, hidden),
        }
    }
}
