//! The format as part of a Pulumi package schema.

use ferrospan_provider::ComponentSchema;
use serde_json::{Map, Value as Json, json};

use super::{INPUTS, Kind, Record, SCOPES};

pub(crate) fn component_schema() -> ComponentSchema {
    let inputs = object(&INPUTS);
    let handle = "The rules as a transform that another component can attach to its children. It is valid for one run.";
    let schema = ComponentSchema::new(json!({
        "description": INPUTS.description,
        "inputProperties": inputs["properties"],
        "requiredInputs": inputs["required"],
        "properties": { "handle": ComponentSchema::handle(handle) },
        "required": ["handle"],
    }));
    let scopes = SCOPES.map(|(value, meaning)| json!({ "value": value, "description": meaning }));
    let scope =
        json!({ "type": "string", "description": "Which resources rules reach.", "enum": scopes });
    with_types_of(&INPUTS, schema.with_type(token("Scope"), scope))
}

fn with_types_of(outer: &Record, schema: ComponentSchema) -> ComponentSchema {
    let records = outer.fields.iter().filter_map(|field| field.kind.record());
    records.fold(schema, |schema, record| {
        with_types_of(record, schema.with_type(token(record.name), object(record)))
    })
}

fn token(name: &str) -> String {
    format!("ferrospan:index:{name}")
}

fn object(record: &Record) -> Json {
    let properties = record.fields.iter().map(|field| {
        let mut property = reference(field.kind);
        property["description"] = json!(field.description);
        (field.key.to_owned(), property)
    });
    let required = record.fields.iter().filter(|field| field.required);
    json!({
        "type": "object",
        "description": record.description,
        "properties": Map::from_iter(properties),
        "required": Vec::from_iter(required.map(|field| field.key)),
    })
}

fn reference(kind: Kind) -> Json {
    let named = |name| json!({ "$ref": format!("#/types/{}", token(name)) });
    match kind {
        Kind::Any => json!({ "$ref": "pulumi.json#/Any" }),
        Kind::Flag => json!({ "type": "boolean" }),
        Kind::Text => json!({ "type": "string" }),
        Kind::Scope => json!({ "oneOf": [named("Scope"), reference(Kind::Text)] }),
        Kind::Record(record) => named(record.name),
        Kind::TextOr(record) => json!({ "oneOf": [reference(Kind::Text), named(record.name)] }),
        Kind::List(item) => json!({ "type": "array", "items": reference(*item) }),
        Kind::OneOrMore(item) => {
            json!({ "oneOf": [reference(*item), reference(Kind::List(item))] })
        }
        Kind::Map(value) => json!({ "type": "object", "additionalProperties": reference(*value) }),
    }
}
