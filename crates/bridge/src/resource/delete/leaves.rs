//! A value as its scalars, in which form two objects can be compared across releases of a provider
//! and across processes.

use std::collections::BTreeMap;

use ferrospan_terraform as tf;
use serde::{Deserialize, Serialize};

use crate::ledger::Key;
use crate::shape::{Fields, Mode};

/// A hash of each bool, number and text in a value, by its path.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct Leaves(BTreeMap<String, Key>);

impl Leaves {
    pub(super) fn of(value: &tf::Value) -> Self {
        let mut leaves = Self::default();
        leaves.add("", value);
        leaves
    }

    pub(super) fn chosen_by_server(fields: &Fields, state: &tf::Value) -> Self {
        let mut leaves = Self::default();
        visit_chosen(fields, state, "", &mut |path, value| {
            leaves.add(path, value)
        });
        leaves
    }

    fn add(&mut self, path: &str, value: &tf::Value) {
        let leaf = match value {
            tf::Value::Bool(flag) => flag.to_string(),
            tf::Value::Number(number) => number.to_string(),
            tf::Value::String(text) => text.clone(),
            tf::Value::Dynamic(_, value) => return self.add(path, value),
            _ => return children(path, value).for_each(|(path, child)| self.add(&path, child)),
        };
        if !leaf.is_empty() {
            self.0.insert(path.to_owned(), Key::of([leaf.as_str()]));
        }
    }

    /// The paths at which both have a leaf, and not the same one.
    pub(super) fn differences(&self, other: &Self) -> Vec<String> {
        let differs =
            |(path, leaf): &(&String, &Key)| other.0.get(*path).is_some_and(|it| it != *leaf);
        self.0
            .iter()
            .filter(differs)
            .map(|(path, _)| path.clone())
            .collect()
    }

    pub(super) fn contradict(&self, other: &Self) -> bool {
        !self.differences(other).is_empty()
    }

    pub(super) fn without(mut self, paths: &[String]) -> Self {
        for path in paths {
            self.0.remove(path);
        }
        self
    }

    pub(super) fn key(&self) -> Key {
        let json = serde_json::to_string(&self.0).unwrap_or_default();
        Key::of([json.as_str()])
    }
}

/// Visits each attribute that no program can set, at any depth, apart from the top-level `id`.
pub(super) fn visit_chosen<'v>(
    fields: &Fields,
    value: &'v tf::Value,
    path: &str,
    visit: &mut dyn FnMut(&str, &'v tf::Value),
) {
    if value.elements().is_some() {
        return children(path, value)
            .for_each(|(path, element)| visit_chosen(fields, element, &path, visit));
    }
    for field in fields.iter() {
        let (name, member) = (&field.terraform_name, value.member(&field.terraform_name));
        let path = format!("{path}/{name}");
        match field.shape.fields() {
            _ if member.is_null() || path == "/id" => {}
            _ if field.mode == Mode::Computed => visit(&path, member),
            Some(inner) => visit_chosen(inner, member, &path, visit),
            None => {}
        }
    }
}

fn children<'v>(path: &str, value: &'v tf::Value) -> impl Iterator<Item = (String, &'v tf::Value)> {
    let elements = value.elements().into_iter().flatten().enumerate();
    let elements = elements.map(move |(index, element)| (format!("{path}/{index}"), element));
    let entries = value.entries().into_iter().flatten();
    elements.chain(entries.map(move |(key, entry)| (format!("{path}/{key}"), entry)))
}
