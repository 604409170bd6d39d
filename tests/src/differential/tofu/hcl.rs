//! Writes a case as OpenTofu configuration.

use serde_json::Value;

use crate::UNKNOWN;
use crate::differential::generate::{Case, Fixture};
use crate::differential::schema::{Field, Kind, Mode, elements};

/// An expression of no particular type that is unknown while its resource is only planned.
const UNKNOWN_EXPRESSION: &str = "jsondecode(terraform_data.later.id)";

/// The resource behind every unknown.
pub(super) const SOURCE_OF_UNKNOWNS: &str = "resource \"terraform_data\" \"later\" {}\n";

pub(super) fn address(fixture: Fixture) -> String {
    format!("ferrospan.test/fixtures/{fixture}")
}

pub(super) fn provider(fixture: Fixture, default_tags: &Value) -> String {
    let source = address(fixture);
    format!(
        "terraform {{\nrequired_providers {{\n{fixture} = {{ source = \"{source}\" }}\n}}\n}}\n\
         provider \"{fixture}\" {{\ndefault_tags = {default_tags}\n}}\n"
    )
}

pub(super) fn resource(case: &Case, config: &Value) -> String {
    let body = body(&case.schema, config);
    format!(
        "resource \"{}_{}\" \"it\" {{\n{body}}}\n",
        case.cell.fixture,
        case.name()
    )
}

fn body(object: &Field, value: &Value) -> String {
    let members = object
        .members()
        .filter(|(_, shown, _)| !value[shown].is_null());
    members
        .map(|(name, shown, field)| member(name, field, &value[shown]))
        .collect()
}

fn member(name: &str, field: &Field, value: &Value) -> String {
    if !field.is_block() {
        // JSON is valid HCL, given that no generated text looks like a template.
        let literal = field.to_terraform(value).to_string();
        return format!(
            "{name} = {}\n",
            literal.replace(&format!("{UNKNOWN:?}"), UNKNOWN_EXPRESSION)
        );
    }
    let block =
        |label: &str, value| format!("{name} {label}{{\n{}}}\n", body(field.element(), value));
    match value {
        Value::String(_) => {
            let content = unknown_body(field.element());
            format!(
                "dynamic \"{name}\" {{\nfor_each = {UNKNOWN_EXPRESSION}\ncontent {{\n{content}}}\n}}\n"
            )
        }
        Value::Object(entries) if field.kind == Kind::Map => entries
            .iter()
            .map(|(key, entry)| block(&format!("{key:?} "), entry))
            .collect(),
        Value::Object(_) => block("", value),
        _ => elements(value)
            .iter()
            .map(|element| block("", element))
            .collect(),
    }
}

/// The least that a dynamic block's content must say, although it is never expanded.
fn unknown_body(object: &Field) -> String {
    let required = object
        .members()
        .filter(|(.., field)| field.mode == Some(Mode::Required));
    required
        .map(|(name, _, field)| member(name, field, &UNKNOWN.into()))
        .collect()
}
