//! Property types, and the named object types that they refer to.

use ferrospan_terraform as tf;
use serde_json::json;
use serde_json::value::to_raw_value;

use super::audit::Audit;
use super::spec::{Definitions, Object, Plain, Properties, Property, Type};
use crate::naming::{first_free, singular, upper_first};
use crate::shape::{Field, Fields, Mode, Shape};
use crate::validation::Severity;

/// Where an object type occurs, which decides its token and which of its fields are required.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Usage {
    Resource,
    Provider,
    Config,
    DataSourceArgument,
    DataSourceResult,
    FunctionArgument,
    FunctionResult,
}

pub(super) struct Types<'a> {
    pub(super) package: &'a str,
    /// Where the type that is being described lives, and so the types inside it.
    pub(super) module: &'a str,
    pub(super) definitions: Definitions,
    pub(super) audit: Audit,
}

impl Types<'_> {
    /// The properties of the object called `owner`. The types nested in it are named after it.
    pub(super) fn properties<'f>(
        &mut self,
        owner: &str,
        fields: impl DoubleEndedIterator<Item = &'f Field>,
        usage: impl Fn(&Field) -> Usage,
    ) -> serde_json::Result<Properties> {
        let property = |field: &Field| {
            self.audit.enter(field);
            self.audit.mapping(field);
            let usage = usage(field);
            let is_function = matches!(usage, Usage::FunctionArgument | Usage::FunctionResult);
            let name = match (owner, &field.shape) {
                ("", _) => field.name.clone(),
                (_, Shape::Array(..)) if !is_function => {
                    format!("{owner}{}", upper_first(&singular(&field.name)))
                }
                _ => format!("{owner}{}", upper_first(&field.name)),
            };
            let property = Property {
                ty: self.type_of(&name, &field.shape, usage)?,
                description: description(field),
                deprecation_message: deprecation(&field.docs),
                secret: field.secret,
            };
            self.audit.leave();
            Ok((field.name.clone(), property))
        };
        // Backwards, since of two that want one type name the Go plugin gives it to the later.
        fields.rev().map(property).collect()
    }

    pub(super) fn type_of(
        &mut self,
        name: &str,
        shape: &Shape,
        usage: Usage,
    ) -> serde_json::Result<Type> {
        let mut inner = |shape| self.type_of(name, shape, usage).map(Box::new);
        Ok(Type::Plain(match shape {
            Shape::Bool => Plain::Boolean,
            Shape::Number => Plain::Number,
            Shape::String => Plain::String,
            Shape::Array(_, element) => Plain::Array {
                items: inner(element)?,
            },
            Shape::Map(element) => Plain::Object {
                values: inner(element)?,
            },
            Shape::Tuple(_) => Plain::Array {
                items: Box::new(Type::any()),
            },
            Shape::Dynamic => return Ok(Type::any()),
            Shape::Flattened(_, block) => return self.type_of(name, block, usage),
            Shape::Object(fields) => return self.define(name, fields, usage),
        }))
    }

    fn define(&mut self, name: &str, fields: &Fields, usage: Usage) -> serde_json::Result<Type> {
        // Pulumi would refuse the whole schema for one token with a hyphen in its last part.
        let name = &name.replace('-', "_");
        let properties = self.properties(name, fields.iter(), |_| usage)?;
        let definition = to_raw_value(&with_requirements(properties, fields, usage))?;

        // Two owners can want one name, such as `a` with a block `b_c` and `a_b` with a block `c`.
        let module = if usage == Usage::Config {
            "config"
        } else {
            self.module
        };
        let token = |name: &str| format!("{}:{module}/{name}:{name}", self.package);
        let is_free = |name: &str| {
            self.definitions
                .get(&token(name))
                .is_none_or(|other| other.get() == definition.get())
        };
        let free = first_free(name, is_free);
        if free != *name {
            self.audit.report(
                Severity::Note,
                format!("another type is called {name}, so its type is {free}"),
            );
        }
        let token = token(&free);
        let target = format!("#/types/{token}");
        self.definitions.insert(token, definition);
        Ok(Type::Reference { target })
    }
}

/// A type has one list of required fields, but TypeScript can be told of a second.
fn with_requirements(properties: Properties, fields: &Fields, usage: Usage) -> Object {
    let (inputs, outputs) = (
        required_inputs(fields.iter()),
        required_outputs(fields.iter()),
    );
    let (required, other_view, mut other) = match usage {
        Usage::Resource => (inputs, "requiredOutputs", outputs),
        Usage::Provider | Usage::FunctionArgument => (inputs, "requiredOutputs", Vec::new()),
        Usage::DataSourceArgument => (outputs, "requiredInputs", inputs),
        Usage::Config | Usage::DataSourceResult => (outputs, "requiredInputs", Vec::new()),
        Usage::FunctionResult => (required_results(fields), "requiredInputs", Vec::new()),
    };
    let differs = other != required;
    other.sort();
    Object {
        language: differs.then(|| json!({ "nodejs": { other_view: other } })),
        ..Object::new(properties, required)
    }
}

pub(super) fn required_inputs<'f>(fields: impl Iterator<Item = &'f Field>) -> Vec<String> {
    fields
        .filter(|field| field.mode == Mode::Required)
        .map(|field| field.name.clone())
        .collect()
}

pub(super) fn required_outputs<'f>(fields: impl Iterator<Item = &'f Field>) -> Vec<String> {
    fields
        .filter(|field| field.mode != Mode::Optional)
        .map(|field| field.name.clone())
        .collect()
}

/// A function returns every field, unless its type marks some as optional.
pub(super) fn required_results(fields: &Fields) -> Vec<String> {
    match required_inputs(fields.iter()) {
        marked if !marked.is_empty() => marked,
        _ => fields.iter().map(|field| field.name.clone()).collect(),
    }
}

fn description(field: &Field) -> String {
    let note = if field.write_only {
        "Write-only: the provider receives it, but never returns it."
    } else {
        ""
    };
    paragraphs([&field.docs.description, note])
}

pub(super) fn paragraphs<const N: usize>(texts: [&str; N]) -> String {
    let texts: Vec<_> = texts
        .into_iter()
        .map(str::trim)
        .filter(|text| !text.is_empty())
        .collect();
    texts.join("\n\n")
}

pub(super) fn deprecation(docs: &tf::Docs) -> Option<String> {
    let message = docs.deprecation.as_deref()?;
    Some(
        if message.is_empty() {
            "Deprecated"
        } else {
            message
        }
        .to_owned(),
    )
}
