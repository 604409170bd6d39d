//! Values as a Terraform configuration writes them, before any schema has given them a type.

use ferrospan_property::{Map, Value};
use ferrospan_terraform as tf;

use super::to_terraform::scalar;
use super::{Numbers, to_pulumi, untyped_to_pulumi};
use crate::shape::{Fields, Shape};

pub(crate) fn literal_to_pulumi_map(fields: &Fields, object: &tf::Value) -> Map {
    let properties = fields.iter().map(|field| {
        let value = literal_to_pulumi(&field.shape, object.member(&field.terraform_name));
        (field.name.clone(), value)
    });
    properties.filter(|(_, value)| !value.is_null()).collect()
}

/// One block may be written as an object or as a list of one, whatever its nesting.
pub(crate) fn literal_to_pulumi(shape: &Shape, value: &tf::Value) -> Value {
    match (shape, value.elements(), value.entries()) {
        (Shape::Object(_), Some([only]), _) => literal_to_pulumi(shape, only),
        (Shape::Object(fields), _, Some(_)) => literal_to_pulumi_map(fields, value).into(),
        (Shape::Flattened(_, block), Some([_]), _) | (Shape::Flattened(_, block), _, Some(_)) => {
            literal_to_pulumi(block, value)
        }
        (Shape::Array(_, element), _, Some(_)) => vec![literal_to_pulumi(element, value)].into(),
        (Shape::Array(_, element), Some(elements), _) => elements
            .iter()
            .map(|it| literal_to_pulumi(element, it))
            .collect(),
        (Shape::Map(element), _, Some(entries)) => {
            let convert = |(key, it): (&String, _)| (key.clone(), literal_to_pulumi(element, it));
            Value::Object(entries.iter().map(convert).collect())
        }
        (Shape::Bool | Shape::Number | Shape::String, None, None) => {
            let typed = scalar(shape, &untyped_to_pulumi(value, Numbers::Exact));
            untyped_to_pulumi(typed.as_ref().unwrap_or(value), Numbers::Exact)
        }
        _ => to_pulumi(shape, value, Numbers::Exact),
    }
}
