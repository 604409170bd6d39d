//! Text that holds JSON or YAML, compared member by member.

use ferrospan_property::{Map, Segment, Value};

use super::{Line, Note};
use crate::node::Node;
use crate::walk::{Finding, Site, Status, Walk};
use crate::{Kind, Shape};

/// A longer text is compared as text.
const MAX_BYTES: usize = 1 << 20;

/// The changes inside a document. There are none if either text is no document.
#[derive(Default)]
pub(super) struct Members {
    pub lines: Vec<Line>,
    /// Whether elements change their index. The engine compares documents too, but arrays by position.
    pub shift: bool,
}

impl Note<'_, '_> {
    /// `outer` is the program's text of a document that holds this one.
    pub(super) fn members_of_a_document(&self, text: &Finding, outer: Option<&str>) -> Members {
        let mut members = Members::default();
        let Some((old, new)) =
            parse(text.site.prior).and_then(|old| Some((old, parse(text.site.planned)?)))
        else {
            return members;
        };
        if !self.is_open(&text.site) {
            return members;
        }
        let input = text.site.new_input.and_then(Node::text);
        let input = outer.or(input).filter(|_| !self.change.is_drift);
        let [old, new] = [&old, &new].map(|document| Node::read_map(&Shape::Dynamic, document));
        for mut member in Walk::new(false, false, self.secrets).run(Site::plain(&old, &new)) {
            let inside = &member.path.segments()[1..];
            if inside.is_empty() || member.status > Status::Noted {
                continue;
            }
            if let [array @ .., Segment::Index(index)] = member.path.segments() {
                let length = |root: &Node| {
                    let array = array.iter().try_fold(root, Node::child);
                    array.map_or(0, |array| array.elements().len())
                };
                members.shift |=
                    member.kind != Kind::Update && *index < length(&old).min(length(&new));
            }
            member.path = text.path.segments().iter().chain(inside).cloned().collect();
            match self.members_of_a_document(&member, input).lines {
                lines if lines.is_empty() => members.lines.push(self.line(&member, input)),
                lines => members.lines.extend(lines),
            }
        }
        members
    }
}

/// The document as the only property of a resource. One line of YAML is more likely prose.
fn parse(text: Option<&Node>) -> Option<Map> {
    let text = text?.text().filter(|text| text.len() <= MAX_BYTES)?;
    let json = match text.trim() {
        trimmed if trimmed.starts_with(['{', '[']) => serde_json::from_str(text).ok()?,
        trimmed if trimmed.contains('\n') => match serde_saphyr::from_multiple(text).ok()? {
            mut stream if stream.len() == 1 => stream.pop()?,
            stream => serde_json::Value::Array(stream),
        },
        _ => return None,
    };
    let is_document = json.is_object() || json.is_array();
    let document = Value::from_json(json).ok().filter(|_| is_document)?;
    Some(Map::from([("document".to_owned(), document)]))
}
