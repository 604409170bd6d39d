//! `match.properties`: a test of one property's value.

use ferrospan_property::{Map, Segment, Value, matches_glob};

use crate::edit::Place;
use crate::format::{Node, Read};
use crate::select::Verdict;

#[derive(Debug)]
pub(crate) struct Condition {
    place: Place,
    /// One must fit. Null stands for a property that is absent.
    choices: Vec<Value>,
}

impl Condition {
    pub(crate) fn read_all(node: &Node) -> Read<Vec<Self>> {
        let choice = |node: &Node| {
            match node.value().into_exposed() {
            plain @ (Value::Null | Value::Bool(_) | Value::Number(_)) => Ok(plain),
            Value::Object(_) => Err(node.mistake("a map cannot be compared. Give the path of one of its members, such as `tags.team`")),
            _ => node.text().map(Value::from),
        }
        };
        let condition = |(path, node): (&str, Node)| {
            let place = path.parse().map_err(|problem| node.mistake(problem))?;
            Ok(Self {
                place,
                choices: node.each(choice)?,
            })
        };
        node.entries()?.into_iter().map(condition).collect()
    }

    pub(crate) fn holds_in(&self, properties: &Map) -> Verdict {
        match self.place.0.segments() {
            [Segment::Key(key), rest @ ..] => self.holds_at(properties.get(key), rest),
            [_, rest @ ..] => any(properties.values().map(|it| self.holds_at(Some(it), rest))),
            [] => Verdict::No,
        }
    }

    fn holds_at(&self, value: Option<&Value>, path: &[Segment]) -> Verdict {
        let value = value.unwrap_or(&Value::Null).exposed();
        match path {
            _ if value.is_unknown() => Verdict::UnknownValue,
            [] => self.choices.iter().any(|it| fits(it, value)).into(),
            [Segment::Key(key), rest @ ..] => {
                self.holds_at(value.as_object().and_then(|it| it.get(key)), rest)
            }
            [Segment::Index(at), rest @ ..] => {
                self.holds_at(value.as_array().and_then(|it| it.get(*at)), rest)
            }
            [_, rest @ ..] => any(value.children().map(|it| self.holds_at(Some(it), rest))),
        }
    }
}

fn any(verdicts: impl Iterator<Item = Verdict>) -> Verdict {
    verdicts.fold(Verdict::No, Verdict::max)
}

/// Providers take a number or a boolean as text too, so `443` fits `"443"`.
fn fits(choice: &Value, value: &Value) -> bool {
    let text = |value: &Value| match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(number) => Some(number.to_string()),
        Value::Bool(flag) => Some(flag.to_string()),
        _ => None,
    };
    match (text(choice), text(value)) {
        (Some(pattern), Some(text)) => matches_glob(&pattern, &text),
        _ => choice == value,
    }
}
