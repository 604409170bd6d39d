//! A list of rules, from a component's inputs or from files.

use std::io;
use std::path::{Component, Path, PathBuf};

use ferrospan_property::Value;

use crate::file;
use crate::format::{INCLUDE, Node, Read, Unreadable};
use crate::rule::{Position, Rule};

/// With a file counted each time that it is included.
const MAX_FILES: usize = 256;

/// A list of rules in which no mistake was found.
#[derive(Debug, Default)]
pub struct Rules {
    pub(crate) list: Vec<Rule>,
    /// The rules that were left out, each with a value of its own that a preview does not know.
    pub(crate) unknown: Vec<String>,
}

/// What is wrong with a list of rules: a line for each rule that has a mistake.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{}", .0.join("\n"))]
pub struct Mistakes(Vec<String>);

impl Rules {
    /// Reads a rule file, in YAML or JSON, of 4 MiB at most. Messages call it `name`, which is also
    /// the path from which the files that it includes are found.
    pub fn from_reader(name: &str, reader: impl io::Read) -> Result<Self, Mistakes> {
        let mut rules = Reader::default();
        rules.add_text(name.as_ref(), name.as_ref(), reader);
        rules.finish()
    }

    /// Reads the rule file `name` in `folder`. Messages give paths from that folder.
    pub fn from_file(folder: &Path, name: &Path) -> Result<Self, Mistakes> {
        let mut rules = Reader::default();
        rules.add_file(&folder.join(name), name, "");
        rules.finish()
    }
}

/// Gathers rules, and their mistakes.
#[derive(Default)]
pub(crate) struct Reader {
    /// The rules are for a component, which can record an edge only on a property.
    needs_via: bool,
    rules: Rules,
    mistakes: Vec<String>,
    files_read: usize,
    /// The files that are being read, each of which includes the next.
    including: Vec<PathBuf>,
}

impl Reader {
    pub(crate) fn for_component() -> Self {
        Self {
            needs_via: true,
            ..Self::default()
        }
    }

    pub(crate) fn finish(self) -> Result<Rules, Mistakes> {
        match self.mistakes.is_empty() {
            true => Ok(self.rules),
            false => Err(Mistakes(self.mistakes)),
        }
    }

    /// Adds a list from a component's inputs, whose values may be secret, unknown or outputs.
    pub(crate) fn add_items(&mut self, items: Vec<Node>) {
        for (number, item) in (1..).zip(items) {
            self.add_rule(&item.into_root(), Position { number, line: None });
        }
    }

    /// `place` says which line asked for the file, if one did.
    pub(crate) fn add_file(&mut self, path: &Path, name: &Path, place: &str) {
        self.files_read += 1;
        let opened = fs_err::File::open(path).and_then(|file| Ok((file, path.canonicalize()?)));
        let problem = match opened {
            _ if self.files_read > MAX_FILES + 1 => return,
            _ if self.files_read > MAX_FILES => {
                format!("rules can come from {MAX_FILES} files at most")
            }
            Err(error) => error.to_string(),
            Ok((_, real)) if self.including.contains(&real) => {
                format!("{} includes itself, through this line", name.display())
            }
            Ok((file, real)) => {
                self.including.push(real);
                self.add_text(path, name, file);
                return drop(self.including.pop());
            }
        };
        self.mistakes.push(format!("{place}{problem}"));
    }

    fn add_text(&mut self, path: &Path, name: &Path, text: impl io::Read) {
        let items = match file::items(text) {
            Ok(items) => items,
            Err(problem) => return self.mistakes.push(format!("{}: {problem}", name.display())),
        };
        for (number, item) in (1..).zip(items) {
            let line = format!("{}:{}", name.display(), item.referenced.line());
            let position = Position {
                number,
                line: Some(line.clone()),
            };
            match Value::from_json(item.value) {
                Err(error) => self.mistakes.push(format!("{line}: {error}")),
                Ok(value)
                    if value
                        .as_object()
                        .is_some_and(|it| it.contains_key("include")) =>
                {
                    let included = self.note(&position, included_files(&Node::in_file(&value)));
                    for other in included.into_iter().flatten() {
                        let beside = |file: &Path| file.with_file_name("").join(&other);
                        self.add_file(
                            &beside(path),
                            &tidy(&beside(name)),
                            &format!("{position}: "),
                        );
                    }
                }
                Ok(value) => self.add_rule(&Node::in_file(&value), position),
            }
        }
    }

    fn add_rule(&mut self, node: &Node, position: Position) {
        let Some(rule) = self.note(&position, Rule::read(node, position.clone())) else {
            return;
        };
        if self.needs_via && rule.dependencies.iter().any(|it| it.via.is_none()) {
            let problem = "the key `via` is missing. Only a project's own rules can do without";
            self.mistakes
                .push(format!("{position}, at dependsOn: {problem}"));
        }
        self.rules.list.push(rule);
    }

    /// What was read, or else nothing and a note of why.
    fn note<T>(&mut self, position: &Position, read: Read<T>) -> Option<T> {
        let place = |path: ferrospan_property::Path| match path.is_root() {
            true => position.to_string(),
            false => format!("{position}, at {path}"),
        };
        match read {
            Ok(read) => return Some(read),
            Err(Unreadable::Unknown(path)) => self.rules.unknown.push(place(path)),
            Err(Unreadable::Mistake(path, problem)) => {
                self.mistakes.push(format!("{}: {problem}", place(path)))
            }
        }
        None
    }
}

fn included_files(node: &Node) -> Read<Vec<PathBuf>> {
    if node.entries()?.len() > 1 {
        return Err(node.mistake("`include` stands alone in its item. Start the next with a `-`"));
    }
    node.fields(&INCLUDE)?.list("include", Node::parse)
}

/// A path to show, without the steps that lead nowhere.
fn tidy(path: &Path) -> PathBuf {
    let mut tidied = PathBuf::new();
    for step in path.components().filter(|it| *it != Component::CurDir) {
        match step == Component::ParentDir && tidied.file_name().is_some() {
            true => drop(tidied.pop()),
            false => tidied.push(step),
        }
    }
    tidied
}
