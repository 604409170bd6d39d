//! Reads rules out of Pulumi values, keeping track of the place for messages.

use std::fmt;
use std::str::FromStr;

use ferrospan_property::{Map, Path, Segment, Value};

use super::Record;
use crate::marks::Marks;

pub(crate) type Read<T> = Result<T, Unreadable>;

#[derive(Debug)]
pub(crate) enum Unreadable {
    Mistake(Path, String),
    /// A preview does not know this value yet.
    Unknown(Path),
}

/// A value, its place, and the marks that it has from the wrappers around it.
pub(crate) struct Node<'a> {
    value: &'a Value,
    marks: Marks,
    path: Path,
    is_in_file: bool,
}

/// A node whose keys have been checked against its [`Record`].
pub(crate) struct Fields<'a> {
    node: Node<'a>,
    map: &'a Map,
}

impl<'a> Node<'a> {
    pub(crate) fn root(value: &'a Value) -> Self {
        Self {
            value: value.exposed(),
            marks: Marks::of(value),
            path: Path::root(),
            is_in_file: false,
        }
    }

    /// As [`root`](Self::root), for a file, whose values no message may quote.
    pub(crate) fn in_file(value: &'a Value) -> Self {
        Self {
            is_in_file: true,
            ..Self::root(value)
        }
    }

    /// The same node, with places told from here.
    pub(crate) fn into_root(self) -> Self {
        Self {
            path: Path::root(),
            ..self
        }
    }

    fn child(&self, segment: impl Into<Segment>, value: &'a Value) -> Self {
        Self {
            value: value.exposed(),
            marks: Marks::of(value).union(&self.marks),
            path: self.path.join(segment),
            is_in_file: self.is_in_file,
        }
    }

    pub(crate) fn marks(&self) -> &Marks {
        &self.marks
    }

    pub(crate) fn mistake(&self, problem: impl fmt::Display) -> Unreadable {
        Unreadable::Mistake(self.path.clone(), problem.to_string())
    }

    fn expected(&self, what: &str) -> Unreadable {
        let found = match self.value {
            Value::Unknown => return Unreadable::Unknown(self.path.clone()),
            Value::Null => "nothing",
            Value::String(_) => "text",
            Value::Array(_) => "a list",
            Value::Object(_) => "a map",
            other => other.kind(),
        };
        self.mistake(format_args!("expected {what}, but found {found}"))
    }

    /// The value with its secrecy and dependencies.
    pub(crate) fn value(&self) -> Value {
        self.marks.wrap(self.value.clone())
    }

    /// As [`value`](Self::value), for text that only passes through, and so may be unknown.
    pub(crate) fn text_value(&self) -> Read<Value> {
        if !self.value.is_unknown() {
            self.text()?;
        }
        Ok(self.value())
    }

    pub(crate) fn is_text(&self) -> bool {
        self.value.as_str().is_some()
    }

    pub(crate) fn text(&self) -> Read<&'a str> {
        match self.value {
            Value::String(text) => Ok(text),
            // By now `1.10` is 1.1 and `0x10` is 16, so we cannot tell what was typed.
            Value::Number(_) | Value::Bool(_) => Err(self.mistake(format_args!(
                "expected text, but found {}. Put it in quotes",
                self.value.kind()
            ))),
            Value::Object(_) => Err(self
                .mistake("expected text, but found a map. Text that starts with `{` needs quotes")),
            _ => Err(self.expected("text")),
        }
    }

    pub(crate) fn flag(&self) -> Read<bool> {
        self.value
            .as_bool()
            .ok_or_else(|| self.expected("true or false"))
    }

    pub(crate) fn parse<T: FromStr<Err: fmt::Display>>(&self) -> Read<T> {
        let text = self.text()?;
        text.parse().map_err(|problem: T::Err| {
            // A parser's message may quote its input.
            if self.marks.is_secret() {
                self.mistake("this secret is not valid here. Give it as plain text to see why")
            } else if self.is_in_file {
                let problem = problem.to_string();
                let quotations = [format!("`{text}`"), format!("{text:?}")];
                match quotations.iter().find_map(|it| problem.strip_prefix(it)) {
                    Some(rest) => self.mistake(format_args!("this{rest}")),
                    None => self.mistake(problem),
                }
            } else {
                self.mistake(problem)
            }
        })
    }

    pub(crate) fn items(&self) -> Read<Vec<Self>> {
        let items = self
            .value
            .as_array()
            .ok_or_else(|| self.expected("a list"))?;
        Ok(items
            .iter()
            .enumerate()
            .map(|(index, item)| self.child(index, item))
            .collect())
    }

    /// Reads each item of a list. Anything else stands for a list of one.
    pub(crate) fn each<T>(&self, read: impl Fn(&Self) -> Read<T>) -> Read<Vec<T>> {
        match self.value {
            Value::Array(_) => self.items()?.iter().map(read).collect(),
            _ => Ok(vec![read(self)?]),
        }
    }

    /// The members of a map whose keys the user chooses.
    pub(crate) fn entries(&self) -> Read<Vec<(&'a str, Self)>> {
        let entries = self.map()?.iter();
        Ok(entries
            .map(|(key, value)| (key.as_str(), self.child(key.as_str(), value)))
            .collect())
    }

    fn map(&self) -> Read<&'a Map> {
        self.value.as_object().ok_or_else(|| self.expected("a map"))
    }

    pub(crate) fn fields(&self, record: &Record) -> Read<Fields<'a>> {
        let map = self.map()?;
        if let Some(typed) = map
            .keys()
            .find(|typed| record.keys().all(|key| key != *typed))
        {
            let advice = record.advice_on(typed);
            return Err(self.mistake(format_args!("there is no key `{typed}`. {advice}")));
        }
        let node = Self {
            marks: self.marks.clone(),
            path: self.path.clone(),
            ..*self
        };
        Ok(Fields { node, map })
    }
}

impl<'a> Fields<'a> {
    pub(crate) fn is_empty(&self) -> bool {
        self.map.is_empty()
    }

    pub(crate) fn has(&self, key: &str) -> bool {
        self.map.contains_key(key)
    }

    pub(crate) fn get(&self, key: &str) -> Option<Node<'a>> {
        Some(self.node.child(key, self.map.get(key)?))
    }

    pub(crate) fn optional<T>(
        &self,
        key: &str,
        read: impl FnOnce(&Node<'a>) -> Read<T>,
    ) -> Read<Option<T>> {
        self.get(key).as_ref().map(read).transpose()
    }

    pub(crate) fn required<T>(
        &self,
        key: &str,
        read: impl FnOnce(&Node<'a>) -> Read<T>,
    ) -> Read<T> {
        let missing = || {
            self.node
                .mistake(format_args!("the key `{key}` is missing"))
        };
        self.optional(key, read)?.ok_or_else(missing)
    }

    /// A list that is empty unless it is given.
    pub(crate) fn list<T>(&self, key: &str, read: impl Fn(&Node<'a>) -> Read<T>) -> Read<Vec<T>> {
        Ok(self
            .optional(key, |node| node.each(read))?
            .unwrap_or_default())
    }

    /// A flag that is off unless it is given.
    pub(crate) fn flag(&self, key: &str) -> Read<bool> {
        Ok(self.optional(key, Node::flag)?.unwrap_or(false))
    }
}
