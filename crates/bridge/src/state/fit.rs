//! Whether stored state could be that of a given type.

use ferrospan_terraform::{self as tf, Type, Value};

/// How well a state agrees with a schema, counted in top-level attributes that hold something.
pub(crate) struct Fit {
    attributes: usize,
    /// Those that the schema has no place for.
    unplaced: usize,
    lacks_required: bool,
}

impl Fit {
    pub(crate) fn of(state: &Value, block: &tf::Block) -> Self {
        let ty = block.implied_type();
        let held = state.entries().into_iter().flatten();
        let held: Vec<_> = held.filter(|(_, value)| !is_blank(value)).collect();
        let is_unplaced = |(name, value): &&(&String, &Value)| !has_place(&ty, name, value);
        let mut members = block.members.iter();
        Self {
            attributes: held.len(),
            unplaced: held.iter().filter(is_unplaced).count(),
            lacks_required: members.any(|(name, member)| {
                member.required && !member.write_only && state.member(name).is_null()
            }),
        }
    }

    /// The type could hold this state, and lose nothing of it.
    pub(crate) fn is_whole(&self) -> bool {
        self.unplaced == 0 && !self.lacks_required
    }

    /// More is amiss than a new release of a provider usually changes.
    pub(crate) fn is_poor(&self) -> bool {
        self.unplaced * 3 > self.attributes || (self.unplaced > 0 && self.lacks_required)
    }
}

fn has_place(object: &Type, name: &str, value: &Value) -> bool {
    let Type::Object { attributes, .. } = object else {
        return false;
    };
    attributes.get(name).is_some_and(|ty| conforms(value, ty))
}

/// Stored state is JSON, so a list may stand for a set and a map for an object.
fn conforms(value: &Value, ty: &Type) -> bool {
    match (ty, value.elements(), value.entries()) {
        _ if value.is_null() => true,
        (Type::Dynamic, ..) => true,
        (Type::List(ty) | Type::Set(ty), Some(elements), _) => {
            elements.iter().all(|element| conforms(element, ty))
        }
        (Type::Tuple(types), Some(elements), _) => {
            let mut pairs = elements.iter().zip(types);
            types.len() == elements.len() && pairs.all(|(element, ty)| conforms(element, ty))
        }
        (Type::Map(ty), _, Some(entries)) => entries.values().all(|entry| conforms(entry, ty)),
        (Type::Object { .. }, _, Some(entries)) => entries
            .iter()
            .all(|(name, value)| is_blank(value) || has_place(ty, name, value)),
        (Type::String, None, None) => true,
        (Type::Number, ..) => matches!(value, Value::Number(_)),
        (Type::Bool, ..) => matches!(value, Value::Bool(_)),
        _ => false,
    }
}

/// SDKv2 stores a zero value for much that was never set.
fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) => true,
        Value::String(text) => text.is_empty(),
        Value::Number(number) => number.to_f64() == 0.0,
        _ => {
            value.elements().is_some_and(<[_]>::is_empty)
                || value.entries().is_some_and(|entries| entries.is_empty())
        }
    }
}
