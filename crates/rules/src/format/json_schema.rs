//! The format as a JSON Schema, for editors.

use serde_json::{Map, Value as Json, json};

use super::{INCLUDE, Kind, RULE, Record};

/// The JSON Schema of a rule file.
pub fn json_schema() -> Json {
    let mut definitions = Map::new();
    let items = [&RULE, &INCLUDE].map(|record| reference(Kind::Record(record), &mut definitions));
    json!({
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Ferrospan rules",
        "type": "array",
        "items": { "anyOf": items },
        "definitions": definitions,
    })
}

fn object(record: &Record, definitions: &mut Map<String, Json>) -> Json {
    let properties = record.fields.iter().map(|field| {
        let mut property = reference(field.kind, definitions);
        property["description"] = field.description.into();
        (field.key.to_owned(), property)
    });
    let required = record.fields.iter().filter(|field| field.required);
    json!({
        "type": "object",
        "description": record.description,
        "properties": Map::from_iter(properties),
        "required": Vec::from_iter(required.map(|field| field.key)),
        "additionalProperties": false,
    })
}

fn reference(kind: Kind, definitions: &mut Map<String, Json>) -> Json {
    let mut of = |kind| reference(kind, definitions);
    match kind {
        Kind::Any => json!({}),
        Kind::Flag => json!({ "type": "boolean" }),
        Kind::Text | Kind::Scope => json!({ "type": "string" }),
        Kind::TextOr(record) => json!({ "anyOf": [of(Kind::Text), of(Kind::Record(record))] }),
        // In a file, one item stands for a list of one wherever a list goes.
        Kind::List(item) | Kind::OneOrMore(item) => {
            json!({ "anyOf": [of(*item), { "type": "array", "items": of(*item) }] })
        }
        Kind::Map(value) => json!({ "type": "object", "additionalProperties": of(*value) }),
        Kind::Record(record) => {
            let definition = object(record, definitions);
            definitions.insert(record.name.to_owned(), definition);
            json!({ "$ref": format!("#/definitions/{}", record.name) })
        }
    }
}
