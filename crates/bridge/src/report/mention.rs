//! A path as providers write one in prose, such as `rule.0.max_age` or `rule[0].filter[0].prefix`.

use crate::shape::{Collection, Field, Fields, Shape};

/// Bounds the search for a closing bracket. The Framework puts a set's whole element inside one.
const MAX_SUBSCRIPT_BYTES: usize = 4096;

pub(super) struct Mention<'t> {
    /// All of it, as written.
    pub(super) text: &'t str,
    parts: Vec<Part<'t>>,
}

#[derive(Clone, Copy)]
enum Part<'t> {
    /// What stands between dots: a name, or in SDKv2 also an index or a map's key.
    Word(&'t str),
    /// What stands between brackets.
    Subscript(&'t str),
}

/// Dashes and slashes count, so that no part of a URL or a file's path is taken for a name.
pub(super) fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || "_-/".contains(letter)
}

impl<'t> Mention<'t> {
    /// Reads the one that `text` starts with. `has_subscripts` is given its first word.
    pub(super) fn read(text: &'t str, has_subscripts: impl Fn(&str) -> bool) -> Self {
        let word =
            |text: &'t str| text.split_at(text.find(|it| !is_in_word(it)).unwrap_or(text.len()));
        let (first, mut rest) = word(text);
        let mut parts = vec![Part::Word(first)];
        loop {
            if let Some(next) = rest
                .strip_prefix('.')
                .filter(|it| it.starts_with(is_in_word))
            {
                let (next, after) = word(next);
                parts.push(Part::Word(next));
                rest = after;
            } else if rest.starts_with('[')
                && has_subscripts(first)
                && let Some(end) = closing_bracket(rest)
            {
                parts.push(Part::Subscript(&rest[1..end]));
                rest = &rest[end + 1..];
            } else {
                let text = &text[..text.len() - rest.len()];
                return Self { text, parts };
            }
        }
    }

    /// Its first name.
    pub(super) fn start(&self) -> &'t str {
        self.text.split(['.', '[']).next().unwrap_or_default()
    }

    /// The path under Pulumi's names, if it leads from `scope` to something that exists.
    pub(super) fn respell(&self, scope: &Fields) -> Option<String> {
        let mut path = String::new();
        let mut shape = &member(scope, self.start(), &mut path)?.shape;
        for &part in &self.parts[1..] {
            shape = enter(shape, part, &mut path)?;
        }
        Some(path)
    }
}

fn member<'s>(fields: &'s Fields, name: &str, path: &mut String) -> Option<&'s Field> {
    let field = fields.by_terraform_name(name)?;
    *path += &field.name;
    Some(field)
}

fn enter<'s>(shape: &'s Shape, part: Part, path: &mut String) -> Option<&'s Shape> {
    let is_index = |word: &str| word.parse::<usize>().is_ok();
    match (shape, part) {
        // A map's key may have dots in it.
        (Shape::Map(element), Part::Word(key)) => {
            *path += &format!(".{key}");
            Some(element.fields().map_or(&Shape::Dynamic, |_| element))
        }
        (Shape::Dynamic, Part::Word(key)) => {
            *path += &format!(".{key}");
            Some(shape)
        }
        (_, Part::Word(name)) if !is_index(name) => {
            path.push('.');
            Some(&member(shape.fields()?, name, path)?.shape)
        }
        (Shape::Flattened(_, block), _) => Some(block),
        // The provider numbers a set's elements in an order of its own.
        (Shape::Array(Collection::Set, element), Part::Word(_)) => {
            *path += "[*]";
            Some(element)
        }
        (
            Shape::Array(_, element) | Shape::Map(element),
            Part::Word(key) | Part::Subscript(key),
        ) => {
            *path += &format!("[{}]", respell_members(element, key));
            Some(element)
        }
        (_, Part::Word(key) | Part::Subscript(key)) => {
            *path += &format!("[{key}]");
            Some(&Shape::Dynamic)
        }
    }
}

/// Renames the members of an `element` that is written out, as in `Value({"max_age":5})`.
fn respell_members(element: &Shape, text: &str) -> String {
    let respell = |piece: &str| {
        let (before, name) = piece.strip_suffix("\":")?.rsplit_once('"')?;
        let mut scopes = element.fields()?.with_nested();
        let field = scopes.find_map(|scope| scope.by_terraform_name(name))?;
        Some(format!("{before}\"{}\":", field.name))
    };
    let pieces = text.split_inclusive("\":");
    pieces
        .map(|piece| respell(piece).unwrap_or_else(|| piece.into()))
        .collect()
}

/// The place of the bracket that closes the one with which `text` starts.
fn closing_bracket(text: &str) -> Option<usize> {
    let mut depth = 0;
    text.bytes().take(MAX_SUBSCRIPT_BYTES).position(|byte| {
        depth += i32::from(byte == b'[') - i32::from(byte == b']');
        depth == 0
    })
}
