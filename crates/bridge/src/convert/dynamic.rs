//! Values for attributes of no fixed type, which must tell the provider what type they have.

use ferrospan_property::Value;
use ferrospan_terraform::{self as tf, Type};

use super::to_terraform::scalar;
use crate::shape::Shape;

/// A value's type comes back as JSON that nests twice as deep, and must still be readable.
const MAX_DEPTH: usize = 60;

/// The error says why the value has no Terraform type.
pub(super) fn infer(value: &Value) -> Result<tf::Value, String> {
    if depth(value) > MAX_DEPTH {
        return Err(format!(
            "nests deeper than {MAX_DEPTH} levels, the limit for a value of no fixed type. Flatten it"
        ));
    }
    let (ty, value) = typed(value)
        .map_err(|found| format!("holds {found}, which a Terraform provider cannot take"))?;
    Ok(tf::Value::dynamic(ty, value))
}

fn depth(value: &Value) -> usize {
    match value.exposed() {
        Value::Array(elements) => 1 + elements.iter().map(depth).max().unwrap_or(0),
        Value::Object(entries) => 1 + entries.values().map(depth).max().unwrap_or(0),
        _ => 0,
    }
}

fn typed(value: &Value) -> Result<(Type, tf::Value), &'static str> {
    let value = value.exposed();
    let (ty, shape) = match value {
        Value::Null => return Ok((Type::Dynamic, tf::Value::Null)),
        Value::Unknown => return Ok((Type::Dynamic, tf::Value::Unknown)),
        Value::Array(elements) => return sequence(elements),
        Value::Object(entries) => {
            let (mut types, mut attributes) = (Vec::new(), Vec::new());
            for (key, entry) in entries {
                let (ty, attribute) = typed(entry)?;
                types.push((key.clone(), ty));
                attributes.push((key.clone(), attribute));
            }
            return Ok((
                Type::object(types),
                tf::Value::Object(attributes.into_iter().collect()),
            ));
        }
        Value::Bool(_) => (Type::Bool, Shape::Bool),
        Value::Number(_) => (Type::Number, Shape::Number),
        _ => (Type::String, Shape::String),
    };
    Ok((ty, scalar(&shape, value).ok_or(value.kind())?))
}

/// A list if the elements share a type, as under the Go plugin, whose states record that type.
fn sequence(elements: &[Value]) -> Result<(Type, tf::Value), &'static str> {
    let (types, elements): (Vec<_>, Vec<_>) =
        elements.iter().map(typed).collect::<Result<_, _>>()?;
    let first = types.first().unwrap_or(&Type::Dynamic);
    Ok(if types.iter().all(|ty| ty == first) {
        (
            Type::List(Box::new(first.clone())),
            tf::Value::List(elements),
        )
    } else {
        (Type::Tuple(types), tf::Value::Tuple(elements))
    })
}
