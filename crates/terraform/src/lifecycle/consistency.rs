//! Whether the result of an apply is what was planned: unknowns may become anything, and all else
//! must stay. The rules are OpenTofu's, but for how a dynamic value is typed.

use std::collections::{BTreeSet, HashSet};

use super::pairing::{Candidates, Place, Sketch};
use super::violation::Violation;
use crate::value::hash_of;
use crate::{Block, Body, Path, Step, Type, Value};

/// `ty` is the type that `block` implies.
pub(super) fn violations(
    block: &Block,
    ty: &Type,
    planned: &Value,
    actual: &Value,
) -> Vec<Violation> {
    let mut found = Vec::new();
    let slot = Slot {
        ty,
        block: Some(block),
    };
    collect(slot, planned, actual, &Path::default(), &mut found);
    found
}

/// What the schema says of one place.
#[derive(Clone, Copy)]
struct Slot<'a> {
    ty: &'a Type,
    /// Present for a block, or a collection of blocks.
    block: Option<&'a Block>,
}

impl<'a> Slot<'a> {
    /// Inside a dynamic value, the planned type counts.
    fn resolved(self, planned: &'a Value) -> Self {
        match planned {
            Value::Dynamic(ty, value) => Self { ty, block: None }.resolved(value),
            _ => self,
        }
    }

    fn member(self, name: &str) -> Self {
        let Type::Object { attributes, .. } = self.ty else {
            return self.element(0);
        };
        let member = self.block.and_then(|block| block.members.get(name));
        Self {
            ty: attributes.get(name).unwrap_or(&Type::Dynamic),
            block: member.and_then(|member| match &member.body {
                Body::Blocks(nested) => Some(&nested.block),
                _ => None,
            }),
        }
    }

    fn element(self, index: usize) -> Self {
        let ty = match self.ty {
            Type::List(ty) | Type::Set(ty) | Type::Map(ty) => Some(&**ty),
            Type::Tuple(types) => types.get(index),
            _ => None,
        };
        let ty = ty.unwrap_or(&Type::Dynamic);
        Self { ty, ..self }
    }

    /// Whether a null on either side passes for anything on the other.
    fn overlooks_null(self, planned: &Value, actual: &Value) -> bool {
        match self.ty {
            Type::Dynamic => planned.is_null(),
            Type::Object { .. } => false,
            _ => self.block.is_some() && (planned.is_null() || actual.is_null()),
        }
    }
}

/// Reports each mismatch at the deepest place that both values have, outside sets and dynamic values.
fn collect(slot: Slot, planned: &Value, actual: &Value, path: &Path, found: &mut Vec<Violation>) {
    if fulfils(slot, planned, actual) && actual.is_wholly_known() {
        return;
    }
    // What was planned as unknown says nothing of the parts, of which some may be unknown still.
    let is_open = planned.is_unknown();
    match (planned, actual) {
        (Value::Object(_) | Value::Unknown, Value::Object(actuals)) => {
            for (name, actual) in actuals {
                let planned = if is_open {
                    planned
                } else {
                    planned.member(name)
                };
                let path = path.join(Step::Attribute(name.clone()));
                collect(slot.member(name), planned, actual, &path, found);
            }
        }
        (Value::Map(plans), Value::Map(actuals)) if plans.keys().eq(actuals.keys()) => {
            for ((key, planned), actual) in plans.iter().zip(actuals.values()) {
                let path = path.join(Step::Key(key.clone()));
                collect(slot.member(key), planned, actual, &path, found);
            }
        }
        (Value::List(plans), Value::List(actuals)) if plans.len() == actuals.len() => {
            for (index, (planned, actual)) in plans.iter().zip(actuals).enumerate() {
                let path = path.join(Step::Index(index));
                collect(slot.element(index), planned, actual, &path, found);
            }
        }
        _ => found.push(Violation::new(path, problem(planned, actual))),
    }
}

fn problem(planned: &Value, actual: &Value) -> String {
    if !actual.is_wholly_known() {
        "It left a value unknown, which is stored as null".into()
    } else if planned.is_null() || actual.is_null() {
        let (planned, actual) = (planned.kind(), actual.kind());
        format!("It planned {planned}, but returned {actual}")
    } else {
        "It returned another value than it had planned".into()
    }
}

