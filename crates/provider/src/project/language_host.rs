//! The entry under `plugins.languages` that gives a project a language host of its own.
//!
//! People own this file, so an edit touches only the entry's own text. Each is then read back, and
//! refused unless it changed what it was meant to and no more.

use std::ops::Range;

use libyaml_safer::Mark;
use serde_json::{Value as Json, json};

use super::yaml::{Document, Kind, Node};

/// The keys from the root to the list.
const KEYS: [&str; 2] = ["plugins", "languages"];
/// From `plugins` to an entry's members.
const PLUGINS_DEPTH: usize = 3;

pub(super) struct ProjectFile<'a> {
    text: &'a str,
    document: Document,
}

impl<'a> ProjectFile<'a> {
    pub(super) fn parse(text: &'a str) -> Result<Self, String> {
        Document::parse(text).map(|document| Self { text, document })
    }

    pub(super) fn runtime(&self) -> Result<String, String> {
        let runtime = self.document.get("runtime", 1)?;
        let name = runtime.as_str().or(runtime["name"].as_str());
        name.map(str::to_owned)
            .ok_or("it names no `runtime`".into())
    }

    /// Each entry's name and path, in order.
    pub(super) fn hosts(&self) -> Result<Vec<(String, String)>, String> {
        let plugins = self.document.get(KEYS[0], PLUGINS_DEPTH)?;
        let text = |entry: &Json, key| entry[key].as_str().unwrap_or_default().to_owned();
        let entries = plugins[KEYS[1]].as_array().into_iter().flatten();
        Ok(entries
            .map(|it| (text(it, "name"), text(it, "path")))
            .collect())
    }

    /// The text with an entry for the project's runtime at the head of the list.
    pub(super) fn with_host(&self, path: &str) -> Result<String, String> {
        let (name, mut expected) = (self.runtime()?, self.hosts()?);
        let (mut holder, mut missing) = (self.node(0), &KEYS[..]);
        while let Some((_, value)) = missing.first().and_then(|key| self.member(holder, key)) {
            (holder, missing) = (value, &missing[1..]);
        }
        let in_json = missing.iter().rfold(
            json!([{ "name": name, "path": path }]),
            |inner, key| json!({ *key: inner }),
        );
        let (start, in_json) = (self.offset(holder.span.0), in_json.to_string());
        let (place, added) = match holder.kind {
            Kind::Null => (self.span(holder, holder), format!(" {in_json}")),
            _ if holder.is_flow => {
                let comma = if holder.children.is_empty() { "" } else { "," };
                (
                    start + 1..start + 1,
                    format!("{}{comma}", &in_json[1..in_json.len() - 1]),
                )
            }
            _ => {
                let runtime = self.member(holder, "runtime");
                let at = runtime.map_or(self.line_start(holder.span.0.line), |(_, it)| {
                    self.lines(it, it).end
                });
                (
                    at..at,
                    self.block(
                        at,
                        holder,
                        missing,
                        &format!("- {{ name: {name}, path: {path} }}"),
                    ),
                )
            }
        };
        expected.insert(0, (name, path.to_owned()));
        self.edited(place, &added, &expected)
    }

    /// The text without the entry at `position`, or the keys that held nothing else.
    pub(super) fn without_host(&self, position: usize) -> Result<String, String> {
        let mut expected = self.hosts()?;
        (position < expected.len())
            .then(|| expected.remove(position))
            .ok_or(UNUSUAL)?;
        let plugins = self.member(self.node(0), KEYS[0]).ok_or(UNUSUAL)?;
        let languages = self.member(plugins.1, KEYS[1]).ok_or(UNUSUAL)?;
        let entry = self.node(*languages.1.children.get(position).ok_or(UNUSUAL)?);
        let (holder, (first, last)) = match (expected.len(), plugins.1.children.len()) {
            (0, 2) => (self.node(0), plugins),
            (0, _) => (plugins.1, languages),
            _ => (languages.1, (entry, entry)),
        };
        if !holder.is_flow {
            return self.edited(self.lines(first, last), "", &expected);
        }
        let mut place = self.span(first, last);
        let (before, after) = (self.text[..place.start].trim_end(), &self.text[place.end..]);
        match after.trim_start().strip_prefix(',') {
            Some(rest) => place.end = self.text.len() - rest.len(),
            None => place.start = before.strip_suffix(',').map_or(place.start, str::len),
        }
        self.edited(place, "", &expected)
    }

