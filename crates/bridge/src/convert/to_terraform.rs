use std::collections::BTreeMap;

use ferrospan_property::{Map, Path, ResourceId, Segment, Value};
use ferrospan_terraform as tf;

use super::dynamic;
use crate::mapping::DEFAULTS_KEY;
use crate::shape::{Field, Fields, Shape, Suggestion, suggest};

/// Properties as a Terraform object. Whatever did not fit is unknown there, and named in `problems`.
pub(crate) struct Converted {
    pub(crate) value: tf::Value,
    pub(crate) problems: Vec<Problem>,
    /// Properties that the schema does not have. They are left out of `value`.
    pub(crate) unknown_properties: Vec<Problem>,
}

/// What is wrong with one property. The message never quotes its value.
#[derive(Debug, PartialEq)]
pub(crate) struct Problem {
    pub(crate) path: Path,
    pub(crate) message: String,
}

pub(crate) fn to_terraform(fields: &Fields, properties: &Map) -> Converted {
    let mut converter = Converter::default();
    let value = converter.object(fields, properties, false);
    Converted {
        value,
        problems: converter.problems,
        unknown_properties: converter.unknown_properties,
    }
}

#[derive(Default)]
struct Converter {
    path: Path,
    problems: Vec<Problem>,
    unknown_properties: Vec<Problem>,
}

impl Converter {
    /// `secret` says that the value lies inside a secret, where even map keys must not be shown.
    fn value(&mut self, shape: &Shape, value: &Value, secret: bool) -> tf::Value {
        let secret = secret || value.is_secret();
        match (shape, value.exposed()) {
            (_, Value::Null) => tf::Value::Null,
            // Of a flattened block even the count is unknown, since it may turn out null.
            (_, Value::Unknown) => tf::Value::Unknown,
            (Shape::Flattened(collection, block), _) => {
                collection.of(vec![self.value(block, value, secret)])
            }
            (Shape::Object(fields), Value::Object(properties)) => {
                self.object(fields, properties, secret)
            }
            (Shape::Array(collection, shape), Value::Array(elements)) => {
                collection.of(self.elements(std::iter::repeat(&**shape), elements, secret))
            }
            (Shape::Tuple(shapes), Value::Array(elements)) if shapes.len() == elements.len() => {
                tf::Value::Tuple(self.elements(shapes.iter(), elements, secret))
            }
            (Shape::Map(shape), Value::Object(entries)) => {
                let entries = entries.iter().filter(|(key, _)| *key != DEFAULTS_KEY);
                tf::Value::map(entries.map(|(key, entry)| {
                    let segment = if secret {
                        Segment::Wildcard
                    } else {
                        key.as_str().into()
                    };
                    (
                        key.as_str(),
                        self.inside(segment, |this| this.value(shape, entry, secret)),
                    )
                }))
            }
            (Shape::String, found @ (Value::Asset(_) | Value::Archive(_))) => self.reject(format!(
                "must be a string, but is {}. Give a string; or, for a resource's top-level input, \
                 list it under `assets` in a mapping file and add the package with `--mapping`",
                found.kind()
            )),
            (Shape::Dynamic, value) => {
                dynamic::infer(value).unwrap_or_else(|problem| self.reject(problem))
            }
            (_, value) => scalar(shape, value).unwrap_or_else(|| self.mismatch(shape, value)),
        }
    }

    fn object(&mut self, fields: &Fields, properties: &Map, secret: bool) -> tf::Value {
        let mut used = 0;
        let mut attributes = BTreeMap::new();
        for field in fields.iter() {
            let property = properties.get(&field.name).inspect(|_| used += 1);
            let value = self.inside(field.name.as_str(), |this| {
                this.field(field, property, secret)
            });
            attributes.insert(field.terraform_name.clone(), value);
        }
        if used < properties.len() {
            self.note_unknown_properties(fields, properties);
        }
        tf::Value::Object(attributes)
    }

