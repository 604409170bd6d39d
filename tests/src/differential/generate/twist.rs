//! What a case has beyond a type and an edit.

use fastrand::Rng;
use ferrospan_property::{Path, Segment};
use serde_json::Value;

use super::shape::SUBJECT;
use super::{edit, one_in, pick};
use crate::UNKNOWN;
use crate::differential::case::{Case, Drift, Interlude, Provider};
use crate::differential::schema::{Field, Kind, Nesting, child};

/// The member that holds a dynamic value or a tuple.
const PAYLOAD: &str = "payload";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Twist {
    Plain,
    Dynamic,
    Tuple,
    Secret,
    Ignored,
    Drift,
    Upgrade,
    Import,
}

impl Twist {
    /// A prime number of them, so that each meets every other axis of the grid.
    const CYCLE: [Self; 11] = [
        Self::Plain,
        Self::Dynamic,
        Self::Drift,
        Self::Secret,
        Self::Plain,
        Self::Tuple,
        Self::Ignored,
        Self::Drift,
        Self::Upgrade,
        Self::Plain,
        Self::Import,
    ];

    pub(super) fn of(fixture: Provider, index: usize) -> Self {
        match Self::CYCLE[index % Self::CYCLE.len()] {
            Self::Dynamic | Self::Tuple if fixture == Provider::Sdk => Self::Plain,
            twist => twist,
        }
    }

    /// Adds to the type, and returns the member to edit.
    pub(super) fn shape(self, resource: &mut Field, rng: &mut Rng) -> &'static str {
        let mut payload = match self {
            Self::Dynamic => Field {
                force_new: one_in(rng, 6),
                sensitive: one_in(rng, 8),
                ..Field::new(Kind::Dynamic)
            },
            Self::Tuple => Field {
                items: (0..rng.u8(1..=4)).map(|_| item(rng)).collect(),
                ..Field::new(Kind::Tuple)
            },
            _ => return SUBJECT,
        };
        if one_in(rng, 3) {
            payload = Field {
                nesting: Some(Nesting::Attribute),
                fields: [(PAYLOAD.into(), payload)].into(),
                ..Field::new(Kind::Object)
            };
        }
        resource.fields.insert(PAYLOAD.into(), payload);
        PAYLOAD
    }

    pub(super) fn complete(self, case: &mut Case, rng: &mut Rng) {
        let members = edit::members(&case.schema, &case.after);
        match self {
            Self::Plain | Self::Dynamic | Self::Tuple => {}
            Self::Secret => {
                let any_index = |step: &Segment| match step {
                    Segment::Index(_) => Segment::Wildcard,
                    key => key.clone(),
                };
                // OpenTofu is told of no secrets, and so would plan no update for a new one.
                let is_old = |path: &Path| !at(&case.before, path.segments()).is_null();
                let path = near_the_edit(case, members.into_iter().filter(is_old).collect(), rng);
                case.secret = path.map(|path| path.segments().iter().map(any_index).collect());
            }
            Self::Ignored => {
                let members = members
                    .into_iter()
                    .filter(|path| can_be_ignored(case, path));
                case.ignored = near_the_edit(case, members.collect(), rng);
            }
            Self::Drift => {
                case.interlude = Interlude::Refresh;
                case.drift = Some(Drift::Generated(rng.u64(..)));
                if rng.bool() {
                    (case.after, case.resolved) = (case.before.clone(), case.before.clone());
                }
            }
            Self::Upgrade => {
                case.interlude = Interlude::Upgrade;
                if let Some(subject) = case.schema.fields.get_mut(SUBJECT) {
                    subject.was = rng.bool().then_some("former_rule");
                }
            }
            Self::Import => case.interlude = Interlude::Import,
        }
    }
}

fn item(rng: &mut Rng) -> Field {
    match pick(
        rng,
        &[
            Kind::String,
            Kind::String,
            Kind::Number,
            Kind::Bool,
            Kind::List,
            Kind::Map,
        ],
    ) {
        kind @ (Kind::List | Kind::Map) => Field::collection(kind, Field::default()),
        kind => Field::new(kind),
    }
}

fn at<'a>(config: &'a Value, path: &[Segment]) -> &'a Value {
    path.iter().fold(config, child)
}

/// One of `paths`, and mostly one whose value is edited.
fn near_the_edit(case: &Case, paths: Vec<Path>, rng: &mut Rng) -> Option<Path> {
    let is_edited =
        |path: &&Path| at(&case.before, path.segments()) != at(&case.after, path.segments());
    let edited = Vec::from_iter(paths.iter().filter(is_edited).cloned());
    let choices = if edited.is_empty() || one_in(rng, 4) {
        paths
    } else {
        edited
    };
    rng.choice(choices)
}

/// OpenTofu has no path into a set, and does not ignore a map that is unknown. The engine needs the
/// member's object on both sides.
fn can_be_ignored(case: &Case, path: &Path) -> bool {
    let mut field = &case.schema;
    let is_addressable = path.segments().iter().all(|step| {
        let is_set = field.kind == Kind::Set;
        field = match step {
            Segment::Key(key) => field.child(key).unwrap_or(field),
            _ => field.element(),
        };
        !is_set
    });
    let parent = &path.segments()[..path.segments().len() - 1];
    let configs = [&case.before, &case.after, &case.resolved];
    let is_unknown_map = field.kind == Kind::Map && at(&case.after, path.segments()) == UNKNOWN;
    is_addressable && !is_unknown_map && configs.iter().all(|config| at(config, parent).is_object())
}