fn fulfils(slot: Slot, planned: &Value, actual: &Value) -> bool {
    let slot = slot.resolved(planned);
    let (planned, actual) = (planned.content(), actual.content());
    if planned.is_unknown() || slot.overlooks_null(planned, actual) {
        return true;
    }
    if let (Some(plans), Some(actuals)) = (planned.elements(), actual.elements()) {
        let mut pairs = plans.iter().zip(actuals).enumerate();
        let is_unordered = matches!(planned, Value::Set(_)) || matches!(actual, Value::Set(_));
        return if is_unordered {
            set_fulfils(slot, plans, actuals)
        } else {
            plans.len() == actuals.len()
                && pairs.all(|(index, (plan, actual))| fulfils(slot.element(index), plan, actual))
        };
    }
    if let (Some(plans), Some(actuals)) = (planned.entries(), actual.entries()) {
        let mut pairs = plans.iter().zip(actuals.values());
        return plans.keys().eq(actuals.keys())
            && pairs.all(|((key, plan), actual)| fulfils(slot.member(key), plan, actual));
    }
    planned == actual
}

/// Each element needs a counterpart on the other side. Elements may merge, but none may appear.
fn set_fulfils(slot: Slot, plans: &[Value], actuals: &[Value]) -> bool {
    let fits = |plan, actual: usize| fulfils(slot.element(plan), &plans[plan], &actuals[actual]);
    // The elements of a tuple have no one type.
    let common = match slot.ty {
        Type::Tuple(_) => slot.element(usize::MAX),
        _ => slot.element(0),
    };
    let [of_plans, of_actuals] = [plans, actuals].map(|elements| {
        Vec::from_iter(elements.iter().map(|element| {
            let mut sketch = Sketch::new();
            add_to_sketch(common, &[element], Place::default(), &mut sketch);
            sketch
        }))
    });
    let mut all_plans = Candidates::new(of_plans.clone());
    let mut all_actuals = Candidates::new(of_actuals.clone());
    let counterpart = |(plan, sketch)| all_actuals.find(sketch, |it| fits(plan, it));
    let made: Option<HashSet<_>> = of_plans.iter().enumerate().map(counterpart).collect();
    // Comparing a pair again would double the work at each level of nested sets.
    made.is_some_and(|made| {
        let was_planned = |(actual, sketch)| {
            made.contains(&actual) || all_plans.find(sketch, |it| fits(it, actual)).is_some()
        };
        actuals.len() <= plans.len() && of_actuals.iter().enumerate().all(was_planned)
    })
}

/// Notes the distinct values that one element has at `place`, in however many nested elements.
/// Those are the same in a plan and its result, even if nested sets reorder or merge.
fn add_to_sketch(slot: Slot, values: &[&Value], place: Place, sketch: &mut Sketch) {
    let is_open = |value: &Value| value.is_unknown() || slot.overlooks_null(value, value);
    if values.is_empty() || values.iter().copied().any(is_open) {
        return;
    }
    match slot.ty {
        Type::Object { attributes, .. } => {
            for name in attributes.keys() {
                let members = Vec::from_iter(values.iter().map(|value| value.member(name)));
                add_to_sketch(slot.member(name), &members, place.join(name), sketch);
            }
        }
        Type::List(_) | Type::Set(_) => {
            let elements = values.iter().filter_map(|it| it.elements()).flatten();
            add_to_sketch(slot.element(0), &Vec::from_iter(elements), place, sketch);
        }
        Type::Map(_) => {
            let maps = Vec::from_iter(values.iter().filter_map(|it| it.entries()));
            let keys = BTreeSet::from_iter(maps.iter().flat_map(|map| map.keys()));
            sketch.insert(place, hash_of(keys));
            let entries = Vec::from_iter(maps.iter().flat_map(|map| map.values()));
            add_to_sketch(slot.element(0), &entries, place.join(0), sketch);
        }
        // A null inside may be untyped, and so stand for anything.
        Type::Dynamic | Type::Tuple(_) if values.iter().any(|it| it.any(&may_change)) => {}
        _ => {
            let distinct = BTreeSet::from_iter(values.iter().map(|value| value.likeness()));
            sketch.insert(place, hash_of(distinct));
        }
    }
}

fn may_change(value: &Value) -> bool {
    value.is_null() || value.is_unknown()
}