    fn field(&mut self, field: &Field, property: Option<&Value>, secret: bool) -> tf::Value {
        let value = match property.filter(|property| !property.exposed().is_null()) {
            Some(property) => self.value(&field.shape, property, secret || field.secret),
            None => field.absent_value(),
        };
        let Some(rules) = &field.block else {
            return value;
        };
        // Providers leave it to the client to refuse these, and some crash on them.
        let blocks = match &value {
            tf::Value::Unknown => return value,
            tf::Value::Null => Vec::new(),
            tf::Value::List(blocks) | tf::Value::Set(blocks) => blocks.iter().collect(),
            tf::Value::Map(blocks) => blocks.values().collect(),
            block => vec![block],
        };
        if blocks.iter().any(|block| block.is_null()) {
            self.reject("has a null element. Remove it, or make it an object".into())
        } else if blocks.is_empty() && rules.min_items > 0 {
            self.reject("is required, but missing or empty. Set it".into())
        } else if blocks.len() < rules.min_items {
            self.reject(format!(
                "needs at least {} elements, but has {}",
                rules.min_items,
                blocks.len()
            ))
        } else if let Some(max) = rules
            .max_items
            .filter(|max| blocks.len() > *max && value.is_wholly_known())
        {
            self.reject(format!(
                "takes at most {max} elements, but has {}",
                blocks.len()
            ))
        } else {
            value
        }
    }

    fn elements<'s>(
        &mut self,
        shapes: impl Iterator<Item = &'s Shape>,
        elements: &[Value],
        secret: bool,
    ) -> Vec<tf::Value> {
        let convert = |(index, (shape, element))| {
            self.inside(index, |this| this.value(shape, element, secret))
        };
        shapes.zip(elements).enumerate().map(convert).collect()
    }

    fn note_unknown_properties(&mut self, fields: &Fields, properties: &Map) {
        for (key, value) in properties {
            if key == DEFAULTS_KEY || value.is_null() || fields.by_name(key).is_some() {
                continue;
            }
            let inputs = fields.iter().filter(|field| field.is_input());
            let advice = match suggest(key, inputs) {
                Some(Suggestion { name, reason }) => format!("Did you mean '{name}'?{reason}"),
                None => "Remove it".into(),
            };
            self.unknown_properties.push(Problem {
                path: self.path.join(key.as_str()),
                message: format!("is not a known property. {advice}"),
            });
        }
    }

    fn inside<T>(&mut self, segment: impl Into<Segment>, work: impl FnOnce(&mut Self) -> T) -> T {
        self.path.push(segment);
        let result = work(self);
        self.path.pop();
        result
    }

    fn mismatch(&mut self, shape: &Shape, found: &Value) -> tf::Value {
        if let (Shape::Number, Some(text)) = (shape, found.as_str())
            && let Err(limit @ tf::NumberError::TooLong) = text.parse::<tf::Number>()
        {
            return self.reject(format!("is {limit}, which is the limit. Shorten it"));
        }
        let expected = match shape {
            Shape::Bool => "a boolean".into(),
            Shape::Number => "a number".into(),
            Shape::Array(..) => "an array".into(),
            Shape::Tuple(shapes) => format!("an array of {} elements", shapes.len()),
            Shape::Map(_) | Shape::Object(_) => "an object".into(),
            _ => "a string".into(),
        };
        self.reject(format!(
            "must be {expected}, but is {}. Change its value",
            found.kind()
        ))
    }

    fn reject(&mut self, message: String) -> tf::Value {
        let path = self.path.clone();
        self.problems.push(Problem { path, message });
        tf::Value::Unknown
    }
}

/// A primitive, with the conversions that Terraform makes.
pub(super) fn scalar(shape: &Shape, value: &Value) -> Option<tf::Value> {
    let number = |float: &f64| tf::Number::try_from(*float).ok();
    Some(match (shape, value) {
        (Shape::String, Value::String(text)) => tf::Value::string(text),
        (Shape::String, Value::Bool(flag)) => tf::Value::String(flag.to_string()),
        (Shape::String, Value::Number(float)) => tf::Value::String(number(float)?.to_string()),
        (Shape::String, Value::Resource(reference)) => match &reference.id {
            ResourceId::Known(id) => tf::Value::string(id),
            ResourceId::Unknown => tf::Value::Unknown,
            _ => return None,
        },
        (Shape::Number, Value::Number(float)) => tf::Value::Number(number(float)?),
        (Shape::Number, Value::String(text)) if text.is_empty() => tf::Value::Null,
        (Shape::Number, Value::String(text)) => tf::Value::Number(text.parse().ok()?),
        (Shape::Bool, Value::Bool(flag)) => tf::Value::Bool(*flag),
        (Shape::Bool, Value::String(text)) => tf::Value::Bool(text.parse().ok()?),
        _ => return None,
    })
}

impl std::fmt::Display for Problem {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "'{}' {}", self.path, self.message)
    }
}
