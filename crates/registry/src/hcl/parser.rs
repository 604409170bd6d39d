//! One grammar reads both syntaxes: JSON is HCL with `:` for `=` and braces around the whole file.

use std::path::Path;

use ferrospan_terraform::source::SourceError;

use super::{Fault, Item, Parsed, Place, Value};
use crate::Result;

/// Far deeper than any setting, and shallow enough for the stack.
const MAX_DEPTH: usize = 32;
const NOT_UTF8: &str = "this is not UTF-8; save the file as UTF-8";

pub(super) fn parse(text: &str, file: &Path, names: &[&str]) -> Parsed {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let mut parser = Parser {
        rest: text.trim_start_matches('\u{feff}'),
        place: Place {
            file: file.into(),
            line: 1,
        },
    };
    let mut parsed = Parsed::default();
    while parser.peek() != Ok(None) {
        let start = parser.clone();
        match parser.outermost() {
            Ok(items) => parsed.items.extend(items),
            Err(error) => {
                parser = start;
                let skipped = parser.skip_to(names);
                parsed.faults.push(Fault { error, skipped });
            }
        }
    }
    parsed
}

#[derive(Clone)]
struct Parser<'a> {
    rest: &'a str,
    place: Place,
}

impl<'a> Parser<'a> {
    /// One item of HCL, or all those of a JSON object.
    fn outermost(&mut self) -> Result<Vec<Item>> {
        match self.peek()? {
            Some('{') => self.block(0),
            Some('}') => Err(self.place.error("the braces do not balance")),
            Some(',') => self.eat(',').map(|_| Vec::new()),
            _ => Ok(vec![self.item(0)?]),
        }
    }

    /// Passes over at least one line, and returns what it passed but for the comments between lines.
    fn skip_to(&mut self, names: &[&str]) -> String {
        let mut skipped = String::new();
        loop {
            let length = match self.peek() {
                Ok(None) => return skipped,
                Ok(_) if !skipped.is_empty() && names.contains(&self.next_word()) => {
                    return skipped;
                }
                Ok(_) => self.line_length(),
                Err(_) => self.rest.len(),
            };
            skipped += self.advance(length);
        }
    }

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
            _ if self.next_word().is_empty() => return Err(self.unexpected("a name")),
            _ => self.advance(self.next_word().len()).to_owned(),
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
        } else if self.rest.starts_with('\0') {
            return Err(place.error(NOT_UTF8));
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
            Some('<') if self.rest.starts_with("<<") => self.heredoc().map(Value::Text),
            _ if is_literal(self.next_word()) => {
                Ok(Value::Bare(self.advance(self.next_word().len()).to_owned()))
            }
            _ => Err(self.unexpected("a value, such as text in straight double quotes")),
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
        if literal.contains(char::REPLACEMENT_CHARACTER) {
            return Err(self.place.error(NOT_UTF8));
        }
        // HCL's escapes are JSON's, but for a few that no setting needs.
        let text = serde_json::from_str(&literal.replace('\t', "\\t")).map_err(|_| {
            self.place
                .error("this string has a bad escape; write a backslash as \\\\")
        })?;
        self.advance(literal.len());
        Ok(text)
    }

    /// The lines between `<<END` and `END`. After `<<-END` they lose the indent of the closing line.
    fn heredoc(&mut self) -> Result<String> {
        let mut lines = self.rest.split_inclusive('\n');
        let opening = lines.next().unwrap_or_default();
        let marker = opening["<<".len()..].trim_end();
        let (marker, unindents) = marker
            .strip_prefix('-')
            .map_or((marker, false), |m| (m, true));
        if marker.is_empty() || !marker.chars().all(is_word) {
            return Err(self
                .place
                .error("a heredoc starts with `<<`, a word and a line end"));
        }
        let body: Vec<_> = lines
            .by_ref()
            .take_while(|line| line.trim() != marker)
            .collect();
        let length = opening.len() + body.iter().map(|line| line.len()).sum::<usize>();
        let Some(indent) = self.rest[length..].find(marker) else {
            return Err(self.place.error("this heredoc is never closed"));
        };
        let margin = &self.rest[length..length + indent];
        let is_even = unindents && body.iter().all(|line| line.starts_with(margin));
        let cut = if is_even { margin.len() } else { 0 };
        let text: String = body.iter().map(|line| &line[cut..]).collect();
        self.advance(length + indent + marker.len());
        Ok(text)
    }

    fn next_word(&self) -> &'a str {
        self.rest.split(|c| !is_word(c)).next().unwrap_or_default()
    }

    fn line_length(&self) -> usize {
        self.rest.find('\n').unwrap_or(self.rest.len())
    }

    fn unexpected(&self, expected: &str) -> SourceError {
        self.place.error(match self.rest.chars().next() {
            Some('\0' | char::REPLACEMENT_CHARACTER) => NOT_UTF8.to_owned(),
            Some(_) => format!("expected {expected}"),
            None => format!("expected {expected}, but the file ends"),
        })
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
                self.advance(self.line_length());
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

fn is_literal(word: &str) -> bool {
    ["true", "false", "null"].contains(&word)
        || word
            .trim_start_matches('-')
            .starts_with(|c: char| c.is_ascii_digit())
}
