//! The first document of a YAML file, with nothing resolved until it is asked for.
//!
//! A deserializer would give each scalar a type and expand each alias, under rules and limits that
//! are not those of Pulumi's parser, and so refuse files for the sake of keys that we never read.
//! That parser descends from libyaml, which takes much that YAML 1.2 forbids. So does this one.

use std::cell::Cell;
use std::collections::{BTreeMap, HashMap, HashSet};

use base64::prelude::{BASE64_STANDARD, Engine};
use libyaml_safer::{EventData, MappingStyle, Mark, Parser, ScalarStyle, SequenceStyle};
use serde_json::Value as Json;

/// Pulumi takes 10,000 levels of brackets inside 10,000 of indentation, each of which can hold a
/// map and a list.
const MAX_DEPTH: usize = 40_000;

/// How many nodes and bytes of text aliases may add to one key's value. Pulumi refuses such a wealth
/// of them long before.
const MAX_EXPANSION: usize = 4 << 20;

/// These stand for a colon and a byte order mark while the text is parsed. Unicode keeps them for
/// such uses.
const HIDDEN_COLON: &str = "\u{fdd0}";
const HIDDEN_BOM: &str = "\u{fdd1}";

const BOM: &str = "\u{feff}";

/// Nodes refer to each other by position, so neither depth nor aliases cost stack or copies.
pub(super) struct Document {
    /// The root is the first.
    pub(super) nodes: Vec<Node>,
    bytes: usize,
}

pub(super) struct Node {
    /// Where its text starts, and ends.
    pub(super) span: (Mark, Mark),
    /// It is a list or a map in brackets.
    pub(super) is_flow: bool,
    pub(super) kind: Kind,
    /// A list's items, or a map's keys and values in turn.
    pub(super) children: Vec<usize>,
}

pub(super) enum Kind {
    Null,
    /// Any other scalar, as it was typed: the version `3.10` is not the number 3.1.
    Text(String),
    /// The key `<<`.
    Merge,
    List,
    Map,
}

impl Node {
    fn line(&self) -> u64 {
        self.span.0.line + 1
    }
}

impl Document {
    pub(super) fn parse(text: &str) -> Result<Self, String> {
        // The parser panics on a tag that a comma follows at once.
        let parsed = std::panic::catch_unwind(|| Self::build(&adapt(text)));
        parsed
            .unwrap_or_else(|_| Err("its YAML cannot be parsed. Put a space after each tag".into()))
    }

    fn build(text: &str) -> Result<Self, String> {
        let mut parser = Parser::new();
        parser.set_input(text.as_bytes());
        let (mut nodes, mut open) = (Vec::<Node>::new(), Vec::<usize>::new());
        let mut anchors = HashMap::new();
        for event in parser {
            let event = event.map_err(|error| invalid(error.problem_mark(), error.problem()))?;
            let is_flow = matches!(
                event.data,
                EventData::SequenceStart {
                    style: SequenceStyle::Flow,
                    ..
                } | EventData::MappingStart {
                    style: MappingStyle::Flow,
                    ..
                }
            );
            let (kind, anchor) = match event.data {
                EventData::Scalar {
                    value,
                    style,
                    anchor,
                    tag,
                    ..
                } => (scalar(&value, style, tag.as_deref()), anchor),
                EventData::SequenceStart { anchor, .. } => (Kind::List, anchor),
                EventData::MappingStart { anchor, .. } => (Kind::Map, anchor),
                EventData::SequenceEnd | EventData::MappingEnd => {
                    // The event that ends a block comes at the next token, after any comments.
                    let ended = open.pop().unwrap_or_default();
                    let last = nodes[ended]
                        .children
                        .last()
                        .filter(|_| !nodes[ended].is_flow);
                    nodes[ended].span.1 = last.map_or(event.end_mark, |it| nodes[*it].span.1);
                    continue;
                }
                EventData::Alias { anchor } => {
                    let (Some(&parent), Some(&node)) = (open.last(), anchors.get(&anchor)) else {
                        return Err(invalid(Some(event.start_mark), "there is no such anchor"));
                    };
                    nodes[parent].children.push(node);
                    continue;
                }
                EventData::StreamStart { .. } | EventData::DocumentStart { .. } => continue,
                EventData::DocumentEnd { .. } | EventData::StreamEnd => break,
            };
            let (position, line) = (nodes.len(), event.start_mark.line + 1);
            anchors.extend(anchor.map(|anchor| (anchor, position)));
            if let Some(&parent) = open.last() {
                nodes[parent].children.push(position);
            }
            if matches!(kind, Kind::List | Kind::Map) {
                open.push(position);
            }
            if open.len() > MAX_DEPTH {
                return Err(format!("it is nested too deeply, at line {line}"));
            }
            let children = Vec::new();
            nodes.push(Node {
                span: (event.start_mark, event.end_mark),
                is_flow,
                kind,
                children,
            });
        }
        match nodes.first().map(|root| &root.kind) {
            Some(Kind::Map) => Ok(Self {
                nodes,
                bytes: text.len(),
            }),
            _ => Err("it does not hold a map".into()),
        }
    }

