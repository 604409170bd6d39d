//! The inputs for an imported object: the fewest that are valid and plan no change.
//!
//! A schema gives neither defaults nor conflicts, so we start from all that a program could set,
//! and ask the provider which properties it can do without.

use std::collections::BTreeSet;

use ferrospan_property::{Map, Value};
use ferrospan_terraform as tf;

use super::autoname::is_auto_named;
use super::{Operation, Outcome};
use crate::convert::{Numbers, mark_sensitive, to_pulumi_map, to_terraform};
use crate::shape::{Field, Fields, Mode, Shape};

/// Each trial costs the provider a validation and a plan. Properties past this many are kept.
const MAX_TRIALS: usize = 256;

/// Property names from the top down. It stands for that property in every element on the way.
type Route = Vec<String>;

impl Operation<'_> {
    pub(super) async fn smallest_inputs(&self, object: &tf::Object) -> Outcome<Map> {
        let fields = &self.ty.fields;
        let mut inputs = to_pulumi_map(fields, &object.state, Numbers::Exact);
        let id = fields
            .by_terraform_name("id")
            .filter(|id| id.mode != Mode::Required && id.mode != Mode::Optional);
        inputs.retain(|name, _| id.is_none_or(|id| id.name != *name));
        let mut routes = BTreeSet::new();
        keep_inputs(fields, &mut inputs, &[], &mut routes);

        // Of two that exclude each other, the deprecated one goes first, and else the later name.
        // A name stays, or the next `Check` or a later replacement would generate another.
        let top = |route: &Route| fields.by_name(route.first()?);
        let is_name = |field: &Field| {
            is_auto_named(field)
                || object.state.member(&field.terraform_name) == object.state.member("id")
        };
        routes.retain(|route| !top(route).is_some_and(is_name));
        let mut routes: Vec<_> = routes.into_iter().rev().collect();
        routes.sort_by_key(|route| {
            (
                route.len(),
                top(route).is_some_and(|field| field.docs.deprecation.is_none()),
            )
        });
        routes.truncate(MAX_TRIALS);

        let mut errors = self.count_errors(&inputs).await?;
        for route in &routes {
            if errors > 0
                && let Some(fewer) = without(fields, &inputs, route)
                && let remaining = self.count_errors(&fewer).await?
                && remaining < errors
            {
                (inputs, errors) = (fewer, remaining);
            }
        }
        let mut planned = self.planned(object, &inputs).await?;
        for route in &routes {
            if let Some(fewer) = without(fields, &inputs, route)
                && self.count_errors(&fewer).await? <= errors
                && let Some(plan) = self.planned(object, &fewer).await?
                && (plan == object.state || planned.as_ref() == Some(&plan))
            {
                (inputs, planned) = (fewer, Some(plan));
            }
        }
        mark_sensitive(fields, &mut inputs);
        self.session.secrets.mark_copies(&Map::new(), &mut inputs);
        Ok(inputs)
    }

    async fn count_errors(&self, inputs: &Map) -> Outcome<usize> {
        let converted = to_terraform(&self.ty.fields, inputs);
        match self
            .ty
            .terraform
            .validate(&converted.value, &mut Vec::new())
            .await
        {
            Ok(()) => Ok(converted.problems.len()),
            Err(tf::Error::Diagnostics(errors)) => Ok(converted.problems.len() + errors.len()),
            Err(error) => Err(error.into()),
        }
    }

    /// The planned state, unless the provider rejects the inputs.
    async fn planned(&self, object: &tf::Object, inputs: &Map) -> Outcome<Option<tf::Value>> {
        let config = to_terraform(&self.ty.fields, inputs).value;
        match self
            .ty
            .terraform
            .plan(Some(object.clone()), config, &mut Vec::new())
            .await
        {
            Ok(plan) => Ok(Some(plan.planned)),
            Err(tf::Error::Diagnostics(_)) => Ok(None),
            Err(error) => Err(error.into()),
        }
    }
}

/// Drops what a program cannot or need not write, and collects the routes to all that is optional.
fn keep_inputs(
    fields: &Fields,
    properties: &mut Map,
    route: &[String],
    optional: &mut BTreeSet<Route>,
) {
    for field in fields.iter() {
        let Some(value) = properties.get_mut(&field.name) else {
            continue;
        };
        let is_no_block = field.block.is_some() && value.as_array().is_some_and(<[_]>::is_empty);
        if !field.is_input() || is_no_block {
            properties.remove(&field.name);
            continue;
        }
        let route = [route, std::slice::from_ref(&field.name)].concat();
        for_each_object(&field.shape, value, &mut |fields, object| {
            keep_inputs(fields, object, &route, optional)
        });
        if field.mode != Mode::Required {
            optional.insert(route);
        }
    }
}

/// The inputs without the property at `route`, if they have it.
fn without(fields: &Fields, inputs: &Map, route: &[String]) -> Option<Map> {
    fn remove(fields: &Fields, properties: &mut Map, route: &[String]) {
        match route {
            [name] => drop(properties.remove(name)),
            [name, rest @ ..] => {
                if let Some((field, value)) = fields.by_name(name).zip(properties.get_mut(name)) {
                    for_each_object(&field.shape, value, &mut |fields, object| {
                        remove(fields, object, rest)
                    });
                }
            }
            [] => {}
        }
    }
    let mut fewer = inputs.clone();
    remove(fields, &mut fewer, route);
    (fewer != *inputs).then_some(fewer)
}

fn for_each_object(shape: &Shape, value: &mut Value, visit: &mut dyn FnMut(&Fields, &mut Map)) {
    match (shape, value) {
        (Shape::Object(fields), Value::Object(object)) => visit(fields, object),
        (Shape::Flattened(_, block), value) => for_each_object(block, value, visit),
        (Shape::Array(_, shape), Value::Array(elements)) => {
            elements
                .iter_mut()
                .for_each(|element| for_each_object(shape, element, visit));
        }
        (Shape::Map(shape), Value::Object(entries)) => {
            entries
                .values_mut()
                .for_each(|entry| for_each_object(shape, entry, visit));
        }
        _ => {}
    }
}
