use ferrospan_property::{Map, Value};
use ferrospan_provider::{Error, InvokeResponse, Result};
use ferrospan_terraform as tf;

use crate::convert::{Numbers, to_pulumi, to_terraform};
use crate::report::check_failures;
use crate::secrets::Secrets;
use crate::shape::{Shape, Signature};

/// The key under which a result that is no object travels.
const RESULT: &str = "result";

pub(super) async fn call(
    provider: &tf::Provider,
    name: &str,
    mut secrets: Secrets,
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

    secrets.learn_given(&given);
    let outcome = match variadic {
        Some(tf::Value::Unknown) => Ok(tf::Value::Unknown),
        _ => function.call(&arguments).await,
    };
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
        Err(error) => Err(Error::failed(
            secrets.with_all_in_flight().mask(&error.to_string()),
        )),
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
