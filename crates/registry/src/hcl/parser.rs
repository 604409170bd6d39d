//! One grammar reads both syntaxes: JSON is HCL with `:` for `=` and braces around the whole file.

use std::path::Path;

use super::{Item, Place, Value};
use crate::Result;

/// Far deeper than any setting, and shallow enough for the stack.
const MAX_DEPTH: usize = 32;

pub(super) fn parse(text: &str, file: &Path) -> Result<Vec<Item>> {
    let mut parser = Parser {
        rest: text.trim_start_matches('\u{feff}'),
        place: Place {
            file: file.into(),
            line: 1,
        },
    };
    let items = match parser.peek()? {
        Some('{') => parser.block(0)?,
        _ => parser.items(0)?,
    };
    match parser.peek()? {
        None => Ok(items),
        Some(_) => Err(parser.place.error("the braces do not balance")),
    }
}

struct Parser<'a> {
    rest: &'a str,
    place: Place,
}

impl<'a> Parser<'a> {
    /// Items up to a closing brace or the end.
    fn items(&mut self, depth: usize) -> Result<Vec<Item>> {
        let mut items = Vec::new();
        while !matches!(self.peek()?, None | Some('}')) {
            items.push(self.item(depth)?);
            self.eat(',')?;
        }
        Ok(items)
    }

    fn item(&mut self, depth: usize) -> Result<Item> {
        self.check_depth(depth)?;
        let place = self.place.clone();
        let key = match self.peek()? {
            Some('"') => self.string()?,
            _ => self.word("a name")?.to_owned(),
        };
        let value = if self.eat('=')? || self.eat(':')? || self.peek()? == Some('{') {
            self.value(depth)?
        } else if self.place.line == place.line
            && self.peek()?.is_some_and(|c| c == '"' || is_word(c))
        {
            let labelled = self.item(depth + 1)?;
            if !matches!(labelled.value, Value::Block(_)) {
                return Err(place.error("expected `=` after the name"));
            }
            Value::Block(vec![labelled])
        } else {
            return Err(place.error("expected `=` or `{` after the name"));
        };
        Ok(Item { key, value, place })
    }

    fn value(&mut self, depth: usize) -> Result<Value> {
        self.check_depth(depth)?;
        match self.peek()? {
            Some('"') => self.string().map(Value::Text),
            Some('{') => self.block(depth + 1).map(Value::Block),
            Some('[') => self.list(depth + 1).map(Value::List),
            _ => self.word("a value, such as \"text\"").map(|_| Value::Bare),
        }
    }

    fn block(&mut self, depth: usize) -> Result<Vec<Item>> {
        let opened = self.place.clone();
        self.advance(1);
        let items = self.items(depth)?;
        if self.eat('}')? {
            Ok(items)
        } else {
            Err(opened.error("this `{` is never closed"))
        }
    }

    fn list(&mut self, depth: usize) -> Result<Vec<Value>> {
        self.advance(1);
        let mut values = Vec::new();
        while !self.eat(']')? {
            values.push(self.value(depth)?);
            if !self.eat(',')? && self.peek()? != Some(']') {
                return Err(self.place.error("expected `,` or `]`"));
            }
        }
        Ok(values)
    }

    fn string(&mut self) -> Result<String> {
        let mut escaped = false;
        let length = self.rest[1..].find(|c| {
            let ends = c == '\n' || (c == '"' && !escaped);
            escaped = c == '\\' && !escaped;
            ends
        });
        let Some(literal) = length
            .map(|n| &self.rest[..n + 2])
            .filter(|s| s.ends_with('"'))
        else {
            return Err(self.place.error("this string has no closing quote"));
        };
        // HCL's escapes are JSON's, but for a few that no setting needs.
        let text = serde_json::from_str(&literal.replace('\t', "\\t")).map_err(|_| {
            self.place
                .error("this string has a bad escape; write a backslash as \\\\")
        })?;
        self.advance(literal.len());
        Ok(text)
    }

    fn word(&mut self, expected: &str) -> Result<&'a str> {
        match self.rest.find(|c| !is_word(c)).unwrap_or(self.rest.len()) {
            0 => Err(self.place.error(match self.rest.chars().next() {
                Some(found) => format!("expected {expected}, but found {found:?}"),
                None => format!("expected {expected}, but the file ends"),
            })),
            length => Ok(self.advance(length)),
        }
    }

    fn eat(&mut self, symbol: char) -> Result<bool> {
        let found = self.peek()? == Some(symbol);
        if found {
            self.advance(symbol.len_utf8());
        }
        Ok(found)
    }

    /// Skips space and comments, and shows what follows.
    fn peek(&mut self) -> Result<Option<char>> {
        loop {
            self.advance(self.rest.len() - self.rest.trim_start().len());
            if self.rest.starts_with('#') || self.rest.starts_with("//") {
                self.advance(self.rest.find(['\n', '\r']).unwrap_or(self.rest.len()));
            } else if let Some(comment) = self.rest.strip_prefix("/*") {
                let Some(length) = comment.find("*/") else {
                    return Err(self.place.error("this comment is never closed"));
                };
                self.advance(length + "/**/".len());
            } else {
                return Ok(self.rest.chars().next());
            }
        }
    }

    fn advance(&mut self, length: usize) -> &'a str {
        let (taken, rest) = self.rest.split_at(length);
        self.place.line += taken.matches('\n').count();
        self.rest = rest;
        taken
    }

    fn check_depth(&self, depth: usize) -> Result<()> {
        if depth > MAX_DEPTH {
            return Err(self
                .place
                .error(format!("blocks nest more than {MAX_DEPTH} deep")));
        }
        Ok(())
    }
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '-' | '.')
}
