//! What the engine prints for a detailed diff. It shares no code with the crate.

use ferrospan_diff::{Diff, Kind};
use ferrospan_property::{Map, Path, Value};

/// One printed change. A value that the engine cannot find is `None`, and prints as unknown.
#[derive(Debug, PartialEq)]
pub(crate) enum Line<'a> {
    Added(Option<&'a Value>),
    Removed(Option<&'a Value>),
    Changed(&'a Value, &'a Value),
    Nothing,
}

/// The old and the new properties that the engine looks in.
#[derive(Clone, Copy)]
pub(crate) struct Sides<'a>(pub &'a Map, pub &'a Map);

pub(crate) struct Engine<'a> {
    pub plain: Sides<'a>,
    pub input_diff: Sides<'a>,
    /// A refresh swaps additions and deletions.
    pub inverted: bool,
}

impl<'a> Engine<'a> {
    /// For each entry, the path at which it prints, and what.
    pub(crate) fn print(&self, diff: &Diff) -> Vec<(Path, Line<'a>)> {
        let print = |(path, entry): (&Path, &ferrospan_diff::Entry)| {
            let kind = match entry.kind.in_place() {
                Kind::Add if self.inverted => Kind::Delete,
                Kind::Delete if self.inverted => Kind::Add,
                kind => kind,
            };
            line(
                path,
                kind,
                if entry.input_diff {
                    self.input_diff
                } else {
                    self.plain
                },
            )
        };
        diff.entries().iter().map(print).collect()
    }
}

fn line<'a>(path: &Path, kind: Kind, Sides(old, new): Sides<'a>) -> (Path, Line<'a>) {
    let find = |path: &Path| (found(path, old), found(path, new));
    for depth in 1..path.segments().len() {
        let ancestor = Path::from(path.segments()[..depth].to_vec());
        match find(&ancestor) {
            (None, new @ Some(_)) => return (ancestor, Line::Added(new)),
            (old @ Some(_), None) => return (ancestor, Line::Removed(old)),
            _ => {}
        }
    }
    let (old, new) = find(path);
    let line = match (
        kind,
        old.filter(|value| !is_empty(value)),
        new.filter(|value| !is_empty(value)),
    ) {
        (Kind::Add, ..) => Line::Added(new),
        (Kind::Delete, ..) => Line::Removed(old),
        (_, Some(old), Some(new)) => Line::Changed(old, new),
        (_, old @ Some(_), None) => Line::Removed(old),
        (_, None, new @ Some(_)) => Line::Added(new),
        (_, None, None) => Line::Nothing,
    };
    (path.clone(), line)
}

pub(crate) fn found<'a>(path: &Path, properties: &'a Map) -> Option<&'a Value> {
    path.get(properties).filter(|value| !value.is_null())
}

pub(crate) fn is_empty(value: &Value) -> bool {
    match value {
        Value::String(text) => text.is_empty(),
        Value::Array(items) => items.is_empty(),
        Value::Object(map) => map.is_empty(),
        _ => false,
    }
}
