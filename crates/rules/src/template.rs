use std::str::FromStr;

use ferrospan_property::{Token, Urn};

use crate::format::advice_among;

type Fill = fn(&Urn) -> String;

const PLACEHOLDERS: [(&str, Fill); 4] = [
    ("project", |urn| urn.project().to_owned()),
    ("stack", |urn| urn.stack().to_owned()),
    // In lower case, which is all that many services allow in a name.
    ("type", |urn| {
        Token::parse(urn.type_token()).name.to_lowercase()
    }),
    ("name", |urn| urn.name().to_owned()),
];

/// Text with parts of a resource's URN to be filled in, as in `{project}-{name}`.
#[derive(Debug)]
pub(crate) struct Template(Vec<Piece>);

#[derive(Debug)]
enum Piece {
    Text(String),
    Placeholder(Fill),
}

impl Template {
    pub(crate) fn fill(&self, urn: &Urn) -> String {
        let mut filled = String::new();
        for piece in &self.0 {
            match piece {
                Piece::Text(text) => filled.push_str(text),
                Piece::Placeholder(fill) => filled.push_str(&fill(urn)),
            }
        }
        filled
    }
}

/// Fills in the placeholders of a tag's value. Any other brace is text, since a tag may hold JSON or
/// `${name}`, and so is a placeholder in two braces, which loses one of them.
pub(crate) fn fill_known(text: &str, urn: &Urn) -> String {
    let (mut filled, mut rest) = (String::new(), text);
    while let Some(at) = rest.find('{') {
        let (before, brace) = rest.split_at(at);
        filled.push_str(before);
        let known = PLACEHOLDERS.iter().find_map(|(name, fill)| {
            let after = brace[1..].strip_prefix(name)?.strip_prefix('}')?;
            Some((name, fill, after)).filter(|_| !filled.ends_with('$'))
        });
        rest = match known {
            Some((name, _, after)) if filled.ends_with('{') && after.starts_with('}') => {
                filled.push_str(name);
                after
            }
            Some((_, fill, after)) => {
                filled.push_str(&fill(urn));
                after
            }
            None => {
                filled.push('{');
                &brace[1..]
            }
        };
    }
    filled + rest
}

impl FromStr for Template {
    type Err = String;

    fn from_str(mut rest: &str) -> Result<Self, String> {
        let mut pieces = Vec::new();
        while let Some(at) = rest.find(['{', '}']) {
            let (text, brace) = rest.split_at(at);
            pieces.push(Piece::Text(text.to_owned()));
            if brace.starts_with("{{") || brace.starts_with("}}") {
                pieces.push(Piece::Text(brace[..1].to_owned()));
                rest = &brace[2..];
                continue;
            }
            let Some((name, after)) = brace.strip_prefix('{').and_then(|it| it.split_once('}'))
            else {
                return Err("a brace has no partner. For a brace as text, write it twice".into());
            };
            // Pulumi YAML's `${name}` would otherwise put a stray `$` into a physical name.
            if text.ends_with('$') {
                return Err(format!(
                    "remove the `$` before `{{{name}}}`: a placeholder has only braces"
                ));
            }
            pieces.push(placeholder(name)?);
            rest = after;
        }
        pieces.push(Piece::Text(rest.to_owned()));
        Ok(Self(pieces))
    }
}

fn placeholder(typed: &str) -> Result<Piece, String> {
    let known = PLACEHOLDERS.iter().find(|(name, _)| *name == typed);
    known
        .map(|(_, fill)| Piece::Placeholder(*fill))
        .ok_or_else(|| {
            let advice = advice_among(typed, PLACEHOLDERS.map(|(name, _)| name));
            format!("there is no placeholder `{{{typed}}}`. {advice}")
        })
}
