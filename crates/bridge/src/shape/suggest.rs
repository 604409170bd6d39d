//! The property that a program most likely meant.

use ferrospan_property::nearest;

use super::{Field, Shape};
use crate::mapping::{plural, snake_case};

pub(crate) struct Suggestion<'a> {
    pub(crate) name: &'a str,
    /// A space and a sentence, if the only fault of what was typed is its plural. Otherwise nothing.
    pub(crate) reason: &'static str,
}

/// `typed` may be in either spelling, and is the Pulumi name of none of the `candidates`.
pub(crate) fn suggest<'a>(
    typed: &str,
    candidates: impl Iterator<Item = &'a Field> + Clone,
) -> Option<Suggestion<'a>> {
    let words = snake_case(typed);
    let by_number = candidates.clone().find_map(|field| {
        let own = snake_case(&field.name);
        let reason = match &field.shape {
            _ if own == words => return None,
            Shape::Array(..) if plural(&words) == own => {
                " It takes an array, so its name is plural"
            }
            _ if plural(&words) == own => " Its name is plural",
            Shape::Flattened(..) if plural(&own) == words => {
                " It takes one object, so its name is singular"
            }
            _ if plural(&own) == words => " Its name is singular",
            _ => return None,
        };
        Some(Suggestion {
            name: &field.name,
            reason,
        })
    });
    let by_terraform_name = candidates.clone().find(|it| it.terraform_name == typed);
    let exact = by_terraform_name.map(|field| &*field.name);
    by_number
        .filter(|it| exact.is_none_or(|name| name == it.name))
        .or_else(|| {
            let name = exact.or_else(|| nearest(typed, candidates.map(|field| &*field.name)))?;
            Some(Suggestion { name, reason: "" })
        })
}
