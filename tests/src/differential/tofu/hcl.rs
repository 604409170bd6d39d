//! Writes a case as OpenTofu configuration.

use ferrospan_property::Segment;
use serde_json::Value;

use crate::UNKNOWN;
use crate::differential::case::{Case, Provider};
use crate::differential::schema::{Field, Kind, Mode, elements};
use crate::tofu::{address, snake_case};

/// An expression of no particular type that is unknown while its resource is only planned.
const UNKNOWN_EXPRESSION: &str = "jsondecode(terraform_data.later.id)";

/// The resource behind every unknown.
pub(super) const SOURCE_OF_UNKNOWNS: &str = "resource \"terraform_data\" \"later\" {}\n";

pub(super) fn provider(provider: Provider, settings: &Value) -> String {
    let setting = |(name, value): (&String, &Value)| match name.as_str() {
        "defaultTags" if provider == Provider::Aws => {
            format!("default_tags {{\ntags = {}\n}}\n", value[0]["tags"])
        }
        _ => format!("{} = {value}\n", snake_case(name)),
    };
    let settings: String = settings
        .as_object()
        .into_iter()
        .flatten()
        .map(setting)
        .collect();
    let source = address(provider);
    format!(
        "terraform {{\nrequired_providers {{\n{provider} = {{ source = \"{source}\" }}\n}}\n}}\n\
         provider \"{provider}\" {{\n{settings}}}\n"
    )
}

pub(super) fn resource(case: &Case, config: &Value) -> String {
    let (kind, mut body) = (case.type_name(), body(&case.schema, config));
    if let Some(path) = &case.ignored {
        let traversal = traversal(&case.schema, path.segments());
        body += &format!("lifecycle {{\nignore_changes = [{}]\n}}\n", &traversal[1..]);
    }
    format!("resource \"{kind}\" \"case{}\" {{\n{body}}}\n", case.number)
}

pub(super) fn import(case: &Case, id: &Value) -> String {
    let (kind, number) = (case.type_name(), case.number);
    format!("import {{\nto = {kind}.case{number}\nid = {id}\n}}\n")
}

fn traversal(field: &Field, path: &[Segment]) -> String {
    let member = |key: &String| field.members().find(|member| member.1 == *key);
    match path {
        [] | [Segment::Wildcard, ..] => String::new(),
        _ if field.is_flattened() => format!("[0]{}", traversal(field.element(), path)),
        [Segment::Index(index), rest @ ..] => {
            format!("[{index}]{}", traversal(field.element(), rest))
        }
        [Segment::Key(key), rest @ ..] => match member(key) {
            Some((name, _, member)) => format!(".{name}{}", traversal(member, rest)),
            None => format!("[{key:?}]{}", traversal(field.element(), rest)),
        },
    }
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
