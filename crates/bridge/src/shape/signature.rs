use std::collections::HashSet;

use ferrospan_terraform as tf;

use super::{Collection, Field, Fields, Mode, Shape};
use crate::mapping::camel_case;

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
        let order = fields.iter().map(|field| field.name.clone()).collect();
        fields.sort_by(|a, b| a.terraform_name.cmp(&b.terraform_name));
        Self {
            order,
            arguments: Fields(fields),
            result: Shape::of_type(&terraform.result),
        }
    }
}
