//! The paths of `ignoreChanges`, checked against the schema. The engine checks none, so a misspelt
//! one would let through the very change that it was meant to stop.

use ferrospan_property::{Path, Segment};

use crate::shape::{Fields, Shape, Suggestion, suggest};

/// `path` in Pulumi's spelling, and a warning if it was in Terraform's or leads nowhere.
pub(super) fn respell(fields: &Fields, path: &Path) -> (Path, Option<String>) {
    let mut respelt = Path::root();
    match walk_object(fields, path.segments(), &mut respelt) {
        Ok(()) if respelt == *path => (respelt, None),
        Ok(()) => {
            let warning = format!(
                "ignoreChanges: '{path}' is Terraform's spelling, and is taken for '{respelt}'. \
                 Write that instead"
            );
            (respelt, Some(warning))
        }
        Err(suggestion) => {
            let advice = suggestion.map(|Suggestion { name, reason }| {
                format!(". Did you mean '{}'?{reason}", respelt.join(name))
            });
            let warning = format!(
                "ignoreChanges: '{path}' has no effect, since this type has no such property{}",
                advice.unwrap_or_default()
            );
            (path.clone(), Some(warning))
        }
    }
}

/// The error has the name that is nearest to the one that the schema lacks.
type Walked<'a> = Result<(), Option<Suggestion<'a>>>;

fn walk_object<'a>(fields: &'a Fields, segments: &[Segment], respelt: &mut Path) -> Walked<'a> {
    let [Segment::Key(key), rest @ ..] = segments else {
        return match segments.first() {
            Some(Segment::Index(_)) => Err(None),
            _ => copy(segments, respelt),
        };
    };
    let field = fields.by_name(key).or(fields.by_terraform_name(key));
    let field = field.ok_or_else(|| suggest(key, fields.iter()))?;
    respelt.push(field.name.as_str());
    walk(&field.shape, rest, respelt)
}

fn walk<'a>(shape: &'a Shape, segments: &[Segment], respelt: &mut Path) -> Walked<'a> {
    match (shape, segments) {
        (_, []) => Ok(()),
        (Shape::Object(fields), _) => walk_object(fields, segments, respelt),
        // Terraform counts the only block, as in `metadata[0].labels`.
        (Shape::Flattened(_, block), [Segment::Index(0), rest @ ..])
        | (Shape::Flattened(_, block), rest) => walk(block, rest, respelt),
        (Shape::Array(..), [Segment::Key(_), ..]) => Err(None),
        (Shape::Array(_, element) | Shape::Map(element), [step, rest @ ..]) => {
            respelt.push(step.clone());
            walk(element, rest, respelt)
        }
        (Shape::Dynamic | Shape::Tuple(_), _) | (_, [Segment::Wildcard]) => copy(segments, respelt),
        _ => Err(None),
    }
}

fn copy<'a>(segments: &[Segment], respelt: &mut Path) -> Walked<'a> {
    for segment in segments {
        respelt.push(segment.clone());
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::bucket;

    #[test]
    fn paths_are_respelt_or_named() {
        let (fields, _) = bucket();
        for (given, taken_for, warning) in [
            ("corsRules[*].maxAge", "corsRules[*].maxAge", ""),
            ("tags.cost_centre", "tags.cost_centre", ""),
            ("anything.any_key[3]", "anything.any_key[3]", ""),
            ("*", "*", ""),
            ("cors_rule[1].max_age", "corsRules[1].maxAge", "Terraform's"),
            ("sse[0].mode", "sse.mode", "Terraform's"),
            ("owner.a_b.user_name", "owner.a_b.userName", "Terraform's"),
            ("sse.mod", "sse.mod", "Did you mean 'sse.mode'?"),
            ("corsRules.maxAge", "corsRules.maxAge", "has no effect"),
            ("nothingLikeIt", "nothingLikeIt", "has no effect"),
        ] {
            let (path, said) = respell(&fields, &given.parse().unwrap());
            assert_eq!(path, taken_for.parse().unwrap());
            assert_eq!(said.is_none(), warning.is_empty(), "{given}: {said:?}");
            assert!(said.unwrap_or_default().contains(warning), "{given}");
        }
    }
}
