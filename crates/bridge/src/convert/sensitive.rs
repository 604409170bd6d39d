//! A Terraform state's sensitive paths as Pulumi's secrets, and back.

use ferrospan_property::{Map, Value};
use ferrospan_terraform::{self as tf, Step};

use crate::shape::{Collection, Fields, Shape};

/// Makes the value at `steps` a secret. A set's elements have no address, so a set is secret whole.
pub(crate) fn mark_at(fields: &Fields, steps: &[Step], properties: &mut Map) {
    if let [Step::Attribute(name) | Step::Key(name), rest @ ..] = steps
        && let Some(field) = fields.by_terraform_name(name)
        && let Some(value) = properties.get_mut(&field.name)
    {
        mark_inside(&field.shape, rest, value);
    }
}

fn mark_inside(shape: &Shape, steps: &[Step], value: &mut Value) {
    let element = match shape {
        Shape::Array(Collection::List, element) | Shape::Map(element) => Some(&**element),
        Shape::Dynamic | Shape::Tuple(_) => Some(&Shape::Dynamic),
        _ => None,
    };
    let (inner, rest) = match (shape, steps, &mut *value) {
        (_, _, Value::Null | Value::Unknown) => return,
        (Shape::Object(fields), [_, ..], Value::Object(properties)) => {
            return mark_at(fields, steps, properties);
        }
        (Shape::Flattened(Collection::List, block), [Step::Index(_), rest @ ..], only) => {
            return mark_inside(block, rest, only);
        }
        (_, [Step::Index(index), rest @ ..], Value::Array(elements)) if element.is_some() => {
            (elements.get_mut(*index), rest)
        }
        (_, [Step::Attribute(key) | Step::Key(key), rest @ ..], Value::Object(entries))
            if element.is_some() =>
        {
            (entries.get_mut(key), rest)
        }
        _ => return *value = Value::secret(std::mem::take(value)),
    };
    if let Some((shape, inner)) = element.zip(inner) {
        mark_inside(shape, rest, inner);
    }
}

/// The paths in `state` that Terraform would mark, given a configuration as secret as `inputs`.
pub(crate) fn sensitive_paths(fields: &Fields, state: &tf::Value, inputs: &Map) -> Vec<tf::Path> {
    let mut found = Vec::new();
    find_in_object(
        fields,
        state,
        Some(inputs),
        &tf::Path::default(),
        &mut found,
    );
    found
}

fn find_in_object(
    fields: &Fields,
    state: &tf::Value,
    inputs: Option<&Map>,
    path: &tf::Path,
    found: &mut Vec<tf::Path>,
) {
    for field in fields.iter().filter(|field| !field.write_only) {
        let path = path.join(Step::Attribute(field.terraform_name.clone()));
        let input = inputs.and_then(|it| it.get(&field.name));
        match field.secret {
            true => found.push(path),
            false => find(
                &field.shape,
                state.member(&field.terraform_name),
                input,
                path,
                found,
            ),
        }
    }
}

fn find(
    shape: &Shape,
    state: &tf::Value,
    input: Option<&Value>,
    path: tf::Path,
    found: &mut Vec<tf::Path>,
) {
    if input.is_some_and(Value::is_secret) {
        return found.push(path);
    }
    let (elements, earlier) = (state.elements().unwrap_or_default(), found.len());
    let element = match shape {
        Shape::Object(_) if state.is_null() => return,
        Shape::Object(fields) => {
            return find_in_object(
                fields,
                state,
                input.and_then(Value::as_object),
                &path,
                found,
            );
        }
        Shape::Array(_, element) | Shape::Flattened(_, element) | Shape::Map(element) => element,
        _ => &Shape::Dynamic,
    };
    for (index, state) in elements.iter().enumerate() {
        let input = match shape {
            Shape::Flattened(..) => input,
            _ => input.and_then(|it| it.as_array()?.get(index)),
        };
        find(element, state, input, path.join(Step::Index(index)), found);
    }
    let is_map = matches!(shape, Shape::Map(_)) || matches!(state, tf::Value::Map(_));
    for (key, state) in state.entries().into_iter().flatten() {
        let step = if is_map { Step::Key } else { Step::Attribute };
        let input = input.and_then(|it| it.as_object()?.get(key));
        find(element, state, input, path.join(step(key.clone())), found);
    }
    let is_set = matches!(
        shape,
        Shape::Array(Collection::Set, _) | Shape::Flattened(Collection::Set, _)
    );
    if is_set && (found.len() > earlier || input.is_some_and(Value::contains_secret)) {
        found.truncate(earlier);
        found.push(path);
    }
}
