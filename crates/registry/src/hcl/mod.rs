//! Settings files: HCL 1, the JSON form of it, and the part of HCL 2 that lock files use.
//!
//! HCL 2 parsers reject the quoted keys that `dev_overrides` needs, hence a reader of our own. No
//! error quotes a value from the file, since any of them may be a token.

mod parser;
#[cfg(test)]
mod tests;

use std::fmt::{self, Display};
use std::io::ErrorKind;
use std::path::Path;
use std::sync::Arc;

use ferrospan_terraform::source::{SourceError, SourceErrorKind};

use crate::Result;

/// An attribute or a block. `a "b" { }` reads as a block `a` that holds a block `b`.
pub(crate) struct Item {
    pub(crate) key: String,
    value: Value,
    place: Place,
}

enum Value {
    Text(String),
    /// A number, a boolean or another word without quotes.
    Bare,
    List(Vec<Value>),
    Block(Vec<Item>),
}

#[derive(Clone)]
struct Place {
    file: Arc<Path>,
    line: usize,
}

impl Place {
    fn error(&self, problem: impl Display) -> SourceError {
        SourceError::new(SourceErrorKind::Settings, format!("{self}: {problem}"))
    }
}

impl Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file.display(), self.line)
    }
}

/// The items of a file, or `None` if there is no such file.
pub(crate) fn read(file: &Path) -> Result<Option<Vec<Item>>> {
    match fs_err::read_to_string(file) {
        Ok(text) => parser::parse(&text, file).map(Some),
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(None),
        Err(error) if error.kind() == ErrorKind::InvalidData => {
            let error = SourceError::new(SourceErrorKind::Settings, error.to_string());
            Err(error.with_hint("Save the file as UTF-8."))
        }
        Err(error) => Err(error.into()),
    }
}

impl Item {
    /// Its file and line.
    pub(crate) fn place(&self) -> String {
        self.place.to_string()
    }

    pub(crate) fn error(&self, problem: impl Display) -> SourceError {
        self.place.error(problem)
    }

    pub(crate) fn text(&self) -> Result<&str> {
        match &self.value {
            Value::Text(text) => Ok(text),
            _ => Err(self.expected("a string in double quotes")),
        }
    }

    pub(crate) fn texts(&self) -> Result<Vec<&str>> {
        let wrong = || self.expected("a list of strings, such as [\"a\", \"b\"]");
        let Value::List(values) = &self.value else {
            return Err(wrong());
        };
        let texts = values.iter().map(|value| match value {
            Value::Text(text) => Ok(text.as_str()),
            _ => Err(wrong()),
        });
        texts.collect()
    }

    /// The bodies of a block: one, or in JSON one for each object of a list.
    pub(crate) fn bodies(&self) -> Result<Vec<&[Item]>> {
        let values = match &self.value {
            Value::List(values) => values.as_slice(),
            single => std::slice::from_ref(single),
        };
        let bodies = values.iter().map(|value| match value {
            Value::Block(items) => Ok(items.as_slice()),
            _ => Err(self.expected("a block in braces")),
        });
        bodies.collect()
    }

    /// The items inside a block.
    pub(crate) fn items(&self) -> Result<Vec<&Item>> {
        Ok(self.bodies()?.into_iter().flatten().collect())
    }

    /// The item called `key` inside a block.
    pub(crate) fn find(&self, key: &str) -> Result<Option<&Item>> {
        Ok(self.items()?.into_iter().rfind(|item| item.key == key))
    }

    fn expected(&self, what: &str) -> SourceError {
        self.error(format!("`{}` must be {what}", self.key))
    }
}
