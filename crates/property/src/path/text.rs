//! The engine's syntax for paths.

use std::fmt;
use std::str::FromStr;

use super::{Path, Segment};

/// Text that is not a [`Path`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{text}` is not a property path: {reason}")]
pub struct ParsePathError {
    text: String,
    reason: &'static str,
}

/// A segment with the text that follows it, or the reason why there is none.
type Parsed<'a> = Result<(Segment, &'a str), &'static str>;

impl FromStr for Path {
    type Err = ParsePathError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        parse(text).map_err(|reason| ParsePathError {
            text: text.to_owned(),
            reason,
        })
    }
}

fn parse(mut rest: &str) -> Result<Path, &'static str> {
    if rest.starts_with('.') {
        return Err("it starts with a dot");
    }
    if rest.ends_with('.') {
        return Err("it ends with a dot");
    }
    let mut path = Path::root();
    while !rest.is_empty() {
        let (segment, after) = if let Some(quoted) = rest.strip_prefix("[\"") {
            quoted_key(quoted)?
        } else if let Some(bracketed) = rest.strip_prefix('[') {
            index(bracketed)?
        } else {
            let (name, after) = rest.split_at(rest.find(['.', '[']).unwrap_or(rest.len()));
            (key(name.to_owned()), after)
        };
        path.push(segment);
        rest = after.trim_start_matches('.');
    }
    Ok(path)
}

fn quoted_key(text: &str) -> Parsed<'_> {
    let (end, _) = text
        .match_indices('"')
        .find(|(at, _)| !text[..*at].ends_with('\\'))
        .ok_or("a quote is not closed")?;
    let after = text[end + 1..]
        .strip_prefix(']')
        .ok_or("a quoted key is not followed by `]`")?;
    Ok((key(text[..end].replace("\\\"", "\"")), after))
}

fn index(text: &str) -> Parsed<'_> {
    match text.split_once(']').ok_or("a bracket is not closed")? {
        ("*", after) => Ok((Segment::Wildcard, after)),
        (digits, after) => match digits.parse() {
            Ok(index) => Ok((Segment::Index(index), after)),
            Err(_) => Err("brackets must hold an index, `*` or a key in double quotes"),
        },
    }
}

fn key(name: String) -> Segment {
    if name == "*" {
        Segment::Wildcard
    } else {
        Segment::Key(name)
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, segment) in self.segments().iter().enumerate() {
            match segment {
                Segment::Key(key) if !is_bare(key) => {
                    write!(f, "[\"{}\"]", key.replace('"', "\\\""))?;
                }
                Segment::Key(key) if position == 0 => f.write_str(key)?,
                Segment::Key(key) => write!(f, ".{key}")?,
                Segment::Index(index) => write!(f, "[{index}]")?,
                Segment::Wildcard => f.write_str("[*]")?,
            }
        }
        Ok(())
    }
}

fn is_bare(key: &str) -> bool {
    !key.is_empty() && key.bytes().all(|b| b.is_ascii_alphanumeric() || b == b'_')
}

impl fmt::Debug for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "`{self}`")
    }
}
