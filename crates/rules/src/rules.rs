//! A list of rules, from a component's inputs or from a file.

use std::io;

use ferrospan_property::{Path, Value};
use serde_saphyr::Spanned;

use crate::format::{Node, Unreadable};
use crate::rule::{Position, Rule};

/// Room for tens of thousands of imports.
const MAX_FILE_BYTES: u64 = 4 * 1024 * 1024;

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
    /// Reads a rule file, in YAML or JSON, of 4 MiB at most. Messages call it `name`.
    pub fn from_reader(name: &str, reader: impl io::Read) -> Result<Self, Mistakes> {
        let mistake = |problem: String| Mistakes(vec![format!("{name}: {problem}")]);
        let mut bytes = Vec::new();
        let read = io::Read::read_to_end(&mut reader.take(MAX_FILE_BYTES + 1), &mut bytes);
        if read.map_err(|error| mistake(error.to_string()))? as u64 > MAX_FILE_BYTES {
            return Err(mistake("a rule file can have 4 MiB at most".into()));
        }
        let mut rules = Vec::new();
        for item in parse(&bytes).map_err(mistake)? {
            let value = Value::from_json(item.value).map_err(|error| mistake(error.to_string()))?;
            rules.push((value, format!("{name}:{}", item.referenced.line())));
        }
        Self::read(
            rules
                .iter()
                .map(|(value, line)| (Node::root(value), Some(line.clone()))),
        )
    }

    /// Reads a list in a component's inputs, whose values may be secret, unknown or outputs.
    pub(crate) fn from_items(items: Vec<Node>) -> Result<Self, Mistakes> {
        Self::read(items.into_iter().map(|item| (item.into_root(), None)))
    }

    fn read<'a>(items: impl Iterator<Item = (Node<'a>, Option<String>)>) -> Result<Self, Mistakes> {
        let (mut rules, mut mistakes) = (Self::default(), Vec::new());
        for (number, (node, line)) in (1..).zip(items) {
            let position = Position { number, line };
            let place = |path: Path| match path.is_root() {
                true => position.to_string(),
                false => format!("{position}, at {path}"),
            };
            match Rule::read(&node, position.clone()) {
                Ok(rule) => rules.list.push(rule),
                Err(Unreadable::Unknown(path)) => rules.unknown.push(place(path)),
                Err(Unreadable::Mistake(path, problem)) => {
                    mistakes.push(format!("{}: {problem}", place(path)))
                }
            }
        }
        if mistakes.is_empty() {
            Ok(rules)
        } else {
            Err(Mistakes(mistakes))
        }
    }
}

fn parse(bytes: &[u8]) -> Result<Vec<Spanned<serde_json::Value>>, String> {
    // `no` is Norway and `012345678901` is an account, as they are meant.
    let options = || {
        serde_saphyr::options! {
            strict_booleans: true,
            leading_zero_numbers_as_strings: true,
            with_snippet: false,
        }
    };
    let untyped = serde_saphyr::from_reader_with_options(bytes, options());
    match untyped.map_err(describe)? {
        serde_json::Value::Array(_) => serde_saphyr::from_reader_with_options(bytes, options()).map_err(describe),
        serde_json::Value::Null => Err("the file is empty. For no rules, write `[]`".into()),
        _ => Err("the file must hold the list of rules alone, with a `-` before each rule and no key above them".into()),
    }
}

fn describe(error: serde_saphyr::Error) -> String {
    let problem = error.render_with_formatter(&serde_saphyr::UserMessageFormatter);
    match error {
        serde_saphyr::Error::UnknownAnchor { .. } => {
            format!("{problem}. A glob that starts with `*` needs quotes")
        }
        _ => problem,
    }
}
