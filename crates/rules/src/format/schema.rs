//! The format as part of a Pulumi package schema.

use ferrospan_provider::ComponentSchema;
use ferrospan_provider::schema::{ObjectType, Property, Type};
use serde_json::json;

use super::{INPUTS, Kind, Record, SCOPES};

pub(crate) fn component_schema() -> ComponentSchema {
    let inputs = object(&INPUTS);
    let handle = "The rules as a transform that another component can attach to its children. It is valid for one run.";
    let schema = ComponentSchema::new(json!({
        "description": INPUTS.description,
        "inputProperties": inputs.properties,
        "requiredInputs": inputs.required,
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
        with_types_of(
            record,
            schema.with_type(token(record.name), json!(object(record))),
        )
    })
}

fn token(name: &str) -> String {
    format!("ferrospan:index:{name}")
}

fn object(record: &Record) -> ObjectType {
    let properties = record.fields.iter().map(|field| {
        let property = Property {
            description: field.description.into(),
            ..reference(field.kind).into()
        };
        (field.key.to_owned(), property)
    });
    let required = record.fields.iter().filter(|field| field.required);
    ObjectType {
        description: record.description.into(),
        ..ObjectType::new(
            properties.collect(),
            required.map(|it| it.key.into()).collect(),
        )
    }
}

fn reference(kind: Kind) -> Type {
    let named = |name| Type::named(&token(name));
    match kind {
        Kind::Any => Type::built_in("Any"),
        Kind::Flag => Type::primitive("boolean"),
        Kind::Text => Type::primitive("string"),
        Kind::Scope => Type::one_of([named("Scope"), reference(Kind::Text)]),
        Kind::Record(record) => named(record.name),
        Kind::TextOr(record) => Type::one_of([reference(Kind::Text), named(record.name)]),
        Kind::List(item) => Type::array_of(reference(*item)),
        // Pulumi's Python SDK crashes on a list whose type is a union.
        Kind::OneOrMore(_) => Type::built_in("Any"),
        Kind::Map(value) => Type::map_of(reference(*value)),
    }
}
