//! Generates resource types.

use fastrand::Rng;

use super::{Provider, one_in, pick, value};
use crate::differential::schema::{Field, Kind, Mode, Nesting};

const MAX_DEPTH: usize = 3;
const SCALARS: [Kind; 6] = [
    Kind::String,
    Kind::String,
    Kind::String,
    Kind::Int,
    Kind::Number,
    Kind::Bool,
];

/// The name of the member, at each level, that holds the rest of the chain.
pub(super) const SUBJECT: &str = "cors_rule";
/// The name of the configurable string that every object has beside it.
const LABEL: &str = "label";

/// What the schema says about a field beyond its type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Trait {
    Required,
    Optional,
    Computed,
    Defaulted,
    ForceNew,
    Sensitive,
}

impl Trait {
    pub(super) const ALL: [Self; 6] = [
        Self::Required,
        Self::Optional,
        Self::Computed,
        Self::Defaulted,
        Self::ForceNew,
        Self::Sensitive,
    ];
}

/// Every way to nest containers, outermost first, that a fixture can express. The SDK's maps hold
/// only scalars.
pub(super) fn chains(fixture: Provider) -> Vec<Vec<Kind>> {
    let mut all = vec![Vec::new()];
    let mut next = 0;
    while let Some(chain) = all.get(next).cloned() {
        let ends = fixture == Provider::Sdk && chain.last() == Some(&Kind::Map);
        if chain.len() < MAX_DEPTH && !ends {
            let kinds = [Kind::List, Kind::Set, Kind::Map, Kind::Object];
            all.extend(kinds.map(|kind| [chain.as_slice(), &[kind]].concat()));
        }
        next += 1;
    }
    all
}

pub(super) struct Shaper<'a> {
    sdk: bool,
    rng: &'a mut Rng,
}

impl<'a> Shaper<'a> {
    pub(super) fn new(fixture: Provider, rng: &'a mut Rng) -> Self {
        Self {
            sdk: fixture == Provider::Sdk,
            rng,
        }
    }

    /// A resource whose subject nests as `chain` says, and has `quality` at one of its levels.
    pub(super) fn resource(&mut self, chain: &[Kind], quality: Trait) -> Field {
        let mut resource = self.object(chain, Some(Nesting::Block));
        if !self.give_within(&mut resource, quality) {
            let mut label = Field::new(Kind::String);
            self.give(&mut label, quality);
            resource.fields.insert(LABEL.into(), label);
        }
        self.add_plan_behaviour(&mut resource);
        let id = Field {
            mode: Some(Mode::Computed),
            keep: true,
            ..Field::default()
        };
        resource.fields.insert("id".into(), id);
        resource
    }

    /// An object whose members may be nested at most as richly as `within`.
    fn object(&mut self, chain: &[Kind], within: Option<Nesting>) -> Field {
        let mut object = Field::new(Kind::Object);
        object
            .fields
            .insert(SUBJECT.into(), self.field(chain, within));
        object
            .fields
            .insert(LABEL.into(), self.sibling(Kind::String, within));
        if self.rng.bool() {
            let kind = pick(self.rng, &SCALARS);
            object
                .fields
                .insert("max_age".into(), self.sibling(kind, within));
        }
        if self.has_flags(within) && one_in(self.rng, 3) {
            let keep = self.rng.bool();
            object.fields.insert(
                "arn".into(),
                Field {
                    mode: Some(Mode::Computed),
                    keep,
                    ..Field::default()
                },
            );
        }
        for member in object.fields.values_mut() {
            member.undeclared = within.is_none();
        }
        object
    }

    /// Members of an attribute's object type have no flags, though the SDK keeps some to itself.
    fn has_flags(&self, within: Option<Nesting>) -> bool {
        self.sdk || within.is_some()
    }

    fn sibling(&mut self, kind: Kind, within: Option<Nesting>) -> Field {
        let mut field = Field::new(kind);
        if self.has_flags(within) {
            if one_in(self.rng, 3) {
                let quality = pick(self.rng, &Trait::ALL);
                self.give(&mut field, quality);
            }
            field.ignore_case = kind == Kind::String && one_in(self.rng, 6);
            field.lower_case = kind == Kind::String && self.sdk && one_in(self.rng, 8);
        }
        field
    }

    fn field(&mut self, chain: &[Kind], within: Option<Nesting>) -> Field {
        match chain.split_first() {
            None => Field::new(pick(self.rng, &SCALARS)),
            Some((&kind, rest)) if self.sdk => self.sdk_container(kind, rest, within),
            Some((&kind, rest)) => self.framework_container(kind, rest, within),
        }
    }

