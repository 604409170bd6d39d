//! A shape as the `diff` crate wants it.

use ferrospan_diff as diff;

use super::{Collection, Fields, Mode, Shape};

impl Fields {
    pub(crate) fn diff_shape(&self) -> diff::Shape {
        diff::Shape::object(self.iter().map(|field| {
            let mut member = diff::Member::new(diff_shape(&field.shape));
            member = match field.mode {
                Mode::Computed => member.computed_only(),
                Mode::OptionalComputed => member.computed(),
                Mode::Required | Mode::Optional => member,
            };
            member = match (field.write_only, field.secret) {
                (true, _) => member.write_only(),
                (false, true) => member.secret(),
                (false, false) => member,
            };
            (field.name.as_str(), member)
        }))
    }
}

fn diff_shape(shape: &Shape) -> diff::Shape {
    match shape {
        Shape::Bool => diff::Shape::Bool,
        Shape::Number => diff::Shape::Number,
        Shape::String => diff::Shape::String,
        Shape::Dynamic | Shape::Tuple(_) => diff::Shape::Dynamic,
        Shape::Array(Collection::List, element) => diff::Shape::list(diff_shape(element)),
        Shape::Array(Collection::Set, element) => diff::Shape::set(diff_shape(element)),
        Shape::Flattened(_, block) => diff_shape(block),
        Shape::Map(element) => diff::Shape::map(diff_shape(element)),
        Shape::Object(fields) => fields.diff_shape(),
    }
}