    /// The `missing` keys and then `entry`, a line each, to go into `holder` at the offset `at`.
    fn block(&self, at: usize, holder: &Node, missing: &[&str], entry: &str) -> String {
        let line_end = if self.text.contains("\r\n") {
            "\r\n"
        } else {
            "\n"
        };
        let lines = missing
            .iter()
            .map(|key| format!("{key}:"))
            .chain([entry.to_owned()]);
        let indented = (holder.span.0.column as usize..).step_by(2).zip(lines);
        let block = String::from_iter(
            indented.map(|(indent, line)| format!("{:indent$}{line}{line_end}", "")),
        );
        if self.text[..at].ends_with('\n') {
            block
        } else {
            format!("{line_end}{block}")
        }
    }

    fn edited(
        &self,
        place: Range<usize>,
        added: &str,
        hosts: &[(String, String)],
    ) -> Result<String, String> {
        let (before, after) = (self.text.get(..place.start), self.text.get(place.end..));
        let text = [before.ok_or(UNUSUAL)?, added, after.ok_or(UNUSUAL)?].concat();
        let is_as_meant = ProjectFile::parse(&text).is_ok_and(|edited| {
            edited.hosts().is_ok_and(|it| it == hosts)
                && edited.other_scalars() == self.other_scalars()
        });
        if is_as_meant {
            Ok(text)
        } else {
            Err(UNUSUAL.into())
        }
    }

    /// Every scalar outside the list of hosts, but for the keys that lead there.
    fn other_scalars(&self) -> Vec<&str> {
        let plugins = self.member(self.node(0), KEYS[0]);
        let list = plugins.and_then(|(_, it)| self.member(it, KEYS[1]));
        let list = list.map_or(0..0, |(_, it)| it.span.0.index..it.span.1.index);
        let others = self
            .document
            .nodes
            .iter()
            .filter(|it| !list.contains(&it.span.0.index));
        Vec::from_iter(others.filter_map(|node| match &node.kind {
            Kind::Text(text) if !KEYS.contains(&&**text) => Some(&**text),
            _ => None,
        }))
    }

    fn node(&self, position: usize) -> &Node {
        &self.document.nodes[position]
    }

    /// The key and the value of a map's own member.
    fn member(&self, map: &Node, key: &str) -> Option<(&Node, &Node)> {
        let pairs = map
            .children
            .as_chunks::<2>()
            .0
            .iter()
            .filter(|_| matches!(map.kind, Kind::Map));
        let mut pairs = pairs.map(|[key, value]| (self.node(*key), self.node(*value)));
        pairs.find(|(it, _)| matches!(&it.kind, Kind::Text(text) if text == key))
    }

    fn span(&self, first: &Node, last: &Node) -> Range<usize> {
        self.offset(first.span.0)..self.offset(last.span.1)
    }

    /// The whole lines on which some nodes stand.
    fn lines(&self, first: &Node, last: &Node) -> Range<usize> {
        let end = last.span.1;
        self.line_start(first.span.0.line)..self.line_start(end.line + u64::from(end.column > 0))
    }

    fn line_start(&self, line: u64) -> usize {
        self.text
            .split_inclusive('\n')
            .take(line as usize)
            .map(str::len)
            .sum()
    }

    fn offset(&self, mark: Mark) -> usize {
        let start = self.line_start(mark.line);
        let before = self.text[start..].chars().take(mark.column as usize);
        start + before.map(char::len_utf8).sum::<usize>()
    }
}

const UNUSUAL: &str = "its layout is one that cannot be edited safely";
