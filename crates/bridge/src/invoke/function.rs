use std::collections::HashSet;

use ferrospan_property::{Map, Value};
use ferrospan_provider::{Error, InvokeResponse, Result};
use ferrospan_terraform as tf;

use crate::convert::{Numbers, to_pulumi, to_terraform};
use crate::naming::camel_case;
use crate::report::check_failures;
use crate::secrets::Secrets;
use crate::shape::{Collection, Field, Fields, Mode, Shape};

/// The key under which a result that is no object travels.
const RESULT: &str = "result";

/// A provider function's signature, with named arguments in place of positional ones.
pub(crate) struct Signature {
    pub(crate) arguments: Fields,
    /// The arguments' names, in the order of the call.
    pub(crate) order: Vec<String>,
    pub(crate) result: Shape,
}

impl Signature {
    pub(crate) fn of(terraform: &tf::Signature) -> Self {
        let required = terraform
            .parameters
            .iter()
            .rposition(|parameter| !parameter.nullable);
        let mut taken = HashSet::new();
        let mut fields = Vec::new();
        for (index, parameter) in terraform
            .parameters
            .iter()
            .chain(&terraform.variadic)
            .enumerate()
        {
            let base = match camel_case(&parameter.name) {
                name if name.is_empty() => format!("arg{}", index + 1),
                name => name,
            };
            let mut candidates =
                std::iter::once(base.clone()).chain((2..).map(|n| format!("{base}{n}")));
            let name = candidates
                .find(|name| taken.insert(name.clone()))
                .unwrap_or_default();
            let mut shape = Shape::of_type(&parameter.ty);
            if index == terraform.parameters.len() {
                shape = Shape::Array(Collection::List, Box::new(shape));
            }
            // Positional arguments can be left out only from the end.
            let mode = if Some(index) <= required {
                Mode::Required
            } else {
                Mode::Optional
            };
            let mut field = Field::new(&name, shape, mode);
            field.docs.description.clone_from(&parameter.description);
            fields.push(field);
        }
        Self {
            order: fields.iter().map(|field| field.name.clone()).collect(),
            arguments: Fields::of_named(fields),
            result: Shape::of_type(&terraform.result),
        }
    }
}

pub(super) async fn call(
    provider: &tf::Provider,
    name: &str,
    given: Map,
) -> Result<InvokeResponse> {
    let function = provider.function(name).await.map_err(Error::failed)?;
    let signature = Signature::of(function.signature());
    let converted = to_terraform(&signature.arguments, &given);
    if let Some(refusal) = super::refusal(&converted) {
        return Ok(refusal);
    }
    let mut arguments: Vec<_> = signature
        .order
        .iter()
        .map(|name| converted.value.member(name).clone())
        .collect();
    let variadic = function
        .signature()
        .variadic
        .as_ref()
        .and_then(|_| arguments.pop());
    arguments.extend_from_slice(
        variadic
            .as_ref()
            .and_then(tf::Value::elements)
            .unwrap_or_default(),
    );

    let outcome = match variadic {
        Some(tf::Value::Unknown) => Ok(tf::Value::Unknown),
        _ => function.call(&arguments).await,
    };
    let mut secrets = Secrets::default();
    secrets.learn(&given);
    match outcome {
        Ok(value) => Ok(InvokeResponse::new(result(
            &signature.result,
            &value,
            &given,
        ))),
        Err(tf::Error::Diagnostics(errors)) => {
            let reasons = errors
                .iter()
                .map(|error| secrets.mask(&describe(&signature, error)));
            Ok(InvokeResponse::failed(check_failures(reasons)))
        }
        Err(error) => Err(Error::failed(secrets.mask(&error.to_string()))),
    }
}

/// A function is pure, so all of its result derives from any secret argument.
fn result(shape: &Shape, value: &tf::Value, arguments: &Map) -> Map {
    let properties = match (shape, to_pulumi(shape, value, Numbers::Rounded)) {
        (Shape::Object(_), Value::Object(properties)) => properties,
        (Shape::Object(fields), whole) => fields
            .iter()
            .map(|field| (field.name.clone(), whole.clone()))
            .collect(),
        (_, plain) => Map::from([(RESULT.to_owned(), plain)]),
    };
    let is_secret = arguments.values().any(Value::contains_secret);
    properties
        .into_iter()
        .map(|(key, value)| (key, value.secret_if(is_secret)))
        .collect()
}

fn describe(signature: &Signature, error: &tf::Diagnostic) -> String {
    let argument = match error.path.steps() {
        [tf::Step::Index(index)] => signature.order.get(*index).or(signature.order.last()),
        _ => None,
    };
    match argument {
        Some(name) => format!("'{name}': {}", error.summary),
        None => error.summary.clone(),
    }
}
