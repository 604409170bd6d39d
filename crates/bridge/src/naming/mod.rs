//! Pulumi's names for Terraform's. Stacks and generated SDKs hold these names, so every rule here,
//! however odd, matches the Go plugin and must never change.

mod case;
mod inflect;
mod properties;
mod tokens;

pub(crate) use case::{camel_case, lower_first, snake_case, upper_first};
pub(crate) use inflect::singular;
pub(crate) use properties::{is_usual_name, property_names, reserved_name_aliases};
pub(crate) use tokens::{Target, Tokens};

/// `wanted`, or else the first of `wantedV2`, `wantedV3`... that is free.
pub(crate) fn first_free(wanted: &str, mut is_free: impl FnMut(&str) -> bool) -> String {
    let mut name = wanted.to_owned();
    for attempt in 2.. {
        if is_free(&name) {
            break;
        }
        name = format!("{wanted}V{attempt}");
    }
    name
}

/// The candidate that the user most likely meant by `typed`, if one is close.
pub(crate) fn nearest<'a>(
    typed: &str,
    candidates: impl Iterator<Item = &'a str>,
) -> Option<&'a str> {
    let fold = |name: &str| name.replace(['_', '-'], "").to_lowercase();
    let typed = fold(typed);
    let scored = candidates.map(|name| (strsim::damerau_levenshtein(&typed, &fold(name)), name));
    let (distance, name) = scored.min()?;
    (distance <= 2 && distance < typed.len()).then_some(name)
}
