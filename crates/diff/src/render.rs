//! A diff as plain text, with values.

use ferrospan_property::{Path, Segment};

use crate::node::{Node, escape};
use crate::{Change, Diff, Kind};

impl Change<'_> {
    /// Prints `diff` with the values that the engine would find for it: a line for each entry,
    /// then the note. Secrets print as `[secret]`.
    ///
    /// ```text
    /// ~ rules[1].port: 443 => 8443
    /// + zone: "b" (forces replacement)
    /// ```
    pub fn render(&self, diff: &Diff) -> String {
        let [old_inputs, old_outputs, new_inputs] =
            [self.old_inputs, self.old_outputs, self.new_inputs]
                .map(|map| Node::read_map(self.shape, map));
        let mut lines = Vec::new();
        for (path, entry) in diff.entries() {
            let old = find(
                if entry.input_diff {
                    &old_inputs
                } else {
                    &old_outputs
                },
                path,
            );
            let new = find(&new_inputs, path);
            let (sign, values) = match (entry.kind.in_place(), old, new) {
                (Kind::Add, _, new) => ('+', new.map(Node::to_string)),
                (Kind::Delete, old, _) => ('-', old.map(Node::to_string)),
                (_, None, None) => ('~', None),
                (_, old, new) => ('~', Some(format!("{} => {}", or_unset(old), or_unset(new)))),
            };
            let values = values
                .map(|values| format!(": {values}"))
                .unwrap_or_default();
            let replace = if entry.kind.is_replace() {
                " (forces replacement)"
            } else {
                ""
            };
            lines.push(format!(
                "{sign} {}{values}{replace}\n",
                escape(&path.to_string())
            ));
        }
        lines.extend(diff.note().map(|note| format!("\n{note}\n")));
        lines.concat()
    }
}

fn or_unset(node: Option<&Node>) -> String {
    node.map_or_else(|| "[unset]".to_owned(), Node::to_string)
}

/// As in the engine, a path that runs into a secret or an unknown finds that.
fn find<'n>(root: &'n Node<'n>, path: &Path) -> Option<&'n Node<'n>> {
    path.segments()
        .iter()
        .try_fold(root, |node, segment| match segment {
            _ if node.secret || node.is_unknown() => Some(node),
            Segment::Key(key) => node.field(key),
            Segment::Index(index) => {
                let found = node
                    .elements()
                    .binary_search_by_key(index, |element| element.position);
                node.elements().get(found.ok()?)
            }
            Segment::Wildcard => None,
        })
}
