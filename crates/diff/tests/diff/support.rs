//! A short notation for shapes, values and plans.

use ferrospan_diff::{Change, Diff, Member, Shape};
use ferrospan_property::{Map, Path, Value};
use serde_json::Value as Json;

/// JSON in which `"?"` is unknown, `{"$": value}` is a secret, and `'` stands for `"`.
pub(crate) fn map(text: &str) -> Map {
    let json = serde_json::from_str(&text.replace('\'', "\"")).expect(text);
    value(json).into_object().expect("a map")
}

fn value(json: Json) -> Value {
    match json {
        Json::Null => Value::Null,
        Json::Bool(value) => value.into(),
        Json::Number(number) => number.as_f64().into(),
        Json::String(text) if text == "?" => Value::Unknown,
        Json::String(text) => text.into(),
        Json::Array(items) => items.into_iter().map(value).collect(),
        Json::Object(mut map) => match map.remove("$") {
            Some(secret) => Value::secret(value(secret)),
            None => Value::Object(
                map.into_iter()
                    .map(|(key, json)| (key, value(json)))
                    .collect(),
            ),
        },
    }
}

pub(crate) fn paths(texts: &[&str]) -> Vec<Path> {
    texts.iter().map(|text| text.parse().expect(text)).collect()
}

pub(crate) fn text() -> Member {
    Member::new(Shape::String)
}

pub(crate) fn number() -> Member {
    Member::new(Shape::Number)
}

pub(crate) fn tags() -> Member {
    Member::new(Shape::map(Shape::String))
}

/// A resource with one property.
pub(crate) fn with(name: &str, member: impl Into<Member>) -> Shape {
    Shape::object([(name, member)])
}

pub(crate) fn set_of<const N: usize>(members: [(&str, Member); N]) -> Shape {
    with("rs", Shape::set(Shape::object(members)))
}

pub(crate) fn list_of<const N: usize>(members: [(&str, Member); N]) -> Shape {
    with("rs", Shape::list(Shape::object(members)))
}

/// One plan. Unless told otherwise, the state echoes the old inputs and the plan the new ones.
pub(crate) struct Plan {
    shape: Shape,
    old_inputs: Map,
    new_inputs: Map,
    prior: Map,
    planned: Map,
    old_outputs: Option<Map>,
    requires_replace: Vec<Path>,
    legacy: bool,
}

pub(crate) fn plan(shape: &Shape, old_inputs: &str, new_inputs: &str) -> Plan {
    Plan {
        shape: shape.clone(),
        old_inputs: map(old_inputs),
        new_inputs: map(new_inputs),
        prior: map(old_inputs),
        planned: map(new_inputs),
        old_outputs: None,
        requires_replace: Vec::new(),
        legacy: false,
    }
}

impl Plan {
    pub(crate) fn prior(self, prior: &str) -> Self {
        Self {
            prior: map(prior),
            ..self
        }
    }

    pub(crate) fn planned(self, planned: &str) -> Self {
        Self {
            planned: map(planned),
            ..self
        }
    }

    pub(crate) fn old_outputs(self, outputs: &str) -> Self {
        Self {
            old_outputs: Some(map(outputs)),
            ..self
        }
    }

    pub(crate) fn replacing(self, texts: &[&str]) -> Self {
        Self {
            requires_replace: paths(texts),
            ..self
        }
    }

    pub(crate) fn legacy(self) -> Self {
        Self {
            legacy: true,
            ..self
        }
    }

    pub(crate) fn change(&self) -> Change<'_> {
        Change::new(&self.shape, &self.prior, &self.planned)
            .inputs(&self.old_inputs, &self.new_inputs)
            .old_outputs(self.old_outputs.as_ref().unwrap_or(&self.prior))
            .requires_replace(self.requires_replace.clone())
            .legacy_type_system(self.legacy)
    }

    /// Checks the entries, and the note with its values.
    #[track_caller]
    pub(crate) fn gives(&self, entries: &[&str], note: &[&str]) {
        check(&self.change().reveal_values(true).diff(), entries, note);
    }
}

/// Checks the entries, and the lines of the note without its heading.
#[track_caller]
pub(crate) fn check(diff: &Diff, entries: &[&str], note: &[&str]) {
    assert_eq!(diff.to_string().lines().collect::<Vec<_>>(), entries);
    let lines = diff
        .note()
        .unwrap_or_default()
        .lines()
        .filter(|line| *line != "planned by the provider:");
    assert_eq!(
        lines
            .map(|line| line.trim().replace('"', "'"))
            .collect::<Vec<_>>(),
        note
    );
}