    /// The value of a top-level key, or null. Lists and maps below `depth` levels are left empty.
    pub(super) fn get(&self, key: &str, depth: usize) -> Result<Json, String> {
        let room = &Cell::new(self.bytes + MAX_EXPANSION);
        match self.members(0, room)?.get(key) {
            Some(&value) => self.value(value, depth, room),
            None => Ok(Json::Null),
        }
    }

    fn value(&self, position: usize, depth: usize, room: &Cell<usize>) -> Result<Json, String> {
        let node = self.visit(position, room)?;
        let child = |position| self.value(position, depth - 1, room);
        match &node.kind {
            Kind::Null => Ok(Json::Null),
            Kind::Text(text) => Ok(text.as_str().into()),
            Kind::Merge => Ok("<<".into()),
            Kind::List | Kind::Map if depth == 0 => Ok(Json::Array(Vec::new())),
            Kind::List => node.children.iter().copied().map(child).collect(),
            Kind::Map => {
                let members = self.members(position, room)?.into_iter();
                members
                    .map(|(key, value)| Ok((key, child(value)?)))
                    .collect()
            }
        }
    }

    /// A map's own keys outrank those that it merges, and an earlier merge outranks a later one.
    fn members(&self, map: usize, room: &Cell<usize>) -> Result<BTreeMap<&str, usize>, String> {
        let (mut members, mut seen, mut pending) = (BTreeMap::new(), HashSet::new(), vec![map]);
        while let Some(position) = pending.pop() {
            let node = self.visit(position, room)?;
            let (children, line) = (&node.children, node.line());
            match node.kind {
                _ if !seen.insert(position) => {}
                Kind::List => pending.extend(children.iter().rev()),
                Kind::Map => {
                    let mut own = HashSet::new();
                    for &[key, value] in children.as_chunks::<2>().0 {
                        let key = self.visit(key, room)?;
                        let line = key.line();
                        match &key.kind {
                            Kind::Merge => pending.push(value),
                            Kind::Text(key) if own.insert(key) => {
                                members.entry(key.as_str()).or_insert(value);
                            }
                            Kind::Text(_) => {
                                return Err(format!("the key at line {line} is repeated"));
                            }
                            _ => {}
                        }
                    }
                }
                _ => return Err(format!("what is merged at line {line} is not a map")),
            }
        }
        Ok(members)
    }

    fn visit(&self, position: usize, room: &Cell<usize>) -> Result<&Node, String> {
        let node = &self.nodes[position];
        let size = match &node.kind {
            Kind::Text(text) => 1 + text.len(),
            _ => 1,
        };
        let left = room.get().checked_sub(size);
        room.set(
            left.ok_or_else(|| format!("what is at line {} has too many aliases", node.line()))?,
        );
        Ok(node)
    }
}

/// Hides from the parser what it refuses and Pulumi takes:
///
/// - a word that ends in a colon inside brackets, as in `[arn:aws:s3:::]`. After a quote or a bracket,
///   such a colon is JSON's;
/// - a byte order mark further in, as joining two files leaves one;
/// - a block of text that ends the file with no line break.
fn adapt(text: &str) -> String {
    let text = text.trim_start_matches(BOM).replace(BOM, HIDDEN_BOM);
    let (mut hidden, mut pieces) = (String::new(), text.split(':'));
    hidden.extend(pieces.next());
    for piece in pieces {
        let is_final = piece.starts_with([',', '[', ']', '{', '}'])
            && !hidden.trim_end().ends_with(['"', '\'', ']', '}']);
        hidden.extend([if is_final { HIDDEN_COLON } else { ":" }, piece]);
    }
    hidden + "\n"
}

fn scalar(text: &str, style: ScalarStyle, tag: Option<&str>) -> Kind {
    let is_plain = style == ScalarStyle::Plain;
    match (
        tag.map(|tag| tag.trim_start_matches("tag:yaml.org,2002:")),
        text,
    ) {
        (Some("null"), _) => Kind::Null,
        (None, "" | "~" | "null" | "Null" | "NULL") if is_plain => Kind::Null,
        (Some("merge"), "<<") => Kind::Merge,
        (None, "<<") if is_plain => Kind::Merge,
        (Some("binary"), _) if let Ok(bytes) = BASE64_STANDARD.decode(text.replace('\n', "")) => {
            Kind::Text(String::from_utf8_lossy(&bytes).into_owned())
        }
        _ => Kind::Text(text.replace(HIDDEN_COLON, ":").replace(HIDDEN_BOM, BOM)),
    }
}

/// The cause is static, so it holds nothing of the file.
fn invalid(place: Option<Mark>, cause: &'static str) -> String {
    let place = place.map(|at| format!(", at line {}, column {}", at.line + 1, at.column + 1));
    format!("it is not valid YAML{}: {cause}", place.unwrap_or_default())
}
