//! Reads one resource's `change` from the output of `tofu show -json`.

use anyhow::{Result, bail};
use ferrospan_property::Path;
use serde_json::{Value, json};

use crate::UNKNOWN;
use crate::differential::outcome::Action;
use crate::differential::schema::{Field, Kind, elements, keys};

pub(super) fn action(change: &Value) -> Result<Action> {
    let actions: Vec<_> = elements(&change["actions"])
        .iter()
        .filter_map(Value::as_str)
        .collect();
    Ok(match actions[..] {
        ["no-op"] => Action::Same,
        // OpenTofu also updates its own record of which paths are sensitive, with no call to the provider.
        ["update"] if change["before"] == planned(change) => Action::Same,
        ["update"] => Action::Update,
        ["delete", "create"] => Action::Replace,
        _ => bail!("OpenTofu planned {actions:?} for an existing object"),
    })
}

/// The planned value with its unknowns, which the plan lists apart, put back.
pub(super) fn planned(change: &Value) -> Value {
    with_unknowns(&change["after"], &change["after_unknown"])
}

fn with_unknowns(value: &Value, unknown: &Value) -> Value {
    match value {
        _ if *unknown == true => json!(UNKNOWN),
        Value::Array(items) => items
            .iter()
            .enumerate()
            .map(|(i, item)| with_unknowns(item, &unknown[i]))
            .collect(),
        Value::Object(_) => keys(value, unknown)
            .into_iter()
            .map(|key| (key, with_unknowns(&value[key], &unknown[key])))
            .collect(),
        _ => value.clone(),
    }
}

/// The paths that force replacement, in Pulumi's names. The SDK adds `id` to any other.
pub(super) fn replace_paths(schema: &Field, change: &Value) -> Vec<Path> {
    let all = elements(&change["replace_paths"]);
    let causes = all
        .iter()
        .filter(|steps| all.len() == 1 || **steps != json!(["id"]));
    causes.map(|steps| path(schema, elements(steps))).collect()
}

fn path(mut field: &Field, steps: &[Value]) -> Path {
    let mut path = Path::root();
    for step in steps {
        match (field.kind, step.as_str(), step.as_u64()) {
            (Kind::Object, Some(name), _) if field.fields.contains_key(name) => {
                field = &field.fields[name];
                path.push(field.pulumi_name(name));
                continue;
            }
            (Kind::Map, Some(key), _) => path.push(key),
            (Kind::List, _, Some(_)) if field.is_flattened() => {}
            (Kind::List, _, Some(index)) => path.push(index as usize),
            _ => break,
        }
        field = field.element();
    }
    path
}
