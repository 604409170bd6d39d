use ferrospan_property::{Path, Segment};
use ferrospan_terraform::{self as tf, Step};

use crate::shape::{Collection, Fields, Shape};

/// The nearest place in Pulumi's terms. It ends at a set, whose elements have no address, and at a
/// sensitive or dynamic value, whose keys are data.
pub(crate) fn to_pulumi_path(fields: &Fields, path: &tf::Path) -> Path {
    let mut converted = Path::root();
    let mut steps = path.steps().iter().peekable();
    let mut members = Some(fields);
    while let (Some(fields), Some(Step::Attribute(name))) = (members, steps.next()) {
        let Some(field) = fields.by_terraform_name(name) else {
            break;
        };
        converted.push(field.name.as_str());
        let mut shape = Some(&field.shape).filter(|_| !field.secret);
        while let Some(step) = steps.next_if(|step| !matches!(step, Step::Attribute(_))) {
            shape = shape.and_then(|shape| enter(shape, step, &mut converted));
        }
        members = match shape {
            Some(Shape::Object(fields)) => Some(fields),
            _ => None,
        };
    }
    converted
}

/// A path of `ignoreChanges` as Terraform would write it. It has none into a set, and no wildcard
/// but for everything in a value.
pub(crate) fn to_terraform_path(fields: &Fields, path: &Path) -> Option<tf::Path> {
    fn member<'s>(fields: &'s Fields, key: &str, steps: &mut Vec<Step>) -> Option<&'s Shape> {
        let field = fields.by_name(key)?;
        steps.push(Step::Attribute(field.terraform_name.clone()));
        Some(&field.shape)
    }
    let segments = path.segments();
    let segments = segments
        .strip_suffix(&[Segment::Wildcard])
        .unwrap_or(segments);
    let (mut steps, mut shape) = (Vec::new(), None::<&Shape>);
    for segment in segments {
        if let Some(Shape::Flattened(Collection::List, block)) = shape {
            steps.push(Step::Index(0));
            shape = Some(&**block);
        }
        shape = Some(match (shape, segment) {
            (None, Segment::Key(key)) => member(fields, key, &mut steps)?,
            (Some(Shape::Object(fields)), Segment::Key(key)) => member(fields, key, &mut steps)?,
            (Some(Shape::Map(element)), Segment::Key(key)) => {
                steps.push(Step::Key(key.clone()));
                element
            }
            (Some(Shape::Array(Collection::List, element)), Segment::Index(index)) => {
                steps.push(Step::Index(*index));
                element
            }
            _ => return None,
        });
    }
    Some(steps.into_iter().collect())
}

fn enter<'s>(shape: &'s Shape, step: &Step, path: &mut Path) -> Option<&'s Shape> {
    match (shape, step) {
        (Shape::Flattened(_, block), Step::Index(_)) => Some(block),
        (Shape::Array(Collection::List, element), Step::Index(index)) => {
            path.push(*index);
            Some(element)
        }
        (Shape::Tuple(elements), Step::Index(index)) => {
            elements.get(*index).inspect(|_| path.push(*index))
        }
        (Shape::Map(element), Step::Key(key)) => {
            path.push(key.as_str());
            Some(element)
        }
        _ => None,
    }
}