    fn sdk_container(&mut self, kind: Kind, rest: &[Kind], within: Option<Nesting>) -> Field {
        // An object is a block of at most one, and only a block can hold a block.
        let needs_block = kind == Kind::Object || rest.contains(&Kind::Object);
        let may_hold_objects = within.is_some() && kind != Kind::Map;
        if !needs_block && (!may_hold_objects || one_in(self.rng, 3)) {
            return Field::collection(kind, self.field(rest, None));
        }
        let nesting = (needs_block || !one_in(self.rng, 4)).then_some(Nesting::Block);
        let mut field = Field {
            nesting,
            ..Field::collection(kind, self.object(rest, nesting))
        };
        if kind == Kind::Object {
            (field.kind, field.max_items) =
                (pick(self.rng, &[Kind::List, Kind::List, Kind::Set]), 1);
        } else if kind == Kind::Set && one_in(self.rng, 4) {
            field.hash_by = Some(LABEL);
        }
        field
    }

    fn framework_container(&mut self, kind: Kind, rest: &[Kind], within: Option<Nesting>) -> Field {
        let (block, attribute) = (Some(Nesting::Block), Some(Nesting::Attribute));
        let nesting = match within {
            Some(Nesting::Block) => pick(self.rng, &[block, block, attribute, attribute, None]),
            Some(Nesting::Attribute) => pick(self.rng, &[attribute, attribute, None]),
            None => None,
        };
        // The fixture's map blocks hold only attributes.
        let inside = if kind == Kind::Map {
            nesting.and(attribute)
        } else {
            nesting
        };
        let field = match kind {
            Kind::Object if nesting == block && self.rng.bool() => Field {
                max_items: 1,
                ..Field::collection(Kind::List, self.object(rest, inside))
            },
            Kind::Object => self.object(rest, inside),
            _ if nesting.is_none() => Field::collection(kind, self.field(rest, None)),
            _ => Field::collection(kind, self.object(rest, inside)),
        };
        Field { nesting, ..field }
    }

    /// Gives a trait to the subject of `object` or to one further in, and says whether any took it.
    fn give_within(&mut self, object: &mut Field, quality: Trait) -> bool {
        let Some(subject) = object.fields.get_mut(SUBJECT) else {
            return false;
        };
        if self.rng.bool() && self.give(subject, quality) {
            return true;
        }
        let within = subject.nesting;
        let inner = match &mut subject.of {
            Some(element) => element,
            None => &mut *subject,
        };
        self.has_flags(within) && self.give_within(inner, quality) || self.give(subject, quality)
    }

    /// Gives a field a trait, unless its fixture has no such thing for that kind of field.
    fn give(&mut self, field: &mut Field, quality: Trait) -> bool {
        let block = field.is_block();
        match quality {
            Trait::Optional => {}
            Trait::ForceNew => field.force_new = true,
            Trait::Sensitive if !block => field.sensitive = true,
            Trait::Required if !(block && field.kind == Kind::Map) => {
                field.mode = Some(Mode::Required);
                field.min_items = block.into();
                if block && field.kind == Kind::Object {
                    field.max_items = 1;
                }
            }
            Trait::Computed if self.sdk || !block => {
                field.mode = Some(Mode::OptionalComputed);
                field.keep = self.rng.bool();
            }
            Trait::Defaulted if field.is_scalar() || !self.sdk && !block => {
                field.default = Some(value::distinct(field, value::present(field, self.rng)));
            }
            _ => return false,
        }
        true
    }

    /// Sometimes adds what a `CustomizeDiff` or `ModifyPlan` does to a whole resource.
    fn add_plan_behaviour(&mut self, resource: &mut Field) {
        let computed = Field {
            mode: Some(Mode::Computed),
            keep: true,
            ..Field::default()
        };
        let tags = Field::collection(Kind::Map, Field::default());
        let (name, field) = match self.rng.u8(..12) {
            0 => (
                "size",
                Field {
                    replace_if_lower: true,
                    ..Field::new(Kind::Int)
                },
            ),
            1 => (
                "revision",
                Field {
                    follows: Some(LABEL),
                    ..computed
                },
            ),
            2 => (
                "zone",
                Field {
                    always_listed: true,
                    ..Field::default()
                },
            ),
            3 => {
                resource.fields.insert("tags".into(), tags.clone());
                (
                    "tags_all",
                    Field {
                        mode: Some(Mode::Computed),
                        merges: Some("tags"),
                        ..tags
                    },
                )
            }
            4 => {
                let kind = pick(self.rng, &[Kind::List, Kind::Set, Kind::Map]);
                (
                    "report",
                    Field {
                        kind,
                        of: tags.of,
                        keep: self.rng.bool(),
                        ..computed
                    },
                )
            }
            _ => return,
        };
        resource.fields.insert(name.into(), field);
    }
}
