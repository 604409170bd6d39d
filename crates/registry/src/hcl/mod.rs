//! Settings files: HCL 1, the JSON form of it, and the part of HCL 2 that lock files use.
//!
//! HCL 2 parsers reject the quoted keys that `dev_overrides` needs, hence a reader of our own. No
//! error quotes a value or a label from the file, since any of them may be a token.

mod parser;
#[cfg(test)]
mod tests;

use std::fmt::{self, Display};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::Arc;

use ferrospan_terraform::source::{SourceError, SourceErrorKind};

use crate::Result;

/// What a file holds: the items that could be read, and the stretches that could not.
#[derive(Default)]
pub(crate) struct Parsed {
    pub(crate) items: Vec<Item>,
    pub(crate) faults: Vec<Fault>,
}

/// A syntax error, and the text that was passed over because of it.
pub(crate) struct Fault {
    pub(crate) error: SourceError,
    skipped: String,
}

impl Fault {
    /// Whether an item called `name` may have been lost.
    pub(crate) fn may_hide(&self, name: &str) -> bool {
        // In UTF-16, a zero stands beside each letter.
        self.skipped.replace('\0', "").contains(name)
    }
}

/// An attribute or a block. `a "b" { }` reads as a block `a` that holds a block `b`.
pub(crate) struct Item {
    pub(crate) key: String,
    value: Value,
    place: Place,
}

enum Value {
    Text(String),
    /// A number, a boolean or `null`.
    Bare(String),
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

/// Reads a file, or returns `None` if there is none.
///
/// After a syntax error, reading resumes at the next line that starts with one of `names`.
pub(crate) fn read(file: &Path, names: &[&str]) -> io::Result<Option<Parsed>> {
    match fs_err::read(file) {
        Ok(bytes) => Ok(Some(parser::parse(
            &String::from_utf8_lossy(&bytes),
            file,
            names,
        ))),
        // A link to nothing stands for a file that should be there.
        Err(error) if error.kind() == ErrorKind::NotFound && !file.is_symlink() => Ok(None),
        Err(error) => Err(error),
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

    /// A string without the line end that closes a heredoc.
    pub(crate) fn line(&self) -> Result<&str> {
        Ok(self.text()?.trim_end_matches('\n'))
    }

    pub(crate) fn number(&self) -> Result<u32> {
        let number = match &self.value {
            Value::Bare(text) | Value::Text(text) => text.parse().ok(),
            _ => None,
        };
        number.ok_or_else(|| self.expected("a whole number"))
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
            _ => Err(self.error("expected a block in braces")),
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

    /// This quotes the key, so it is only for an item that was looked up by name.
    fn expected(&self, what: &str) -> SourceError {
        self.error(format!("`{}` must be {what}", self.key))
    }
}
